"""Progress of a drafting or review job, the Planner's questions, and the controls for a stopped job."""

import streamlit as st

from autoagents_studio.core.reports.notices import why_stopped
from autoagents_studio.core.reports.run_view import Progress
from autoagents_studio.core.views import Answer, DraftSpec, Question

from .. import routes
from ..canvas.component import feed
from ..canvas.picture import picture
from ..components.form import Form
from ..components.job_progress import IDLE_SECONDS, active_poll_interval, latest, show_activity
from ..components.literal_text import literal
from ..components.spending_fields import caps_fields
from ..session import actions
from .editor import Editor

HEADINGS = {
    "draft": "Drafting the team and the plan",
    "review": "The observers are reviewing",
    "apply": "Applying the accepted findings",
    "settle": "Reviewing and revising",
    "request": "Working on your request",
}


def is_under_way(editor: Editor) -> bool:
    return bool(editor.progress and editor.progress.job.status not in ("done", "cancelled"))


def show(editor: Editor) -> None:
    progress = editor.progress
    if progress is None or not is_under_way(editor):
        return
    with st.container(border=True):
        if progress.job.is_active:
            _show_heading(editor, progress)
        elif progress.questions:
            _show_questions(editor, progress.job.id, progress.questions[0])
        else:
            _show_stopped(editor, progress)
        st.fragment(_poll, run_every=active_poll_interval(progress.job) if progress.job.is_active else IDLE_SECONDS)(
            editor, progress
        )


def show_draft_button(editor: Editor) -> None:
    """Offer to draft a design that has no plan."""
    with st.container(border=True):
        st.markdown("**Let the Planner draft the team and the plan**, or add agents and steps yourself on the canvas.")
        with st.container(horizontal=True, vertical_alignment="center"):
            key = editor.key("may ask")
            draft = editor.callback(lambda: editor.start(actions().reviews.draft, may_ask=st.session_state[key]))
            st.button("Draft the team", type="primary", icon=":material/auto_awesome:", on_click=draft)
            st.checkbox("It may ask me questions first", value=True, key=key)


def _poll(editor: Editor, shown: Progress) -> None:
    """Redraw the activity, and rerun the whole page only when the design, its reviews or the job's state changes."""
    progress = latest(lambda: actions().control.progress(shown.job.id))
    seen = editor.view.version.number, len(editor.reviewed)
    has_changed = latest(lambda: actions().reviews.news(editor.id)) != seen
    if has_changed or (progress.job.is_active, progress.questions) != (shown.job.is_active, shown.questions):
        st.rerun()
    if progress.job.status != shown.job.status and not progress.job.is_active:
        st.rerun()
    if progress.job.is_active:
        with st.container(height=170 if editor.has_plan else 260, border=False):
            show_activity(progress)
        if not editor.has_plan:
            feed(
                editor.key("canvas"), picture=picture(latest(lambda: actions().reviews.sketch(editor.id, shown.job.id)))
            )


def _show_heading(editor: Editor, progress: Progress) -> None:
    goal = progress.job.spec_as(DraftSpec).goal
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{HEADINGS['review' if goal == 'draft' and editor.has_plan else goal]}…**", width="stretch")
        st.button("Stop", icon=":material/stop:", on_click=editor.callback(actions().control.cancel, progress.job.id))


def _show_questions(editor: Editor, job_id: str, question: Question) -> None:
    asked = {editor.key(f"{job_id} answer {n}"): text for n, text in enumerate(question.detail["questions"])}

    def answer(keys: list[str]) -> None:
        answers = [f"{asked[key]} {reply}" for key in keys if (reply := st.session_state[key].strip())]
        actions().control.answer(job_id, question.id, Answer(text="\n".join(answers)))

    st.markdown("**The Planner has questions**")
    st.caption("Your answers are added to the task. Leave any of them empty.")
    with st.form(editor.key("questions"), border=False, enter_to_submit=False):
        for key, text in asked.items():
            st.text_input(literal(text), key=key)
        with st.container(horizontal=True):
            st.form_submit_button("Answer and draft", type="primary", on_click=editor.callback(answer, list(asked)))
            st.form_submit_button("Skip the questions", on_click=editor.callback(answer, []))


def _show_stopped(editor: Editor, progress: Progress) -> None:
    job, control = progress.job, actions().control
    alert = st.error if job.status == "failed" else st.warning
    alert(literal(why_stopped(job) or "The work is paused."), icon=":material/error:")
    if request := job.spec_as(DraftSpec).request:
        st.caption(literal(f"Your request: {request}"))
    typed = caps_fields(Form(editor.key(f"caps {job.id}")), job.caps) if job.is_capped else None
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Try again" if job.status == "failed" else "Resume"
        if st.button(label, icon=":material/refresh:", type="secondary" if editor.has_plan else "primary"):
            editor.callback(lambda: control.resume(job.id, caps=typed.read() if typed else None))()
            st.rerun()
        st.button("Dismiss", on_click=editor.callback(control.cancel, job.id))
        routes.link("settings", "Model settings")
