"""The user's blind vote, the model judge's verdict, and the notice shown until both runs have a result."""

from dataclasses import replace

import streamlit as st

from autoagents_studio.core.reports.notices import why_stopped
from autoagents_studio.core.reports.run_view import Progress
from autoagents_studio.core.views import TIMES_IN_EACH_ORDER, Job, Judgement

from .. import routes
from ..components.form import Form
from ..components.job_progress import show_activity, watch
from ..components.literal_text import describe_spent, literal
from ..components.spending_fields import caps_fields
from ..run import pending_questions
from ..run.run_page import RunPage
from ..session import actions, showing_errors
from .choice import Pair, Side
from .sides import side_name

JUDGE_CALLS = 2 * TIMES_IN_EACH_ORDER


def show_judgement(pair: Pair) -> None:
    comparisons = actions().comparisons
    job, judgement = comparisons.judging(pair[0].job.id, pair[1].job.id) or (None, None)
    with st.container(border=True, gap="xsmall"), showing_errors():
        if job and judgement:
            _verdict(job, judgement, pair, pair if job.origin_id == pair[0].job.id else (pair[1], pair[0]))
        elif job and job.is_active:
            watch(job, _show_progress)
            _show_cancel(job)
        elif job and job.status != "cancelled":
            _stopped(job)
        else:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"**A second opinion** :gray[A model scores both results in both orders, in {JUDGE_CALLS} calls.]"
                )
                is_asked = st.button("Ask a judge", type="primary", icon=":material/balance:")
            if is_asked:
                comparisons.ask_judge(st.query_params["a"], st.query_params["b"])
                st.rerun()


def _stopped(job: Job) -> None:
    (st.error if job.status == "failed" else st.warning)(literal(f"The judge has stopped. {why_stopped(job)}"))
    caps = caps_fields(Form(f"judge caps {job.id}"), job.caps) if job.is_capped else None
    with st.container(horizontal=True):
        if st.button("Try again" if job.status == "failed" else "Resume", type="primary"):
            actions().control.resume(job.id, caps=caps.read() if caps else None)
            st.rerun()
        _show_cancel(job)


def _show_cancel(job: Job) -> None:
    if st.button("Cancel the judge", icon=":material/close:"):
        actions().control.cancel(job.id)
        st.rerun()


def _show_progress(progress: Progress) -> None:
    st.progress(min(progress.job.spent.calls, JUDGE_CALLS) / (JUDGE_CALLS + 1), "The judge is reading both results")
    show_activity(progress)


def _verdict(job: Job, judgement: Judgement, pair: Pair, judged: Pair) -> None:
    """Show the judge's verdict. `judged`: the pair in the judgement's own order."""
    names = dict(zip(("first", "second"), (side_name(side, pair) for side in judged), strict=True))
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
        st.caption(literal(f"{job.model} · {describe_spent(job.spent)}"))


def show_vote(pair: Pair) -> bool:
    """Show the vote, and return whether the comparison is still blind."""
    comparisons, (first, second) = actions().comparisons, (side.job.id for side in pair)
    is_revealed = comparisons.was_revealed(first, second)
    if (winner := comparisons.voted(first, second)) is not None:
        choice = next(
            (f"preferred {side_name(side, pair)}" for side in pair if side.job.id == winner), "called it a tie"
        )
        how = "After the reveal" if is_revealed else "Voting blind"
        st.success(f"{how}, you {choice}.", icon=":material/how_to_vote:")
        return False
    hint = "You know which is which, so this vote is not blind."
    if not is_revealed:
        hint = "Who wrote which, and at what cost, is hidden until you vote."
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**Which is better?** :gray[{hint}]", width="stretch")
        for label, winner in ((pair[0].name, first), (pair[1].name, second), ("A tie", "")):
            if st.button(
                label,
                key=f"vote {first} {second} {winner}",
                type="primary" if winner and not is_revealed else "secondary",
                icon=":material/thumb_up:" if winner else None,
            ):
                comparisons.vote(first, second, winner)
                st.rerun()
        if not is_revealed and st.button("Reveal without voting", type="tertiary"):
            comparisons.reveal(first, second)
            st.rerun()
    return not is_revealed


def show_waiting(pair: Pair) -> None:
    """Show the status of each unfinished run, but not its streamed text, which would reveal which result is which."""
    for side in pair:
        if side.result is None:
            with st.container(border=True), showing_errors():
                _unfinished(side, side_name(side, pair).capitalize())


def _unfinished(side: Side, name: str) -> None:
    job = side.job
    if side.view.progress.unanswered:
        st.markdown(f":violet[:material/help:] **{name} waits for your answer.**")
        pending_questions.show(RunPage(side.view))
    elif job.is_active:
        st.markdown(f":primary[:material/pending:] **{name} is running.** Both results appear here when it is done.")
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
