"""The top of the page: which run this is, how it stands, and what can be done with it as a whole."""

from pathlib import Path
from typing import Literal

import streamlit as st

from autoagents_studio.core.actions.run_view import RunView
from autoagents_studio.core.text import count, one_line

from .. import routes
from ..idempotency import once
from ..session import actions, explained
from ..text import literal, spending
from . import downloads, saving_case, settings
from .badges import as_markdown, run_badge
from .live import Live, suspend_redraws
from .page import RunPage, acting

STYLE = Path(__file__).parent.parent / "run.css"


def show(page: RunPage, live: Live) -> None:
    st.html(STYLE)
    about, buttons = st.columns([5, 4], vertical_alignment="center")
    with about, st.container(gap="xxsmall"):
        st.header(literal(page.job.title), anchor=False)
        if label := actions().runs.labels([page.job])[page.id]:
            st.caption(literal(label))
        if batch := actions().batches.of_run(page.job):
            routes.link(
                "use", literal(f"A row of the batch '{one_line(batch.title, 60)}'"), ":material/table:", batch=batch.id
            )
        live.slot(
            lambda view: st.markdown(f"{as_markdown(run_badge(page))} &nbsp;:small[:gray[{literal(_figures(view))}]]")
        )
    with buttons, st.container(horizontal=True, horizontal_alignment="right", gap="xsmall", key="run-buttons"):
        if page.job.is_active:
            _while_at_work(page)
        elif page.can_resume:
            _while_stopped(page)
        else:
            _after_the_end(page)
        if not page.is_final and st.button("Cancel run", icon=":material/close:"):
            _confirm_cancel(page)
        _more(page)


def _figures(view: RunView) -> str:
    done = sum(state.status in ("done", "skipped") for state in view.steps.values())
    steps = f"{done:,} of {count(len(view.steps), 'step')}" if len(view.steps) > 1 else ""
    job, spent = view.job, view.job.spent_by_now
    return " · ".join(filter(None, (steps, spending(spent) if spent.calls else "no calls", one_line(job.model, 40))))


def _while_at_work(page: RunPage) -> None:
    if page.view.progress.pausing:
        drop = "The calls in flight are finishing. Drop them instead: they are sent again when you resume."
        if st.button("Pause now", icon=":material/pause:", help=drop):
            with acting():
                actions().control.pause(page.id, now=True)
        return
    if page.held and not page.view.controls.stepwise and st.button("Resume", icon=":material/play_arrow:"):
        with acting():
            page.resume()
    if st.button("Pause", icon=":material/pause:"):
        with acting():
            actions().control.pause(page.id)


def _while_stopped(page: RunPage) -> None:
    """A run that waits on a question or a cap has its main button beside that notice, and not in the header."""
    if page.is_capped or (page.is_asking and not page.view.controls.pause and not page.held):
        return
    has_failed = page.job.status == "failed"
    can_step = len(page.view.steps) > 1 and not has_failed
    stepping = can_step and page.view.controls.stepwise
    label = "Try again" if has_failed else "Run to the end" if stepping else "Resume"
    first: Literal["primary", "secondary"] = "secondary" if page.is_asking else "primary"
    if st.button(label, key=page.key(label), icon=":material/play_arrow:", type="secondary" if stepping else first):
        with acting():
            page.resume(one_step=has_failed and page.view.controls.stepwise)
    if can_step and st.button(
        "Next step", key=page.key("next"), icon=":material/skip_next:", type=first if stepping else "secondary"
    ):
        with acting():
            page.resume(one_step=True)


def _after_the_end(page: RunPage) -> None:
    is_done = page.job.status == "done"
    with st.popover("Download", icon=":material/download:", type="primary" if is_done else "secondary"):
        downloads.show(page)
    if not page.is_baseline:
        _edit_and_rerun(page, is_next=not is_done)


def _edit_and_rerun(page: RunPage, is_next: bool = False) -> None:
    if st.button(
        "Edit and rerun",
        icon=":material/edit:",
        type="primary" if is_next else "secondary" if page.is_final else "tertiary",
        help="Change the team or the plan. Only the steps that your change touches are redone.",
    ):
        with acting():
            routes.go("design", id=actions().runs.reopen(page.id))


def _more(page: RunPage) -> None:
    with st.popover("More", key=page.key("more")), st.container(gap="xsmall"):
        if not page.is_baseline and not page.is_final and page.view.steps:
            _edit_and_rerun(page)
        if page.can_resume:
            settings.offer_change(page, "menu")
        afresh = "A new run of the same team and options, which takes nothing over."
        # Without the run in its key, the second of two clicks would reach the same button on the new run's page.
        if st.button("Run again", key=page.key("again"), icon=":material/replay:", type="tertiary", help=afresh):
            with acting():
                routes.go("run", id=once(actions().runs.again, page.id))
        if st.button("Compare with another run", icon=":material/compare:", type="tertiary"):
            routes.go("compare", a=page.id)
        saving_case.offer(page)
        if page.earlier:
            label = "Open the team's run" if page.is_baseline else "Open the earlier run"
            if st.button(label, icon=":material/history:", type="tertiary"):
                routes.go("run", id=page.earlier)
        if not page.is_final:
            st.caption("Download what there is so far")
            downloads.show(page)


@st.dialog("Cancel this run?", on_dismiss="rerun")
def _confirm_cancel(page: RunPage) -> None:
    suspend_redraws()
    st.write("The calls in flight are dropped, and it cannot be resumed. A new run can take over its finished steps.")
    with explained(), st.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Keep it"):
            st.rerun()
        if st.button("Yes, cancel it", type="primary"):
            actions().control.stop(page.id)
            st.rerun()
