"""The list of evaluations."""

import time

import streamlit as st

from autoagents_studio.core.actions.evaluations import about
from autoagents_studio.core.views import Job

from ..library.listing import row
from ..library.rows import evaluation_link, list_style, status_badge
from ..paging import page_of
from ..session import actions
from ..text import literal


def show() -> None:
    if not (jobs := actions().evaluations.listed(limit=None)[0]):
        return
    list_style()
    st.subheader("Your evaluations", anchor=False)
    rows = st.container(gap="xsmall")
    for job in page_of(jobs, "evaluations", 10):
        with rows, row(job.id):
            evaluation_link(job, described(job))
            st.caption(literal(job.model), width="content")
            st.markdown(status_badge(job), width="content")


def described(job: Job) -> str:
    """What tells it from other evaluations with its title."""
    started = time.strftime("%d %b %H:%M", time.localtime(job.created))
    return " · ".join(filter(None, [about(job), started, job.id[:6]]))
