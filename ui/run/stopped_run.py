"""Notices for a stopped run (why it stopped, what resuming will redo and cost), and its settings dialog."""

import math
from dataclasses import replace

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.reports.notices import pause_notice
from autoagents_studio.core.text.strings import count
from autoagents_studio.core.views import CapHit, Caps, Job, Settings, Spend

from .. import routes
from ..components.form import Form
from ..components.job_progress import show_activity
from ..components.literal_text import literal
from ..components.setting_fields import hints
from ..components.spending_fields import caps_fields, show_estimate
from ..design.settings_form import MEMORY_LABELS
from ..session import actions, showing_errors
from .run_page import ERROR_KEY, Live, RunPage, suspend_redraws

MAX_LISTED = 6
NUMBER_SETTINGS = ("output_tokens", "memory_tokens", "tool_turns", "step_rounds", "parallel", "plan_changes")
TOGGLE_SETTINGS = ("verify", "self_critique", "collaborate")


def show(page: RunPage, live: Live) -> None:
    job = page.job
    if error := st.session_state.pop(ERROR_KEY, None):
        st.error(literal(error), icon=":material/error:")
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
            show_settings_button(page, "failure")
    elif page.is_capped:
        with showing_errors():
            _cap_reached(page)
    elif job.status == "paused" and (page.redone or not page.is_asking):
        _paused(page)


def _paused(page: RunPage) -> None:
    steps, redone = page.view.steps, page.redone
    with st.container(border=True, gap="xsmall"), showing_errors():
        if notice := pause_notice(page.job):
            st.markdown(f":violet[:material/pause_circle:] {literal(notice)}")
        if stopped := [steps[id_].step.label for id_ in page.at_breakpoint if id_ in steps]:
            others = f" and {count(len(stopped) - 1, 'other step')}" if stopped[1:] else ""
            st.markdown(
                f":violet[:material/pause_circle:] **Stopped before '{literal(stopped[0])}'{others}.** "
                f"You can read and edit {'their' if others else 'its'} dynamic memory first."
            )
        if redone:
            kept = sum(state.status == "done" for state in steps.values())
            st.markdown(f":blue[:material/replay:] **{count(len(redone), 'step')} will be redone**, and {kept:,} kept.")
            lines = [f"- {literal(steps[id_].step.label)}: {literal(why)}" for id_, why in redone.items()]
            more = [f"- and {len(lines) - MAX_LISTED:,} more"] if lines[MAX_LISTED:] else []
            st.markdown("\n".join(lines[:MAX_LISTED] + more))
        elif not stopped and not notice:
            st.markdown(":violet[:material/pause_circle:] **Paused.** Nothing is spent until you resume.")
        if steps and not page.is_baseline:
            show_estimate(actions().inspection.remaining(page.id), "Estimate for the rest")


def _cap_reached(page: RunPage) -> None:
    rest = actions().inspection.remaining(page.id)
    with st.container(border=True), showing_errors():
        st.markdown(f":orange[:material/savings:] **Paused at a cap.** {literal(pause_notice(page.job))}")
        if page.view.steps:
            show_estimate(rest, "Estimate for the rest")
        with st.container(width=640):
            typed = caps_fields(Form(page.key("raised"), str(page.job.updated)), _suggested_caps(page.job, rest.high))
        if st.button("Raise the cap and resume", type="primary", icon=":material/play_arrow:"):
            page.resume(page.view.controls.stepwise, typed.read())
            st.rerun()


def _suggested_caps(job: Job, rest: Spend) -> Caps:
    """Suggest new caps: the one reached is at least doubled, and covers the next call and the remaining work."""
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


def show_settings_button(page: RunPage, where: str) -> None:
    if st.button("Change settings", key=page.key(f"settings {where}"), icon=":material/tune:", type="tertiary"):
        _settings_dialog(page)


@st.dialog("Change this run's settings", width="medium", on_dismiss="rerun")
def _settings_dialog(page: RunPage) -> None:
    suspend_redraws()
    settings, form = page.view.design.settings, Form(page.key("settings"))
    defaults = Settings(effort=settings.effort)
    st.write("These apply to the remaining work. Finished steps stay as they are, and no saved call is repeated.")
    numbers, switches = st.columns(2, gap="medium")
    with numbers:
        typed = {name: _number(form, settings, name, getattr(defaults, name)) for name in NUMBER_SETTINGS}
    with switches:
        memory = settings.dynamic_memory
        chosen: dict[str, object] = {
            "dynamic_memory": st.selectbox(
                _title("dynamic_memory"),
                list(MEMORY_LABELS),
                list(MEMORY_LABELS).index(memory),
                MEMORY_LABELS.__getitem__,
                **form.bound("dynamic_memory", memory),
            )
        }
        for name in TOGGLE_SETTINGS:
            chosen[name] = st.toggle(_title(name), getattr(settings, name), **form.bound(name, getattr(settings, name)))
    if st.button("Save", type="primary"):
        with showing_errors():
            for name, text in typed.items():
                chosen[name] = (
                    amounts.parse_for_field(Settings, name, text) if text.strip() else getattr(defaults, name)
                )
            changed = {name: value for name, value in chosen.items() if value != getattr(settings, name)}
            actions().steering.change_settings(page.id, changed)
            form.saved("The settings are saved. They take effect when the run resumes.")


def _number(form: Form, settings: Settings, name: str, default: int | None) -> str:
    options = {"placeholder": f"{default}, as usual", **hints(settings, name)}
    return form.amount(_title(name), getattr(settings, name), **options)


def _title(name: str) -> str:
    return Settings.model_fields[name].title or name
