"""Evaluates the user's own cases and teams. Code checks words and fields, and a model grades by the rubric."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from ...batches.named_files import SuppliedFiles
from ...batches.parent_plan import Case, Part
from ...design import parameters
from ...design.fields import field_name
from ...design.model import Attachment, Design
from ...errors import BadInput
from ...execution.memory.long_term import Result
from ...llm.models.profile import ModelProfile
from ...text.strings import fold, one_line
from ...warnings import StudioWarning
from ..datasets import own_cases
from ..datasets.public_data import File
from ..scoring.expectations import field_types, score_fields, score_words
from ..scoring.grades import AnswerFields, TaskScore
from ..scoring.judge import unread_notice
from ..scoring.scores import Row
from ..study import AUTOAGENTS, SINGLE_CALL, Study
from .base import PartReader, ScoredByCode, TaskSource, awaiting_judge


class UserCases(ScoredByCode):
    name = "cases"
    title = "Your own cases"
    about = "Your tasks, done by your saved teams and by a single call. This is how to test a change to a team."
    takes_teams = True
    suggested_limit = None
    methods = (SINGLE_CALL,)
    optional_methods = (AUTOAGENTS,)

    def cases(self, supply: TaskSource) -> list[Case]:
        read = [case for file in supply.files for case in own_cases.read(*file, supply.teams)]
        cases = _with_attachments([*read, *supply.saved_cases], supply.attachments)
        return [
            _with_task(case, supply.teams).but(field_types=field_types(case.fields, supply.teams)) for case in cases
        ]

    def warnings(self, cases: Sequence[Case], files: Sequence[File], profile: ModelProfile) -> Iterator[StudioWarning]:
        return (warning for file in files for warning in own_cases.warnings(*file))

    def parts(self, study: Study, case: Case) -> Iterator[Part]:
        yield from (runs := list(super().parts(study, case)))
        yield from filter(None, map(_field_extraction, runs))
        if case.rubric:
            yield from (Part(case, judged=(run,)) for run in runs)

    def score(self, case: Case, method: str, result: str) -> TaskScore:
        return score_words(case, result)

    def scored_row(self, run: Part, row: Row, reader: PartReader) -> Row:
        """A case with a rubric and something that code can score gets the mean of the two."""
        read = AnswerFields(values={})
        if extraction := _field_extraction(run):
            if (state := reader.row(extraction, row.method)).status != "done":
                return awaiting_judge(row, state)
            read = reader.fields(extraction)
        scores = [reader.score(run, partial(_by_code, run.case, read))] if run.case.expected or run.case.fields else []
        if run.case.rubric:
            grading = Part(run.case, judged=(run,))
            if (graded := reader.row(grading, row.method)).status != "done":
                return awaiting_judge(row, graded)
            grade = reader.grade(grading)
            note = f"Graded {grade.score:g} of 10: {grade.reasons} {unread_notice(grade.unread)}".strip()
            scores.append(TaskScore(score=100 * (grade.score - 1) / 9, note=note))
        return replace(row, score=(mean := _mean(scores)).score, note=mean.note)


def _field_extraction(run: Part) -> Part | None:
    """The job in which a model extracts the expected fields that the run's method does not return, if any."""
    own = {field_name(one.name) for step in (run.arm.design.steps[-1:] if run.arm else ()) for one in step.fields}
    missing_fields = {name: type_ for name, type_ in run.case.field_types.items() if name not in own}
    return Part(run.case, judged=(run,), fields=missing_fields) if missing_fields else None


def _by_code(case: Case, read: AnswerFields, result: Result) -> TaskScore:
    words = [score_words(case, result.output)] if case.expected else []
    score = _mean([*words, score_fields(case.fields, result, read.values)] if case.fields else words)
    return score.but(note=f"{score.note} {unread_notice(read.unread)}".strip())


def _mean(scores: Sequence[TaskScore]) -> TaskScore:
    return TaskScore(score=fmean(one.score for one in scores), note=" ".join(one.note for one in scores))


def _with_attachments(cases: Sequence[Case], uploaded: Sequence[Attachment]) -> Iterator[Case]:
    """Attaches each file to the cases that name it, or to all cases if none does."""
    files = SuppliedFiles(uploaded)

    def supplied(case: Case, named: Attachment) -> Attachment:
        matches = [named] if named.original else files.fitting(named.name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise BadInput(
                f"The case '{case.title}' names '{one_line(named.name)}', which matches several files. Add its folder."
            )
        raise BadInput(
            f"The case '{case.title}' names the file '{one_line(named.name)}', which is not attached. Attach it."
        )

    own = [[supplied(case, item) for item in case.attachments] for case in cases]
    taken = {item for items in own for item in items}
    shared = [item for item in uploaded if item not in taken]
    for case, items in zip(cases, own, strict=True):
        yield case.but(attachments=list({fold(item.name): item for item in (*shared, *items)}.values()))


def _with_task(case: Case, teams: Sequence[Design]) -> Case:
    """Fills in the case's task, with the parameter values, since a single call gets only the task."""
    designs = [case.applied_to(team) for team in teams]
    for design in designs:
        if missing := parameters.missing_values(design):
            raise BadInput(
                f"The case '{case.title}' has no value for the team's parameter '{missing[0].name}'. "
                "Add a column of that name."
            )
    tasks = (parameters.filled(design).task for design in designs)
    if not (task := next((one for one in tasks if one != case.task), case.task)):
        raise BadInput(f"The case '{case.title}' has no task, and no team to take one from. Add a column 'task'.")
    title = one_line(task) if case.task and task != case.task else case.title
    extra_values = [
        f"{name}: {value}"
        for design in designs
        for name, value in parameters.values_of(design).items()
        if parameters.placeholder(name) not in design.task
    ]
    case = case.but(beside_task="\n".join(dict.fromkeys(extra_values)))
    return case.but(task=task, title=title, is_for_teams_task=not case.task)
