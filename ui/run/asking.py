"""Questions about a result, and their answers."""

import streamlit as st

from autoagents_studio.core.actions.notices import why_stopped
from autoagents_studio.core.actions.questions import Asked

from ..idempotency import once
from ..polling import watch
from ..progress import show_activity
from ..session import actions, explained
from ..text import literal, prose, spending
from .page import RunPage
from .trust import show_warnings


def show(page: RunPage) -> None:
    asked = actions().questions.about(page.id)
    with st.container(border=True):
        with st.form(page.key("ask"), border=False), explained():
            st.markdown("**Ask about this result**")
            key = page.key(f"question {asked[0].job.id if asked else ''}")  # empty again once it has been asked
            question = st.text_input(
                "Your question", key=key, placeholder="Where is that total from?", label_visibility="collapsed"
            )
            if st.form_submit_button("Ask", icon=":material/help:"):
                once(actions().questions.ask, page.id, question)
                st.rerun()
        for one in asked:
            with st.container(gap="xxsmall"):
                st.markdown(f":small[**{literal(' '.join(one.question.split()))}**]")
                _answer(one)


def _answer(asked: Asked) -> None:
    job = asked.job
    if asked.answer is not None:
        prose(asked.answer, asked.marks)
        show_warnings(asked.warnings, "Before you rely on this answer")
        st.caption(literal(spending(job.spent)))
    elif job.is_active:
        watch(job, show_activity)
    else:
        st.warning(literal(f"There is no answer. {why_stopped(job)}"))
        if not job.is_capped and st.button("Try again", key=f"again {job.id}"):
            with explained():
                actions().control.resume(job.id)
                st.rerun()
