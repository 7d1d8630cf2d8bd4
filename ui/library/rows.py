"""How a design or a run is named in a list."""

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
    """`difference` tells it from others with its title. It has a line of its own, since a long title is cut."""
    with st.container(key=f"listed-{id_}", gap=None):
        routes.link(page, literal(title), icon, id=id_)
        if difference:
            st.caption(literal(difference))


def status_badge(run: Job) -> str:
    """As Markdown."""
    return f":{COLOURS[run.status]}-badge[{run.status.capitalize()}]"
