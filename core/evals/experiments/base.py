"""The interface through which commands, pages and jobs use an experiment."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol

from ...batches.parent_plan import Case, Part
from ...design.model import Attachment, Design
from ...design.settings import Effort
from ...errors import BadInput
from ...execution.memory.long_term import Result
from ...llm.models.profile import ModelProfile
from ...text.strings import count, fold, one_line, suggest
from ...warnings import StudioWarning
from ..datasets.public_data import File, Source
from ..scoring.grades import AnswerFields, Judgement, RubricGrade, TaskScore
from ..scoring.scores import Row, Score, mean_score
from ..study import TITLES, Study

Scorer = Callable[[Result], TaskScore]


@dataclass(frozen=True)
class TaskSource:
    """What an experiment makes its tasks from: files, or else a seed."""

    files: Sequence[File]
    seed: int
    size: int
    numbers: range
    """The numbers of the tasks to generate."""
    teams: Sequence[Design] = ()
    saved_cases: Sequence[Case] = ()
    attachments: Sequence[Attachment] = ()


class PartReader(Protocol):
    """Reads an evaluation's child jobs. Every method except `row` needs a job that is done."""

    def row(self, part: Part, method: str) -> Row:
        """The job's status and spending. The score is 0 if it failed, and otherwise None."""

    def score(self, part: Part, scorer: Scorer) -> TaskScore: ...

    def grade(self, part: Part) -> RubricGrade: ...

    def fields(self, part: Part) -> AnswerFields: ...

    def judgement(self, part: Part) -> Judgement: ...

    def tested(self, part: Part) -> TaskScore: ...


class Experiment(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    about: ClassVar[str]

    # What the user supplies and chooses.
    takes_data: ClassVar[bool] = True
    data_sets: ClassVar[Mapping[str, tuple[Source, ...]]] = {}
    """Public data that can be downloaded. The first is the default."""
    data_set_titles: ClassVar[Mapping[str, str]] = {}
    is_generated: ClassVar[bool] = False
    """Its tasks are generated from a seed and a size."""
    takes_teams: ClassVar[bool] = False
    """The user's own teams run beside the methods."""
    has_one_task: ClassVar[bool] = False
    limit: ClassVar[int | None] = None
    """The default limit on the number of tasks."""
    suggested_limit: ClassVar[int | None] = 20
    """The limit that the page prefills."""
    effort: ClassVar[Effort] = "thorough"
    """The default effort. The paper's is `thorough`."""
    methods: ClassVar[tuple[str, ...]] = ()
    """The methods that run by default."""
    optional_methods: ClassVar[tuple[str, ...]] = ()
    required_methods: ClassVar[tuple[str, ...]] = ()
    """The `methods` that always run. The page offers only the others."""
    methods_label: ClassVar[str] = "Methods"

    # How it runs and is shown.
    drafts_only: ClassVar[bool] = False
    """Each method drafts a team, which is not run. The teams are shown in place of scores."""
    compares_pairs: ClassVar[bool] = False
    """Each row compares two runs, so ties are possible and the user can vote."""
    score_axis: ClassVar[str | None] = "Score, %"
    """The axis title in the chart of score against tokens. None for no chart."""

    @abstractmethod
    def cases(self, supply: TaskSource) -> list[Case]: ...

    def parts(self, study: Study, case: Case) -> Iterator[Part]:
        """The jobs for one task. A judging comes after the runs that it reads."""
        return (Part(case, arm) for arm in study.arms)

    @abstractmethod
    def rows(self, study: Study, case: Case, reader: PartReader) -> Iterator[Row]:
        """For one task, a row for each key of `row_titles`."""

    @abstractmethod
    def scores(self, study: Study, rows: Mapping[str, list[Row]]) -> list[Score]:
        """`rows`: for each key of `row_titles`, the rows of the tasks that every method has finished."""

    def breakdown(self, study: Study, rows: Mapping[str, list[Row]]) -> dict[str, list[Score]]:
        """Further tables of scores, by their titles."""
        return {}

    def warnings(self, cases: Sequence[Case], files: Sequence[File], profile: ModelProfile) -> Iterator[StudioWarning]:
        """Warnings shown before anything is spent. `profile` is that of the agents' model."""
        yield from ()

    def row_titles(self, study: Study) -> dict[str, str]:
        return {arm.name: arm.title for arm in study.arms}

    def method_title(self, name: str) -> str:
        return TITLES[name]

    def typed_methods(self) -> list[str]:
        """Every offered method, as typed after `--method`."""
        return [re.sub(r"\W", "-", TITLES[name].lower()) for name in self.methods + self.optional_methods]

    def study_title(self, cases: Sequence[Case]) -> str:
        return f"{self.title}, {count(len(cases), 'task')}"

    def explanation(self, scores: Sequence[Score]) -> str:
        """How to read the scores, as plain text."""
        return ""

    def papers_figures(self, study: Study) -> dict[str, float]:
        """What Chen et al. report for GPT-4, in percent."""
        return {}

    def all_parts(self, study: Study) -> Iterator[Part]:
        """The jobs in task order, so that stopping early leaves complete tasks."""
        return (part for case in study.cases for part in self.parts(study, case))

    def chosen_methods(self, names: Sequence[str]) -> list[str]:
        """Resolves typed method names, in any spelling, and returns them in the experiment's order."""
        offered = self.methods + self.optional_methods
        known = {_normalise(spelling): name for name in offered for spelling in (name, TITLES[name])}
        typed = [part for name in names for part in name.split(",")]
        if unknown := [name for name in typed if _normalise(name) not in known]:
            hint = suggest(unknown[0], self.typed_methods())
            raise BadInput(f"This experiment has no method {one_line(unknown[0], 40)!r}. {hint}")
        wanted = {known[_normalise(name)] for name in typed} or set(self.methods)
        return [name for name in offered if name in wanted or name in self.required_methods]


class ScoredByCode(Experiment):
    """Every method does every task, and code scores each result. A method's score is its mean."""

    @abstractmethod
    def score(self, case: Case, method: str, result: str) -> TaskScore: ...

    def scored_row(self, run: Part, row: Row, reader: PartReader) -> Row:
        """Adds the score to the row of a run that is done."""
        scored = reader.score(run, lambda result: self.score(run.case, row.method, result.output))
        return replace(row, score=scored.score, note=scored.note)

    def rows(self, study: Study, case: Case, reader: PartReader) -> Iterator[Row]:
        for arm in study.arms:
            row = reader.row(run := Part(case, arm), arm.name)
            yield self.scored_row(run, row, reader) if row.status == "done" else row

    def scores(self, study: Study, rows: Mapping[str, list[Row]]) -> list[Score]:
        return [mean_score(arm.name, arm.title, rows[arm.name], rows[study.arms[0].name]) for arm in study.arms]

    def explanation(self, scores: Sequence[Score]) -> str:
        counted = "Only tasks on which every method has a score count, and a run that failed scores 0."
        if len(scores) == 1:
            return counted
        chance = " If its interval spans 0, it may be chance." * any(one.change_interval for one in scores)
        return f"{counted} The change is against {scores[0].title}, task by task.{chance}"


def awaiting_judge(row: Row, judging: Row) -> Row:
    """The row of a run that is done but not yet judged."""
    if judging.status == "failed":  # not the method's failure, so there is no score
        return replace(row, status="unjudged", note=judging.note)
    return replace(row, status=judging.status)


def _normalise(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name))
