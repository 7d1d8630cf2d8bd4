"""The Result tab: the result, its trust panel and files, and forms to revise, question and compare it."""

import streamlit as st

from autoagents_studio.core.actions.results.questions import AskedQuestion
from autoagents_studio.core.reports.notices import why_stopped
from autoagents_studio.core.text.strings import count

from .. import routes
from ..compare import choice
from ..components.click_keys import once_per_click
from ..components.job_progress import show_activity, watch
from ..components.literal_text import describe_spent, literal, prose
from ..session import actions, showing_errors
from . import downloads, file_views
from .result_facts import show_data, show_trust_panel, show_warnings
from .run_page import RunPage


def show(page: RunPage) -> None:
    delivery = page.delivery
    main, side = st.columns([5, 2], gap="medium")
    with main:
        if delivery.result is None:
            show_warnings(delivery.other_warnings)
            st.info("There is no result: the last step has not finished. Steps shows the work so far.")
        else:
            show_trust_panel(page.view, delivery)
            with st.container(border=True, key="run-result"):
                prose(*actions().previews.result(delivery))
            show_data(
                delivery.data, [item.item for item in page.view.items.get(page.view.design.result_step.id, {}).values()]
            )
        if delivery.files:
            st.subheader(count(len(delivery.files), "file"), anchor=False)
            file_views.browse(page, delivery.files, page.key("files"), delivery.figures_to_check)
    if delivery.result is not None:
        with side:
            downloads.show_documents(page, delivery.result)
            if not page.is_baseline:
                _revision_form(page)
            _show_questions(page)
            _comparisons(page)


def _revision_form(page: RunPage) -> None:
    with st.form(page.key("feedback")), showing_errors():
        st.markdown("**Want something changed?**")
        text = st.text_area(
            "What should change?",
            key=page.key("revision"),
            placeholder="Make it shorter…",
            label_visibility="collapsed",
        )
        st.caption("A new run redoes the affected steps, and keeps their files.")
        if st.form_submit_button("Revise the result", icon=":material/rate_review:"):
            routes.go("run", id=once_per_click(actions().steering.revise_result, page.id, text))


def _comparisons(page: RunPage) -> None:
    earlier = page.earlier
    with st.container(border=True), showing_errors():
        st.markdown("**Was the team worth it?**")
        if page.is_baseline:
            routes.link("compare", "Compare with the team's run", a=earlier or page.id, b=page.id if earlier else "")
            return
        choice.show_baseline_buttons(page.id)
    if earlier and actions().inspection.delivery(earlier).result is not None:
        routes.link("compare", "Compare with the earlier run", a=earlier, b=page.id)


def _show_questions(page: RunPage) -> None:
    asked = actions().questions.about(page.id)
    with st.container(border=True):
        with st.form(page.key("ask"), border=False), showing_errors():
            st.markdown("**Ask about this result**")
            key = page.key(f"question {asked[0].job.id if asked else ''}")  # a new key clears the field
            question = st.text_input(
                "Your question", key=key, placeholder="Where is that total from?", label_visibility="collapsed"
            )
            if st.form_submit_button("Ask", icon=":material/help:"):
                once_per_click(actions().questions.ask, page.id, question)
                st.rerun()
        for one in asked:
            with st.container(gap="xxsmall"):
                st.markdown(f":small[**{literal(' '.join(one.question.split()))}**]")
                _answer(one)


def _answer(asked: AskedQuestion) -> None:
    job = asked.job
    if asked.answer is not None:
        prose(asked.answer, asked.marks)
        show_warnings(asked.warnings, "Before you rely on this answer")
        st.caption(literal(describe_spent(job.spent)))
    elif job.is_active:
        watch(job, show_activity)
    else:
        st.warning(literal(f"There is no answer. {why_stopped(job)}"))
        if not job.is_capped and st.button("Try again", key=f"again {job.id}"):
            with showing_errors():
                actions().control.resume(job.id)
                st.rerun()
