"""Turning a design into a team that is used again."""

import streamlit as st

from .. import routes
from ..session import actions
from . import parameters
from .editor import Editor


def show(editor: Editor) -> None:
    parameters.show_declarations(editor)
    st.subheader("Save as a team", anchor=False)
    _show_save(editor)


def _show_save(editor: Editor) -> None:
    key = editor.key("team name")

    def save() -> None:
        st.session_state[f"{key} id"] = actions().library.save_team(editor.design, st.session_state[key])
        editor.notices.append("Saved to the Library. You can now use this team on another task.")

    with st.form(editor.key("save team"), border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Its name in the Library", editor.view.title, key=key)
        st.form_submit_button("Save team", icon=":material/bookmark_add:", on_click=editor.callback(save))
    if team_id := st.session_state.get(f"{key} id"):
        routes.link("use", "Run it once, or for each row of a table", team=team_id)
