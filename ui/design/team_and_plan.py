"""The Team and plan tab: the task and the two tables, each with its findings."""

from collections import defaultdict
from collections.abc import Sequence

import streamlit as st

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import Agent, Step

from .. import routes
from ..components.changes import show_changes, show_repairs
from ..components.diagram import OPENED
from ..components.literal_text import literal
from ..components.stored_fields import Height, names_of
from ..session import actions
from . import design_tables, drafting_progress, finding_cards, parameter_forms, row_forms
from .editor import Editor

MAX_PROBLEMS = 4


def show(editor: Editor) -> None:
    """Each section has its own container, so that adding or removing one does not make the browser rebuild the next."""
    design = editor.design
    with st.container():
        _show_run_changes(editor)
    with st.container():
        task = editor.fields("design", dict(design), lambda design, _, text: design.but(task=text))
        height: Height = "content" if len(design.task) < 200 else 120
        task.text("task", "Task", height, placeholder="What should the team deliver?")
        if design.parameters:
            parameter_forms.show_values(editor)
        for problem in editor.view.problems:
            if not problem.target and editor.has_plan and problem.blocks:
                st.error(literal(problem.message), icon=":material/error:")
            elif not problem.target and editor.has_plan:
                st.caption(literal(problem.message))
    with st.container():
        if editor.has_plan:
            finding_cards.show_toolbar(editor)
            finding_cards.show_revision(editor)
        elif drafting_progress.is_under_way(editor):
            drafting_progress.show(editor)
        else:
            drafting_progress.show_draft_button(editor)
    if drafting_progress.is_under_way(editor) and not design.agents:
        return
    with st.container(key="team", gap="xsmall"):
        _show_team(editor)
    with st.container(key="plan", gap="xsmall"):
        _show_plan(editor)


def _show_team(editor: Editor) -> None:
    team = editor.design.agents_by_id()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Team", anchor=False, width="content")
        _show_row_menu(editor, "an agent", editor.design.agents)
        _show_saved_agents(editor)
    with st.container():
        design_tables.show_team(editor)
    with st.container(gap="xsmall"):
        _show_problems(editor, set(team))
        if editor.selected in team:
            row_forms.show_agent(editor, team[editor.selected])
    row_forms.show_new_agent(editor)
    with st.container(gap="xsmall"):
        finding_cards.show_pending(editor, "team")


def _show_plan(editor: Editor) -> None:
    steps = editor.design.steps_by_id()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Plan", anchor=False, width="content")
        _show_row_menu(editor, "a step", editor.design.steps)
    with st.container():
        show_repairs(actions().reviews.repairs(editor.id, only_new=True), editor.key("new repairs"))
    with st.container():
        design_tables.show_plan(editor)
    with st.container(gap="xsmall"):
        _show_problems(editor, set(steps))
        if editor.selected in steps:
            with st.container(key=OPENED):
                row_forms.show_step(editor, steps[editor.selected])
    row_forms.show_new_step(editor)
    with st.container(gap="xsmall"):
        finding_cards.show_pending(editor, "plan")
        finding_cards.show_revise_button(editor)


def _show_problems(editor: Editor, ids: set[str]) -> None:
    """List the errors, then each warning once with its rows. The selected row's problems appear in its form instead."""
    problems = [p for p in editor.view.problems if p.target in ids and p.target != editor.selected]
    lines = [f":red[:material/error: {literal(str(problem))}]" for problem in problems if problem.blocks]
    warned = defaultdict(list)
    for problem in problems:
        if not problem.blocks:
            warned[problem.message].append(editor.design.label(problem.target))
    lines += [f":gray[{literal(one_line(', '.join(rows), 80))}: {literal(words)}]" for words, rows in warned.items()]
    if more := len(lines[MAX_PROBLEMS:]):
        lines[MAX_PROBLEMS:] = [f"And {more:,} more. Show the *Notes* column with the table's eye icon."]
    if lines:
        st.markdown("  \n".join(f":small[{line}]" for line in lines))


def _show_row_menu(editor: Editor, noun: str, rows: Sequence[Agent | Step]) -> None:
    """A menu that opens a row's form, for users who cannot click the pencil in the table."""
    key, names = editor.key(f"open {noun}"), names_of(rows)
    if rows:
        st.menu_button(
            f"Open {noun}",
            list(names),
            key=key,
            format_func=lambda id_: literal(names[id_]),
            icon=":material/edit:",
            type="tertiary",
            on_click=editor.callback(lambda: editor.select(st.session_state[key])),
        )


def _show_saved_agents(editor: Editor) -> None:
    if saved := {agent.name: agent for agent in actions().library.saved_agents()}:
        key = editor.key("saved agent")
        st.menu_button(
            "Add a saved agent",
            list(saved),
            key=key,
            format_func=literal,
            icon=":material/bookmark:",
            type="tertiary",
            on_click=editor.callback(lambda: editor.edit(editing.add_saved_agent(saved[st.session_state[key]]))),
        )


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
        st.markdown(f":orange[:material/call_split:] {lacking}", width="stretch")
        with st.popover("Show", type="tertiary"):
            show_changes(changes)
        routes.link("run", "Open the run", id=run_id)
        st.button("Take over", on_click=adopt)
