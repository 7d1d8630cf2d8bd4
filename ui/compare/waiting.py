"""Until both runs have a result. No text is shown, since seeing one written would give away which is which."""

from dataclasses import replace

import streamlit as st

from autoagents_studio.core.actions.notices import why_stopped

from .. import routes
from ..polling import watch
from ..progress import show_activity
from ..session import actions, explained
from ..text import literal
from .choice import Pair, Side
from .sides import called


def show(pair: Pair) -> None:
    for side in pair:
        if side.result is None:
            with st.container(border=True), explained():
                _unfinished(side, called(side, pair).capitalize())


def _unfinished(side: Side, name: str) -> None:
    job = side.job
    if job.is_active:
        st.markdown(f":primary[:material/pending:] **{name} is at work.** Both results appear here when it is done.")
    else:
        st.markdown(f"**{name} has no result:** it {'has' if job.status == 'failed' else 'is'} {job.status}.")
        if why := why_stopped(job):
            (st.error if job.status == "failed" else st.info)(literal(why))
    if job.status not in ("done", "cancelled"):
        watch(job, lambda progress: show_activity(replace(progress, in_flight=[])))
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.status == "failed" and st.button("Try again", type="primary", key=f"again {job.id}"):
            actions().runs.resume(job.id)
            st.rerun()
        routes.link("run", "Open this run", id=job.id)
