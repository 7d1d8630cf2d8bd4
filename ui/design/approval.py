"""Before a run: how it will go, what it may use, what it keeps of the last one, and the button that starts it."""

import time

import streamlit as st

from autoagents_studio.core.actions.notices import why_redone
from autoagents_studio.core.actions.runs import Forecast, RunOptions
from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.text import count
from autoagents_studio.core.views import RunSpec

from .. import routes
from ..budget import caps_input, show_estimate
from ..fields import Fields, names_of
from ..paging import page_of
from ..session import actions
from ..text import literal
from .editor import Editor

STRAIGHT, STEPWISE, TO_BREAKPOINTS = PACES = ("Straight through", "Step by step", "To breakpoints")
LATE_SECONDS = 1.5


def show_buttons(editor: Editor) -> Forecast | None:
    """Returns what a run with the chosen options would do, if the design can run."""
    # A late message from a table can rerun this page just after a run has started. For a moment, such a rerun must
    # go on to the run's page too. After that, the person has come back by choice and stays.
    if editor.key("pace") not in st.session_state and time.monotonic() > editor.started_at + LATE_SECONDS:
        editor.approved, editor.started = None, ""
    earlier = actions().runs.earlier_run(editor.id)
    with st.popover("Run options", icon=":material/tune:"), st.container(width=440):
        options = _options(editor)
        if earlier and st.toggle(
            "Run every step afresh", key=editor.key("afresh"), help="Keep nothing of the last run."
        ):
            earlier = None

    def approve() -> None:
        editor.approved = None if editor.conflicts or editor.error else editor.seen

    ready = editor.view.can_run and not editor.conflicts
    is_next = ready and not (editor.proposal or editor.findings_that_are("accepted"))
    st.button(
        "Approve and run",
        key=editor.key("approve"),
        icon=":material/play_arrow:",
        type="primary" if is_next else "secondary",
        disabled=not ready,
        on_click=editor.callback(approve),
    )
    try:
        if editor.approved and not editor.started:
            version, editor.approved = editor.approved, None
            editor.started = actions().runs.approve(editor.id, version, options, reuse=earlier is not None)
            editor.started_at = time.monotonic()
        if editor.started:
            routes.go("run", id=editor.started)
        return actions().runs.forecast(editor.design, earlier) if editor.view.can_run else None
    except StudioError as error:
        editor.error = str(error)
        return None


def show_forecast(editor: Editor, forecast: Forecast | None) -> None:
    design, errors = editor.design, sum(problem.blocks for problem in editor.view.problems)
    facts = [count(len(design.agents), "agent"), count(len(design.steps), "step"), f"{design.settings.effort} effort"]
    facts += [count(len(design.attachments), "attachment")] if design.attachments else []
    with st.container(horizontal=True, vertical_alignment="center", key="forecast"):
        st.caption(" · ".join([*facts, f"version {editor.seen}"]), width="stretch")
        if forecast and editor.view.has_run:
            _show_reuse(editor, forecast)
        with st.container(width="content"):
            if forecast:
                show_estimate(forecast.estimate)
            elif errors and editor.has_plan:
                st.caption(f":red[Mend {count(errors, 'error')} before the run]")


def _options(editor: Editor) -> RunOptions:
    pace = st.segmented_control("How to run", PACES, default=STRAIGHT, required=True, key=editor.key("pace"))
    stops: list[str] = []
    if pace == TO_BREAKPOINTS:
        names = names_of(editor.design.steps)
        editor.breakpoints = [id_ for id_ in editor.breakpoints if id_ in names]
        fields = Fields(editor.key("run"), {"stops": editor.breakpoints})
        stops = editor.breakpoints = fields.picks("stops", "Pause before", names, placeholder="Choose steps")
    wait = st.toggle(
        "Changes of plan wait for me",
        value=True,
        key=editor.key("wait"),
        help="If the Action Observer wants to change the plan during the run, you accept or override it first.",
    )
    caps = caps_input(actions().configuration.defaults().caps, editor.key("caps"))
    st.caption("A cap pauses the run. Raise it, and the run goes on with nothing repeated.")
    spec = RunSpec(person="present", plan_changes_wait=wait)
    return RunOptions(spec=spec, caps=caps, stepwise=pace == STEPWISE, breakpoints=frozenset(stops))


def _show_reuse(editor: Editor, forecast: Forecast) -> None:
    label = f"Keeps {count(len(forecast.kept), 'step')}, redoes {len(forecast.redo):,}"
    with st.popover(label, icon=":material/history:", type="tertiary"):
        for id_, redo in page_of(list(forecast.redo.items()), editor.key("redone"), 10):
            st.markdown(f"**{literal(editor.design.label(id_))}**: {literal(why_redone(redo))}")
        if not forecast.redo:
            st.write("Nothing has changed since the last run.")
        st.caption("Kept steps cost nothing. To redo them too, choose *Run every step afresh* under *Run options*.")
