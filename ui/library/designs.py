"""The Library's tabs of designs and of saved teams."""

from functools import partial
from typing import Literal

import streamlit as st

from autoagents_studio.core.actions.library import ListedDesign
from autoagents_studio.core.text import count

from .. import routes
from ..session import actions
from ..text import ABOUT_EXPORTS, ago
from .dialogs import delete_dialog, duplicate, export_dialog, rename_dialog
from .listing import menu, row, searchable_list
from .rows import design_link

Labelled = tuple[ListedDesign, str]


def designs_tab() -> None:
    if not searchable_list("design", partial(_labelled, "design"), _design):
        st.caption("No design yet. Type a task or open an example on the Home page, or import a team file.")
        routes.offer_start()


def teams_tab() -> None:
    if not searchable_list("team", partial(_labelled, "team"), _design):
        st.caption(
            "No saved team yet. Save one from its Design page, or import one. A saved team takes on new tasks "
            "with no drafting, and `autoagents mcp` offers it to other programs as a tool."
        )


def _labelled(kind: Literal["design", "team"], words: str, limit: int, offset: int) -> tuple[list[Labelled], int]:
    items, total = actions().library.designs(kind, words, limit, offset)
    labels = actions().library.differences(items)
    return [(item, labels[item.id]) for item in items], total


def _design(labelled: Labelled) -> None:
    (item, label), library = labelled, actions().library
    design = library.content(item)
    size = f"{count(len(design.agents), 'agent')} · {count(len(design.steps), 'step')}"
    named = f"{item.title}\n{label}".strip()
    consequence = "Its versions and findings go with it. Its runs stay."
    with row(item.id):
        design_link(item, label)
        st.caption(f"{size} · {ago(item.updated)}", width="content")
        if item.kind == "team" and st.button("Run", key=f"run-{item.id}", help="Once, or for each row of a table."):
            routes.go("use", team=item.id)
        if item.kind == "team" and not design.parameters and st.button("Use on a new task", key=f"use-{item.id}"):
            routes.go("home", team=item.id)
        rename = partial(actions().designs.rename, item.id, item.title)
        choices = {
            "Rename": lambda: rename_dialog(item.id, item.title, rename),
            "Duplicate": lambda: duplicate(partial(library.duplicate_design, item.id)),
            **({"Improve": lambda: routes.go("improve", team=item.id)} if design.steps else {}),
            "Export": lambda: export_dialog(item.title, ABOUT_EXPORTS, actions().exports.team_formats(design)),
            "Delete": lambda: delete_dialog(named, consequence, partial(library.delete_design, item.id)),
        }
        menu(item.id, choices)
