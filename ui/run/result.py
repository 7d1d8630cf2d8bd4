"""The Result tab: the result, its trust panel and files, and forms to revise, question and compare it."""

import streamlit as st

from autoagents_studio.core.actions.results.questions import AskedQuestion
from autoagents_studio.core.reports.notices import why_stopped
from autoagents_studio.core.text.strings import count, one_line

from .. import routes
from ..compare import choice
from ..components import source_view
from ..components.click_keys import once_per_click
from ..components.job_progress import show_activity, watch
from ..components.literal_text import describe_spent, literal, prose
from ..components.paging import page_of
from ..session import actions, showing_errors
from . import evidence, file_views, updating
from .result_facts import show_trust_panel, show_warnings
from .run_page import RunPage, acting, suspend_redraws

FIGURES_PER_PAGE = 5
MAX_FILES_SHOWN = 3
SENTENCE_WIDTH = 400


def show(page: RunPage) -> None:
    delivery = page.delivery
    tables = [step for step in page.view.design.steps if step.questions]
    with st.container():
        if delivery.result is not None:
            updating.show_changes(page)
    # A table that only feeds a document comes after it.
    first, later = ([], tables) if delivery.asked_for else (tables, [])
    for step in first:
        evidence.show(page, step)
    main, side = st.columns([5, 2], gap="medium")
    with main:
        if delivery.result is None:
            show_warnings(delivery.other_warnings)
            if page.view.awaits_revision:
                st.info("There is no revised result yet. The earlier run keeps the one that you asked to change.")
            elif not tables:
                st.info("There is no result: the last step has not finished. Steps shows the work so far.")
        else:
            show_trust_panel(page.view, delivery)
            _show_marked_figures(page)
            for path in delivery.asked_for[:MAX_FILES_SHOWN]:
                file_views.show_deliverable(page, path, delivery.files, delivery.figures_to_check)
            last = page.view.design.result_step
            if not page.view.design.only_answers(last):
                with st.container(border=True, key="run-result"):
                    prose(*actions().previews.result(delivery))
            if last.fields and not last.questions:
                evidence.show_fields(page, last, delivery.data)
        if others := [path for path in delivery.files if path not in delivery.asked_for[:MAX_FILES_SHOWN]]:
            st.subheader(count(len(others), "other file" if delivery.asked_for else "file"), anchor=False)
            file_views.browse(page, delivery.files, page.key("files"), delivery.figures_to_check, others)
    if delivery.result is not None:
        with side:
            if not page.is_baseline:
                _revision_form(page)
            _show_questions(page)
            _comparisons(page)
    for step in later:
        evidence.show(page, step)


def open_citations(page: RunPage) -> None:
    def in_answers() -> dict[str, str]:
        return {key: text for one in actions().questions.about(page.id) for key, text in one.marks.passages.items()}

    source_view.open_citations(page.view.design.attachments, in_answers, suspend_redraws)


def _show_marked_figures(page: RunPage) -> None:
    if not (figures := page.delivery.figures_to_check):
        return
    sentences = actions().previews.figure_sentences(page.delivery)
    with st.expander(f"Check {count(len(figures), 'figure')}", len(figures) <= FIGURES_PER_PAGE, icon=":material/123:"):
        for figure in page_of(figures, page.key("figures"), FIGURES_PER_PAGE):
            before, _, after = one_line(sentences[figure], SENTENCE_WIDTH).partition(figure)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(
                    f":small[{literal(before)}:orange-background[{literal(figure)}]{literal(after)}]", width="stretch"
                )
                if st.button("It is right", key=page.key(f"figure {figure}"), icon=":material/check:", size="small"):
                    with acting():
                        actions().tables.confirm_figure(page.id, figure)


def _revision_form(page: RunPage) -> None:
    with st.form(page.key("feedback")), showing_errors():
        st.markdown("**Want something changed?**")
        text = st.text_area(
            "What should change?",
            key=page.key("revision"),
            placeholder="Make it shorter…",
            label_visibility="collapsed",
        )
        hint = "It becomes part of the step's instruction. Otherwise it applies only to this result."
        is_permanent = st.checkbox("For later runs too", key=page.key("permanent"), help=hint)
        st.caption("A new run redoes the affected steps, and keeps their files.")
        if st.form_submit_button("Revise the result", icon=":material/rate_review:"):
            routes.go("run", id=once_per_click(actions().steering.revise_result, page.id, text, is_permanent))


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
