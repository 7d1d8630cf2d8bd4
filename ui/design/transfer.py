"""Exporting a design, and importing changes to it."""

from functools import partial

import streamlit as st

from autoagents_studio.core.views import Upload

from ..canvas.layout import as_dot
from ..components.changes import show_changes
from ..components.literal_text import ABOUT_EXPORTS, file_stem
from ..library.import_dialog import show_errors
from ..session import actions, showing_errors
from .editor import Editor


def show(editor: Editor) -> None:
    st.subheader("Export", anchor=False)
    st.caption(ABOUT_EXPORTS)
    stem = file_stem(editor.view.title)
    with st.container(horizontal=True, gap="xsmall"):
        diagram = {"Diagram (DOT)": (".dot", partial(as_dot, editor.design))}
        for label, (ending, content) in (actions().exports.team_formats(editor.design) | diagram).items():
            st.download_button(label, content, stem + ending, on_click="ignore", icon=":material/download:")
    st.subheader("Import", anchor=False)
    with showing_errors():
        _show_import(editor)


def _show_import(editor: Editor) -> None:
    label = "A team file (YAML or JSON), a workbook, or one or both tables as CSV. You see the changes first."
    if not (files := st.file_uploader(label, accept_multiple_files=True, key=editor.key("import"), max_upload_size=5)):
        return
    imported = actions().imports.read([Upload(file.name, file.getvalue()) for file in files], editor.design)

    def adopt() -> None:
        if editor.edit(lambda _: imported.design):
            editor.notices.append("Imported. Use Undo to revert.")
        editor.reset_widget("import")

    changes = actions().designs.differences(editor.design, imported.design)
    show_errors(imported)
    with st.container(horizontal=True):
        st.button("Import these changes", disabled=not changes, on_click=editor.callback(adopt))
        st.button("Cancel", type="tertiary", on_click=editor.callback(editor.reset_widget, "import"))
    show_changes(changes)
