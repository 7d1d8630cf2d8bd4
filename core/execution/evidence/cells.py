"""A value with its evidence, and the user's review of it."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, Self

from ...llm.messages import Json
from ...text.quotes import Span
from ...values import Value

CellState = Literal["found", "not_found", "not_stated", "confirmed", "corrected"]
REVIEWED: tuple[CellState, ...] = ("confirmed", "corrected")


class CellReview(Value):
    """The value that the user holds to be right. It stands while the document and the question are unchanged."""

    value: Any
    by: str = ""
    """The signed-in user. Empty where sign-in is off."""
    on: date


class Cell(Value):
    id: str = ""
    """Hashes its step, document, question and row. A review is bound to it."""
    asked: str = ""
    """Hashes all that the answer depends on. While that is the same, the question is not asked again."""
    value: Any = None
    state: CellState = "not_stated"
    quote: str | None = None
    """The attachment's own words if they were found, and else the model's."""
    attachment: str | None = None
    page: int | None = None
    span: Span | None = None
    """Where the quote lies in the attachment's text."""
    doubt: str = ""
    """Why the value needs a look."""
    others: tuple["Cell", ...] = ()
    """What other parts of the document answered."""
    review: CellReview | None = None
    """Reviews are commands to the run, which `reviewed` lays over a result whenever it is read."""
    unreviewed: "Cell | None" = None

    @property
    def needs_look(self) -> bool:
        return bool(self.doubt) and self.review is None

    def reviewed(self, review: CellReview | None) -> "Cell":
        """With the user's value. If that is what another part answered, it takes that part's quote."""
        cell = self.unreviewed or self
        if review is None:
            return cell
        source = next((one for one in (cell, *cell.others) if one.value == review.value), cell)
        place = {name: getattr(source, name) for name in ("quote", "attachment", "page", "span")}
        state = "confirmed" if review.value == cell.value else "corrected"
        return cell.model_copy(
            update={**place, "value": review.value, "state": state, "review": review, "unreviewed": cell}
        )

    def evidence(self) -> Json:
        """As the report has it."""
        return {"quote": self.quote, "attachment": self.attachment, "page": self.page, "state": self.state}


class Row(Value):
    item: str = ""
    """The name of the item that gave it."""
    values: Json = {}  # noqa: RUF012
    """Of the fields without a question."""
    cells: dict[str, Cell] = {}  # noqa: RUF012

    def value(self, name: str) -> Any:
        return self.cells[name].value if name in self.cells else self.values.get(name)

    def reviewed(self, reviews: Mapping[str, CellReview]) -> Self:
        if not any(cell.review or cell.id in reviews for cell in self.cells.values()):
            return self
        return self.model_copy(
            update={"cells": {name: one.reviewed(reviews.get(one.id)) for name, one in self.cells.items()}}
        )
