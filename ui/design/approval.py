"""Starting a run: its options and caps, the forecast of cost and reused steps, and the Approve button."""

from collections.abc import Mapping

import streamlit as st

from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.reports.notices import describe_edits, why_redone
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import TRIAL_ITEMS, Forecast, RunSpec, Steering, step_of

from .. import routes
from ..components.click_keys import once_per_click
from ..components.form import Form
from ..components.literal_text import literal
from ..components.paging import page_of
from ..components.spending_fields import TypedCaps, caps_fields, show_estimate
from ..components.stored_fields import Fields, names_of
from ..session import actions
from .editor import Approval, Editor

STRAIGHT, STEPWISE, TO_BREAKPOINTS = PACES = ("Straight through", "Step by step", "To breakpoints")


def show_buttons(editor: Editor) -> Forecast | None:
    """Show the run options and Approve. Returns the forecast for those options, or None if the design cannot run."""
    earlier = actions().runs.earlier_run(editor.id)
    with st.popover("Run options", icon=":material/tune:"), st.container(width=440):
        options, caps = _options(editor, earlier)
        afresh = bool(earlier) and st.toggle(
            "Run every step afresh", key=editor.key("afresh"), help="Keep nothing of the last run, not even your edits."
        )

    ready = editor.view.can_run and not editor.has_unsaved_edits
    is_primary = ready and not (editor.proposal or editor.pending or editor.conflicts)
    if len(editor.design.material) > TRIAL_ITEMS and any(
        step.for_each and step.questions for step in editor.design.steps
    ):
        hint = "Fill the table for the first three, and pause. Running the rest keeps them."
        st.button(
            "Try on three",
            key=editor.key("try"),
            help=hint,
            disabled=not ready,
            on_click=editor.callback(approve, editor, True),
        )
    st.button(
        "Approve and run",
        key=editor.key("approve"),
        icon=":material/play_arrow:",
        type="primary" if is_primary else "secondary",
        disabled=not ready,
        on_click=editor.callback(approve, editor),
    )
    try:
        if approved := editor.approved:
            options = options.but(caps=caps.read(), is_trial=approved.is_trial, up_to=approved.up_to)
            if approved.up_to:
                options, afresh = options.but(stepwise=False, breakpoints=()), False
            run_id = once_per_click(actions().runs.approve, editor.id, approved.version, options, not afresh)
            if approved.up_to:
                editor.approved = None
                st.rerun()
            routes.begin_navigation("run", id=run_id)  # a browser message can interrupt the script at any line here
            editor.approved = None
            routes.go("run", id=run_id)
        return actions().runs.forecast(editor.design, None if afresh else earlier) if editor.view.can_run else None
    except StudioError as error:
        editor.approved, editor.error = None, str(error)
        return None


def approve(editor: Editor, is_trial: bool = False, up_to: str = "") -> None:
    """A button's callback. `show_buttons` then starts the run, since it has the options."""
    editor.approved = None if editor.has_unsaved_edits or editor.error else Approval(editor.seen, is_trial, up_to)


def show_forecast(editor: Editor, forecast: Forecast | None) -> None:
    design, errors = editor.design, sum(one.blocks and not editor.is_expected(one) for one in editor.view.problems)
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
                st.caption(f":red[Fix {count(errors, 'error')} before running]")
    if forecast and forecast.too_long:
        st.warning(literal("\n".join(map(str, forecast.too_long))), icon=":material/content_cut:")
    if forecast and forecast.edits:
        _show_edits(editor, forecast.edits)


def _options(editor: Editor, earlier: str | None) -> tuple[RunOptions, TypedCaps]:
    """Show the run options. They default to the last run's as of page load, and ignore later runs from other tabs."""
    if editor.key("pace") not in st.session_state:
        defaults = RunOptions(spec=RunSpec(plan_changes_wait=True), caps=actions().configuration.defaults().caps)
        defaults = actions().runs.options_of(earlier) if earlier else defaults
        st.session_state[editor.key("usual options")] = earlier or "", defaults
        editor.breakpoints = sorted(defaults.breakpoints)
    source_run, defaults = st.session_state[editor.key("usual options")]
    default_pace = STEPWISE if defaults.stepwise else TO_BREAKPOINTS if defaults.breakpoints else STRAIGHT
    pace = st.segmented_control("How to run", PACES, default=default_pace, required=True, key=editor.key("pace"))
    stops: list[str] = []
    if pace == TO_BREAKPOINTS:
        names = names_of(editor.design.steps)
        editor.breakpoints = [id_ for id_ in editor.breakpoints if id_ in names]
        fields = Fields(editor.key("run"), {"stops": editor.breakpoints})
        stops = editor.breakpoints = fields.picks("stops", "Pause before", names, placeholder="Choose steps")
    wait = st.toggle(
        "Changes of plan wait for me",
        value=defaults.spec.plan_changes_wait,
        key=editor.key("wait"),
        help="If the Action Observer wants to change the plan during the run, you accept or override it first.",
    )
    caps = caps_fields(Form(editor.key("caps"), source_run), defaults.caps)
    st.caption("Reaching a cap pauses the run. You can then raise it and resume.")
    spec = RunSpec(person="present", plan_changes_wait=wait)
    return RunOptions(spec=spec, stepwise=pace == STEPWISE, breakpoints=frozenset(stops)), caps


def _show_edits(editor: Editor, edits: Mapping[str, Steering]) -> None:
    listed = "; ".join(f"'{editor.design.label(id_)}' ({describe_edits(edit)})" for id_, edit in edits.items())
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(
            f":blue[:material/edit_note:] **This run will use your edits from the last one:** "
            f"{literal(one_line(listed, 300))}.",
            width="content",
        )
        run_id = actions().runs.earlier_run(editor.id) or ""
        routes.link("run", "See or discard them", id=run_id, step=next(iter(edits)))


def _show_reuse(editor: Editor, forecast: Forecast) -> None:
    label = f"Keeps {count(sum(step_of(id_) == id_ for id_ in forecast.kept), 'step')}, redoes {len(forecast.redo):,}"
    with st.popover(label, icon=":material/history:", type="tertiary"):
        for id_, redo in page_of(list(forecast.redo.items()), editor.key("redone"), 10):
            st.markdown(
                f"**{literal(editor.design.label(id_))}**: {literal(why_redone(redo, forecast.edits.get(id_)))}"
            )
        if not forecast.redo:
            st.write("Nothing has changed since the last run.")
        st.caption("Kept steps cost nothing. To redo them too, choose *Run every step afresh* under *Run options*.")
