"""The read-only view of a design or run that another user has shared."""

from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from autoagents_studio.core.actions.library.sharing import Shared
from autoagents_studio.core.views import Design

from .. import routes
from ..canvas.component import show_plan
from ..components.literal_text import literal
from ..components.paging import page_of
from ..session import actions


def show(shared: Shared) -> None:
    sharing = actions().sharing
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(literal(shared.title), anchor=False)
        if shared.kind == "run":
            st.download_button("Files", partial(sharing.zip, shared), "files.zip", icon=":material/download:")
        if st.button("Copy the design", type="primary", icon=":material/content_copy:"):
            routes.go("design", id=sharing.copy(shared))
    st.caption(literal(f"{shared.owner} shared this {shared.kind} with you. To change or run it, make a copy."))
    design = sharing.design(shared)
    left, right = st.columns([5, 3], gap="medium")
    with right:
        show_plan("shared plan", design)
        _attachments(shared, design)
    with left:
        if shared.kind == "run":
            st.iframe(sharing.html(shared), height=800)
        else:
            _tables(design)


def _attachments(shared: Shared, design: Design) -> None:
    if not design.attachments:
        return
    st.subheader("Attachments", anchor=False)
    with st.container(gap=None):
        for item in page_of(design.attachments, f"attachments of {shared.id}"):
            st.download_button(
                literal(item.name if item.original else f"{item.name} (named, but not attached)"),
                partial(actions().sharing.attachment, shared, item.name),
                PurePosixPath(item.name).name,
                key=f"attachment {item.name}",
                type="tertiary",
                icon=":material/download:",
                disabled=not item.original,
            )


def _tables(design: Design) -> None:
    document = actions().exports.team(design)
    st.text(design.task)
    for heading, rows in (("Team", document["agents"]), ("Plan", document["steps"])):
        st.subheader(heading, anchor=False)
        table = [{name.replace("_", " ").capitalize(): cell for name, cell in row.items()} for row in rows]
        st.dataframe(table, placeholder="")
