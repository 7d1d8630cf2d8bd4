"""Holds a model's answers against the attachments, and joins those from several parts."""

from collections.abc import Sequence

from ...design.field_types import is_ambiguous, lacks_number, misreading, typed_value
from ...design.step_fields import StepField, format_field_value
from ...llm.messages import Json
from ...text.strings import fold
from ..field_values import AMBIGUOUS
from .cells import Cell
from .passages import Part

Cells = dict[str, Cell]

NO_ANSWER = "There is no answer with a quote and a value."
NO_QUOTE = "The value has no quote."
QUOTE_NOT_FOUND = "The attachment does not have this quote, letter for letter."
OTHER_NUMBER = "The quote does not have this number."
NOT_READ_WHOLE = "Some of the document could not be read, so it may state this all the same."


def checked_cell(field: StepField, row: Json, part: Part, is_first: bool) -> Cell:
    """`is_first`: the model can still be asked again, so an ambiguous number counts as a doubt."""
    source = part.pieces[0].document.name if len(part.pieces) == 1 else None
    given = row.get(fold(field.name), NO_ANSWER)
    if given is None:
        return Cell(attachment=source)
    if not isinstance(given, dict):
        return Cell(state="not_found", attachment=source, doubt=NO_ANSWER)
    quote = str(given.get("quote") or "").strip() or None
    unproven = Cell(state="not_found", quote=quote, attachment=source)
    try:
        value = typed_value(field, given.get("value"))
    except ValueError as error:
        return unproven.but(doubt=str(error))
    if value is None or (value == [] and not quote):
        return Cell(attachment=source)
    if not (quote and (place := part.locate(quote))):
        return unproven.but(value=value, doubt=QUOTE_NOT_FOUND if quote else NO_QUOTE)
    document, span, page = place
    words = " ".join(document.searchable[slice(*span)].split())
    doubt = misreading(field, value, words, document.text) or OTHER_NUMBER * lacks_number(field, value, words)
    if is_first and is_ambiguous(field, value, words, document.text):
        doubt = doubt or AMBIGUOUS
    state = "not_found" if doubt else "found"
    return Cell(value=value, state=state, quote=words, attachment=document.name, page=page, span=span, doubt=doubt)


def with_better_cells(first: Sequence[Cells], second: list[Cells], by_position: bool) -> list[Cells]:
    """The second reply, but for what the first had proved. A model that mends one answer may spoil another."""

    def key(at: int, row: Cells) -> object:
        return at if by_position else fold(format_field_value(next(iter(row.values())).value))

    rows, unmatched = list(second), {key(at, row): at for at, row in reversed(list(enumerate(second)))}
    later = {key(at, row) for at, row in enumerate(second)}
    for at, row in enumerate(first):
        if (match := unmatched.pop(key(at, row), None)) is not None:
            rows[match] = rows[match] | {name: cell for name, cell in row.items() if cell.state == "found"}
        elif key(at, row) not in later and all(cell.state != "not_found" for cell in row.values()):
            rows.append(row)
    return rows


def merged_cells(fields: Sequence[StepField], answers: Sequence[Cells], parts: Sequence[Part]) -> Cells:
    """One row from each part's. Lists are joined, and other values that differ are a conflict."""
    is_read_whole = not any(part.has_unread_text for part in parts)
    return {field.name: merged_cell(field, [row[field.name] for row in answers], is_read_whole) for field in fields}


def merged_cell(field: StepField, cells: Sequence[Cell], is_read_whole: bool) -> Cell:
    found = {fold(format_field_value(cell.value)): cell for cell in reversed(cells) if cell.state == "found"}
    unproven = [cell for cell in cells if cell.state == "not_found"]
    if not found:
        unstated = cells[0] if is_read_whole else cells[0].but(state="not_found", doubt=NOT_READ_WHOLE)
        return unproven[0] if unproven else unstated
    first, *others = sorted(found.values(), key=cells.index)
    if field.type == "list":
        entries = {fold(entry): entry for cell in (first, *others, *unproven) for entry in cell.value or ()}
        is_unproven = entries.keys() != {fold(entry) for cell in found.values() for entry in cell.value}
        doubt = {"state": "not_found", "doubt": "Some of its entries have no quote."} if is_unproven else {}
        return first.but(value=list(entries.values()), others=[*first.others, *others], **doubt)
    others += [one for one in unproven if one.value is not None and fold(format_field_value(one.value)) not in found]
    listed = "; ".join(format_field_value(cell.value) for cell in (first, *others))
    return first.but(others=others, doubt=f"Parts of the document disagree: {listed}.") if others else first
