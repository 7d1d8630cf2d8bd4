"""The form that starts a batch: its table, its column mapping and its estimate."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from autoagents_studio.core.actions.batches.batch_orders import ColumnMatching
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import TRIAL_ROWS, BatchTable, Design, Upload, fingerprint

from ..components.click_keys import once_per_click
from ..components.literal_text import literal
from ..components.spending_fields import NewJobCaps, show_estimate
from ..session import actions

NO_COLUMN = -1


def show(team_id: str, title: str, team: Design) -> None:
    orders = actions().batch_orders
    left, right = st.columns(2)
    file = left.file_uploader("A table, as CSV or xlsx", key=f"batch table {team_id}", max_upload_size=5)
    hint = "A column can name each row's file. Files that no row names go to every row."
    files = right.file_uploader(
        "Attachments, if any", accept_multiple_files=True, key=f"batch files {team_id}", help=hint
    )
    if not file:
        names = ", ".join(one.name for one in team.parameters) or "task"
        st.caption(literal(f"Each row becomes one run. Expected columns: {names}. Others are copied to the results."))
        return
    cached = st.session_state.get("batch team", (None, team))
    key = fingerprint(team, [one.file_id for one in files])  # reading documents takes seconds
    if cached[0] != key or not actions().attachments.are_stored(cached[1].attachments):
        with st.spinner("Reading the attachments"):
            cached = st.session_state["batch team"] = (
                key,
                actions().saved_team_runs.prepared(team, uploads=[Upload(one.name, one.getvalue()) for one in files]),
            )
    table = orders.table(cached[1], file.name, file.getvalue())
    matching = _map_columns(team, table, orders.matched(cached[1], table), f"batch {file.file_id} {key}", bool(files))
    plan = orders.plan(cached[1], title, table, matching)
    uploads = [Upload(one.name, b"") for one in files]
    first = plan.design_for(plan.cases[0], plan.arms[0])
    saved = [
        item.name for item in first.material if item in team.material and item.name not in {one.name for one in files}
    ]
    show_attachments(
        "The first row gets",
        [item.name for item in first.material if item.name not in saved],
        [item.name for item in first.references],
        saved,
    )
    plan = plan.but(warnings=[*plan.warnings, *actions().saved_team_runs.warnings(team, first, uploads)])
    for warning in plan.warnings:
        st.warning(literal(warning.text), icon=":material/warning:")
    caps = NewJobCaps("batch")
    rows = len(plan.cases)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_trial = rows > TRIAL_ROWS and st.button(
            f"Try {TRIAL_ROWS} rows first", type="primary", icon=":material/science:"
        )
        is_full_run = st.button(f"Run {count(rows, 'row')}", type="secondary" if rows > TRIAL_ROWS else "primary")
        show_estimate(orders.estimate(plan, rows), f"Estimate for {count(rows, 'row')}")
    if is_trial or is_full_run:
        caps.go_to_job("use", batch=once_per_click(actions().batches.start, plan, caps.read(), is_trial))


def show_attachments(opening: str, supplied: Sequence[str], references: Sequence[str], saved: Sequence[str]) -> None:
    kinds = {"your files": supplied, "the references": references, "the material saved with the team": saved}
    listed = [f"{kind} ({one_line(', '.join(names), 200)})" for kind, names in kinds.items() if names]
    st.caption(literal(f"{opening} {' and '.join(listed) or 'no attachment'}."))


def _map_columns(team: Design, table: BatchTable, guess: ColumnMatching, key: str, has_files: bool) -> ColumnMatching:
    def column(label: str, at: int | None, unset: str) -> int | None:
        names = {NO_COLUMN: unset} | {at: f"{at + 1}. {name}" for at, name in enumerate(table.columns)}
        index = 0 if at is None else at + 1
        chosen = st.selectbox(literal(label), list(names), index, names.__getitem__, key=f"{key} {label}", width=240)
        return None if chosen == NO_COLUMN else chosen

    st.markdown("**Column mapping**")
    with st.container(horizontal=True):
        chosen = {
            one.name: column(
                one.name, guess.parameters.get(one.name), "Choose one" if one.default is None else "Its default"
            )
            for one in team.parameters
        }
        task = (
            column("The task", guess.task, "The team's own") if guess.task is not None or not team.parameters else None
        )
        attachment = column("The row's attachment", guess.attachment, "None") if has_files else None
        matching = ColumnMatching({name: at for name, at in chosen.items() if at is not None}, task, attachment)
        expected = [item.name for item in actions().saved_team_runs.places(team) if not item.is_reference]
        if attachment is not None and expected:
            place = st.selectbox(
                "It takes the place of",
                [*expected, ""],
                0,
                lambda name: name or "Nothing",
                key=f"{key} place",
                width=240,
            )
            matching = replace(matching, in_place_of=place)
    shown = [
        {f"{at + 1}. {name}": cells[at] for at, name in enumerate(table.columns)}
        for _, cells in table.rows[:TRIAL_ROWS]
    ]
    st.dataframe(shown, hide_index=True)
    return matching
