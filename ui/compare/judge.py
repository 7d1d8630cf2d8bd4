"""A model's judgement of the two results."""

import streamlit as st

from autoagents_studio.core.actions.control import Progress
from autoagents_studio.core.actions.notices import why_stopped
from autoagents_studio.core.views import TIMES_IN_EACH_ORDER, Job, Judgement

from ..caps import caps_fields
from ..form import Form
from ..polling import watch
from ..progress import show_activity
from ..session import actions, explained
from ..text import literal, spending
from .choice import Pair
from .sides import called

CALLS = 2 * TIMES_IN_EACH_ORDER


def show(pair: Pair) -> None:
    comparisons = actions().comparisons
    job, judgement = comparisons.judging(pair[0].job.id, pair[1].job.id) or (None, None)
    with st.container(border=True, gap="xsmall"), explained():
        if job and judgement:
            _verdict(job, judgement, pair, pair if job.origin_id == pair[0].job.id else (pair[1], pair[0]))
        elif job and job.is_active:
            watch(job, _show_progress)
        elif job and job.status != "cancelled":
            _stopped(job)
        else:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"**A second opinion** :gray[A model scores both results in both orders, in {CALLS} calls.]"
                )
                is_asked = st.button("Ask a judge", type="primary", icon=":material/balance:")
            if is_asked:
                comparisons.ask_judge(st.query_params["a"], st.query_params["b"])
                st.rerun()


def _stopped(job: Job) -> None:
    (st.error if job.status == "failed" else st.warning)(literal(f"The judge has stopped. {why_stopped(job)}"))
    caps = caps_fields(Form(f"judge caps {job.id}"), job.caps) if job.is_capped else None
    if st.button("Try again" if job.status == "failed" else "Resume", type="primary"):
        actions().control.resume(job.id, caps=caps.read() if caps else None)
        st.rerun()


def _show_progress(progress: Progress) -> None:
    st.progress(min(progress.job.spent.calls, CALLS) / (CALLS + 1), "The judge is reading both results")
    show_activity(progress)


def _verdict(job: Job, judgement: Judgement, pair: Pair, judged: Pair) -> None:
    """`judged` is the pair in the order that the judgement has."""
    names = dict(zip(("first", "second"), (called(side, pair) for side in judged), strict=True))
    high, low = sorted(judgement.means, reverse=True)
    outcome = f"prefers {names[judgement.winner]}" if judgement.winner in names else "calls it a tie"
    st.markdown(
        f":primary[:material/balance:] **The judge {outcome}** :gray[· mean scores {high:.1f} and {low:.1f} of 10]"
    )
    if unread := actions().comparisons.unread(judgement):
        st.warning(literal(unread), icon=":material/warning:")
    with st.expander("Its scores and reasons", type="compact"):
        for opinion in judgement.opinions:
            seen = [(names["first"], opinion.first), (names["second"], opinion.second)][:: -1 if opinion.swapped else 1]
            scores = (
                f"Answer {letter}, {name}: **{score:g}**" for letter, (name, score) in zip("AB", seen, strict=True)
            )
            with st.container(gap="xxsmall"):
                st.caption(" · ".join(scores))
                st.text(opinion.reasons)
        st.caption(literal(f"{job.model} · {spending(job.spent)}"))
