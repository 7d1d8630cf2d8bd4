"""The parts of the Design page that every tab shows: the title, errors and conflicts."""

from pathlib import Path

import streamlit as st

from .. import routes
from ..components.call_log import verbatim
from ..components.changes import show_changes
from ..components.literal_text import literal
from ..components.stored_fields import RefusedText
from .editor import Conflict, Editor, FormField

STYLE = Path(__file__).parent / "design.css"


def show_empty_state() -> None:
    st.header("No design is open", anchor=False)
    st.write("Describe a task and the Planner drafts a team for it, or reopen an earlier design.")
    with st.container(horizontal=True, vertical_alignment="center"):
        routes.offer_start()
        routes.link("library", "Open the Library")


def show_title(editor: Editor) -> None:
    st.html(STYLE)
    with st.container(key="title"):
        st.header(literal(editor.view.title), anchor=False)


def show_error_and_conflict(editor: Editor) -> None:
    with st.container(key="trouble"):
        if editor.error:
            st.error(literal(editor.error), icon=":material/error:")
        for field, refused in editor.refused.items():
            _show_refused(editor, field, refused)
        if editor.conflicts:
            _show_conflict(editor, editor.conflicts[0])


def _show_refused(editor: Editor, field: FormField, refused: RefusedText) -> None:
    what = f"Your edit of '{editor.design.label(field.row)}'" if field.row else "Your edit"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(literal(f"{what} is not saved. {refused.reason}"), icon=":material/error:")
        key = editor.key(f"{field.form} {field.name}")
        if field.row and field.row != editor.selected:
            st.button("Correct it", key=f"correct {key}", on_click=editor.callback(editor.select, field.row))
        st.button("Discard it", key=f"discard {key}", on_click=editor.callback(editor.discard, field))
    if not field.form:  # typed on the canvas or in a table, where it has no field to stay in
        verbatim(refused.text)


def _show_conflict(editor: Editor, conflict: Conflict) -> None:
    with st.container(border=True):
        st.warning(literal(f"Your edit is not saved yet. {conflict.clash}"), icon=":material/call_split:")
        st.caption("Keeping yours would change this:")
        show_changes(conflict.clash.changes)
        with st.container(horizontal=True):
            st.button("Keep mine", type="primary", on_click=editor.callback(editor.resolve, conflict, True))
            st.button("Keep theirs", on_click=editor.callback(editor.resolve, conflict, False))
