"""Asking for a change in words."""

import streamlit as st

from ..session import actions
from .editor import Editor
from .proposal import show_proposal


def show(editor: Editor) -> None:
    if editor.proposal:
        show_proposal(editor, editor.proposal)
        return
    key = editor.key("request")

    def ask() -> None:
        editor.start(actions().reviews.request, st.session_state[key])
        editor.renew("request")

    with st.form(editor.key("ask"), border=False), st.container(horizontal=True, wrap=False):
        example = "Ask for a change, such as: add a legal reviewer"
        st.text_input("Ask for a change", key=key, placeholder=example, label_visibility="collapsed")
        st.form_submit_button(
            "Ask", icon=":material/auto_awesome:", disabled=not editor.may_start, on_click=editor.callback(ask)
        )
