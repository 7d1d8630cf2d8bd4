"""Forms that add an agent or a step, and that edit the selected one. An edited field is saved when it loses focus."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import streamlit as st

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import Agent, Design, Step

from ..components.literal_text import literal
from ..components.setting_fields import options_for
from ..components.step_form import step_widgets
from ..components.stored_fields import LiveFields, names_of, widget_arguments
from ..session import actions
from .editor import Editor

Texts = dict[str, str]
NEW_ROW_WIDTHS: tuple[int | Literal["stretch"], ...] = 190, "stretch"


def show_agent(editor: Editor, agent: Agent) -> None:
    tools = {name: f"{name}: {words}" for name, words in actions().toolset.tools().offered().items()}
    fields = _fields(editor, agent)
    with st.container(border=True, key="row"):
        _show_heading(editor, agent, editor.design.agents)
        left, right = st.columns(2)
        with left:
            fields.line(**widget_arguments(Agent, "name"))
            fields.text(**widget_arguments(Agent, "profile"))
            fields.text(**widget_arguments(Agent, "goal"))
            fields.text(**widget_arguments(Agent, "constraints"))
        with right:
            fields.text(**widget_arguments(Agent, "description"))
            fields.text(**widget_arguments(Agent, "suggestions"))
            fields.picks(**widget_arguments(Agent, "tools"), options=tools)
        _model_fields(agent, fields)


def _model_fields(agent: Agent, fields: LiveFields) -> None:
    choices = ["connection"] if agent.connection or actions().configuration.names()[1:] else []
    with st.container(horizontal=True):
        fields.line(**widget_arguments(Agent, "model"))
        for name in (*choices, "temperature", "reasoning"):
            fields.choice(
                **widget_arguments(Agent, name), options=options_for(name, getattr(agent, name), "As in Settings")
            )


def show_step(editor: Editor, step: Step) -> None:
    with st.container(border=True, key="row"):
        _show_heading(editor, step, editor.design.steps)
        step_widgets(editor.design, step, _fields(editor, step))


def _fields(editor: Editor, row: Agent | Step) -> LiveFields:
    def change(design: Design, field: str, value: Any) -> Design:
        return editing.change([(row.id, {field: value})])(design)

    return editor.fields(f"row {row.id}", editing.form_values(row), change, row.id)


def _show_heading(editor: Editor, row: Agent | Step, rows: Sequence[Agent | Step]) -> None:
    def button(label: str, icon: str, action: Any, *arguments: object, disabled: bool = False) -> None:
        press = editor.callback(action, *arguments)
        st.button(label, icon=f":material/{icon}:", type="tertiary", disabled=disabled, on_click=press)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{literal(one_line(row.label, 40))}**", width="stretch")
        button("Up", "arrow_upward", editor.edit, editing.move(row.id, -1), disabled=row is rows[0])
        button("Down", "arrow_downward", editor.edit, editing.move(row.id, 1), disabled=row is rows[-1])
        button("Duplicate", "content_copy", editor.edit, editing.duplicate(row.id))
        if isinstance(row, Agent):
            button("Save to Library", "bookmark_add", _save_to_library, editor, row.id)
        if unassigned := editing.steps_left_without_agent(editor.design, row.id):
            with st.popover("Delete", icon=":material/delete:", type="tertiary", key=editor.key(f"delete {row.id}")):
                titles = one_line(", ".join(step.label for step in unassigned), 300)
                st.markdown(
                    literal(f"This leaves {count(len(unassigned), 'step')} with nobody to do the work: {titles}.")
                )
                st.button("Delete the agent", on_click=editor.callback(_delete, editor, row))
        else:
            button("Delete", "delete", _delete, editor, row)
        button("Close", "close", editor.select, "")
    with st.container(gap="xsmall"):
        for problem in editor.view.problems:
            if problem.target == row.id:
                words = literal(problem.message[0].upper() + problem.message[1:])
                st.markdown(f":small[:red[:material/error: {words}]]" if problem.blocks else f":small[:gray[{words}]]")


def _delete(editor: Editor, row: Agent | Step) -> None:
    if editor.edit(editing.delete(row.id)):
        editor.select("")
        editor.notices.append(f"Deleted '{row.label}'. Undo brings it back.")


def _save_to_library(editor: Editor, agent_id: str) -> None:
    if agent := actions().designs.version(editor.id, editor.seen).agents_by_id().get(agent_id):
        actions().library.save_agent(agent)
        editor.notices.append(f"Saved '{agent.label}' to the Library.")


def show_new_agent(editor: Editor) -> None:
    def add(typed: Texts) -> None:
        if not any(typed.values()):
            raise BadInput("Type the agent's name, then add it.")
        editor.edit(editing.add_agent(typed))

    with (
        st.form(editor.key("new agent"), clear_on_submit=True, border=False),
        st.container(horizontal=True, gap="xsmall"),
    ):
        submit = _show_fields(editor, "agent fields", {"name": "New agent", "goal": "Its goal"}, add)
        st.form_submit_button("Add agent", icon=":material/add:", on_click=submit)


def show_new_step(editor: Editor) -> None:
    team, agent_key = {name: id_ for id_, name in names_of(editor.design.agents).items()}, editor.key("new step agent")

    def add(typed: Texts) -> None:
        if not any(typed.values()):
            raise BadInput("Type the step's title or what to do, then add it.")
        fields = {**typed, "title": typed["title"] or " ".join(typed["instruction"].split()[:5])}
        is_added = editor.edit(editing.add_last_step(fields, team.get(st.session_state[agent_key])))
        if is_added and (editor.reviewed or editor.view.has_run):
            editor.notices.append("The new step is last, so it now gives the result. Open its row to change that.")

    with (
        st.form(editor.key("new step"), clear_on_submit=True, border=False),
        st.container(horizontal=True, gap="xsmall"),
    ):
        submit = _show_fields(editor, "step fields", {"title": "New step", "instruction": "What to do"}, add)
        st.selectbox(
            "Who does it", list(team), None, key=agent_key, placeholder="Who", label_visibility="collapsed", width=150
        )
        st.form_submit_button("Add step", icon=":material/add:", on_click=submit)


def _show_fields(editor: Editor, name: str, labels: Texts, add: Callable[[Texts], None]) -> Callable[[], None]:
    """Show an add form's fields and return its submit callback. Submitting clears it, so refused text is restored."""
    keys = {field: f"{editor.key(name)} {field}" for field in labels}
    refused: Texts = st.session_state.setdefault(editor.key(f"refused {name}"), {})
    for (field, label), width in zip(labels.items(), NEW_ROW_WIDTHS, strict=True):
        text = refused.get(field, "")
        st.text_input(label, text, key=keys[field], placeholder=label, label_visibility="collapsed", width=width)

    def submit() -> None:
        typed = {field: st.session_state[key].strip() for field, key in keys.items()}
        add(typed)
        if editor.error or refused:
            refused.clear()
            refused.update(typed if editor.error else {})
            editor.reset_widget(name)

    return editor.callback(submit)
