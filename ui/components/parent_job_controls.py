"""Controls and lists for parent jobs: evaluations, batches and improvements."""

import time
from collections.abc import Callable, Sequence

import streamlit as st

from autoagents_studio.core.actions.evaluations.evaluations import about
from autoagents_studio.core.reports.notices import pause_notice
from autoagents_studio.core.views import Caps, Job, JobKind

from .. import routes
from ..library.listing import delete_dialog, row
from ..library.rows import list_style, listed_link, status_badge
from ..session import actions
from .form import Form
from .job_progress import IDLE_SECONDS
from .literal_text import literal
from .paging import page_of
from .spending_fields import caps_fields

BUSY_SECONDS = 1.5


def poll_interval(job: Job) -> float | None:
    return BUSY_SECONDS if job.is_active else None if job.status in ("done", "cancelled") else IDLE_SECONDS


def show_why_stopped(job: Job) -> None:
    if job.status == "failed":
        st.error(literal(job.error), icon=":material/error:")
    elif notice := pause_notice(job):
        st.warning(literal(notice), icon=":material/pause_circle:")


def show_pause_or_resume(job: Job, resume: Callable[[str, Caps | None], object], label: str = "Resume") -> None:
    control = actions().control
    if job.is_active:
        pausing = control.progress(job.id).pausing
        if st.button("Pausing" if pausing else "Pause", icon=":material/pause:", disabled=pausing):
            control.pause(job.id)
            st.rerun()
    elif job.is_capped:
        with st.popover("Raise the cap", type="primary", icon=":material/play_arrow:"):
            caps = caps_fields(Form(f"caps {job.id}"), job.caps)
            if st.button("Resume", type="primary"):
                resume(job.id, caps.read())
                st.rerun()
    elif job.status in ("paused", "failed") and st.button(label, type="primary", icon=":material/play_arrow:"):
        resume(job.id, None)
        st.rerun()


def show_more(job: Job, consequence: str, delete: Callable[[], object]) -> None:
    with st.popover("More"):
        is_open = job.status not in ("done", "cancelled")
        if is_open and st.button("Cancel for good", icon=":material/stop:", width="stretch"):
            actions().control.cancel(job.id)
            st.rerun()
        if st.button("Delete it and its runs", icon=":material/delete:", width="stretch"):
            delete_dialog(job.title, consequence, delete)


def show_jobs(title: str, page: routes.Name, jobs: Sequence[Job]) -> None:
    if not jobs:
        return
    list_style()
    st.subheader(title, anchor=False)
    rows = st.container(gap="xsmall")
    for job in page_of(jobs, title, 10):
        with rows, row(job.id):
            listed_link(page, job.id, job.title, describe_job(job))
            st.caption(literal(job.model), width="content")
            st.markdown(status_badge(job), width="content")


def describe_job(job: Job) -> str:
    """Details that distinguish the job from others with the same title."""
    started = time.strftime("%d %b %H:%M", time.localtime(job.created))
    return " · ".join(filter(None, [about(job) if job.kind is JobKind.EVAL else "", started, job.id[:6]]))
