"""The result of *Try this step*, beside the one before it."""

import streamlit as st

from autoagents_studio.core.actions.runs.inspection import StepTry
from autoagents_studio.core.reports.notices import VERDICTS, why_stopped
from autoagents_studio.core.reports.result_warnings import output_warnings
from autoagents_studio.core.reports.run_view import Progress

from .. import routes
from ..components.job_progress import show_activity, watch
from ..components.literal_text import ago, describe_spent, literal, prose
from ..run.result_facts import show_requirements, show_warnings
from ..session import actions
from .editor import Editor


def latest_try(editor: Editor) -> Progress | None:
    """The design's latest run, if that is a try: one of the selected step, or one that is still at work."""
    run_id = actions().runs.earlier_run(editor.id)
    progress = actions().control.progress(run_id) if run_id else None
    tried = progress.controls.up_to if progress else ""
    return progress if progress and tried and (tried == editor.selected or progress.job.is_active) else None


def show(editor: Editor, progress: Progress) -> None:
    job, step = progress.job, progress.controls.up_to
    tries = actions().inspection.tries(editor.id, step)
    own = tries.pop(0) if tries and tries[0].run.id == job.id else None
    this, last = st.columns(2, gap="medium")
    with this, st.container(gap="xsmall", key="this-try"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**This try** :gray[· {literal(editor.design.label(step))}]", width="stretch")
            if job.is_active:
                st.button(
                    "Stop",
                    key=editor.key("stop try"),
                    type="tertiary",
                    on_click=editor.callback(actions().control.cancel, job.id),
                )
            routes.link("run", "Open", id=job.id, step=step)
        if job.is_active:
            watch(job, show_activity)
        elif own:
            _show_result(own)
        elif progress.unanswered:
            st.info("It waits for your answer. Open it to give one.", icon=":material/help:")
        else:
            st.warning(literal(f"It has no output. {why_stopped(job)}"), icon=":material/error:")
    with last, st.container(gap="xsmall", key="last-try"):
        st.markdown("**The one before**")
        if tries:
            _show_result(tries[0])
        else:
            st.caption("Change the step and try it again, to see the two side by side.")


def _show_result(one: StepTry) -> None:
    st.caption(
        literal(
            f"{VERDICTS[one.result.verdict].capitalize()} · {ago(one.run.created)} · {describe_spent(one.run.spent)}"
        )
    )
    prose(one.result.output)
    show_requirements(one.result)
    show_warnings(output_warnings(one.result), "Before you rely on this output")
