"""The kinds of job, each with its spec (input) and outcome. A run's results are stored with its attempts instead."""

from enum import StrEnum
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import Field, TypeAdapter

from ..design.model import Design
from ..design.step_fields import FieldType
from ..drafting.findings import Finding
from ..drafting.stages import Redraft
from ..evals.improving.candidates import Candidate, EndedSearch, Example, Suggestion
from ..evals.scoring.grades import AnswerFields, Judgement, RubricGrade, TaskScore
from ..execution.memory.long_term import Result
from ..execution.tool_use import Person
from ..values import Value
from ..warnings import StudioWarning


class JobKind(StrEnum):
    DRAFT = "draft"
    RUN = "run"
    JUDGE = "judge"
    GRADE = "grade"
    TESTS = "tests"
    EVAL = "eval"
    QUESTION = "question"
    BATCH = "batch"
    IMPROVEMENT = "improvement"
    SUGGESTION = "suggestion"


PARENT_KINDS = (JobKind.EVAL, JobKind.BATCH, JobKind.IMPROVEMENT)


class DraftSpec(Value):
    kind: ClassVar = JobKind.DRAFT
    goal: Literal["draft", "review", "apply", "settle", "request"]
    attended: bool = True
    """Stop after each review, so that the user can weigh the findings."""
    may_ask: bool = False
    request: str = ""
    review_after: bool = False
    reusable: bool = False
    """The request asks for parameters, and its text is only for display."""


class RunSpec(Value):
    kind: ClassVar = JobKind.RUN
    draft_first: bool = False
    method: str = ""
    """The name of a baseline that does the task in place of a team."""
    person: Person = "reachable"
    plan_changes_wait: bool = False
    revision: str = ""
    """The change that the user wants in the result of the run that this one is a copy of."""
    is_revision_permanent: bool = False
    """The change also goes into the instructions of the steps that it is about."""
    is_copy: bool = False
    """The run is a duplicate, or derives from one, so it does not correct a batch's row."""
    is_recorded: bool = False
    """The run is an example that came with the program."""
    warnings: tuple[StudioWarning, ...] = ()
    """Warnings about the team that the run was started from."""


class JudgeSpec(Value):
    """Have a model compare two answers to a task."""

    kind: ClassVar = JobKind.JUDGE
    task: str
    first: str
    second: str


class GradeSpec(Value):
    """Have a model grade one answer by a rubric, or else read fields from it."""

    kind: ClassVar = JobKind.GRADE
    task: str
    answer: str
    rubric: str
    fields: dict[str, FieldType] = {}  # noqa: RUF012


class HiddenTestsSpec(Value):
    """Run tests on the module that the job's parent wrote."""

    kind: ClassVar = JobKind.TESTS
    module: str
    tests: str
    answer: str


class QuestionSpec(Value):
    """Answer a question about the run that is the job's parent."""

    kind: ClassVar = JobKind.QUESTION
    question: str


class EvalSpec(Value):
    """Run an evaluation. Its tasks and methods are large and a job's row is read often, so they are stored apart."""

    kind: ClassVar = JobKind.EVAL
    experiment: str
    about: str
    """The `about` of the evaluation's `Study`."""


class BatchSpec(Value):
    """One run for each row of a table. Its `Batch` is stored apart."""

    kind: ClassVar = JobKind.BATCH
    rows: int


class ImprovementSpec(Value):
    """Search for a better team. Its cases are stored as an evaluation's are."""

    kind: ClassVar = JobKind.IMPROVEMENT
    tries: int
    held_out: tuple[int, ...]
    """The numbers of the cases that the search never sees."""


class SuggestionSpec(Value):
    """Have a model suggest one change, for the parent improvement job."""

    kind: ClassVar = JobKind.SUGGESTION
    parent: Candidate
    examples: tuple[Example, ...]
    rejected: tuple[Suggestion, ...]


Spec = (
    DraftSpec
    | RunSpec
    | JudgeSpec
    | GradeSpec
    | HiddenTestsSpec
    | QuestionSpec
    | EvalSpec
    | BatchSpec
    | ImprovementSpec
    | SuggestionSpec
)
SPECS: dict[JobKind, type[Spec]] = {spec.kind: spec for spec in get_args(Spec)}


class ProposedRedraft(Value):
    """The Planner's answer to a free-text request, or the part of a revision that would replace the user's edits."""

    kind: Literal["proposal"] = "proposal"
    base: Design
    redraft: Redraft
    findings: tuple[Finding, ...] = ()
    """The findings that the revision addresses."""
    decision: Literal["kept", "discarded"] | None = None


class OpenFindings(Value):
    """The findings of unattended drafting's last review, which no later review confirmed as fixed."""

    kind: Literal["open_findings"] = "open_findings"
    findings: tuple[Finding, ...]


class AnswerAboutRun(Value):
    kind: Literal["answer"] = "answer"
    result: Result
    passages: dict[str, str]
    """The cited passages, keyed by the citation as written."""


Outcome = (
    ProposedRedraft
    | OpenFindings
    | AnswerAboutRun
    | Judgement
    | RubricGrade
    | AnswerFields
    | TaskScore
    | Suggestion
    | EndedSearch
)
OUTCOME: TypeAdapter[Outcome] = TypeAdapter(Annotated[Outcome, Field(discriminator="kind")])


class CachedScore(Value):
    """A run's score in its evaluation. It is valid while the run's `updated` stays the same."""

    updated: float
    score: TaskScore
