"""The Team and Plan tables. Each edited cell is saved at once, and the table is fed what is stored."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.column_config import ButtonColumn, MultiselectColumn, NumberColumn, TextColumn

from autoagents_studio.core.design import edits
from autoagents_studio.core.design.model import Agent, Design, Step
from autoagents_studio.core.values import fingerprint

from ..fields import names_of
from ..session import actions
from .editor import Editor

Cells = dict[tuple[int, str], Any]

ROWS_IN_SIGHT = 10
ICONS = {"Error": "error", "Finding": "comment"}


def show_team(editor: Editor) -> None:
    tools = dict.fromkeys(
        [*actions().configuration.tools().offered(), *(t for a in editor.design.agents for t in a.tools)]
    )
    columns = {
        "name": TextColumn("Name", width=170),
        "goal": TextColumn("Goal", width=320),
        "tools": MultiselectColumn("Tools", options=list(tools), width=130, color="gray"),
        "notes": TextColumn("Notes", width=170, disabled=True),
        "profile": TextColumn("Profile", width=240),
        "model": TextColumn("Model", width=130, help="Empty means the agents' model from Settings."),
    }
    _show_table(editor, "team", editor.design.agents, columns, {})


def show_plan(editor: Editor) -> None:
    # By number, since a cell has room for only one title.
    numbered = {step.id: f"#{number}" for number, step in enumerate(editor.design.steps, 1)}
    names = {"agents": names_of(editor.design.agents), "needs": numbered}
    columns = {
        "title": TextColumn("Title", width=190),
        "agents": MultiselectColumn("Agents", options=list(names["agents"].values()), width=190, color="violet"),
        "needs": MultiselectColumn("Input steps", options=list(names["needs"].values()), width=130, color="gray"),
        "instruction": TextColumn("Instruction", width=260),
        "notes": TextColumn("Notes", width=170, disabled=True),
        "expected_output": TextColumn("Expected output", width=240),
    }
    _show_table(editor, "plan", editor.design.steps, columns, names)


def notes_of(editor: Editor) -> dict[str, str]:
    """For each row the first of its errors, or else of its findings, or else of its warnings."""
    problems = editor.view.problems
    notes = [
        *((problem.target, f"Error: {problem.message}") for problem in problems if problem.blocks),
        *((finding.target, f"Finding: {finding.problem}") for finding in editor.findings_that_are("open", "accepted")),
        *((problem.target, problem.message[0].upper() + problem.message[1:]) for problem in problems),
    ]
    return dict(reversed(notes))


def _show_table(
    editor: Editor,
    name: str,
    rows: Sequence[Agent | Step],
    columns: Mapping[str, Any],
    names: Mapping[str, Mapping[str, str]],
) -> None:
    """`names` gives, for a column of picks, what each id is called."""
    if not rows:
        return
    ids, notes = [row.id for row in rows], notes_of(editor)
    editor.ids_by_name |= {(field, shown): id_ for field in names for id_, shown in names[field].items()}
    data: dict[str, list[Any]] = {
        "open": [_icon(notes.get(id_, ""), id_ == editor.selected) for id_ in ids],
        "number": list(range(1, len(ids) + 1)),
        **{field: [_cell(row, field, names, notes) for row in rows] for field in columns},
    }
    # Edits come by position, so another order of rows is another table.
    table = f"{name} {fingerprint(ids)}"
    # The browser shows an edit until the stored value equals it. One that was refused or replaced must go.
    pending = _cells(st.session_state.get(editor.key(table), {}))
    if any((value or None) != (data[field][row] or None) for (row, field), value in pending.items()):
        editor.renew(table)
    key, click = editor.key(table), f"{editor.key(table)} open"

    def save(new: Mapping[str, Any], old: Mapping[str, Any]) -> None:
        saved = _cells(old)
        cells = {cell: value for cell, value in _cells(new).items() if cell not in saved or saved[cell] != value}
        changes = [(ids[row], {field: _value(editor, field, value, names)}) for (row, field), value in cells.items()]
        if changes:
            editor.edit(lambda design: _changed(design, changes))

    def toggle() -> None:
        target = ids[st.session_state[click]["row"]]
        editor.select("" if target == editor.selected else target)

    opener = ButtonColumn("", width=40, pinned=True, type="tertiary", key=click, on_click=editor.does(toggle))
    editor.watcher.watch(key, {}, save)
    st.data_editor(
        pd.DataFrame(data),
        key=key,
        on_change=editor.watcher.collect,
        hide_index=True,
        placeholder="",
        height="content" if len(rows) <= ROWS_IN_SIGHT else "auto",
        column_config={"open": opener, "number": NumberColumn("#", width=36, disabled=True, pinned=True), **columns},
    )


def _icon(note: str, selected: bool) -> str:
    return f":material/{'expand_more' if selected else ICONS.get(note.partition(':')[0], 'edit')}:"


def _cell(row: Agent | Step, field: str, names: Mapping[str, Mapping[str, str]], notes: Mapping[str, str]) -> object:
    if field == "notes":
        return notes.get(row.id, "")
    value = getattr(row, field)
    if isinstance(value, tuple):
        return [names.get(field, {}).get(id_, id_) for id_ in value]
    return value or (row.label if field == "title" else "")


def _cells(state: Mapping[str, Any]) -> Cells:
    return {
        (int(row), field): value for row, new in state.get("edited_rows", {}).items() for field, value in new.items()
    }


def _value(editor: Editor, field: str, cell: Any, names: Mapping[str, object]) -> object:
    if field in names or field == "tools":
        return [editor.ids_by_name.get((field, name), name) for name in dict.fromkeys(cell or ())]
    return cell or (None if field == "model" else "")


def _changed(design: Design, changes: Sequence[tuple[str, Mapping[str, object]]]) -> Design:
    for target, fields in changes:
        design = edits.change(design, target, fields)
    return design
