"""The Steps tab: the live canvas, and the selected step or the items of a per-item step."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from autoagents_studio.core.reports.notices import VERDICTS
from autoagents_studio.core.reports.run_view import Handover, RunView, StepState
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import Json, step_of

from ..canvas.component import feed, show_canvas, take_gestures
from ..canvas.picture import Badge, Marks, nearby, picture
from ..components.call_log import show_exchanges
from ..components.job_progress import readable_reply, show_activity, tail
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
    plan, step = st.columns(2)
    with plan, st.container(key="run-stage"):
        _show_canvas(page, badges, live)
    with step, st.container(border=True, key="run-panel"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{literal(one_line(page.view.design.label(page.selected), 80))}**", width="stretch")
            if "step" in st.query_params and not page.is_final:
                follow = "Always open the step that is running or waiting for you."
                st.button("Follow", icon=":material/my_location:", type="tertiary", help=follow, on_click=_follow)
        if step_of(page.selected) in page.view.items:
            _item_picker(page)
        if page.selected in page.view.items:
            _show_items(page, badges[page.selected])
        else:
            inspector.show(page, badges.get(page.selected) or item_badge(page), live)


def take_selection(page: RunPage) -> None:
    """Call it before the page is drawn."""
    take_gestures(page.key("canvas"), lambda _, fields: _open(fields["target"]))


def _show_canvas(page: RunPage, badges: Mapping[str, Badge], live: Live) -> None:
    design, selected, key = page.view.design, step_of(page.selected), page.key("canvas")
    handovers = actions().inspection.handovers(page.id, [step.id for step in nearby(design, selected)])
    for id_, items in page.view.items.items():
        if source := page.view.steps[id_].step.references().get("for_each"):
            names = one_line("; ".join(item.item for item in items.values()), 300)
            handovers[source.step, id_] = Handover(count(len(items), "item"), names)
    marks = Marks({id_: [badge] for id_, badge in badges.items()}, handovers=handovers)
    titles = [{"id": step.id, "title": step.label} for step in design.steps]
    show_canvas(key, picture(design, marks, selected), selected=selected, steps=titles, isLive=page.job.is_active)
    if page.job.is_active:
        live.send(lambda view: feed(key, activity=_activity(view)))


def _activity(view: RunView) -> dict[str, Json]:
    """For each working step: who is at it, in which round, and the last lines that they wrote."""
    calls = {step_of(call.step): call for call in sorted(view.progress.in_flight, key=lambda call: bool(call.partial))}
    rounds = actions().inspection.rounds(view.job.id, [call.step for call in calls.values()])
    return {
        step: {
            "heading": f"{call.speaker} · round {rounds.get(call.step, 1)} · {call.purpose}",
            "text": tail(readable_reply(call.partial)),
        }
        for step, call in calls.items()
    }


def _drafting(page: RunPage, live: Live) -> None:
    if page.job.is_active:
        st.write("The Planner is drafting the team and the plan. The steps appear here when it has.")
        live.slot(lambda view: show_activity(replace(view.progress, job=replace(view.job, activity=""), retrying=[])))
    else:
        st.write("It stopped before the Planner had written a plan, so there are no steps.")
    show_exchanges(actions().inspection.drafting(page.id), page.key("drafting"))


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
                output = item.error if page.view.design.only_answers(state.step) else output
                st.caption(literal(" · ".join(filter(None, [_item_status(item), one_line(output, 60)]))))
    if state.step.fields and not state.step.questions:
        evidence.show(page, state.step)
    elif state.step.questions:
        st.caption("Its table is under Result.")


def _item_status(item: StepState) -> str:
    words = VERDICTS[item.verdict] if item.verdict not in ("", "unchecked") else item.status
    return f"kept, {words}" if item.reused else words
