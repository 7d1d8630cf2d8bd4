"""The list of evaluations, or of improvements."""

import time
from collections.abc import Sequence

import streamlit as st

from autoagents_studio.core.actions.evaluations import about
from autoagents_studio.core.views import Job, JobKind

from .. import routes
from ..library.listing import row
from ..library.rows import list_style, listed_link, status_badge
from ..paging import page_of
from ..text import literal


def show_jobs(title: str, page: routes.Name, jobs: Sequence[Job]) -> None:
    if not jobs:
        return
    list_style()
    st.subheader(title, anchor=False)
    rows = st.container(gap="xsmall")
    for job in page_of(jobs, title, 10):
        with rows, row(job.id):
            listed_link(page, job.id, job.title, described(job))
            st.caption(literal(job.model), width="content")
            st.markdown(status_badge(job), width="content")


def described(job: Job) -> str:
    """What tells it from others with its title."""
    started = time.strftime("%d %b %H:%M", time.localtime(job.created))
    return " · ".join(filter(None, [about(job) if job.kind is JobKind.EVAL else "", started, job.id[:6]]))
