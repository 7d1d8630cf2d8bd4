"""The live diagram, beside the step that is open."""

from dataclasses import replace

import streamlit as st

from autoagents_studio.core.actions.run_view import RunView
from autoagents_studio.core.text import one_line
from autoagents_studio.core.views import step_of

from ..diagram import diagram
from ..diagram_frame import OPENED
from ..exchanges import show_exchanges
from ..progress import show_activity
from ..session import actions
from . import inspector, items
from .badges import item_badge, step_badges
from .live import Live
from .page import RunPage


def show(page: RunPage, live: Live) -> None:
    if not page.view.steps:
        _drafting(page, live)
        return
    badges = step_badges(page)
    plan, step = st.columns([2, 3], gap="medium")
    with plan:
        diagram(page.view.design, badges, step_of(page.selected), _open)
        if page.job.is_active:
            live.slot(lambda view: _calls_at_work(view, but=page.selected))
    with step, st.container(border=True):
        with st.container(key=OPENED):
            _picker(page)
        if step_of(page.selected) in page.view.items:
            items.show_picker(page, _open)
        if page.selected in page.view.items:
            items.show_all(page, badges[page.selected], _open)
        else:
            inspector.show(page, badges.get(page.selected) or item_badge(page), live)


def _drafting(page: RunPage, live: Live) -> None:
    if page.job.is_active:
        st.write("The Planner is drafting the team and the plan. The steps appear here when it has.")
        live.slot(_calls_at_work)
    else:
        st.write("It stopped before the Planner had written a plan, so there are no steps.")
    show_exchanges(actions().inspection.drafting(page.id), page.key("drafting"))


def _calls_at_work(view: RunView, but: str = "") -> None:
    """The calls in flight, but for those shown elsewhere: the open step's, retries, and the model's download."""
    calls = [
        replace(call, purpose=f"{call.purpose} for '{state.step.label}'") if (state := view.find(call.step)) else call
        for call in view.progress.in_flight
        if call.step != but
    ]
    show_activity(replace(view.progress, job=replace(view.job, activity=""), in_flight=calls, retrying=[]))


def _picker(page: RunPage) -> None:
    # Each step has a list of its own. With one for all, a late message that names the last step would look like a pick.
    steps, key = page.view.design.steps, page.key(f"picker {page.selected}")
    names = {step.id: f"{number}. {one_line(step.label, 60)}" for number, step in enumerate(steps, 1)}
    at = list(names).index(step_of(page.selected))
    st.session_state[key] = step_of(page.selected)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.selectbox(
            "Step",
            list(names),
            format_func=names.__getitem__,
            key=key,
            label_visibility="collapsed",
            on_change=lambda: _open(st.session_state[key]),
        )
        for label, icon, to in (("Previous", "chevron_left", at - 1), ("Following", "chevron_right", at + 1)):
            st.button(
                f":material/{icon}:",
                help=f"{label} step",
                key=f"run-{label}",
                disabled=not 0 <= to < len(steps),
                on_click=_open,
                args=(steps[to % len(steps)].id,),
            )
        if "step" in st.query_params and not page.is_final:
            follow = "Always open the step that is at work, or that waits for you."
            st.button("Follow", icon=":material/my_location:", help=follow, on_click=_follow)


def _follow() -> None:
    st.query_params.pop("step", None)


def _open(step: str) -> None:
    st.query_params["step"] = step
