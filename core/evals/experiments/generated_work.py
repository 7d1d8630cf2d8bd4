"""The experiment on generated tasks that can be split or checked, where a team should beat a single call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...batches.parent_plan import Case, Part, Recipe
from ...errors import BadInput
from ...llm.models.profile import ModelProfile
from ...text.strings import one_line
from ...tools.sandbox import bubblewrap
from ...warnings import StudioWarning, WarningCode
from ..datasets.public_data import File
from ..scoring.grades import TaskScore
from ..scoring.scores import Row, Score, mean_score
from ..study import AUTOAGENTS, ONE_AGENT, SINGLE_CALL, Study
from ..work import FAMILIES, task_for
from ..work.task import TextScoredTask
from .base import PartReader, ScoredByCode, TaskSource, awaiting_judge

MAX_SIZE = 100


class GeneratedWork(ScoredByCode):
    name = "work"
    title = "Work that code can score"
    about = (
        "Tasks made from a seed: gather facts from many files, compute on a long sheet, write a module that passes "
        "hidden tests, and keep to limits of length and wording. There is nothing to download."
    )
    takes_data = False
    is_generated = True
    limit = suggested_limit = 24
    effort = "standard"
    methods = (SINGLE_CALL, ONE_AGENT, AUTOAGENTS)

    def cases(self, supply: TaskSource) -> list[Case]:
        if not 1 <= supply.size <= MAX_SIZE:
            raise BadInput(f"The size is {supply.size:,}, and must be from 1 to {MAX_SIZE}. Correct it.")
        return [_case(supply, number) for number in supply.numbers]

    def parts(self, study: Study, case: Case) -> Iterator[Part]:
        yield from (runs := list(super().parts(study, case)))
        if _family(case) == "programs":
            yield from (Part(case, judged=(run,)) for run in runs)

    def score(self, case: Case, method: str, result: str) -> TaskScore:
        task = case.recipe and task_for(case.recipe)
        assert isinstance(task, TextScoredTask)
        return task.score(result)

    def scored_row(self, run: Part, row: Row, reader: PartReader) -> Row:
        if _family(run.case) != "programs":
            return super().scored_row(run, row, reader)
        testing = Part(run.case, judged=(run,))
        if (tested := reader.row(testing, row.method)).status != "done":
            return awaiting_judge(row, tested)
        scored = reader.tested(testing)
        return replace(row, score=scored.score, note=scored.note)

    def breakdown(self, study: Study, rows: Mapping[str, list[Row]]) -> dict[str, list[Score]]:
        tables, families = {}, {case.number: _family(case) for case in study.cases}
        rivals = [arm for arm in study.arms if arm.name in (ONE_AGENT, AUTOAGENTS)]
        if len(rivals) == 2 and len(study.arms) > 2:
            tables["against one agent"] = [
                mean_score(arm.name, arm.title, rows[arm.name], rows[ONE_AGENT]) for arm in rivals
            ]
        for family in FAMILIES:
            subset = {arm.name: [row for row in rows[arm.name] if families[row.task] == family] for arm in study.arms}
            tables[family] = self.scores(study, subset)
        return {title: scores for title, scores in tables.items() if scores[0].n}

    def warnings(self, cases: Sequence[Case], files: Sequence[File], profile: ModelProfile) -> Iterator[StudioWarning]:
        longest = max((case.reading_tokens for case in cases if _family(case) == "documents"), default=0)
        if longest and (profile.context_tokens or 0) > longest:
            yield WarningCode.DOCUMENTS_FIT.of(tokens=longest, context=profile.context_tokens or 0)
        if any(_family(case) == "programs" for case in cases) and (missing := bubblewrap.missing()):
            yield WarningCode.NO_SANDBOX.of(detail=missing)


def _case(supply: TaskSource, number: int) -> Case:
    turn, index = divmod(number, len(FAMILIES))
    recipe = Recipe(family=list(FAMILIES)[index], number=turn, seed=supply.seed, size=supply.size)
    task = task_for(recipe)
    title = one_line(f"{recipe.family}: {task.title}")
    sizes = {"reading_tokens": task.reading_tokens, "computed_tokens": task.computed_tokens}
    return Case(title=title, task=task.text, recipe=recipe, **sizes)


def _family(case: Case) -> str:
    return case.recipe.family if case.recipe else ""
