"""The little that drafting and execution know of storage: an attempt's numbered entries, and how work is halted."""

from dataclasses import dataclass
from typing import Literal, Protocol

from ..values import Value
from .messages import Json, Usage


@dataclass(frozen=True)
class Charge:
    """The most that one request can use. It counts against the caps until the real figures replace it."""

    tokens: int
    cost: float | None


class Journal(Protocol):
    def saved(self, number: int) -> Json | None:
        """The reply that this entry got, if it got one."""

    def interrupted(self, number: int) -> int:
        """How often this entry was opened and never closed."""

    async def open(self, number: int, speaker: str, purpose: str, request: Json, charge: Charge | None) -> int:
        """Record a request before it is sent. Without a charge it is a tool call or a question. May raise `Halt`."""

    def stream(self, row: int, partial: str) -> None: ...

    def close(self, row: int, reply: Json, usage: Usage | None = None, cost: float | None = None) -> None: ...

    def fail(self, row: int, error: str) -> None: ...

    def set_aside(self, first: int) -> None:
        """Keep the entries from this one on for the record, but replay them no more: their replies were of no use."""


class Question(Value):
    """Something that only a person can settle."""

    id: str
    kind: Literal["breakpoint", "plan", "clarify", "ask", "approve"]
    text: str
    step: str = ""
    detail: Json = {}  # noqa: RUF012


class Answer(Value):
    text: str = ""
    approved: bool = True


class Halt(Exception):
    """Unwinds an attempt that cannot go on now. It goes on later, by replaying its entries."""


class Paused(Halt):
    pass


class CapReached(Halt):
    pass


class Waiting(Halt):
    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question
