"""The list of evaluations."""

import streamlit as st

from .. import routes
from ..library.rows import list_style, status_badge
from ..paging import page_of
from ..session import actions
from ..text import ago, literal


def show() -> None:
    if not (jobs := actions().evaluations.listed(limit=None)[0]):
        return
    list_style()
    st.subheader("Your evaluations", anchor=False)
    rows = st.container(gap="xsmall")
    for job in page_of(jobs, "evaluations", 10):
        with rows, st.container(border=True, horizontal=True, vertical_alignment="center", key=f"list-row-{job.id}"):
            with st.container(key=f"listed-{job.id}"):
                routes.link("evaluate", literal(job.title), id=job.id)
            st.caption(literal(f"{job.model} · {ago(job.created)}"), width="content")
            st.markdown(status_badge(job), width="content")
