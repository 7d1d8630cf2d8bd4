"""The form for the selected agent or step, where long text has room. Each field is saved as it is left."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from autoagents_studio.core.actions import editing
from autoagents_studio.core.text import count, one_line
from autoagents_studio.core.views import Agent, Design, Step

from ..fields import LiveFields, declared
from ..model_choices import options_for
from ..session import actions
from ..step_form import step_widgets
from ..text import literal
from .editor import Editor


def show_agent(editor: Editor, agent: Agent) -> None:
    tools = {name: f"{name}: {words}" for name, words in actions().toolset.tools().offered().items()}
    fields = _fields(editor, agent)
    with st.container(border=True, key="row"):
        _show_heading(editor, agent, editor.design.agents)
        left, right = st.columns(2)
        with left:
            fields.line(**declared(Agent, "name"))
            fields.text(**declared(Agent, "profile"))
            fields.text(**declared(Agent, "goal"))
            fields.text(**declared(Agent, "constraints"))
        with right:
            fields.text(**declared(Agent, "description"))
            fields.text(**declared(Agent, "suggestions"))
            fields.picks(**declared(Agent, "tools"), options=tools)
        _model_fields(agent, fields)


def _model_fields(agent: Agent, fields: LiveFields) -> None:
    choices = ["connection"] if agent.connection or actions().configuration.names()[1:] else []
    with st.container(horizontal=True):
        fields.line(**declared(Agent, "model"))
        for name in (*choices, "temperature", "reasoning"):
            fields.choice(**declared(Agent, name), options=options_for(name, getattr(agent, name), "As in Settings"))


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
            button("Save to Library", "bookmark_add", _save, editor, row.id)
        if emptied := editing.steps_left_without_agent(editor.design, row.id):
            with st.popover("Delete", icon=":material/delete:", type="tertiary", key=editor.key(f"delete {row.id}")):
                titles = one_line(", ".join(step.label for step in emptied), 300)
                st.markdown(literal(f"This leaves {count(len(emptied), 'step')} with nobody to do the work: {titles}."))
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


def _save(editor: Editor, agent_id: str) -> None:
    if agent := actions().designs.version(editor.id, editor.seen).agents_by_id().get(agent_id):
        actions().library.save_agent(agent)
        editor.notices.append(f"Saved '{agent.label}' to the Library.")
