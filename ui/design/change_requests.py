"""Free-text change requests and the Planner's proposals. A stopped or failed request is restored to the field."""

from functools import partial

import streamlit as st

from autoagents_studio.core.actions.designs.proposals import Proposal

from ..components.changes import show_changes
from ..components.literal_text import literal
from ..components.stored_fields import Fields
from ..session import actions
from .editor import Editor


def show_field(editor: Editor) -> None:
    words = editor.stopped_request
    field = Fields(editor.key("request"), {}).bound("words", words)

    def ask() -> None:
        editor.start(actions().reviews.request, st.session_state[field["key"]])
        editor.reset_widget("request")

    with st.form(editor.key("ask"), border=False), st.container(horizontal=True, wrap=False):
        example = "Ask for a change: add a legal reviewer"
        st.text_input("Ask for a change", words, placeholder=example, label_visibility="collapsed", **field)
        st.form_submit_button(
            "Ask", icon=":material/auto_awesome:", disabled=not editor.may_start, on_click=editor.callback(ask)
        )


def show_proposal(editor: Editor, proposal: Proposal) -> None:
    with st.container(border=True):
        st.markdown(f"**You asked:** {literal(proposal.request)}" if proposal.request else "**For your findings**")
        with st.container(key="proposal"):
            _show_changes(proposal)
        key = editor.key(f"over edits {proposal.job_id}")
        if proposal.over_edits:
            st.checkbox("Replace what I wrote too", key=key)

        def keep() -> None:
            editor.save(partial(actions().proposals.keep, proposal, st.session_state.get(key, False)))

        with st.container(horizontal=True):
            if proposal.changes:
                st.button("Keep the change", type="primary", on_click=editor.callback(keep))
            st.button("Discard", on_click=editor.callback(actions().proposals.discard, proposal))


def _show_changes(proposal: Proposal) -> None:
    if not proposal.changes:
        st.caption("The Planner changed nothing. Ask again, and name the agent or the step that you mean.")
        return
    if proposal.replaces_edits:
        st.caption("The Planner would replace what you wrote:")
    show_changes(proposal.changes)
    if proposal.over_edits:
        st.caption("It would also replace what you wrote:")
        show_changes(proposal.over_edits)
