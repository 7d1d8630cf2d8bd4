"""Renaming, deleting and exporting any one thing in the Library."""

from collections.abc import Callable, Mapping
from typing import NoReturn

import streamlit as st

from autoagents_studio.core.actions.exports import Format

from ..session import explained, notify
from ..text import file_stem, literal


@st.dialog("Rename")
def rename_dialog(key: str, name: str, rename: Callable[[str], object]) -> None:
    with st.form("rename", border=False):
        typed = st.text_input("Name", name, key=f"new name of {key}")
        if st.form_submit_button("Rename", type="primary"):
            with explained():
                rename(typed)
                done("Renamed.")


@st.dialog("Delete for good?")
def delete_dialog(name: str, consequence: str, delete: Callable[[], object]) -> None:
    st.markdown(f"**{literal(name)}**")
    st.markdown(f"{consequence} This cannot be undone.")
    with st.container(horizontal=True):
        confirmed, kept = st.button("Delete", type="primary", icon=":material/delete:"), st.button("Keep it")
    if kept:
        st.rerun()
    if confirmed:
        with explained():
            delete()
            done("Deleted.")


@st.dialog("Export")
def export_dialog(name: str, note: str, formats: Mapping[str, Format]) -> None:
    st.markdown(f"**{literal(name)}**")
    stem = file_stem(name)
    with st.container(gap="xsmall"):
        for label, (ending, content) in formats.items():
            st.download_button(
                label, content, stem + ending, icon=":material/download:", on_click="ignore", width="stretch"
            )
    st.caption(note)


def duplicate(copy: Callable[[], object]) -> NoReturn:
    copy()
    done("Duplicated.")


def done(notice: str) -> NoReturn:
    notify(notice)
    st.rerun()
