"""The reasons for which work stops and later resumes: a pause, a cap, or a question for the user."""

from enum import StrEnum
from typing import Literal

from ..values import Value
from .messages import Json

YES_OR_NO = ("approve", "plan", "memory")
"""The kinds of question that are approved or refused."""


class Question(Value):
    """A question that only the user can answer."""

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
    """The job waits for an answer or an approval, or at a breakpoint."""
    OWN_CAP = "own_cap"
    EVALUATION_CAP = "evaluation_cap"
    """The job has reached a cap of its parent evaluation."""
    PART_CAP = "part_cap"
    """The job is an evaluation, and one of its runs has reached a cap that the user set on that run."""
    ALLOWANCE = "allowance"
    """The monthly allowance of the job's owner."""
    LOST_PROCESS = "lost_process"


class CapHit(Value):
    unit: Literal["calls", "tokens", "cost"]
    limit: float
    needed: float
    """The total that the next call could have reached."""
    spent: float
    cut_off: bool = False
    """The cap lowered a call's reply limit, and the reply was truncated."""


class PauseCause(Value):
    reason: PauseReason
    cap: CapHit | None = None
    """Set if the reason is a cap or the allowance."""


class Halt(Exception):
    """Unwinds an attempt that cannot continue now. It resumes later by replaying its journal."""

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
