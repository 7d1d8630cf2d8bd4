"""A step's table on the Run page: the grid, each cell's source beside it, and its downloads."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from autoagents_studio.core.actions.results.tables import PASSED_ON, CellEdit, Table
from autoagents_studio.core.views import Json, Step, fingerprint, format_field_value

from .. import routes
from ..components.evidence_grid import GridRow, grid, show_evidence
from ..components.literal_text import file_stem, literal
from ..session import actions, notify
from .result_facts import show_values
from .run_page import RunPage

NO_ROW = {"done": "No rows", "running": "Reading…", "failed": "Failed", "skipped": "Left out"}


def show_fields(page: RunPage, step: Step, data: Json | list[Json | None] | None) -> None:
    """The values of a step without questions."""
    if isinstance(data, dict):
        show_values(data)
    elif data:
        show(page, step)


def show(page: RunPage, step: Step) -> None:
    tables = actions().tables
    table = tables.table(page.view, step.id)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{literal(step.label)}**", width="stretch")
        for label, ending, make in (
            ("Excel", "xlsx", tables.workbook),
            ("CSV", "csv", partial(tables.csv, step_id=step.id)),
        ):
            st.download_button(
                label,
                partial(make, page.id),
                f"{file_stem(page.job.title)}.{ending}",
                key=page.key(f"{ending} {step.id}"),
                on_click="ignore",
                icon=":material/download:",
                disabled=not table.rows,
                type="tertiary",
            )
    if table.rows or table.without_rows:
        _grid_and_source(page, table, _rows(table))
    else:
        st.caption("There are no rows." if page.view.steps[step.id].status == "done" else "Its rows appear here.")


@st.fragment
def _grid_and_source(page: RunPage, table: Table, rows: list[GridRow]) -> None:
    """A fragment, so that selecting a cell redraws only its source."""
    step, run_id = table.step, page.id

    def save(_: GridRow, edits: Mapping[str, CellEdit]) -> None:
        nonlocal run_id
        if (changed := actions().tables.review(run_id, step.id, edits)) != run_id:
            run_id = changed
            routes.begin_navigation("run", id=run_id)
            notify("Your correction is in this new run. Resume it to redo the steps that follow.")

    # The key holds for all runs of a design, since a correction may lead to a new one.
    key = f"grid {fingerprint(page.job.source_id or page.job.title, step.id)}"
    columns = [
        *["Item"] * bool(step.for_each),
        *(field.name for field in step.fields),
        *["Passed on"] * bool(step.keep),
    ]
    if not step.questions:
        grid(key, columns, rows)
        return
    left, right = st.columns([4, 3], gap="medium")
    with left:
        selection = grid(key, columns, rows, save)
    with right, st.container(border=True, gap="xsmall", key=f"run-source-{fingerprint(step.id)}"):
        show_evidence(selection, page.view.design.attachments, key)


def _rows(table: Table) -> list[GridRow]:
    step, rows = table.step, []
    for number, row in enumerate(table.rows):
        values = [row.cells.get(field.name) or format_field_value(row.value(field.name)) for field in step.fields]
        fate = table.fate(row)
        cells = [*[row.item] * bool(step.for_each), *values, *[PASSED_ON[fate]] * bool(step.keep)]
        rows.append(GridRow(next((cell.id for cell in row.cells.values()), str(number)), cells, fate == "dropped"))
    rest = [""] * (len(step.fields) - 1 + bool(step.keep))
    unread = (
        GridRow(one.step.id, [one.item, NO_ROW.get(one.status, "To do"), *rest], True) for one in table.without_rows
    )
    return [*rows, *unread]
