"""The ways in which work stops before its end and goes on later: a pause, a cap, or a question for the person."""

from enum import StrEnum
from typing import Literal

from ..values import Value
from .messages import Json

YES_OR_NO = ("approve", "plan", "memory")
"""The kinds of question that are approved or refused."""


class Question(Value):
    """Something that only a person can settle."""

    id: str
    kind: Literal["breakpoint", "plan", "clarify", "ask", "approve", "memory"]
    text: str
    step: str = ""
    detail: Json = {}  # noqa: RUF012


class Answer(Value):
    text: str = ""
    approved: bool = True


class PauseReason(StrEnum):
    PERSON = "person"
    QUESTION = "question"
    """It waits for an answer or an approval, or at a breakpoint."""
    OWN_CAP = "own_cap"
    EVALUATION_CAP = "evaluation_cap"
    """A cap of the evaluation that the job is a part of."""
    PART_CAP = "part_cap"
    """The job is an evaluation, and one of its runs has reached a cap that the person gave that run."""
    ALLOWANCE = "allowance"
    """The monthly allowance of the job's owner."""
    LOST_PROCESS = "lost_process"


class CapHit(Value):
    unit: Literal["calls", "tokens", "cost"]
    limit: float
    needed: float
    """The total that the next call could have brought it to."""
    spent: float
    cut_off: bool = False
    """A call was sent with what was left under the cap, and its reply needed more."""


class PauseCause(Value):
    reason: PauseReason
    cap: CapHit | None = None
    """Where the reason is a cap or the allowance."""


class Halt(Exception):
    """Unwinds an attempt that cannot go on now. It goes on later, by replaying its entries."""

    cause: PauseCause


class Paused(Halt):
    cause = PauseCause(reason=PauseReason.PERSON)


class CapReached(Halt):
    def __init__(self, cause: PauseCause) -> None:
        super().__init__(cause)
        self.cause = cause


class Waiting(Halt):
    cause = PauseCause(reason=PauseReason.QUESTION)

    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question
