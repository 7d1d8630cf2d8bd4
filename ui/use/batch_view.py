"""A batch's progress, controls and results table."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from autoagents_studio.core.actions.batches.batches import BatchResults, BatchRow
from autoagents_studio.core.actions.results.tables import CellEdit
from autoagents_studio.core.reports.notices import why_stopped
from autoagents_studio.core.text.strings import count

from .. import routes
from ..components import parent_job_controls
from ..components.click_keys import once_per_click
from ..components.evidence_grid import GridRow, grid, show_evidence
from ..components.job_progress import IDLE_SECONDS, poll
from ..components.literal_text import describe_spent, file_stem, literal
from ..components.spending_fields import show_estimate
from ..library.rows import status_badge
from ..session import actions, showing_errors


def show(batch_id: str) -> None:
    results = actions().batches.results(batch_id)
    job = results.job
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(literal(job.title), anchor=False)
        with st.container(horizontal=True, width="content", gap="xsmall"), showing_errors():
            _controls(results)
    with st.container():
        if cause := why_stopped(job):
            st.warning(literal(cause), icon=":material/pause_circle:")
        for warning in results.plan.warnings:
            st.warning(literal(warning.text), icon=":material/warning:")
        if job.status == "paused" and (left := len(results.rows) - results.counts["done"]):
            show_estimate(
                actions().batch_orders.estimate(results.plan, left), f"Estimate for the other {count(left, 'row')}"
            )
    # A finished batch is still polled, since its failed rows can be retried.
    every = IDLE_SECONDS if job.status == "done" else parent_job_controls.poll_interval(job)
    read = partial(actions().batches.results, batch_id)
    poll(results, read, lambda now: (now.job.status, bool(now.counts["failed"])), _table, every)


def _controls(results: BatchResults) -> None:
    job, batches, failed = results.job, actions().batches, results.counts["failed"]
    parent_job_controls.show_pause_or_resume(
        job, lambda id_, caps: once_per_click(batches.resume, id_, caps), "Run the rest"
    )
    retry = f"Retry {count(failed, 'failed row')}"
    if failed and job.status == "done" and st.button(retry, type="primary", icon=":material/play_arrow:"):
        once_per_click(batches.resume, job.id)
        st.rerun()
    for label, ending in (("Excel", ".xlsx"), ("CSV", ".csv")):
        table, name = partial(batches.table, job.id, ending), file_stem(job.title) + ending
        st.download_button(label, table, name, on_click="ignore", icon=":material/download:")


def _status(row: BatchRow) -> str:
    return ("verified" if row.verified else row.status) + ", with warnings" * bool(row.warnings)


def _table(results: BatchResults) -> None:
    job, counts = results.job, results.counts
    states = ", ".join(f"{number:,} {status}" for status, number in counts.items())
    facts = " · ".join(filter(None, [states, describe_spent(job.spent_so_far), job.activity]))
    st.markdown(f"{status_badge(job)} :gray[{literal(facts)}]")
    labels = [*results.plan.columns, "Status", *results.field_names, "Result", "Notes"]
    rows = [
        GridRow(
            str(number),
            [
                *row.cells,
                _status(row),
                *(row.evidence.get(name) or row.field(name) for name in results.field_names),
                row.result,
                row.notes,
            ],
        )
        for number, row in enumerate(results.rows)
    ]
    last, key = results.plan.arms[0].design.result_step, f"batch {job.id}"

    def save(row: GridRow, edits: Mapping[str, CellEdit]) -> None:
        actions().tables.review(results.rows[int(row.id)].run, last.id, edits)

    left, right = st.columns([4, 3], gap="medium") if last.questions else (st.container(), st.container())
    with left:
        selection = grid(key, labels, rows, save)
    picked = results.rows[int(selection.row.id)] if selection else None
    with right:
        if selection and picked and picked.run:
            routes.link("run", f"Open the run of row {int(selection.row.id) + 1:,}", id=picked.run)
        else:
            st.caption("Select a started row to open its run.")
        if picked and picked.evidence:
            show_evidence(selection, picked.attachments, key)
