"""Links and status badges for designs and runs in lists."""

from pathlib import Path

import streamlit as st

from autoagents_studio.core.actions.library.library import ListedDesign
from autoagents_studio.core.views import Job, Status

from .. import routes
from ..components.literal_text import literal

COLOURS: dict[Status, str] = {
    "queued": "gray",
    "running": "blue",
    "paused": "orange",
    "done": "green",
    "failed": "red",
    "cancelled": "gray",
}


def list_style() -> None:
    st.html(Path(__file__).parent / "lists.css")


def design_link(row: ListedDesign, difference: str) -> None:
    listed_link("design", row.id, row.title, difference, ":material/groups:" if row.kind == "team" else None)


def run_link(run: Job, difference: str) -> None:
    listed_link("run", run.id, run.title, difference)


def listed_link(page: routes.Name, id_: str, title: str, difference: str, icon: str | None = None) -> None:
    """`difference` distinguishes items with the same title. It gets its own line, since long titles are truncated."""
    with st.container(key=f"listed-{id_}", gap=None):
        routes.link(page, literal(title), icon, id=id_)
        if difference:
            st.caption(literal(difference))


def status_badge(run: Job) -> str:
    return f":{COLOURS[run.status]}-badge[{run.status.capitalize()}]"
