"""Asking for a change in words. A request that is stopped or fails comes back to the field."""

import streamlit as st

from ..fields import Fields
from ..session import actions
from .editor import Editor
from .proposal import show_proposal


def show(editor: Editor) -> None:
    if editor.proposal:
        show_proposal(editor, editor.proposal)
        return
    words = editor.stopped_request
    field = Fields(editor.key("request"), {}).bound("words", words)

    def ask() -> None:
        editor.start(actions().reviews.request, st.session_state[field["key"]])
        editor.renew("request")

    with st.form(editor.key("ask"), border=False), st.container(horizontal=True, wrap=False):
        example = "Ask for a change, such as: add a legal reviewer"
        st.text_input("Ask for a change", words, placeholder=example, label_visibility="collapsed", **field)
        st.form_submit_button(
            "Ask", icon=":material/auto_awesome:", disabled=not editor.may_start, on_click=editor.callback(ask)
        )
