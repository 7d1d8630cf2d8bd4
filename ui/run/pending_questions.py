"""Forms for the decisions that wait for the user: questions, tool approvals, plan changes and memory conflicts."""

import streamlit as st

from autoagents_studio.core.text.strings import count
from autoagents_studio.core.views import Answer, Change, Question

from ..components.call_log import show_arguments
from ..components.changes import show_changes
from ..components.literal_text import literal
from ..session import actions, showing_errors
from .run_page import RunPage

MAX_SHOWN = 3


def show(page: RunPage) -> None:
    questions = page.view.progress.unanswered
    for question in questions[:MAX_SHOWN]:
        key = page.key(f"question {question.id}")
        with st.container(key=key), st.form(f"{key} form", enter_to_submit=False), showing_errors():
            ask = {"plan": _plan_change, "approve": _approval, "memory": _memory_conflict}.get(question.kind, _question)
            step = state.step.label if (state := page.view.find(question.step)) else "Drafting"
            if answer := ask(question, f":gray[· {literal(step)}]"):
                actions().control.answer(page.id, question.id, answer)
                st.rerun()
    if others := len(questions[MAX_SHOWN:]):
        st.caption(f"{count(others, 'more question')} will follow.")


def _question(question: Question, suffix: str) -> Answer | None:
    st.markdown(
        f":violet[:material/help:] **{literal(question.detail.get('agent', 'The Planner'))} asks you** {suffix}"
    )
    st.text(question.text)
    text = st.text_area("Your answer", height=80, key=f"answer {question.id}")
    choice = _yes_or_no("Send answer", "Let it decide")
    if choice and not text.strip():
        st.warning("Type an answer, or let it decide for itself.")
        return None
    return None if choice is None else Answer(text=text if choice else "")


def _approval(question: Question, suffix: str) -> Answer | None:
    st.markdown(f":violet[:material/shield:] **{literal(question.text)}** {suffix}")
    with st.container(gap="xsmall"):
        show_arguments(question.detail["arguments"])
    reason = st.text_input(
        "If you refuse, you can tell the agent why", placeholder="Optional", key=f"reason {question.id}"
    )
    choice = _yes_or_no("Allow this call", "Refuse")
    return None if choice is None else Answer(approved=choice, text=reason)


def _plan_change(question: Question, suffix: str) -> Answer | None:
    st.markdown(f":violet[:material/alt_route:] **The Action Observer wants to change the plan** {suffix}")
    st.text(question.text)
    show_changes([Change.model_validate(change) for change in question.detail["changes"]])
    choice = _yes_or_no("Accept the change", "Keep the plan")
    return None if choice is None else Answer(approved=choice)


def _memory_conflict(question: Question, suffix: str) -> Answer | None:
    st.markdown(f":violet[:material/neurology:] **Keep your memory edit, or use the revised work?** {suffix}")
    st.text(question.text)
    choice = _yes_or_no("Use the revised work", "Keep my edit")
    return None if choice is None else Answer(approved=choice)


def _yes_or_no(yes: str, no: str) -> bool | None:
    with st.container(horizontal=True):
        agreed, declined = st.form_submit_button(yes, type="primary"), st.form_submit_button(no)
    return agreed if agreed or declined else None
