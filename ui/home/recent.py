"""The latest designs and runs."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from .. import routes
from ..library.rows import design_link, run_link, status_badge
from ..session import actions
from ..text import ago

SHOWN = 5


def recent_work() -> None:
    (designs, all_designs), (runs, all_runs) = (
        actions().library.designs(limit=SHOWN),
        actions().library.runs(limit=SHOWN),
    )
    if not (designs or runs):
        return
    left, right = st.columns(2, gap="medium")
    with left.container(gap="xsmall"):
        st.subheader("Recent designs")
        st.space("xxsmall")
        labels = actions().library.differences(designs)
        for row in designs:
            with _line():
                design_link(row, labels[row.id])
                st.caption(ago(row.updated), width="content")
        _ending("Designs", all_designs, "No design yet. Type a task above, or open an example.")
    with right.container(gap="xsmall"):
        st.subheader("Recent runs")
        st.space("xxsmall")
        labels = actions().runs.labels(runs)
        for run in runs:
            with _line():
                run_link(run, labels[run.id])
                st.markdown(status_badge(run), width="content")
        _ending("Runs", all_runs, "No run yet. Open a design, and press Approve and run.")


def _line() -> DeltaGenerator:
    return st.container(horizontal=True, wrap=False, vertical_alignment="center")


def _ending(tab: str, total: int, if_empty: str) -> None:
    if not total:
        st.caption(if_empty)
    elif total > SHOWN:
        routes.link("library", f"All {total:,} {tab.lower()}", shelf=tab)
