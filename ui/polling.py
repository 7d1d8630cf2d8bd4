"""Keeping a part of a page up to date with a job, and redrawing the whole page once the job has moved on."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from autoagents_studio.core.actions.control import Progress
from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.views import Job

from .progress import busy_seconds
from .session import actions

State = TypeVar("State")

IDLE_SECONDS = 3.0
"""A job that has stopped may be resumed in another tab, or from the command line."""


def latest(read: Callable[[], State]) -> State:
    try:
        return read()
    except StudioError:  # it was deleted, and the whole page says so
        st.rerun()


def poll(
    drawn: State,
    read: Callable[[], State],
    stage: Callable[[State], object],
    show: Callable[[State], object],
    every: float | None,
) -> None:
    """`drawn` is what the page was drawn from. A state at another `stage` redraws all of it."""
    unshown = [drawn]

    def look() -> None:
        state = unshown.pop() if unshown else latest(read)
        if stage(state) != stage(drawn):
            st.rerun()
        show(state)

    st.fragment(look, run_every=every)()


def watch(job: Job, show: Callable[[Progress], object]) -> None:
    """Until the job stops, or one that had stopped goes on."""

    def look() -> None:
        progress = latest(lambda: actions().control.progress(job.id))
        if progress.job.status != job.status and not (progress.job.is_active and job.is_active):
            st.rerun()
        show(progress)

    st.fragment(look, run_every=busy_seconds(job) if job.is_active else IDLE_SECONDS)()
