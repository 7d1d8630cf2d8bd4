"""The live diagram, beside the step that is open."""

from dataclasses import replace

import streamlit as st

from autoagents_studio.core.actions.inspection import RunView
from autoagents_studio.core.text import one_line

from ..diagram import diagram
from ..diagram_frame import OPENED
from ..exchanges import show_exchanges
from ..progress import show_activity
from ..session import actions
from . import inspector
from .live import Live
from .marks import step_marks
from .scene import Scene


def show(scene: Scene, live: Live) -> None:
    if not scene.view.steps:
        _drafting(scene, live)
        return
    marks = step_marks(scene)
    plan, step = st.columns([2, 3], gap="medium")
    with plan:
        diagram(scene.view.design, marks, scene.selected, _open)
        if scene.job.is_active:
            live.slot(lambda view: _calls_at_work(view, but=scene.selected))
    with step, st.container(border=True):
        with st.container(key=OPENED):
            _picker(scene)
        inspector.show(scene, marks[scene.selected], live)


def _drafting(scene: Scene, live: Live) -> None:
    if scene.job.is_active:
        st.write("The Planner is drafting the team and the plan. The steps appear here when it has.")
        live.slot(_calls_at_work)
    else:
        st.write("It stopped before the Planner had written a plan, so there are no steps.")
    show_exchanges(actions().inspection.drafting(scene.id), scene.key("drafting"))


def _calls_at_work(view: RunView, but: str = "") -> None:
    """The open step shows its own, and the top of the page shows retries and the model's download."""
    calls = [
        replace(call, purpose=f"{call.purpose} for '{view.steps[call.step].step.label}'")
        if call.step in view.steps
        else call
        for call in view.progress.in_flight
        if call.step != but
    ]
    show_activity(replace(view.progress, job=replace(view.job, activity=""), in_flight=calls, retrying=[]))


def _picker(scene: Scene) -> None:
    steps, key = scene.view.design.steps, scene.key("step")
    names = {step.id: f"{number}. {one_line(step.label, 60)}" for number, step in enumerate(steps, 1)}
    at = list(names).index(scene.selected)
    st.session_state[key] = scene.selected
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
        if "step" in st.query_params and not scene.is_final:
            follow = "Always open the step that is at work, or that waits for you."
            st.button("Follow", icon=":material/my_location:", help=follow, on_click=_follow)


def _follow() -> None:
    st.query_params.pop("step", None)


def _open(step: str) -> None:
    st.query_params["step"] = step
