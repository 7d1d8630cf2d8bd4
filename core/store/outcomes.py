"""What a job leaves in its own row. A run's results are not among them: they are stored with its attempts."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from ..design.model import Design
from ..drafting.findings import Finding
from ..drafting.stages import Redraft
from ..execution.memory.long_term import Result
from ..improvement import EndedSearch, Suggestion
from ..scoring import AnswerFields, Judgement, RubricGrade, TaskScore
from ..values import Value


class ProposedRedraft(Value):
    """The Planner's answer to a request in words, or the part of a revision that would replace the person's edits."""

    kind: Literal["proposal"] = "proposal"
    base: Design
    redraft: Redraft
    findings: tuple[Finding, ...] = ()
    """Those that the revision answers."""
    decision: Literal["kept", "discarded"] | None = None


class OpenFindings(Value):
    """Of unattended drafting: the findings of the last review, which no later review saw put right."""

    kind: Literal["open_findings"] = "open_findings"
    findings: tuple[Finding, ...]


class AnswerAboutRun(Value):
    kind: Literal["answer"] = "answer"
    result: Result
    passages: dict[str, str]
    """By the citation, as it is written."""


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
    """A run's score in its evaluation. It holds for as long as the run's `updated` stays the same."""

    updated: float
    score: TaskScore
