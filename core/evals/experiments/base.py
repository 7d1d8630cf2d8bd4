"""All that the commands, the pages and the jobs need to know about an experiment."""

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
class Supply:
    """What an experiment makes its tasks from: files, or else a seed."""

    files: Sequence[File]
    seed: int
    size: int
    numbers: range
    """Of the tasks to generate."""
    teams: Sequence[Design] = ()
    saved_cases: Sequence[Case] = ()
    attachments: Sequence[Attachment] = ()


class PartReader(Protocol):
    """The jobs of one evaluation. All but `row` are only for parts that are done."""

    def row(self, part: Part, method: str) -> Row:
        """The part's status and what it has spent. It has a score only if it failed, which is 0."""

    def score(self, part: Part, scorer: Scorer) -> TaskScore: ...

    def grade(self, part: Part) -> RubricGrade: ...

    def fields(self, part: Part) -> AnswerFields: ...

    def judgement(self, part: Part) -> Judgement: ...

    def tested(self, part: Part) -> TaskScore: ...


class Experiment(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    about: ClassVar[str]

    # What the person supplies and chooses.
    takes_data: ClassVar[bool] = True
    data_sets: ClassVar[Mapping[str, tuple[Source, ...]]] = {}
    """Public data that can be downloaded. The first is the default."""
    data_set_titles: ClassVar[Mapping[str, str]] = {}
    is_generated: ClassVar[bool] = False
    """Its tasks follow from a seed and a size."""
    takes_teams: ClassVar[bool] = False
    """The person's own teams run beside the methods."""
    has_one_task: ClassVar[bool] = False
    limit: ClassVar[int | None] = None
    """The most tasks, unless the person says."""
    suggested_limit: ClassVar[int | None] = 20
    """What the page fills in for a first try."""
    effort: ClassVar[Effort] = "thorough"
    """Unless the person says. The paper's is `thorough`."""
    methods: ClassVar[tuple[str, ...]] = ()
    """Those that run unless others are chosen."""
    optional_methods: ClassVar[tuple[str, ...]] = ()
    required_methods: ClassVar[tuple[str, ...]] = ()
    """Those of `methods` that run whatever is chosen. The page offers a choice only of the others."""
    methods_label: ClassVar[str] = "Methods"

    # How it runs and is shown.
    drafts_only: ClassVar[bool] = False
    """Each method drafts a team, which is not run. The teams are shown in place of scores."""
    compares_pairs: ClassVar[bool] = False
    """A row sets two runs against each other, so there are ties, and the person can vote on them too."""
    score_axis: ClassVar[str | None] = "Score, %"
    """Its title in the chart of score against tokens. None if there is no such chart."""

    @abstractmethod
    def cases(self, supply: Supply) -> list[Case]: ...

    def parts(self, study: Study, case: Case) -> Iterator[Part]:
        """The jobs for one task. A judging comes after the runs that it reads."""
        return (Part(case, arm) for arm in study.arms)

    @abstractmethod
    def rows(self, study: Study, case: Case, reader: PartReader) -> Iterator[Row]:
        """For one task, a row for each key of `row_titles`."""

    @abstractmethod
    def scores(self, study: Study, rows: Mapping[str, list[Row]]) -> list[Score]:
        """`rows` holds, for each key of `row_titles`, the rows of the tasks that every method has ended."""

    def breakdown(self, study: Study, rows: Mapping[str, list[Row]]) -> dict[str, list[Score]]:
        """Further tables of scores, by their titles."""
        return {}

    def warnings(self, cases: Sequence[Case], files: Sequence[File], profile: ModelProfile) -> Iterator[StudioWarning]:
        """For the person to know before anything is spent. The profile is that of the agents' model."""
        yield from ()

    def row_titles(self, study: Study) -> dict[str, str]:
        return {arm.name: arm.title for arm in study.arms}

    def method_title(self, name: str) -> str:
        return TITLES[name]

    def typed_methods(self) -> list[str]:
        """All that it offers, as they are typed after `--method`."""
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
        """Task by task, so that stopping early leaves whole tasks."""
        return (part for case in study.cases for part in self.parts(study, case))

    def chosen_methods(self, names: Sequence[str]) -> list[str]:
        """In the experiment's own order, however they were spelt."""
        offered = self.methods + self.optional_methods
        known = {_plain(spelling): name for name in offered for spelling in (name, TITLES[name])}
        typed = [part for name in names for part in name.split(",")]
        if unknown := [name for name in typed if _plain(name) not in known]:
            way_out = suggest(unknown[0], self.typed_methods())
            raise BadInput(f"This experiment has no method {one_line(unknown[0], 40)!r}. {way_out}")
        wanted = {known[_plain(name)] for name in typed} or set(self.methods)
        return [name for name in offered if name in wanted or name in self.required_methods]


class ScoredByCode(Experiment):
    """Every method does every task, and code scores each result. A method's score is its mean."""

    @abstractmethod
    def score(self, case: Case, method: str, result: str) -> TaskScore: ...

    def scored_row(self, run: Part, row: Row, reader: PartReader) -> Row:
        """For a run that is done."""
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
    """The row of a run that is done, while the judging of its result is not."""
    if judging.status == "failed":  # that says nothing about the method, so there is no score
        return replace(row, status="unjudged", note=judging.note)
    return replace(row, status=judging.status)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name))
