"""The stored outcomes of scoring a result, by a model or by code."""

from statistics import mean
from typing import Any, Literal

from ...batches.parent_plan import Winner
from ...values import Value

UnreadKind = Literal["answer", "file", "attachment"]


class Opinion(Value):
    swapped: bool
    """The judge saw the second answer first, as answer A."""
    reasons: str
    first: float
    second: float


class Unread(Value):
    """A text that the judge read only in part, or not at all."""

    kind: UnreadKind
    name: str
    kept: int
    left_out: int
    """`kept` and `left_out` count characters. If 0, what was unread is not text, such as a picture."""


class Judgement(Value):
    """A model's comparison of two answers."""

    kind: Literal["judgement"] = "judgement"
    opinions: tuple[Opinion, ...]
    unread: tuple[Unread, ...] = ()

    @property
    def means(self) -> tuple[float, float]:
        return mean(one.first for one in self.opinions), mean(one.second for one in self.opinions)

    @property
    def winner(self) -> Winner:
        first, second = self.means
        return "tie" if first == second else "first" if first > second else "second"


class RubricGrade(Value):
    """A model's grade for one answer."""

    kind: Literal["grade"] = "grade"
    reasons: str
    score: float
    """From 1 to 10."""
    unread: tuple[Unread, ...] = ()


class AnswerFields(Value):
    """The values that a model read from an answer whose method returns no such fields."""

    kind: Literal["fields"] = "fields"
    values: dict[str, Any]
    unread: tuple[Unread, ...] = ()


class TaskScore(Value):
    """How well one result did its task."""

    kind: Literal["score"] = "score"
    score: float
    """In percent."""
    note: str
