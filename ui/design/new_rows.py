"""The line under each table that adds an agent or a step."""

from collections.abc import Callable
from typing import Literal

import streamlit as st

from autoagents_studio.core.actions import editing
from autoagents_studio.core.errors import BadInput

from ..fields import names_of
from .editor import Editor

Typed = dict[str, str]
WIDTHS: tuple[int | Literal["stretch"], ...] = 190, "stretch"


def show_agent(editor: Editor) -> None:
    def add(typed: Typed) -> None:
        if not any(typed.values()):
            raise BadInput("Type the agent's name, then add it.")
        editor.edit(editing.add_agent(typed))

    with (
        st.form(editor.key("new agent"), clear_on_submit=True, border=False),
        st.container(horizontal=True, gap="xsmall"),
    ):
        submit = _show_fields(editor, "agent fields", {"name": "New agent", "goal": "Its goal"}, add)
        st.form_submit_button("Add agent", icon=":material/add:", on_click=submit)


def show_step(editor: Editor) -> None:
    team, who = {name: id_ for id_, name in names_of(editor.design.agents).items()}, editor.key("new step agent")

    def add(typed: Typed) -> None:
        if not any(typed.values()):
            raise BadInput("Type the step's title or what to do, then add it.")
        fields = {**typed, "title": typed["title"] or " ".join(typed["instruction"].split()[:5])}
        is_added = editor.edit(editing.add_last_step(fields, team.get(st.session_state[who])))
        if is_added and (editor.reviewed or editor.view.has_run):
            editor.notices.append("The new step is last, so it now gives the result. Open its row to change that.")

    with (
        st.form(editor.key("new step"), clear_on_submit=True, border=False),
        st.container(horizontal=True, gap="xsmall"),
    ):
        submit = _show_fields(editor, "step fields", {"title": "New step", "instruction": "What to do"}, add)
        st.selectbox(
            "Who does it", list(team), None, key=who, placeholder="Who", label_visibility="collapsed", width=150
        )
        st.form_submit_button("Add step", icon=":material/add:", on_click=submit)


def _show_fields(editor: Editor, name: str, labels: Typed, add: Callable[[Typed], None]) -> Callable[[], None]:
    """Returns the button's callback. The form empties itself at once, so refused text comes back in new fields."""
    keys = {field: f"{editor.key(name)} {field}" for field in labels}
    refused: Typed = st.session_state.setdefault(editor.key(f"refused {name}"), {})
    for (field, label), width in zip(labels.items(), WIDTHS, strict=True):
        text = refused.get(field, "")
        st.text_input(label, text, key=keys[field], placeholder=label, label_visibility="collapsed", width=width)

    def submit() -> None:
        typed = {field: st.session_state[key].strip() for field, key in keys.items()}
        add(typed)
        if editor.error or refused:
            refused.clear()
            refused.update(typed if editor.error else {})
            editor.renew(name)

    return editor.callback(submit)
