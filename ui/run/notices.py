"""Why the run has stopped, what going on will redo and cost, and the way out."""

import math
from dataclasses import replace

import streamlit as st

from autoagents_studio.core.actions.notices import pause_notice
from autoagents_studio.core.text import count
from autoagents_studio.core.views import CapHit, Caps, Job, Spend

from .. import routes
from ..budget import show_estimate
from ..caps import caps_fields
from ..form import Form
from ..progress import show_activity
from ..session import actions, explained
from ..text import literal
from . import settings
from .live import Live
from .page import FAULT, RunPage

MOST_LISTED = 6


def show(page: RunPage, live: Live) -> None:
    job = page.job
    if fault := st.session_state.pop(FAULT, None):
        st.error(literal(fault), icon=":material/error:")
    if job.is_active:
        live.slot(lambda view: show_activity(replace(view.progress, in_flight=[])))
    elif job.status == "cancelled":
        kept = "its finished steps and your edits" if page.view.controls.steering else "its finished steps"
        advice = "" if page.is_baseline else f" Edit and rerun starts a new run that keeps {kept}."
        st.info(f"This run was cancelled.{advice}", icon=":material/block:")
    elif job.status == "failed":
        st.error(literal(job.error), icon=":material/error:")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("What has finished is kept, and trying again repeats none of it.", width="content")
            routes.link("settings", "Check the model in Settings")
            settings.offer_change(page, "failure")
    elif page.is_capped:
        with explained():
            _cap_reached(page)
    elif job.status == "paused" and (page.redone or not page.is_asking):
        _paused(page)


def _paused(page: RunPage) -> None:
    steps, redone = page.view.steps, page.redone
    with st.container(border=True, gap="xsmall"), explained():
        if notice := pause_notice(page.job):
            st.markdown(f":violet[:material/pause_circle:] {literal(notice)}")
        if held := [steps[id_].step.label for id_ in page.held if id_ in steps]:
            others = f" and {count(len(held) - 1, 'other step')}" if held[1:] else ""
            st.markdown(
                f":violet[:material/pause_circle:] **Stopped before '{literal(held[0])}'{others}.** "
                f"You can read and edit {'their' if others else 'its'} dynamic memory first."
            )
        if redone:
            kept = sum(state.status == "done" for state in steps.values())
            st.markdown(f":blue[:material/replay:] **{count(len(redone), 'step')} will be redone**, and {kept:,} kept.")
            lines = [f"- {literal(steps[id_].step.label)}: {literal(why)}" for id_, why in redone.items()]
            more = [f"- and {len(lines) - MOST_LISTED:,} more"] if lines[MOST_LISTED:] else []
            st.markdown("\n".join(lines[:MOST_LISTED] + more))
        elif not held and not notice:
            st.markdown(":violet[:material/pause_circle:] **Paused.** Nothing is spent until you resume.")
        if steps and not page.is_baseline:
            show_estimate(actions().inspection.remaining(page.id), "Estimate for the rest")


def _cap_reached(page: RunPage) -> None:
    rest = actions().inspection.remaining(page.id)
    with st.container(border=True), explained():
        st.markdown(f":orange[:material/savings:] **Paused at a cap.** {literal(pause_notice(page.job))}")
        if page.view.steps:
            show_estimate(rest, "Estimate for the rest")
        with st.container(width=640):
            typed = caps_fields(Form(page.key("raised"), str(page.job.updated)), raised(page.job, rest.high))
        if st.button("Raise the cap and resume", type="primary", icon=":material/play_arrow:"):
            page.resume(page.view.controls.stepwise, typed.read())
            st.rerun()


def raised(job: Job, rest: Spend) -> Caps:
    """The cap that was reached, at least doubled, with room for the next call and the rest. The others stay."""
    caps, spent = job.caps, job.spent
    match job.pause_cause and job.pause_cause.cap:
        case CapHit(unit="calls") if caps.calls is not None:
            return caps.but(calls=max(2 * caps.calls, spent.calls + max(rest.calls, 1)))
        case CapHit(unit="tokens", needed=needed) if caps.tokens is not None:
            return caps.but(tokens=max(2 * caps.tokens, spent.tokens + rest.tokens, int(needed)))
        case CapHit(unit="cost", needed=needed) if caps.cost is not None:
            return caps.but(
                cost=math.ceil(100 * max(2 * caps.cost, (spent.cost or 0) + (rest.cost or 0), needed)) / 100
            )
    return caps
