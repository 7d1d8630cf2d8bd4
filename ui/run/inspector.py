"""One step: its output, its three memories, its files and its calls."""

from collections.abc import Callable

import streamlit as st

from autoagents_studio.core.actions.inspection import StepDetail
from autoagents_studio.core.actions.result_warnings import output_warnings
from autoagents_studio.core.actions.run_view import RunView, StepState
from autoagents_studio.core.text import one_line
from autoagents_studio.core.views import Result

from ..changes import show_text_diff
from ..diagram import Badge
from ..exchanges import show_exchanges
from ..progress import heading, readable
from ..session import actions
from ..text import literal, prose
from . import files, memories, steering
from .badges import as_markdown
from .data import show_data
from .live import Live
from .page import RunPage
from .trust import show_checks, show_warnings


def show(page: RunPage, badge: Badge, live: Live) -> None:
    state, detail = page.view.find(page.selected), actions().inspection.step(page.id, page.selected)
    assert state
    key = page.key(f"step {page.selected}")
    with st.container(gap="xsmall"):
        agents = " + ".join(agent.label for agent in page.view.design.agents_of(state.step))
        st.markdown(f"{as_markdown(badge)} &nbsp;**{literal(agents)}**")
        st.caption(literal(one_line(state.step.instruction, 400)))
        steering.show(page, state, detail)
    parts: dict[str, Callable[[], None]] = {
        "Output": lambda: _output(page, state, detail, live),
        "Dynamic memory": lambda: memories.dynamic(page, state.step, detail),
        "Short-term memory": lambda: memories.short_term(detail, key),
        "Long-term memory": lambda: memories.long_term(page, detail, key),
        "Files": lambda: files.of_step(page, detail, key),
        "Calls": lambda: _calls(state, detail, key),
    }
    tabs = st.tabs(list(parts), key=page.key("part"), on_change="rerun")
    for tab, draw in zip(tabs, parts.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def _output(page: RunPage, state: StepState, detail: StepDetail, live: Live) -> None:
    drafts = [entry for entry in detail.trace.entries if entry.kind == "draft"]
    if state.error:
        st.error(literal(state.error), icon=":material/error:")
    if state.status == "skipped":
        st.caption(
            "You chose to go on without this item."
            if state.item
            else "It was skipped: its condition was not met, or what it needs was skipped."
        )
        return
    if detail.result:
        _doubts(detail.result, state.verdict == "overruled")
        result, attachments = detail.result, page.view.design.attachments
        made = detail.files_before | {path: blob for path, blob in result.written.items() if blob}
        prose(result.output, actions().previews.marks(result.output, made, attachments, result.figures_to_check))
        show_data(result.data)
        if detail.earlier and detail.earlier[-1].output != detail.result.output:
            with st.expander("What changed since it was last done", type="compact"):
                show_text_diff(detail.earlier[-1].output, detail.result.output)
        return
    if state.status == "running":
        live.slot(lambda view: _stream(view, state.step.id))
    if detail.steering and detail.steering.output is not None:
        st.caption("Your output. It takes effect when the run goes on.")
        prose(detail.steering.output)
    elif drafts:
        st.caption(f"The latest draft, from round {drafts[-1].round}")
        prose(drafts[-1].text)
    elif state.status not in ("running", "failed"):
        steps = page.view.steps
        missing = [steps[need].step.label for need in state.step.needs if steps[need].status not in ("done", "skipped")]
        waits = f" It needs {one_line(', '.join(missing), 200)} first." if missing else ""
        st.caption(literal(f"There is no output yet.{waits}"))
        if state.step.expected_output:
            st.caption(literal(f"Expected: {state.step.expected_output}"))
        if state.step.id in page.held:
            _just_finished(page)


def _just_finished(page: RunPage) -> None:
    """The output of the step that finished last, for a person who goes step by step to check before the next."""
    inspection = actions().inspection
    ended = {id_: one.ended or 0 for id_, one in inspection.attempts(page.id).items() if one.status == "done"}
    for id_, result in inspection.results(page.id, sorted(ended, key=ended.__getitem__)[-1:]).items():
        with st.expander(literal(f"Just finished: {page.view.design.label(id_)}"), expanded=True):
            prose(result.output)


def _stream(view: RunView, step: str) -> None:
    for call in view.progress.in_flight:
        if call.step == step:
            st.caption(heading(call))
            prose(readable(call.partial))


def _doubts(result: Result, is_overruled: bool) -> None:
    feedback = "" if result.failed_checks else result.objections.removeprefix(" ".join(result.flags)).strip()
    points = "".join(f"\n- {literal(' '.join(point.split()))}" for point in (*result.flags, feedback) if point)
    if is_overruled:
        st.info(f"**You accepted this output as it is.**\n{points}", icon=":material/check:")
    elif result.verdict == "unverified" and not result.failed_checks:
        st.warning(f"**The Action Observer did not pass it in any round.**\n{points}", icon=":material/gavel:")
    elif points:
        st.warning(f"**Code found fault with this output.**\n{points}", icon=":material/flag:")
    show_checks(result.checks)
    show_warnings(output_warnings(result), "Before you rely on this output")
    if result.plan_change_failed:
        st.warning(
            "**This step called for a change of plan, which failed.** The plan went on as it was.",
            icon=":material/call_split:",
        )


def _calls(state: StepState, detail: StepDetail, key: str) -> None:
    if state.reused:
        gone = "" if detail.exchanges else " No call of it is on record."
        st.caption(f"This step was kept from an earlier run, so it cost this one nothing.{gone}")
    if detail.exchanges or not (state.reused or detail.earlier_exchanges):
        show_exchanges(detail.exchanges, key)
    if detail.earlier_exchanges:
        st.caption("This run also paid for these calls, before the step was changed or begun anew.")
        show_exchanges(detail.earlier_exchanges, f"{key} earlier")
