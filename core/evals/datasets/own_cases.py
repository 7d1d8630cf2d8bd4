"""Reads the user's own cases (inputs and expected results) from CSV, a workbook or JSON Lines."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...batches.named_files import names_in
from ...batches.parent_plan import Case
from ...design.fields import column_name
from ...design.model import Attachment, Design
from ...documents import shown_workbook
from ...errors import BadInput
from ...llm.messages import Json
from ...tables import writing
from ...tables.reading import Line, find_header, is_workbook, read_csv, refuse_large, refuse_stray_cell, rows_below
from ...text.strings import fold, one_line
from ...warnings import StudioWarning, encoding_warnings
from ..scoring.expectations import NOTHING, refuse_wrong_type, split_entries
from .json_lines import records, text_of

COLUMN_ALIASES = {
    "task": ("task", "tasks", "prompt", "question", "input"),
    "words": ("words", "must_include", "must_contain", "must_appear", "keywords", "expected", "expected_words"),
    "rubric": ("rubric", "criteria"),
    "attachments": ("attachments", "attachment"),
}
COLUMNS = {name: column for column, names in COLUMN_ALIASES.items() for name in names}
INPUT_COLUMNS = {"task", "attachments"}
PARAMETER, FIELD = "parameter ", "field "
LOOKS_LIKE_JSON = re.compile(r"(?:[\s\[\ufeff]|(?:#|//).*)*+\{")

EXAMPLE = writing.write_csv(
    [
        ("task", "words", "rubric"),
        ("Name the three primary colours of light.", "red; green; blue", ""),
        ("Tell a customer that their parcel is two days late.", "sorry|apologise|apologize", "Polite, under 80 words."),
    ]
)


class Columns:
    """Interprets column names. The teams' parameters and fields can be columns too."""

    def __init__(self, teams: Sequence[Design]) -> None:
        self.parameters = {column_name(one.name) for team in teams for one in team.parameters}
        self.fields = {column_name(one.name): one.type for team in teams for one in team.result_step.fields}

    def meaning(self, written: str) -> str | None:
        """A key of `COLUMN_ALIASES`, `parameter NAME` or `field NAME`. None for an ignored column."""
        name = column_name(written)
        if name in self.parameters:
            return PARAMETER + name
        field = name if name in self.fields else name.removeprefix("expected_")
        is_field = field in self.fields and (name != field or name not in COLUMNS)
        return FIELD + field if is_field else COLUMNS.get(name)

    def match(self, cells: Sequence[str]) -> tuple[int]:
        """Scores a row as a header: 1 if it names both an input and something to score by."""
        meanings = set(filter(None, map(self.meaning, cells)))
        inputs = {one for one in meanings if one in INPUT_COLUMNS or one.startswith(PARAMETER)}
        return (bool(inputs and meanings - inputs),)

    def header(self, lines: Sequence[Line]) -> Line | None:
        header = find_header(lines, self.match)
        return header if any(self.match(header[1])) else None


def read(name: str, data: bytes, teams: Sequence[Design] = ()) -> list[Case]:
    """Parses a file of cases. Attachments are names only. A case without a task uses the team's."""
    refuse_large(name, data)
    columns = Columns(teams)
    if is_workbook(name, data):
        book = shown_workbook.read(name, data, keep_formulas=True)
        tables = [lines for lines in book.sheets.values() if columns.header(lines)]
        rows = [row for lines in tables or [[]] for row in _rows(name, lines, columns)]
    elif LOOKS_LIKE_JSON.match(text := text_of(name, data)):
        rows = list(records(name, text))
    else:
        rows = list(_rows(name, read_csv(name, text, columns.match), columns))
    return [_case(location, row, columns) for location, row in rows]


def warnings(name: str, data: bytes) -> list[StudioWarning]:
    """Warnings about what `read` leaves out or has to guess."""
    if not is_workbook(name, data):
        return encoding_warnings(name, data)
    book = shown_workbook.read(name, data, keep_formulas=True)
    return [warning.but(file=name) for warning in book.warnings(book.sheets)]


def as_record(case: Case) -> Json:
    """The case as a JSON Lines record that `read` accepts."""
    record = {
        "task": case.task,
        "parameters": case.values,
        "attachments": [item.name for item in case.attachments],
        "fields": case.fields,
        "words": ["|".join(spellings) for spellings in case.expected],
        "rubric": case.rubric,
    }
    return {name: value for name, value in record.items() if value}


def expected_words(typed: object, location: str = "") -> list[list[str]]:
    """The expected words, each as a list of alternatives."""
    return [spellings for word in _words(location, typed) if (spellings := _non_blank(word.split("|")))]


def _rows(name: str, lines: Sequence[Line], columns: Columns) -> Iterator[tuple[str, Json]]:
    if not (header := columns.header(lines)):
        inputs = "the team's parameters" if columns.parameters else "the column 'task'"
        fields = f", or one of the fields {one_line(', '.join(columns.fields))}" if columns.fields else ""
        raise BadInput(f"{name} has no header row with {inputs}, and 'words' or 'rubric'{fields}. Add one.")
    top, names = header
    _refuse_duplicate_columns(f"{name}, row {top}", names, columns)
    for number, cells in rows_below(lines, header):
        refuse_stray_cell(name, (number, cells), len(names))
        yield f"{name}, row {number}", dict(zip(names, cells, strict=False))


def _refuse_duplicate_columns(location: str, names: Iterable[str], columns: Columns) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if column := columns.meaning(name):
            if column in seen:
                raise BadInput(f"{location}: both '{seen[column]}' and '{name}' could be the {column}. Rename one.")
            seen[column] = name


def _case(location: str, row: Json, columns: Columns) -> Case:
    _refuse_duplicate_columns(location, row, columns)
    raw = {columns.meaning(name) or "": value for name, value in row.items()}
    task, rubric = (_text(location, column, raw.get(column)) for column in ("task", "rubric"))
    expected = expected_words(raw.get("words"), location)
    values = _texts(_starting_with(PARAMETER, raw), row.get("parameters"))
    fields = _texts(_starting_with(FIELD, raw), row.get("fields"))
    names = [name for name in names_in(_as_cell(raw.get("attachments"))) if fold(name) not in NOTHING]
    own = [*values.values(), *names]
    if not (task or own):
        raise BadInput(f"{location} has no task. Fill it in, or remove the row.")
    if not (expected or rubric or fields):
        raise BadInput(f"{location} has neither words nor a rubric, so it cannot be scored. Give it one, or remove it.")
    for name in fields.keys() & columns.fields.keys():
        refuse_wrong_type(location, name, columns.fields[name], fields[name])
    scored_by = {"expected": expected, "rubric": rubric, "fields": fields}
    attachments = [Attachment(name=name) for name in names]
    return Case(title=one_line(task or ", ".join(own)), task=task, values=values, attachments=attachments, **scored_by)


def _starting_with(prefix: str, raw: Json) -> Json:
    return {name.removeprefix(prefix): value for name, value in raw.items() if name.startswith(prefix)}


def _texts(cells: Json, nested: object) -> dict[str, str]:
    """Merges the values in columns with those in a nested JSON object."""
    merged = cells | (nested if isinstance(nested, dict) else {})
    return {column_name(name): text for name, value in merged.items() if (text := _as_cell(value).strip())}


def _as_cell(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_as_cell, value)) or "none"
    return value if isinstance(value, str) else ("no", "yes")[value] if isinstance(value, bool) else ""


def _words(location: str, raw: object) -> list[str]:
    if isinstance(raw, list):
        return [_text(location, "words", word) for word in raw]
    return split_entries(_text(location, "words", raw))


def _text(location: str, column: str, value: object) -> str:
    if not isinstance(value, str | None):
        raise BadInput(f"{location}: '{column}' should be text. Put it in quotes.")
    return re.sub(r"\r\n?", "\n", value or "").strip()


def _non_blank(texts: Iterable[str]) -> list[str]:
    return [text.strip() for text in texts if text.strip()]
