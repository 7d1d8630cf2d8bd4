"""How a design or a run is named in a list."""

from pathlib import Path

import streamlit as st

from autoagents_studio.core.actions.library import ListedDesign
from autoagents_studio.core.views import Job, Status

from .. import routes
from ..text import literal

COLOURS: dict[Status, str] = {
    "queued": "gray",
    "running": "blue",
    "paused": "orange",
    "done": "green",
    "failed": "red",
    "cancelled": "gray",
}


def list_style() -> None:
    st.html(Path(__file__).parent.parent / "lists.css")


def design_link(row: ListedDesign) -> None:
    with st.container(key=f"listed-{row.id}"):
        routes.link("design", literal(row.title), ":material/groups:" if row.kind == "team" else None, id=row.id)


def run_link(run: Job) -> None:
    with st.container(key=f"listed-{run.id}"):
        routes.link("run", literal(run.title), id=run.id)


def status_badge(run: Job) -> str:
    """As Markdown."""
    return f":{COLOURS[run.status]}-badge[{run.status.capitalize()}]"
