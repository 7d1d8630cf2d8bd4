"""The page of one improvement: its progress, its scores on the held-out cases, and its findings."""

from functools import partial

import streamlit as st

from autoagents_studio.core.actions.evaluations.improvements import Improvement
from autoagents_studio.core.text.strings import one_line

from .. import routes
from ..components import parent_job_controls
from ..components.changes import show_cases, show_evidence
from ..components.job_progress import poll
from ..components.literal_text import describe_spent, file_stem, literal
from ..library.rows import status_badge
from ..session import actions, showing_errors


def show(id_: str) -> None:
    st.button("All improvements", type="tertiary", icon=":material/arrow_back:", on_click=st.query_params.clear)
    results = actions().improvements.results(id_)
    job, improvements = results.job, actions().improvements
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(literal(f"Improving {job.title}"), anchor=False)
        with st.container(horizontal=True, width="content", gap="xsmall"), showing_errors():
            parent_job_controls.show_pause_or_resume(job, improvements.resume)
            parent_job_controls.show_more(
                job, "Its scores and runs go with it. Its findings stay.", partial(_delete, id_)
            )
    every = parent_job_controls.poll_interval(job)
    poll(results, partial(improvements.results, id_), lambda now: (now.job.status, now.stage), _show_status, every)
    with st.container():
        parent_job_controls.show_why_stopped(job)
    if job.status == "done":
        _show_scores(results)
        _show_findings(results)
    _show_details(results)


def _delete(id_: str) -> None:
    actions().improvements.delete(id_)
    st.query_params.clear()


def _show_status(results: Improvement) -> None:
    job = results.job
    facts = ["" if job.status == "done" else results.stage, job.model, describe_spent(job.spent_so_far), job.activity]
    st.markdown(f"{status_badge(job)} :gray[{literal(' · '.join(filter(None, facts)))}]")


def _show_scores(results: Improvement) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, gap="large"):
            for label, score in (("As it was", results.score_before), ("With the changes", results.score_of_best)):
                if score:
                    st.metric(label, f"{score.score:.0f}%", width="content")
        st.markdown(literal(results.verdict))
        st.caption(results.about_search)


def _show_findings(results: Improvement) -> None:
    if not results.findings:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Findings", anchor=False)
        ending, content = actions().exports.team_formats(results.team)["Team file (YAML)"]
        name = file_stem(results.job.title) + ending
        st.download_button("The team with all changes", content, name, on_click="ignore", icon=":material/download:")
        if results.team_id and st.button("Accept or override them", type="primary", icon=":material/rate_review:"):
            routes.go("design", id=results.team_id)
    for finding in results.findings:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{literal(results.team.label(finding.target))}**")
            st.markdown(literal(finding.problem))
            show_evidence(finding.evidence)


def _show_details(results: Improvement) -> None:
    with st.expander("The cases that were held out"):
        after = {row.task: row for row in results.after}
        show_cases(
            (
                row.title,
                row.score,
                row.run,
                *((other.score, other.run) if (other := after.get(row.task)) else (None, "")),
            )
            for row in results.before
        )
    if suggestions := results.suggestions:
        with st.expander("Every change that was tried"):
            for number, one in enumerate(suggestions, 1):
                summary = f"None. {one}" if isinstance(one, str) else f"The {one.name}: {one_line(one.text, 600)}"
                st.markdown(f"{number}. {literal(summary)}")
