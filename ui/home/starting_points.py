"""The Home page's recent designs and runs, and its examples."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from autoagents_studio.core.views import Upload
from autoagents_studio.examples import EXAMPLES, Example

from .. import routes
from ..components.literal_text import ago
from ..library.rows import design_link, run_link, status_badge
from ..session import actions, showing_errors

MAX_RECENT = 5
COLUMNS = 3
ICONS = {
    "leases": "table",
    "report": "description",
    "program": "code",
    "memo": "balance",
    "contracts": "contract",
    "trivia": "auto_stories",
}


def recent_work() -> None:
    (designs, all_designs), (runs, all_runs) = (
        actions().library.designs(limit=MAX_RECENT),
        actions().library.runs(limit=MAX_RECENT),
    )
    if not (designs or runs):
        return
    left, right = st.columns(2, gap="medium")
    with left.container(gap="xsmall"):
        st.subheader("Recent designs")
        st.space("xxsmall")
        labels = actions().library.distinguishing_labels(designs)
        for row in designs:
            with _line():
                design_link(row, labels[row.id])
                st.caption(ago(row.updated), width="content")
        _footer("Designs", all_designs, "No design yet. Type a task above, or open an example.")
    with right.container(gap="xsmall"):
        st.subheader("Recent runs")
        st.space("xxsmall")
        labels = actions().runs.labels(runs)
        for run in runs:
            with _line():
                run_link(run, labels[run.id])
                st.markdown(status_badge(run), width="content")
        _footer("Runs", all_runs, "No run yet. Open a design, and press Approve and run.")


def _line() -> DeltaGenerator:
    return st.container(horizontal=True, wrap=False, vertical_alignment="center")


def _footer(tab: str, total: int, if_empty: str) -> None:
    if not total:
        st.caption(if_empty)
    elif total > MAX_RECENT:
        routes.link("library", f"All {total:,} {tab.lower()}", shelf=tab)


def finished_runs() -> None:
    """For a newcomer: something to look at that needs no model."""
    if not all(run.is_recorded for run in actions().library.runs(limit=MAX_RECENT)[0]):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**New here?** See a finished run:", width="content")
        for example in (example for example in EXAMPLES if example.finished_run):
            if st.button(example.finished_run, icon=f":material/{ICONS[example.key]}:"):
                _open_run(example)


def examples() -> None:
    with st.container():
        st.subheader("Start from an example")
        columns = [column for _ in EXAMPLES[::COLUMNS] for column in st.columns(COLUMNS)]
        for column, example in zip(columns, EXAMPLES, strict=False):
            with column.container(border=True, height="stretch", vertical_alignment="distribute"):
                _card(example)


def _card(example: Example) -> None:
    with st.container(gap="xsmall"):
        st.markdown(f":primary[:material/{ICONS[example.key]}:] **{example.title}**")
        st.caption(example.summary)
    line = st.container(horizontal=True, gap="xsmall")
    if line.button("Open the design", key=f"example-{example.key}"):
        with showing_errors():
            routes.go("design", id=_copy_of(example))
    if example.finished_run and line.button("See its run", key=f"example-run-{example.key}", type="tertiary"):
        _open_run(example)


def _open_run(example: Example) -> None:
    with showing_errors():
        routes.go("run", id=actions().library.open_recording(example.recording(), example.title))


def _copy_of(example: Example) -> str:
    designs, documents = actions().designs, [Upload(*document) for document in example.documents()]
    return designs.create(designs.with_uploads(example.design(), documents), "Opened an example", example.title)
