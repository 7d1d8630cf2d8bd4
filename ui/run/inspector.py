"""The step inspector: one step's output, three memories, files and calls."""

from collections.abc import Callable

import streamlit as st

from autoagents_studio.core.actions.runs.inspection import StepDetail
from autoagents_studio.core.reports.result_warnings import output_warnings
from autoagents_studio.core.reports.run_view import RunView, StepState
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Entry, MemoryPart, Result, Step, step_of

from ..canvas.picture import Badge
from ..components.call_log import show_arguments, show_exchanges, verbatim
from ..components.changes import show_text_diff
from ..components.job_progress import heading, readable_reply
from ..components.literal_text import literal, prose
from ..components.paging import page_of
from ..session import actions
from . import file_views, steering_forms
from .badges import as_markdown
from .result_facts import show_requirements, show_values, show_warnings
from .run_page import Live, RunPage

ORIGIN_LABELS = {
    "output": "The output of {}",
    "digest": "A digest of {}",
    "extract": "Extracted by the Action Observer from {}",
    "edited": "Written by you",
    "notice": "",
}
ENTRY_LABELS = {
    "thought": ("psychology", "thinks"),
    "draft": ("edit_note", "drafts"),
    "critique": ("rate_review", "criticises the draft"),
    "note": ("person", "send it back"),
    "notice": ("info", ""),
}

ALSO_GIVEN = "The step also gets the task, its instruction and its attachments. See Calls for the full prompt."


def show(page: RunPage, badge: Badge, live: Live) -> None:
    state, detail = page.view.find(page.selected), actions().inspection.step(page.id, page.selected)
    assert state
    key = page.key(f"step {page.selected}")
    with st.container(gap="xsmall"):
        agents = " + ".join(agent.label for agent in page.view.design.agents_of(state.step))
        st.markdown(f"{as_markdown(badge)} &nbsp;**{literal(agents)}**")
        st.caption(literal(one_line(state.step.instruction, 400)))
        steering_forms.show(page, state, detail)
    parts: dict[str, Callable[[], None]] = {
        "Output": lambda: _output(page, state, detail, live),
        "Was given": lambda: _dynamic_memory(page, state.step, detail),
        "Did": lambda: _short_term_memory(page, state.step, detail, key),
        "Passed on": lambda: _long_term_memory(page, detail, key),
        "Files": lambda: file_views.show_step_files(page, detail, key),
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
            "You chose to continue without this item."
            if state.item
            else "It was skipped: its condition was not met, or what it needs was skipped."
        )
        return
    if detail.result:
        _show_verification(detail.result, state.verdict == "overruled")
        result, attachments = detail.result, page.view.design.attachments
        files = detail.files_before | {path: blob for path, blob in result.written.items() if blob}
        prose(result.output, actions().previews.marks(result.output, files, attachments, result.figures_to_check))
        if isinstance(result.data, dict) and not page.view.design.only_answers(state.step):
            show_values(result.data)
        if detail.earlier and detail.earlier[-1].output != detail.result.output:
            with st.expander("What changed since it was last done", type="compact"):
                show_text_diff(detail.earlier[-1].output, detail.result.output)
        return
    if state.status == "running":
        live.slot(lambda view: _stream(view, state.step.id))
    if detail.steering and detail.steering.output is not None:
        st.caption("Your output. It takes effect when the run resumes.")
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
        if state.step.id in page.at_breakpoint:
            _just_finished(page)


def _just_finished(page: RunPage) -> None:
    """Show the last finished step's output, so that a user going step by step can check it before the next."""
    inspection = actions().inspection
    ended = {id_: one.ended or 0 for id_, one in inspection.attempts(page.id).items() if one.status == "done"}
    for id_, result in inspection.results(page.id, sorted(ended, key=ended.__getitem__)[-1:]).items():
        with st.expander(literal(f"Just finished: {page.view.design.label(id_)}"), expanded=True):
            prose(result.output)


def _stream(view: RunView, step: str) -> None:
    for call in view.progress.in_flight:
        if call.step == step:
            st.caption(heading(call))
            prose(readable_reply(call.partial))


def _show_verification(result: Result, is_overruled: bool) -> None:
    feedback = "" if result.failed_checks else result.objections.removeprefix(" ".join(result.flags)).strip()
    points = "".join(f"\n- {literal(' '.join(point.split()))}" for point in (*result.flags, feedback) if point)
    if is_overruled:
        st.info(f"**You accepted this output as it is.**\n{points}", icon=":material/check:")
    elif result.verdict == "unverified" and not result.failed_checks:
        st.warning(f"**The Action Observer did not pass it in any round.**\n{points}", icon=":material/gavel:")
    elif points:
        st.warning(f"**Automatic checks flagged this output.**\n{points}", icon=":material/flag:")
    show_requirements(result)
    show_warnings(output_warnings(result), "Before you rely on this output")
    if result.plan_change_failed:
        st.warning(
            "**This step called for a change of plan, which failed.** The plan went on as it was.",
            icon=":material/call_split:",
        )


def _calls(state: StepState, detail: StepDetail, key: str) -> None:
    if state.reused:
        gone = "" if detail.exchanges else " Its calls are not on record."
        st.caption(f"This step was kept from an earlier run, so it cost this one nothing.{gone}")
    if detail.exchanges or not (state.reused or detail.earlier_exchanges):
        show_exchanges(detail.exchanges, key)
    if detail.earlier_exchanges:
        st.caption("This run also paid for these calls, before the step was changed or restarted.")
        show_exchanges(detail.earlier_exchanges, f"{key} earlier")


def _dynamic_memory(page: RunPage, step: Step, detail: StepDetail) -> None:
    if not detail.trace.memory:
        empty = "It is built once this step's inputs are done." if step.needs else "This step has no input steps."
        st.caption(f"{empty} {ALSO_GIVEN}")
        return
    if detail.begun:
        st.caption("Its dynamic memory: what it receives from earlier steps, exactly as it is sent.")
    else:
        st.caption("Its dynamic memory to be. If too long, it is truncated or summarised when the step starts.")
    with st.container(gap="xsmall"):
        for part in page_of(detail.trace.memory, page.key(f"memory {step.id}")):
            verbatim(part.text, _origin(page, part))
    st.caption(ALSO_GIVEN)


def _short_term_memory(page: RunPage, step: Step, detail: StepDetail, key: str) -> None:
    entries = detail.trace.entries
    st.caption("Its short-term memory: drafts, tool calls and verdicts." if entries else "There are no entries yet.")
    for index in page_of(range(len(entries)), f"{key} turns"):
        entry, (icon, action) = entries[index], _entry_label(entries[index])
        with st.chat_message("assistant", avatar=f":material/{icon}:"), st.container(gap="xsmall"):
            speaker = f"**{literal(one_line(entry.speaker))}** " if entry.speaker else ""
            st.markdown(f"{speaker}{action} :gray[· round {entry.round}{' · set aside' * entry.is_set_aside}]")
            if entry.kind == "tool":
                with st.expander(literal(one_line(entry.text, 70)) or "No result", type="compact"):
                    show_arguments(entry.arguments)
                    verbatim(entry.text, "Result")
            elif entry.kind == "draft":
                before = next((one for one in reversed(entries[:index]) if one.kind == "draft"), None)
                if before and st.toggle("Show what changed", key=f"{key} diff {index}"):
                    show_text_diff(before.text, entry.text)
                else:
                    prose(entry.text)
                if detail.can_steer and detail.output and entry.text != detail.output and not page.is_baseline:
                    steering_forms.offer_draft(page, step, entry.text, index)
            elif entry.text:
                st.text(entry.text)


def _long_term_memory(page: RunPage, detail: StepDetail, key: str) -> None:
    users = [step.label for step in page.view.design.steps if step_of(page.selected) in step.needs]
    if own := detail.result:
        given = f"Its output goes to {one_line(', '.join(users), 200)}." if users else "No later step uses its output."
        st.caption(literal(f"What it added to the long-term memory. {given}"))
        verbatim(own.digest, "Its digest")
        _list_files(own)
    else:
        st.caption("It has added nothing to the long-term memory yet.")
    if detail.long_term:
        st.caption("What the steps before it had added:")
    steps = page_of(detail.long_term, f"{key} ancestors", 10)
    results = actions().inspection.results(page.id, [step.id for step in steps])
    for step in (step for step in steps if step.id in results):
        result = results[step.id]
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{literal(step.label)}**")
            st.text(result.digest)
            _list_files(result)
            with st.expander("Whole output", type="compact"):
                prose(result.output)


def _list_files(result: Result) -> None:
    if written := [path for path, blob in result.written.items() if blob]:
        st.caption(literal(f"Files: {one_line(', '.join(written), 300)}"))


def _origin(page: RunPage, part: MemoryPart) -> str:
    steps = page.view.steps
    names = ", ".join(f"'{steps[id_].step.label if id_ in steps else id_}'" for id_ in part.steps)
    return ORIGIN_LABELS[part.kind].format(one_line(names, 300))


def _entry_label(entry: Entry) -> tuple[str, str]:
    """An entry's icon, and a Markdown phrase for the speaker's action."""
    if entry.kind == "verdict":
        return ("verified", ":green[passes it]") if entry.ok else ("gavel", ":orange[sends it back]")
    if entry.kind == "check":
        return "rule", ":green[passed]" if entry.ok else ":orange[failed]"
    if entry.kind == "edit":
        return "edit", "edits a sentence " + (":green[· kept]" if entry.ok else ":gray[· no gain, so not kept]")
    if entry.kind == "comment":
        return "comment", ":green[agrees]" if entry.ok else ":orange[comments]"
    if entry.kind == "tool":
        return "build", f"uses {literal(one_line(entry.tool))}" + ("" if entry.ok else " :red[· failed]")
    icon, action = ENTRY_LABELS[entry.kind]
    return icon, action + ("" if entry.ok else " :orange[· cut off]")
