"""Shared parts of the Library's tabs: search, paging, row menus, and the rename, delete and export dialogs."""

from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from autoagents_studio.core.actions.results.exports import Format
from autoagents_studio.core.text.strings import count, plural

from ..components.literal_text import file_stem, literal
from ..session import notify, showing_errors

Item = TypeVar("Item")

PAGE_SIZE = 15
ICONS = {
    "Rename": "edit",
    "Duplicate": "content_copy",
    "Improve": "trending_up",
    "Export": "download",
    "Delete": "delete",
}


def searchable_list(
    noun: str, search: Callable[[str, int, int], tuple[Sequence[Item], int]], show: Callable[[Item], None]
) -> bool:
    """Shows one page from `search(words, limit, offset)`. Returns False if the list is empty with no search words."""
    label = f"Search {plural(noun)}"
    words = st.text_input(
        label, key=label, type="search", live=True, placeholder=label, label_visibility="collapsed"
    ).strip()
    key = f"page of {noun}s {words}"
    page = st.session_state.get(key, 1)
    items, total = search(words, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    pages = -(-total // PAGE_SIZE)
    if page > pages > 0:  # the last row of the last page was deleted
        page = st.session_state[key] = pages
        items, total = search(words, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    if not total:
        if words:
            st.caption(f"No {noun} matches. Try fewer words.")
        return bool(words)
    with st.container(gap="xsmall"):
        for item in items:
            show(item)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(count(total, noun))
        if pages > 1:
            st.pagination(pages, key=key)
    return True


def row(key: str) -> DeltaGenerator:
    return st.container(key=f"list-row-{key}", border=True, horizontal=True, vertical_alignment="center")


def menu(key: str, choices: Mapping[str, Callable[[], object]]) -> None:
    chosen = st.menu_button(
        "More",
        list(choices),
        key=f"menu-{key}",
        type="tertiary",
        format_func=lambda name: f":material/{ICONS[name]}: {name}",
    )
    if chosen:
        choices[chosen]()


@st.dialog("Rename")
def rename_dialog(key: str, name: str, rename: Callable[[str], object]) -> None:
    with st.form("rename", border=False):
        typed = st.text_input("Name", name, key=f"new name of {key}")
        if st.form_submit_button("Rename", type="primary"):
            with showing_errors():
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
        with showing_errors():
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
