"""The panel beside the canvas: the selected agent or step, or else the task. A field is saved when it loses focus."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import streamlit as st

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import Agent, Design, Step, TriedChange

from .. import routes
from ..components.changes import show_changes, show_repairs
from ..components.literal_text import literal
from ..components.setting_fields import options_for
from ..components.step_form import step_widgets
from ..components.stored_fields import Height, LiveFields, widget_arguments
from ..session import actions
from . import approval, change_requests, drafting_progress, parameter_forms, reviews
from .design_canvas import revised_from, sentence
from .editor import Editor

MAX_WARNINGS = 4


def show(editor: Editor) -> None:
    """Each section has its own container, so that adding or removing one does not make the browser rebuild the next."""
    with st.container():
        drafting_progress.show(editor)
    with st.container():
        if editor.proposal:
            change_requests.show_proposal(editor, editor.proposal)
    if row := editor.design.rows_by_id().get(editor.selected):
        with st.container(key="row"):
            _show_row(editor, row)
    else:
        with st.container(key="whole"):
            _show_whole(editor)


def _show_whole(editor: Editor) -> None:
    design = editor.design
    task = editor.fields("design", dict(design), lambda design, _, text: design.but(task=text))
    height: Height = "content" if len(design.task) < 300 else 160
    with st.container():
        task.text("task", "Task", height, placeholder="What should the team deliver?")
        if design.parameters:
            parameter_forms.show_values(editor)
    with st.container():
        if editor.has_plan:
            _show_problems(editor, "")
            reviews.show_status(editor)
        elif not drafting_progress.is_under_way(editor):
            drafting_progress.show_draft_button(editor)
    with st.container():
        if editor.has_plan and not editor.proposal:
            change_requests.show_field(editor)
    _show_run_changes(editor)
    _show_revision(editor, None)
    show_repairs(actions().reviews.repairs(editor.id, only_new=True), editor.key("new repairs"))
    _show_warnings(editor)


def _show_row(editor: Editor, row: Agent | Step) -> None:
    def button(label: str, icon: str, action: Callable[..., object], *arguments: object) -> None:
        key = editor.key(f"{label} {row.id}")  # so that a second click cannot act on the row that opens next
        st.button(
            label, key=key, icon=f":material/{icon}:", type="tertiary", on_click=editor.callback(action, *arguments)
        )

    def change(design: Design, field: str, value: Any) -> Design:
        return editing.change([(row.id, {field: value})])(design)

    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{literal(one_line(row.label, 60))}**", width="stretch")
            button("Close", "close", editor.select, "")
        with st.container(horizontal=True, vertical_alignment="center"):
            if isinstance(row, Step):
                _show_try_button(editor, row)
            else:
                button("Save to Library", "bookmark_add", _save_to_library, editor, row.id)
            button("Duplicate", "content_copy", editor.duplicate, row.id)
            button("Delete", "delete", editor.delete, row.id)
        _show_problems(editor, row.id)
        _show_revision(editor, row.id)
        for finding in editor.pending:
            if finding.target == row.id and isinstance(finding, TriedChange):
                reviews.show_trial(finding)
    fields = editor.fields(f"row {row.id}", editing.form_values(row), change, row.id)
    if isinstance(row, Step):
        step_widgets(editor.design, row, fields)
    else:
        _agent_widgets(row, fields)


def _show_try_button(editor: Editor, step: Step) -> None:
    is_ready = editor.view.can_run and not editor.has_unsaved_edits
    hint = "Runs it, and any of its inputs that have no result yet. The full run keeps them."
    st.button(
        "Try this step",
        key=editor.key("try step"),
        icon=":material/play_arrow:",
        help=hint if is_ready else "The design must be ready to run.",
        disabled=not is_ready,
        on_click=editor.callback(approval.approve, editor, False, step.id),
    )


def _agent_widgets(agent: Agent, fields: LiveFields) -> None:
    tools = {name: f"{name}: {words}" for name, words in actions().toolset.tools().offered().items()}
    fields.line(**widget_arguments(Agent, "name"))
    for name in ("profile", "goal", "constraints"):
        fields.text(**widget_arguments(Agent, name))
    fields.picks(**widget_arguments(Agent, "tools"), options=tools)
    for name in ("description", "suggestions"):
        fields.text(**widget_arguments(Agent, name))
    fields.line(**widget_arguments(Agent, "model"))
    choices = ["connection"] if agent.connection or actions().configuration.names()[1:] else []
    with st.container(horizontal=True):
        for name in (*choices, "temperature", "reasoning"):
            fields.choice(
                **widget_arguments(Agent, name), options=options_for(name, getattr(agent, name), "As in Settings")
            )


def _save_to_library(editor: Editor, agent_id: str) -> None:
    if agent := actions().designs.version(editor.id, editor.seen).agents_by_id().get(agent_id):
        actions().library.save_agent(agent)
        editor.notices.append(f"Saved '{agent.label}' to the Library.")


def _show_problems(editor: Editor, target: str) -> None:
    problems = [problem for problem in editor.view.problems if problem.target == target]
    for problem in (one for one in problems if not editor.is_expected(one)):
        words = literal(sentence(problem.message))
        st.markdown(f":small[:red[:material/error: {words}]]" if problem.blocks else f":small[:gray[{words}]]")
    if any(map(editor.is_expected, problems)):
        routes.link("use", "A saved team gets its values and files when you use it", team=editor.id)


def _show_warnings(editor: Editor) -> None:
    """Each warning once, with its rows. Errors are on the canvas."""
    warned = defaultdict(list)
    for problem in editor.view.problems:
        if problem.target and not problem.blocks:
            warned[problem.message].append(problem.target)
    rows = editor.design.rows_by_id()
    for words, ids in warned.items():
        names = one_line(", ".join(rows[id_].label for id_ in ids[:MAX_WARNINGS]), 120)
        more = f" and {len(ids) - MAX_WARNINGS:,} more" if ids[MAX_WARNINGS:] else ""
        st.caption(literal(f"{names}{more}: {words}"))


def _show_revision(editor: Editor, target: str | None) -> None:
    """The words that the Planner changed, in one row or in all, while that is the latest version."""
    if not (before := revised_from(editor)):
        return
    changes = [one for one in actions().designs.differences(before, editor.design) if target in (None, one.target)]
    if changes:
        title = literal(f"The Planner's change: {one_line(editor.view.version.note, 100)}")
        with st.expander(title, expanded=True, type="compact"):
            show_changes(changes)


def _show_run_changes(editor: Editor) -> None:
    """Offer the plan changes made during the last run, so that the next run does not drop them silently."""
    runs = actions().runs
    run_id = runs.earlier_run(editor.id)
    if not run_id:
        return
    changes = actions().designs.differences(editor.design, runs.with_changes_of(run_id, editor.design))
    if not changes:
        return
    adopt = editor.callback(editor.edit, lambda design: runs.with_changes_of(run_id, design))
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        lacking = f"The last run has {count(len(changes), 'change')} of plan that this design lacks."
        st.markdown(f":orange[:material/call_split:] {lacking}")
        with st.popover("Show", type="tertiary"):
            show_changes(changes)
        routes.link("run", "Open the run", id=run_id)
        st.button("Take over", on_click=adopt)
