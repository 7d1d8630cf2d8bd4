"""The Team and Plan tables. Each edited cell is saved at once, and the tables always show the stored design."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.column_config import ButtonColumn, MultiselectColumn, NumberColumn, TextColumn

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.views import Agent, Step, field_specs

from ..components.stored_fields import names_of
from ..components.typed_text import show_interruption
from ..session import actions
from .editor import Editor

Cells = dict[tuple[int, str], Any]

ROWS_WITHOUT_SCROLLING = 10
CONFIRMED_EDITS_KEPT = 20
NOTES = TextColumn("Notes", width=240, disabled=True)
"""Hidden by default, so that the table fits the page. Problems and findings are also listed below the table."""
ICONS = {"Error": "error", "Finding": "comment"}
SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def show_team(editor: Editor) -> None:
    tools = dict.fromkeys([*actions().toolset.tools().offered(), *(t for a in editor.design.agents for t in a.tools)])
    columns = {
        "name": TextColumn(**_header(Agent, "name"), width=130),
        "goal": TextColumn(**_header(Agent, "goal"), width=220),
        "tools": MultiselectColumn(**_header(Agent, "tools"), options=list(tools), width=150, color="gray"),
        "notes": NOTES,
        "profile": TextColumn(**_header(Agent, "profile"), width=160),
        "model": TextColumn(**_header(Agent, "model"), width=90),
    }
    _show_table(editor, "team", editor.design.agents, columns, {})


def show_plan(editor: Editor) -> None:
    # Input steps are shown by number, since a cell is too narrow for several titles.
    numbered = {step.id: f"#{number}" for number, step in enumerate(editor.design.steps, 1)}
    names = {"agents": names_of(editor.design.agents), "needs": numbered}
    columns = {
        "title": TextColumn(**_header(Step, "title"), width=155),
        "agents": MultiselectColumn(
            **_header(Step, "agents"), options=list(names["agents"].values()), width=165, color="violet"
        ),
        "needs": MultiselectColumn(
            **_header(Step, "needs"), options=list(names["needs"].values()), width=100, color="gray"
        ),
        "instruction": TextColumn(**_header(Step, "instruction"), width=200),
        "notes": NOTES,
        "expected_output": TextColumn(**_header(Step, "expected_output"), width=130),
    }
    _show_table(editor, "plan", editor.design.steps, columns, names)


def _row_notes(editor: Editor) -> dict[str, str]:
    """Map each row's id to its first error, or else its first finding, or else its first warning."""
    problems = editor.view.problems
    notes = [
        *((problem.target, f"Error: {problem.message}") for problem in problems if problem.blocks),
        *((finding.target, f"Finding: {finding.problem}") for finding in editor.pending),
        *((problem.target, problem.message[0].upper() + problem.message[1:]) for problem in problems),
    ]
    return dict(reversed(notes))


def _header(row: type[Agent | Step], field: str) -> dict[str, Any]:
    spec = field_specs(row)[field]
    return {"label": spec.label, "help": spec.help}


def _show_table(
    editor: Editor,
    name: str,
    rows: Sequence[Agent | Step],
    columns: Mapping[str, Any],
    names: Mapping[str, Mapping[str, str]],
) -> None:
    """`names` maps each multiselect column to the display names of its ids."""
    if not rows:
        return
    ids, notes = [row.id for row in rows], _row_notes(editor)
    editor.ids_by_name |= {(field, shown): id_ for field in names for id_, shown in names[field].items()}
    data: dict[str, list[Any]] = {
        "open": [_icon(notes.get(id_, ""), id_ == editor.selected) for id_ in ids],
        "number": list(range(1, len(ids) + 1)),
        **{field: [_to_cell(row, field, names, notes) for row in rows] for field in columns},
    }
    # Streamlit reports edits by row position. Without a new key, a reordering would apply them to the wrong rows.
    table = f"{name} {hash(tuple(ids))}"
    # The browser keeps showing an edit that was refused or overwritten, until the table gets a new key.
    pending = _edits(st.session_state.get(editor.key(table), {}))
    if any((value or None) != (data[field][row] or None) for (row, field), value in pending.items()):
        editor.reset_widget(table)
    key, click = editor.key(table), f"{editor.key(table)} open"
    received: list[str] = st.session_state.setdefault(editor.key(f"{name} received"), [])

    def save(new: Mapping[str, Any], old: Mapping[str, Any]) -> None:
        saved = _edits(old)
        edited = {cell: value for cell, value in _edits(new).items() if cell not in saved or saved[cell] != value}
        changes = [
            (ids[row], {field: _from_cell(editor, field, value, names)}) for (row, field), value in edited.items()
        ]
        received.extend(value or "" for value in edited.values() if not isinstance(value, list))
        del received[:-CONFIRMED_EDITS_KEPT]
        if changes:
            editor.edit(editing.change(changes))

    def save_lost(id_: str, label: str, text: str) -> None:
        fields = [field for field in columns if columns[field]["label"] == label and not columns[field]["disabled"]]
        editor.edit(editing.change([(id_, {field: _from_cell(editor, field, text, names) for field in fields})]))

    def toggle(id_: str) -> None:
        editor.select("" if id_ == editor.selected else id_)

    on_click = editor.callback(lambda: toggle(ids[st.session_state[click]["row"]]))
    opener = ButtonColumn("", width=40, pinned=True, type="tertiary", key=click, on_click=on_click)
    _attach_script(editor.key(name), key, ids, received, save_lost, toggle)
    editor.watcher.watch(key, {}, save)
    st.data_editor(
        pd.DataFrame(data),
        key=key,
        on_change=editor.watcher.collect,
        hide_index=True,
        placeholder="",
        height="content" if len(rows) <= ROWS_WITHOUT_SCROLLING else "auto",
        column_order=[name for name in data if name != "notes"],
        column_config={"open": opener, "number": NumberColumn("#", width=36, disabled=True, pinned=True), **columns},
    )


def _icon(note: str, selected: bool) -> str:
    return f":material/{'expand_more' if selected else ICONS.get(note.partition(':')[0], 'edit')}:"


def _to_cell(row: Agent | Step, field: str, names: Mapping[str, Mapping[str, str]], notes: Mapping[str, str]) -> object:
    if field == "notes":
        return notes.get(row.id, "")
    value = getattr(row, field)
    if isinstance(value, tuple):
        return [names.get(field, {}).get(id_, id_) for id_ in value]
    return value or (row.label if field == "title" else "")


def _edits(state: Mapping[str, Any]) -> Cells:
    return {
        (int(row), field): value for row, new in state.get("edited_rows", {}).items() for field, value in new.items()
    }


def _from_cell(editor: Editor, field: str, cell: Any, names: Mapping[str, object]) -> object:
    if field in names or field == "tools":
        return [editor.ids_by_name.get((field, name), name) for name in dict.fromkeys(cell or ())]
    return cell or ""


def _attach_script(
    name: str,
    key: str,
    ids: Sequence[str],
    received: Sequence[str],
    on_lost: Callable[[str, str, str], object],
    on_open: Callable[[str], None],
) -> None:
    """Mount design_tables.js, which keeps a cell's text when the rows change and opens rows from the keyboard.

    Call it before the table. `name` is the table's permanent name, `key` its current widget key, and `received` its
    latest edits. `on_lost` gets the row's id, the column's label and the text of an edit that the table could not send.
    """

    def event(kind: str) -> Any:
        return st.session_state[f"{name} cells"][kind]

    def lost() -> None:
        for cell in event("lost"):
            if cell.get("id") in ids:
                on_lost(cell["id"], cell["column"], cell["text"])
            else:
                show_interruption("gone", cell.get("column", "A cell"), cell["text"])

    with st.container(key=f"unseen {name}"):
        st.components.v2.component("cells", js=SCRIPT, isolate_styles=False)(
            key=f"{name} cells",
            data={"name": name, "key": key, "ids": ids, "received": received},
            on_lost_change=lost,
            on_opened_change=lambda: on_open(event("opened")),
            on_interrupted_change=lambda: show_interruption(**event("interrupted")),
        )
