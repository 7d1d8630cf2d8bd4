"""A table whose cells open their source, and are confirmed or corrected in place. evidence_grid.js draws it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from autoagents_studio.core.actions.results.tables import CellEdit
from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Attachment, Cell, format_field_value

from .literal_text import literal
from .scripts import component
from .source_view import show_source

STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
HANDLED = "handled cell edits"
PLAIN_WIDTH = 300
QUOTE_WIDTH = 400


@dataclass(frozen=True)
class GridRow:
    id: str
    """Tells apart rows whose cells have the same ids, as in a batch."""
    cells: Sequence[str | Cell]
    is_dimmed: bool = False


@dataclass(frozen=True)
class Selection:
    row: GridRow
    column: str
    cell: Cell | None


Save = Callable[[GridRow, Mapping[str, CellEdit]], object]


def grid(key: str, columns: Sequence[str], rows: Sequence[GridRow], save: Save | None = None) -> Selection | None:
    """Draws the grid. Each edit that the browser has queued goes to `save` once, and the page is then redrawn."""
    state = st.session_state.get(key) or {}
    handled: dict[str, str] = st.session_state.setdefault(HANDLED, {})
    by_id, queued = {row.id: row for row in rows}, state.get("edits") or []
    if save and (new := [edit for edit in queued if edit["id"] not in handled]):
        for edit in new:
            try:
                if row := by_id.get(edit["row"]):
                    save(row, {edit["cell"]: CellEdit(action=edit["action"], text=edit["text"])})
                handled[edit["id"]] = "" if row else "That row is no longer in the table."
            except StudioError as error:
                handled[edit["id"]] = str(error)
        st.rerun()
    data = {
        "key": key,
        "columns": list(columns),
        "rows": [[row.id, row.is_dimmed, list(map(_drawn, row.cells))] for row in rows],
        "handled": {edit["id"]: handled[edit["id"]] for edit in queued if edit["id"] in handled},
    }
    mount = component("components/evidence_grid.js", css=STYLE)
    mount(key=key, data=data, on_edits_change=lambda: None, on_selected_change=lambda: None)
    row_id, column = state.get("selected") or ("", 0)
    if not (row := by_id.get(row_id)) or column >= len(row.cells):
        return None
    cell = row.cells[column]
    return Selection(row, columns[column], cell if isinstance(cell, Cell) else None)


def _drawn(cell: str | Cell) -> list[str]:
    """Its text and, where it has evidence, its state and its id."""
    if isinstance(cell, str):
        return [one_line(cell, PLAIN_WIDTH)]
    return [format_field_value(cell.value), "doubt" if cell.needs_look else cell.state, cell.id]


def show_evidence(selection: Selection | None, attachments: Sequence[Attachment], key: str) -> None:
    """The selected cell's quote, what is in doubt about it, and its source."""
    if not (selection and (cell := selection.cell)):
        st.caption("Select a value to see the passage that it came from.")
        return
    st.markdown(
        f"**{literal(selection.column)}**: {literal(one_line(format_field_value(cell.value), 200) or 'not stated')}"
    )
    if cell.needs_look:
        claimed = f" The model quoted: “{one_line(cell.quote, 300)}”" if cell.quote and not cell.span else ""
        st.warning(literal(cell.doubt + claimed), icon=":material/warning:")
    elif cell.review and cell.unreviewed:
        was = format_field_value(cell.unreviewed.value) or "not stated"
        before = f" The model's value was: {one_line(was, 200)}" if cell.state == "corrected" else ""
        st.caption(literal(f"{cell.state.capitalize()} by {cell.review.by or 'you'} on {cell.review.on}.{before}"))
    elif cell.value is None:
        st.caption("A model read all of the text, and found no answer.")
    answers = [cell.unreviewed or cell, *cell.others]
    if cell.others:
        labels = [literal(one_line(format_field_value(one.value), 30)) for one in answers]
        chosen = st.pills(
            "Answers",
            range(len(answers)),
            default=0,
            required=True,
            format_func=labels.__getitem__,
            key=f"{key} {cell.id}",
        )
        cell = answers[chosen or 0]
    if cell.span and cell.quote:
        st.caption(literal(f"“{one_line(cell.quote, QUOTE_WIDTH)}”"))
    if attachment := next((item for item in attachments if item.name == cell.attachment), None):
        show_source(attachment, cell.span, key)
