"""Controls that edit a step's input or output. Every edit leaves the run paused and spends nothing."""

from collections.abc import Callable
from typing import NoReturn

import streamlit as st

from autoagents_studio.core.actions.runs.inspection import StepDetail
from autoagents_studio.core.reports.notices import WARNING_VERDICTS, describe_edits
from autoagents_studio.core.reports.run_view import StepState
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Graph, Step, fingerprint, step_of

from .. import routes
from ..components.click_keys import once_per_click
from ..components.literal_text import literal
from ..components.step_form import step_fields
from ..session import actions, notify, showing_errors
from .run_page import RunPage, acting, suspend_redraws


def show(page: RunPage, state: StepState, detail: StepDetail) -> None:
    if page.is_baseline:
        return
    step, steering = state.step, actions().steering
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if detail.can_steer and detail.output and _button(step, "Send back", "undo"):
            _send_back(page, step)
        text = detail.can_steer and (detail.output or (detail.earlier and detail.earlier[-1].output))
        if text and not page.view.design.only_answers(step) and _button(step, "Edit output", "edit_note"):
            _edit_output(page, step, text)
        if detail.can_steer and _button(step, "Edit memory", "neurology"):
            _edit_memory(page, step, detail)
        has_warning = (
            detail.result and (detail.result.flags or state.verdict in WARNING_VERDICTS) and state.status == "done"
        )
        if has_warning and state.verdict != "overruled" and _button(step, "Accept as it is", "check", detail.output):
            with acting():
                steering.overrule(page.id, step.id)
        if state.item and state.status != "skipped" and _button(step, "Leave out", "block"):
            with acting():
                _open_run(page, step, once_per_click(steering.leave_out, page.id, [step.id]))
        if not (state.item or detail.result) and page.can_resume and _button(step, "Edit step", "edit"):
            _edit_step(page, step)
        if state.status in ("pending", "waiting", "blocked") and not (page.is_final or state.item):
            _breakpoint_toggle(page, step)
    if edits := detail.steering or detail.stale_steering:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            stale = "" if detail.steering else " :orange[That is not applied, because the step or its inputs changed.]"
            where = " in an earlier run" if step.id in page.view.controls.inherited else ""
            st.caption(f"{describe_edits(edits).capitalize()}{where}.{stale}", width="content")
            if stale and _button(step, "Apply again", "redo"):
                with acting():
                    _open_run(page, step, once_per_click(steering.reapply_edits, page.id, step.id))
            if _button(step, "Discard", "delete"):
                with acting():
                    _open_run(page, step, once_per_click(steering.discard_edits, page.id, step.id))


def offer_draft(page: RunPage, step: Step, text: str, number: int) -> None:
    """A button that makes an earlier draft the step's output."""
    key, help = f"run use draft {number} {fingerprint(step.id, text)}", "The steps that use it are redone. Files stay."
    if st.button("Use this draft", key=key, help=help, icon=":material/history:", size="small"):
        with acting():
            _open_run(page, step, once_per_click(actions().steering.edit_output, page.id, step.id, text))


def _button(step: Step, label: str, icon: str, output: str | None = None) -> bool:
    """A button keyed by step and output, so that a late click cannot act on a different one."""
    return st.button(label, key=f"run {label} {fingerprint(step.id, output)}", icon=f":material/{icon}:", size="small")


def _breakpoint_toggle(page: RunPage, step: Step) -> None:
    def switch() -> None:
        with showing_errors():
            actions().runs.set_breakpoint(page.id, step.id, st.session_state[key])

    key = page.key(f"breakpoint {step.id}")
    st.session_state[key] = step.id in page.view.controls.breakpoints
    st.toggle("Stop before this step", key=key, on_change=switch)


@st.dialog("Edit the dynamic memory", width="medium", on_dismiss="rerun")
def _edit_memory(page: RunPage, step: Step, detail: StepDetail) -> None:
    explanation = f"'{step.label}' receives this text instead of its input from earlier steps."
    if detail.steering and detail.steering.output is not None:
        explanation += " Your edited output is kept, so this applies only once you send the step back."
    _text_form(page, step, explanation, "Dynamic memory", detail.memory_text, actions().steering.edit_memory)


@st.dialog("Edit the output", width="medium", on_dismiss="rerun")
def _edit_output(page: RunPage, step: Step, text: str) -> None:
    explanation = f"Your text becomes the output of '{step.label}', and the steps that use it are redone."
    _text_form(page, step, explanation, "Output", text, actions().steering.edit_output)


@st.dialog("Send the step back", width="medium", on_dismiss="rerun")
def _send_back(page: RunPage, step: Step) -> None:
    affected = {step.id, *Graph(page.view.design.steps).descendants(step_of(step.id))}
    steering = page.view.controls.steering
    written = [id_ for id_, edits in steering.items() if edits.output is not None and {id_, step_of(id_)} & affected]
    if names := ", ".join(f"'{name}'" for name in dict.fromkeys(map(page.view.design.label, written))):
        st.warning(
            literal(f"This replaces the text that you wrote for {one_line(names, 200)}."), icon=":material/edit_note:"
        )
    explanation = (
        f"'{step.label}' revises its output following your note. It keeps its files, tool results and your answers. "
        "The steps that use it are redone."
    )
    _text_form(page, step, explanation, "What should change?", "", actions().steering.send_back)


@st.dialog("Edit the step", width="medium", on_dismiss="rerun")
def _edit_step(page: RunPage, step: Step) -> None:
    suspend_redraws()
    with st.form("run step form", border=False, enter_to_submit=False), showing_errors():
        design = page.view.as_written
        fields = step_fields(design, design.steps_by_id()[step.id], page.key("edit"))
        if st.form_submit_button("Save", type="primary"):
            _open_run(page, step, actions().steering.edit_step(page.id, step.id, fields))


def _text_form(
    page: RunPage, step: Step, explanation: str, label: str, text: str, save: Callable[[str, str, str], str]
) -> None:
    suspend_redraws()
    with st.form("run text form", border=False), showing_errors():
        st.write(literal(explanation))
        typed = st.text_area(label, text, 340 if text else 140, key=page.key(f"{label} {fingerprint(step.id)}"))
        where = "The change goes into a new run, and this one stays." if page.is_final else "The run is left paused."
        st.caption(f"{where} You see what will be redone before anything is spent.")
        if st.form_submit_button("Save", type="primary"):
            if text and typed == text:
                st.rerun()
            _open_run(page, step, once_per_click(save, page.id, step.id, typed))


def _open_run(page: RunPage, step: Step, run_id: str) -> NoReturn:
    if run_id == page.id:
        st.rerun()
    notify("Your change is in this new run. The earlier one stays as it was.")
    routes.go("run", id=run_id, step=step.id)
