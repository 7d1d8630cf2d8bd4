"""The ways in which work stops before its end and goes on later: a pause, a cap, or a question for the person."""

from typing import Literal

from ..values import Value
from .messages import Json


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
