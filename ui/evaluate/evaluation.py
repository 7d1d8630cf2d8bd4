"""One evaluation: its state and controls, and its results so far."""

from functools import partial

import streamlit as st

from autoagents_studio.core.actions.eval_results import Results
from autoagents_studio.core.views import Job

from .. import wholes
from ..library.rows import status_badge
from ..polling import poll
from ..session import actions, explained
from ..text import literal, spending
from . import blind, rows, scores, teams
from .earlier import described


def show(eval_id: str) -> None:
    st.button("All evaluations", type="tertiary", icon=":material/arrow_back:", on_click=_leave)
    results = actions().evaluations.results(eval_id)
    job = results.job
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(literal(job.title), anchor=False)
        actions_bar = st.container(horizontal=True, width="content", gap="xsmall")
    st.caption(literal(described(job)))
    read, every = partial(actions().evaluations.results, eval_id), wholes.seconds_between_looks(job)
    poll(results, read, lambda now: (now.job.status, now.ended), _state, every)
    outage = actions().evaluations.outage(job.id) if job.status == "done" else ""
    with st.container():  # always there, so that what follows keeps its place
        _notices(results, outage)
    with actions_bar, explained():
        _controls(job, can_retry=job.status == "done" and bool(outage or results.unjudged))
    if results.experiment.drafts_only:
        teams.show(results)
        return
    views = {"Scores": scores.show, "Tasks": rows.show}
    if results.experiment.compares_pairs:
        views["Judge blind"] = blind.show
    for tab, view in zip(
        st.tabs(list(views), key=f"eval tab {job.id}", on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab, explained():
                view(results)


def _leave() -> None:
    st.session_state.pop("last evaluate", None)
    st.query_params.clear()


def _state(results: Results) -> None:
    job = results.job
    facts = literal(f"{', '.join(results.models)} · {spending(job.spent_by_now)}")
    st.markdown(f"{status_badge(job)} :gray[{facts}]")
    if job.status != "done":
        doing = f" · {job.activity}" if job.activity else ""
        st.progress(
            results.ended / len(results.rows), literal(f"{results.ended:,} of {len(results.rows):,} ended{doing}")
        )


def _notices(results: Results, outage: str) -> None:
    wholes.show_why_stopped(results.job)
    if outage:
        st.warning(literal(outage), icon=":material/cloud_off:")
    for warning in results.warnings:
        st.warning(literal(warning.text), icon=":material/warning:")


def _controls(job: Job, can_retry: bool) -> None:
    evaluations = actions().evaluations
    wholes.show_pause_or_resume(job, evaluations.resume)
    if can_retry and st.button("Retry what failed", icon=":material/refresh:", type="primary"):
        evaluations.resume(job.id)
        st.rerun()
    table, name = partial(evaluations.csv, job.id), f"evaluation-{job.id}.csv"
    st.download_button("CSV", table, name, "text/csv", on_click="ignore", icon=":material/download:")
    wholes.show_more(job, "Its scores and all its runs go with it.", partial(_delete, job.id))


def _delete(eval_id: str) -> None:
    actions().evaluations.delete(eval_id)
    _leave()
