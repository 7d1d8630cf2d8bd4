"""The Run page's header (title, status, buttons and their dialogs), and the list shown when no run is open."""

from pathlib import Path
from typing import Literal

import streamlit as st

from autoagents_studio.core.actions.evaluations.saved_cases import Correction
from autoagents_studio.core.reports.run_view import RunView
from autoagents_studio.core.text.strings import count, one_line

from .. import routes
from ..components.click_keys import once_per_click
from ..components.form import Form
from ..components.literal_text import ago, describe_spent, literal
from ..session import actions, notify, showing_errors
from . import downloads, stopped_run, updating
from .badges import as_markdown, run_badge
from .run_page import Live, RunPage, acting, suspend_redraws

STYLE = Path(__file__).parent / "run.css"
RECENT_RUNS = 8


def show(page: RunPage, live: Live) -> None:
    st.html(STYLE)
    about, buttons = st.columns([5, 4], vertical_alignment="center")
    with about, st.container(gap="xxsmall"):
        st.header(literal(page.job.title), anchor=False)
        if label := actions().runs.labels([page.job])[page.id]:
            st.caption(literal(label))
        if page.job.is_recorded:
            st.caption("An example: a real run, recorded on the small built-in model, with any mistakes left in.")
        if batch := actions().batches.of_run(page.job):
            routes.link(
                "use", literal(f"A row of the batch '{one_line(batch.title, 60)}'"), ":material/table:", batch=batch.id
            )
        live.slot(
            lambda view: st.markdown(f"{as_markdown(run_badge(page))} &nbsp;:small[:gray[{literal(_summary(view))}]]")
        )
    with buttons, st.container(horizontal=True, horizontal_alignment="right", gap="xsmall", key="run-buttons"):
        if page.job.is_active:
            _running_buttons(page)
        elif page.can_resume:
            _stopped_buttons(page)
        else:
            _finished_buttons(page)
        if not page.is_final and st.button("Cancel run", icon=":material/close:"):
            _confirm_cancel(page)
        _more_menu(page)


def _summary(view: RunView) -> str:
    done = sum(state.status in ("done", "skipped") for state in view.steps.values())
    steps = f"{done:,} of {count(len(view.steps), 'step')}" if len(view.steps) > 1 else ""
    job, spent = view.job, view.job.spent_so_far
    return " · ".join(
        filter(None, (steps, describe_spent(spent) if spent.calls else "no calls", one_line(job.model, 40)))
    )


def _running_buttons(page: RunPage) -> None:
    if page.view.progress.pausing:
        hint = "The calls in flight are finishing. Drop them instead: they are sent again when you resume."
        if st.button("Pause now", icon=":material/pause:", help=hint):
            with acting():
                actions().control.pause(page.id, now=True)
        return
    if page.at_breakpoint and not page.view.controls.stepwise and st.button("Resume", icon=":material/play_arrow:"):
        with acting():
            page.resume()
    if st.button("Pause", icon=":material/pause:"):
        with acting():
            actions().control.pause(page.id)


def _stopped_buttons(page: RunPage) -> None:
    """Show the resume buttons, unless the run waits on a question or a cap: those notices have their own."""
    if page.is_capped or (page.is_asking and not page.view.controls.pause and not page.at_breakpoint):
        return
    has_failed = page.job.status == "failed"
    can_step = len(page.view.steps) > 1 and not has_failed
    stepping = can_step and page.view.controls.stepwise
    label = "Try again" if has_failed else "Run to the end" if stepping else "Resume"
    label = "Run the rest" if page.view.controls.is_trial and not has_failed else label
    main_type: Literal["primary", "secondary"] = "secondary" if page.is_asking else "primary"
    if st.button(label, key=page.key(label), icon=":material/play_arrow:", type="secondary" if stepping else main_type):
        with acting():
            page.resume(one_step=has_failed and page.view.controls.stepwise)
    if can_step and st.button(
        "Next step", key=page.key("next"), icon=":material/skip_next:", type=main_type if stepping else "secondary"
    ):
        with acting():
            page.resume(one_step=True)


def _finished_buttons(page: RunPage) -> None:
    is_done = page.job.status == "done"
    with st.popover("Download", icon=":material/download:", type="primary" if is_done else "secondary"):
        downloads.show(page)
    if not page.is_baseline:
        hint = "Do this job again on today's files. Only what has changed is redone."
        if is_done and page.view.design.material and st.button("Update", icon=":material/update:", help=hint):
            updating.update_dialog(page)
        _edit_and_rerun(page, is_primary=not is_done)


def _edit_and_rerun(page: RunPage, is_primary: bool = False) -> None:
    if st.button(
        "Edit and rerun",
        icon=":material/edit:",
        type="primary" if is_primary else "secondary" if page.is_final else "tertiary",
        help="Change the team or the plan. Only the steps that your change touches are redone.",
    ):
        with acting():
            routes.go("design", id=actions().runs.reopen(page.id))


def _more_menu(page: RunPage) -> None:
    with st.popover("More", key=page.key("more")), st.container(gap="xsmall"):
        if not page.is_baseline and not page.is_final and page.view.steps:
            _edit_and_rerun(page)
        if page.can_resume:
            stopped_run.show_settings_button(page, "menu")
        hint = "Start a new run with the same team and options, reusing no steps."
        # The key includes the run's id, or a double click would also press this button on the new run's page.
        if st.button("Run again", key=page.key("again"), icon=":material/replay:", type="tertiary", help=hint):
            with acting():
                routes.go("run", id=once_per_click(actions().runs.again, page.id))
        if st.button("Compare with another run", icon=":material/compare:", type="tertiary"):
            routes.go("compare", a=page.id)
        _save_case_button(page)
        if page.earlier:
            label = "Open the team's run" if page.is_baseline else "Open the earlier run"
            if st.button(label, icon=":material/history:", type="tertiary"):
                routes.go("run", id=page.earlier)
        if not page.is_final:
            st.caption("Download the work so far")
            downloads.show(page)


@st.dialog("Cancel this run?", on_dismiss="rerun")
def _confirm_cancel(page: RunPage) -> None:
    suspend_redraws()
    st.write("The calls in flight are dropped, and it cannot be resumed. A new run can reuse its finished steps.")
    with showing_errors(), st.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Keep it"):
            st.rerun()
        if st.button("Yes, cancel it", type="primary"):
            actions().control.stop(page.id)
            st.rerun()


def _save_case_button(page: RunPage) -> None:
    if st.button("Save as a case", icon=":material/bookmark_add:", type="tertiary"):
        _save_case_dialog(page)


@st.dialog("Save as a case", width="large", on_dismiss="rerun")
def _save_case_dialog(page: RunPage) -> None:
    suspend_redraws()
    cases, form = actions().saved_cases, Form(page.key("case"))
    delivered, collections = cases.uncorrected(page.id), list(cases.collections())
    st.caption(
        "A case stores this run's task, values and attachments, and the expected result. "
        "Correct the result here. Empty fields are not scored."
    )
    label = "The right result (a model grades other results against it)"
    result = st.text_area(label, delivered.result, height=220, **form.bound("result", delivered.result))
    fields = {name: form.line(literal(name), value, f"field {name}") for name, value in delivered.fields.items()}
    words = form.line("Words that a result must contain", placeholder="refund; 14 days")
    others = f"Your collections: {', '.join(collections)}" if collections else None
    collection = form.line("Collection", next(iter(collections), "My cases"), help=others and literal(others))
    if st.button("Save the case", type="primary"):
        with showing_errors():
            name = cases.save(page.id, collection, Correction(result, fields, words))
            notify(f"Saved to '{name}', which has {count(cases.collections()[name], 'case')}. See the Library.")
            st.rerun()


def show_recent() -> None:
    runs, total = actions().library.runs(limit=RECENT_RUNS)
    st.header("Choose a run" if runs else "Nothing has run yet", anchor=False)
    st.write(
        "Describe a task, review the team that is drafted for it, and approve it. You then watch and steer it here."
    )
    routes.offer_start()
    labels = actions().runs.labels(runs)
    for run in runs:
        facts = " · ".join(filter(None, (labels[run.id], run.status, ago(run.created))))
        routes.link("run", f"{literal(run.title)} :gray[· {literal(facts)}]", id=run.id)
    if total > RECENT_RUNS:
        routes.link("library", f"All {total:,} runs are in the Library")
