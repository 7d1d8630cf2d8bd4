"""Asking for a change in words, and keeping or discarding what the Planner makes of it."""

import streamlit as st

from autoagents_studio.core.actions.reviews import Proposal

from ..changes import show_changes
from ..session import actions
from ..text import literal
from .editor import Editor


def show(editor: Editor) -> None:
    if editor.proposal:
        _show_proposal(editor, editor.proposal)
        return
    key = editor.key("request")

    def ask() -> None:
        actions().reviews.request(editor.id, st.session_state[key])
        editor.renew("request")

    with st.form(editor.key("ask"), border=False), st.container(horizontal=True, wrap=False):
        example = "Ask for a change, such as: add a legal reviewer"
        st.text_input("Ask for a change", key=key, placeholder=example, label_visibility="collapsed")
        st.form_submit_button(
            "Ask", icon=":material/auto_awesome:", disabled=not editor.may_start, on_click=editor.callback(ask)
        )


def _show_proposal(editor: Editor, proposal: Proposal) -> None:
    decide = actions().reviews.decide_proposal
    with st.container(border=True):
        st.markdown(f"**You asked:** {literal(proposal.request)}")
        with st.container(key="proposal"):
            if proposal.changes:
                show_changes(proposal.changes)
            else:
                st.caption("The Planner changed nothing. Ask again, and name the agent or the step that you mean.")
        with st.container(horizontal=True):
            if proposal.changes:
                st.button("Keep the change", type="primary", on_click=editor.callback(decide, proposal.job_id, True))
            st.button("Discard", on_click=editor.callback(decide, proposal.job_id, False))
