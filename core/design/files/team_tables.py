"""Converts a design to and from spreadsheet tables, whose columns are the team file's fields."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any, Literal, NamedTuple

from ...errors import BadInput
from ...tables import writing
from ...tables.reading import Line, find_header, read_csv, read_xlsx, rows_below, stray_cell_error
from ...text.strings import fold, one_line, suggest
from ..fields import field_name, field_specs, list_fields
from ..model import Agent, Design, Step, new_step_id, refuse_oversize
from ..rules import refuse
from ..settings import Settings
from . import notation
from .team_file import check_format, to_dict

ROW_TYPES: dict[str, type[Agent | Step]] = {"team": Agent, "plan": Step}
TASK_COLUMNS = {"task": ("field", "value")}
COLUMNS = {kind: tuple(field_specs(row)) for kind, row in ROW_TYPES.items()} | TASK_COLUMNS
REQUIRED = {
    kind: tuple(name for name, spec in field_specs(row).items() if spec.required) for kind, row in ROW_TYPES.items()
} | TASK_COLUMNS
TASK_FIELDS = ("format", "task", "attachments", "references", "parameters")
NUMBER = "number"
DISPLAY_COLUMNS = (NUMBER, "notes")
"""Display columns in a table downloaded from the Design page's toolbar. Such a table has no ids."""

PLAIN_NAME = re.compile(r'[^,;"\r\n]+')
CONTINUED = re.compile(r"\(continued\)\s*\Z")
LIST_ITEM = re.compile(r'"((?:[^"]|"")*+)"[ \t]*+(?=[,;\r\n]|\Z)|([^,;\s][^,;\r\n]*+)')
MAX_PARTS_OF_A_NAME = 4


class Table(NamedTuple):
    kind: str
    place: str
    """The file, and the sheet in it, for messages."""
    fields: frozenset[str]
    """The fields that the table has columns for."""
    rows: list[tuple[int, dict[str, str]]]


def to_csv(design: Design, table: Literal["team", "plan"]) -> bytes:
    return writing.write_csv(_grids(design)[table])


def to_xlsx(design: Design) -> bytes:
    return writing.write_xlsx(
        {kind.capitalize(): writing.with_continuation_columns(grid) for kind, grid in _grids(design).items()}
    )


def from_csv(name: str, text: str) -> Table:
    if table := _table(name, read_csv(name, text, _header_match)):
        return table
    raise _no_header(name)


def from_xlsx(name: str, data: bytes) -> list[Table]:
    """Read a workbook's tables, identified by their headers. Other sheets, such as notes, are skipped."""
    found = []
    for title, lines in read_xlsx(name, data).items():
        place, has_table_name = f"{name}, sheet '{title}'", fold(title) in COLUMNS
        if table := _table(place, lines, min_score=1 if has_table_name else 3):
            found.append(table)
        elif has_table_name:
            raise _no_header(place)
    if not found:
        raise _no_header(name)
    return found


def _grids(design: Design) -> dict[str, list[list[str]]]:
    document = to_dict(design)
    fields = {name: document.get(name) for name in TASK_FIELDS if name in document or name == "attachments"}
    fields |= document["settings"]
    return {
        "team": _grid(Agent, document["agents"]),
        "plan": _grid(Step, document["steps"]),
        "task": [list(COLUMNS["task"]), *([name, _cell(value)] for name, value in fields.items())],
    }


def _grid(row: type[Agent | Step], entries: Sequence[dict[str, Any]]) -> list[list[str]]:
    columns = [
        name
        for name, spec in field_specs(row).items()
        if not spec.omit_default or spec.keep_column or any(name in entry for entry in entries)
    ]
    prose = {name for name in columns if field_specs(row)[name].is_prose and not field_specs(row)[name].drafted_as}
    cells = (
        [("\n".join(one.get(name, ())) if name in prose else _cell(one.get(name))) for name in columns]
        for one in entries
    )
    return [columns, *cells]


def _cell(value: object) -> str:
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return ", ".join(name if PLAIN_NAME.fullmatch(name) else '"' + name.replace('"', '""') + '"' for name in value)
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _header_score(cells: Sequence[str]) -> tuple[int, str]:
    """How much this row looks like a table's header, and which table's. A required column counts double."""
    names = {field_name(cell) for cell in set(cells)}
    return max((sum(name in names for name in COLUMNS[kind] + REQUIRED[kind]), kind) for kind in COLUMNS)


def _header_match(cells: Sequence[str]) -> tuple[int]:
    return (_header_score(cells)[0],)


def _table(place: str, lines: Sequence[Line], min_score: int = 1) -> Table | None:
    header = find_header(lines, _header_match)
    score, kind = _header_score(header[1])
    if score < min_score:
        return None
    columns = _columns(f"{place}, row {header[0]}", kind, header[1])
    body = rows_below(lines, header)
    refuse_oversize(agents=len(body) if kind == "team" else 0, steps=len(body) if kind == "plan" else 0)
    errors: list[str] = []
    rows = []
    for number, cells in body:
        row = dict.fromkeys(filter(None, columns), "")
        for position, (column, cell) in enumerate(zip_longest(columns, cells, fillvalue=""), 1):
            if column:
                row[column] += cell
            elif cell.strip() and not (position == 1 and cell.isdigit()):  # row numbers, as pandas writes them
                errors.append(stray_cell_error(place, number, cell, f"column {position}, which has no header"))
        if "field" in row and not row["field"].strip():
            errors.append(f"{place}, row {number}: the field's name is empty. Fill it in.")
        rows.append((number, row))
    refuse(errors)
    return Table(kind, place, frozenset(columns).intersection(COLUMNS[kind]), rows)


def _columns(place: str, kind: str, header: Sequence[str]) -> list[str]:
    columns = [field_name(CONTINUED.sub("", cell)) for cell in header]
    is_from_page = NUMBER in columns
    allowed = COLUMNS[kind] + DISPLAY_COLUMNS if is_from_page else COLUMNS[kind]

    def errors() -> Iterator[str]:
        seen = set()
        for column, cell in zip(columns, header, strict=True):
            if column and column not in allowed:
                yield f"the {kind} table has no field '{one_line(cell)}'. {suggest(column, COLUMNS[kind])}"
            elif column and column in seen and not CONTINUED.search(cell):
                yield f"the field '{column}' has two columns. Keep one of them."
            seen.add(column)
        for column in REQUIRED[kind]:
            if column not in seen and not (column == "id" and is_from_page):
                yield f"the {kind} table lacks the field '{column}'. Add that column."

    refuse(f"{place}: {error}" for error in islice(errors(), 100))
    return columns


def _no_header(place: str) -> BadInput:
    return BadInput(
        f"{place} holds neither a team nor a plan. A team's header row has the columns 'name' and 'goal', "
        "a plan's has 'id', 'instruction' and 'agents', and a team file has 'task', 'agents' and 'steps'. "
        "Export a design to see each."
    )


def with_table(document: dict[str, Any], table: Table) -> dict[str, Any]:
    """The team file `document`, with its agents, steps or task fields replaced by the table's."""
    if table.kind == "task":
        return document | _task(table)
    rows = [row for _, row in table.rows]
    known = {
        "agents": {fold(agent["name"]) for agent in document["agents"]},
        "needs": {fold(row.get("id", "")) for row in rows},
        "attachments": {fold(name) for key in ("attachments", "references") for name in document.get(key, ())},
    }
    lists, required = list_fields(ROW_TYPES[table.kind]), REQUIRED[table.kind]
    entries = [
        {
            field: split_names(cell, known.get(field, ())) if field in lists else cell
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
    """Recover step ids for a table downloaded from the Design page.

    That table has no ids, names inputs as '#2', and shows the id as the title of an untitled step.
    """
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


def split_names(cell: str, known: Collection[str] = ()) -> list[str]:
    """The names in a cell. A known name with a comma in it is understood without its quotes."""
    parts = [quoted.replace('""', '"') or bare.strip() for quoted, bare in LIST_ITEM.findall(cell.rstrip())]
    if not known or all(fold(part) in known for part in parts):
        return parts
    if fold(cell) in known:
        return [cell]
    names, start = [], 0
    while start < len(parts):
        ends = range(start + MAX_PARTS_OF_A_NAME, start + 1, -1)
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
            fields[name] = split_names(row["value"]) if name in ("attachments", "references") else row["value"]
    outer = {name: fields.pop(name) for name in TASK_FIELDS if name in fields and (fields[name] or name != "format")}
    return outer | {"settings": {name: value for name, value in fields.items() if name != "format"}}
