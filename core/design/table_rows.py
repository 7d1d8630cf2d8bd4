"""From the rows of an imported table to the part of a team file that they stand for."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from ..errors import BadInput
from ..text import fold
from . import notation
from .fields import field_name, list_fields
from .model import new_step_id
from .settings import Settings
from .tables import NUMBER, REQUIRED, ROW_TYPES, TASK_FIELDS, Table
from .team_file import check_format

LIST_ITEM = re.compile(r'"((?:[^"]|"")*+)"[ \t]*+(?=[,;\r\n]|\Z)|([^,;\s][^,;\r\n]*+)')
MOST_PARTS_OF_A_NAME = 4


def with_table(document: dict[str, Any], table: Table) -> dict[str, Any]:
    """A team file's fields, with the table in place of the part that it stands for."""
    if table.kind == "task":
        return document | _task(table)
    rows = [row for _, row in table.rows]
    known = {
        "agents": {fold(agent["name"]) for agent in document["agents"]},
        "needs": {fold(row.get("id", "")) for row in rows},
        "attachments": {fold(name) for name in document.get("attachments", ())},
    }
    lists, required = list_fields(ROW_TYPES[table.kind]), REQUIRED[table.kind]
    entries = [
        {
            field: _split(cell, known.get(field, ())) if field in lists else cell
            for field, cell in row.items()
            if field in table.fields and (cell or field in required)
        }
        for row in rows
    ]
    if table.kind == "team":
        return document | {"agents": entries}
    if "id" not in table.fields:
        entries = _with_ids(entries, [row[NUMBER] for row in rows], document["steps"])
    return document | {"steps": entries}


def _with_ids(
    entries: Sequence[dict[str, Any]], numbers: Sequence[str], earlier: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """The Design page shows no ids. It names a step's inputs as '#2', and shows the id where there is no title."""
    ids: dict[int, str] = {}
    for fields in (("title", "instruction"), ("title",), ("instruction",)):
        free: dict[tuple[str, ...], list[str]] = {}
        for step in earlier:
            shown = step | {"title": step["title"] or step["id"]}
            if step["id"] not in ids.values():
                free.setdefault(tuple(fold(shown[field]) for field in fields), []).append(step["id"])
        for position, entry in enumerate(entries):
            same = tuple(fold(entry.get(field, "")) for field in fields)
            if position not in ids and any(same) and free.get(same):
                ids[position] = free[same].pop(0)
    taken, untitled = {fold(step["id"]) for step in earlier}, {step["id"] for step in earlier if not step["title"]}
    for position, entry in enumerate(entries):
        taken.add(ids.setdefault(position, new_step_id(entry.get("title", ""), taken)))
    by_number = {fold(number).removesuffix(".0"): ids[position] for position, number in enumerate(numbers)}
    return [
        entry
        | {"id": ids[position], "needs": [by_number.get(need.lstrip("#"), need) for need in entry.get("needs", ())]}
        | ({"title": ""} if ids[position] in untitled and entry.get("title") == ids[position] else {})
        for position, entry in enumerate(entries)
    ]


def _split(cell: str, known: Collection[str] = ()) -> list[str]:
    """The names in a cell. A known name with a comma in it is understood without its quotes."""
    parts = [quoted.replace('""', '"') or bare.strip() for quoted, bare in LIST_ITEM.findall(cell.rstrip())]
    if not known or all(fold(part) in known for part in parts):
        return parts
    if fold(cell) in known:
        return [cell]
    names, start = [], 0
    while start < len(parts):
        ends = range(start + MOST_PARTS_OF_A_NAME, start + 1, -1)
        end = next((end for end in ends if end <= len(parts) and fold(", ".join(parts[start:end])) in known), start + 1)
        names.append(", ".join(parts[start:end]))
        start = end
    return names


def _task(table: Table) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for number, row in table.rows:
        name = field_name(row["field"])
        try:
            if name in fields:
                raise BadInput(f"The field '{name}' is given twice. Keep one of them.")
            if name == "format":
                check_format(row["value"])
            if name == "parameters":
                fields[name] = notation.parse(row["value"]) or []
                continue
            if name not in TASK_FIELDS and row["value"].strip():
                Settings().overridden({name: row["value"]})
        except BadInput as error:
            raise BadInput(f"{table.place}, row {number}: {error}") from None
        if name in TASK_FIELDS or row["value"].strip():
            fields[name] = _split(row["value"]) if name == "attachments" else row["value"]
    whole = {name: fields.pop(name) for name in TASK_FIELDS if name in fields and (fields[name] or name != "format")}
    return whole | {"settings": {name: value for name, value in fields.items() if name != "format"}}
