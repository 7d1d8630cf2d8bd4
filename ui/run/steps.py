"""The Steps tab: the live diagram, and the selected step or the items of a per-item step."""

from dataclasses import replace

import streamlit as st

from autoagents_studio.core.reports.notices import VERDICTS
from autoagents_studio.core.reports.run_view import RunView, StepState
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import step_of

from ..components.call_log import show_exchanges
from ..components.diagram import OPENED, Badge, diagram
from ..components.job_progress import show_activity
from ..components.literal_text import literal
from ..components.paging import page_of
from ..session import actions
from . import evidence, inspector
from .badges import as_markdown, item_badge, step_badges
from .run_page import Live, RunPage, acting

NEED_ATTENTION = ("failed", "waiting", "running")


def show(page: RunPage, live: Live) -> None:
    if not page.view.steps:
        _drafting(page, live)
        return
    badges = step_badges(page)
    plan, step = st.columns([2, 3], gap="medium")
    with plan:
        diagram(page.view.design, badges, step_of(page.selected), _open)
        if page.job.is_active:
            live.slot(lambda view: _active_calls(view, exclude=page.selected))
    with step, st.container(border=True):
        with st.container(key=OPENED):
            _step_picker(page)
        if step_of(page.selected) in page.view.items:
            _item_picker(page)
        if page.selected in page.view.items:
            _show_items(page, badges[page.selected])
        else:
            inspector.show(page, badges.get(page.selected) or item_badge(page), live)


def _drafting(page: RunPage, live: Live) -> None:
    if page.job.is_active:
        st.write("The Planner is drafting the team and the plan. The steps appear here when it has.")
        live.slot(_active_calls)
    else:
        st.write("It stopped before the Planner had written a plan, so there are no steps.")
    show_exchanges(actions().inspection.drafting(page.id), page.key("drafting"))


def _active_calls(view: RunView, exclude: str = "") -> None:
    """Show the calls in flight, except what appears elsewhere: step `exclude`, retries and the model's download."""
    calls = [
        replace(call, purpose=f"{call.purpose} for '{state.step.label}'") if (state := view.find(call.step)) else call
        for call in view.progress.in_flight
        if call.step != exclude
    ]
    show_activity(replace(view.progress, job=replace(view.job, activity=""), in_flight=calls, retrying=[]))


def _step_picker(page: RunPage) -> None:
    # One key per step. With a shared key, a late browser message naming the previous step would count as a selection.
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
            follow = "Always open the step that is running or waiting for you."
            st.button("Follow", icon=":material/my_location:", help=follow, on_click=_follow)


def _follow() -> None:
    st.query_params.pop("step", None)


def _open(step: str) -> None:
    st.query_params["step"] = step


def _item_picker(page: RunPage) -> None:
    step_id, key = step_of(page.selected), page.key(f"item picker {page.selected}")
    items = page.view.items[step_id]
    names = {step_id: f"All {count(len(items), 'item')}"}
    names |= {id_: f"{number}. {one_line(state.item, 70)}" for number, (id_, state) in enumerate(items.items(), 1)}
    st.session_state[key] = page.selected
    st.selectbox(
        "Item",
        list(names),
        format_func=names.__getitem__,
        key=key,
        label_visibility="collapsed",
        on_change=lambda: _open(st.session_state[key]),
    )


def _show_items(page: RunPage, badge: Badge) -> None:
    state, items = page.view.steps[page.selected], page.view.items[page.selected]
    st.markdown(as_markdown(badge))
    st.caption(literal(one_line(state.step.instruction, 400)))
    if failed := [id_ for id_, item in items.items() if item.status == "failed"]:
        st.error(literal(state.error or items[failed[0]].error), icon=":material/error:")
        if page.can_resume and st.button(
            f"Continue without {count(len(failed), 'failed item')}", key=page.key(f"leave out {page.selected}")
        ):
            with acting():
                actions().steering.leave_out(page.id, failed)
                page.resume()
    shown = page_of(
        sorted(items.values(), key=lambda item: item.status not in NEED_ATTENTION),
        page.key(f"items {page.selected}"),
        10,
    )
    results = actions().inspection.results(page.id, [item.step.id for item in shown])
    with st.container(gap=None):
        for item in shown:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button(
                    literal(one_line(item.item, 36)),
                    key=page.key(item.step.id),
                    type="tertiary",
                    on_click=_open,
                    args=(item.step.id,),
                )
                output = results[item.step.id].output if item.step.id in results else item.error
                st.caption(literal(" · ".join(filter(None, [_item_status(item), one_line(output, 60)]))))
    if state.step.fields and not state.step.questions:
        evidence.show(page, state.step)
    elif state.step.questions:
        st.caption("Its table is under Result.")


def _item_status(item: StepState) -> str:
    words = VERDICTS[item.verdict] if item.verdict not in ("", "unchecked") else item.status
    return f"kept, {words}" if item.reused else words
