"""A step's rows as a table: its data, the rows that it passes on, and its text. All of it is done by code."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from ...design.field_types import typed_value
from ...design.model import Design, Step
from ...design.step_fields import field_named, format_field_value
from ...llm.messages import Json
from ...tables import writing
from ...text.fitting import clip
from ...text.strings import fold
from ..memory.long_term import DIGEST_TOKENS, Result
from .cells import CellReview, Row

ITEM_COLUMN = "(item)"
NO_ROWS = "There are no such rows."
MARKUP = re.compile(r"[\\`*_\[\]<>|~]")

Fate = Literal["kept", "dropped", "undecided"]


def data_of(step: Step, rows: Sequence[Row]) -> list[Json]:
    return [{field.name: row.value(field.name) for field in step.fields} for row in rows]


def shaped(step: Step, rows: list[Json], is_item: bool) -> Json | list[Json]:
    """A list where there can be several rows, and else the one."""
    return rows if step.rows or (step.for_each and not is_item) else rows[0]


def fate_of(step: Step, row: Row) -> Fate:
    """What `keep` does with a row. An undecided one is not passed on either, since a value that decides is in doubt."""
    fates: set[Fate] = set()
    for name, wanted in step.keep:
        if field := field_named(step.fields, name):
            value, cell = row.value(field.name), row.cells.get(field.name)
            is_unknown = cell.state == "not_found" or (value is None and not cell.review) if cell else value is None
            fates.add("undecided" if is_unknown else "kept" if _has(value, typed_value(field, wanted)) else "dropped")
    return "dropped" if "dropped" in fates else "undecided" if "undecided" in fates else "kept"


def _has(value: object, wanted: object) -> bool:
    if isinstance(value, list) and isinstance(wanted, list):
        return set(map(fold, wanted)) <= set(map(fold, value))
    return fold(value) == fold(wanted) if isinstance(value, str) and isinstance(wanted, str) else value == wanted


def kept_rows(step: Step, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if fate_of(step, row) == "kept"]


def markdown_lines(step: Step, rows: Sequence[Row]) -> list[str]:
    """A line for each row, the first with the header above it."""
    if not rows:
        return [f"{NO_ROWS}\n"]
    header, *body = (f"| {' | '.join(map(_markdown_cell, cells))} |\n" for cells in _grid(step, rows, "not stated"))
    return [f"{header}|{' --- |' * (len(step.fields) + bool(rows[0].item))}\n{body[0]}", *body[1:]]


def as_csv(step: Step, rows: Sequence[Row]) -> bytes:
    return writing.write_csv([list(map(writing.typed, cells)) for cells in _grid(step, rows, "")])


def _grid(step: Step, rows: Sequence[Row], nothing: str) -> list[list[str]]:
    has_items, names = any(row.item for row in rows), [field.name for field in step.fields]

    def text(row: Row, name: str) -> str:
        is_unknown = name in row.cells and row.cells[name].state == "not_found"
        return format_field_value(row.value(name)) or ("" if is_unknown else nothing)

    body = ([*[row.item] * has_items, *(text(row, name) for name in names)] for row in rows)
    return [[*[ITEM_COLUMN] * has_items, *names], *body]


def _markdown_cell(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def with_rows(design: Design, step: Step, result: Result, rows: Sequence[Row]) -> Result:
    """The result of one attempt, with these rows. Where nobody drafts, their table is its output."""
    update: dict[str, object] = {"rows": tuple(rows), "data": shaped(step, data_of(step, rows), is_item=True)}
    if design.only_answers(step):
        output = "".join(markdown_lines(step, rows if step.for_each else kept_rows(step, rows))).rstrip()
        update |= {"output": output, "digest": clip(output, DIGEST_TOKENS)}
    return result.model_copy(update=update)


def with_reviews(design: Design, step: Step, result: Result, reviews: Mapping[str, CellReview]) -> Result:
    """Lays the user's reviews over a stored result. A value that they changed changes the keys of what follows."""
    rows = tuple(row.reviewed(reviews) for row in result.rows)
    if all(new is old for new, old in zip(rows, result.rows, strict=True)):
        return result
    if result.item_lengths:  # its text is put together again from its items
        return result.model_copy(update={"rows": rows})
    return with_rows(design, step, result, rows)


def passed_on(design: Design, step: Step, result: Result) -> str:
    """What a later step gets. Rows that are not in the output already come with it, or with `keep` in its place."""
    if result.item and (step.questions or step.keep):
        kept = kept_rows(step, result.rows)
        return "".join(markdown_lines(step, kept)) + f"\n{result.output}" * (
            bool(kept) and not design.only_answers(step)
        )
    if step.for_each or not step.rows or design.only_answers(step):
        return result.output
    rows = result.rows or [Row(values=one) for one in result.data or () if isinstance(one, dict)]
    table = "".join(markdown_lines(step, kept_rows(step, rows)))
    return table if step.keep else f"{result.output}\n\n{table}"
