"""The user's own cases, from CSV, a workbook or JSON Lines: a task, and words that must appear or a rubric."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ..design import sheets
from ..design.fields import field_name
from ..design.files import ZIP
from ..design.tables import ROWS_ABOVE_HEADER
from ..errors import BadInput
from ..llm.messages import Json
from ..text import one_line
from .records import records, refuse_large, text_of
from .study import Case

NAMES = {
    "task": ("task", "tasks", "prompt", "question", "input"),
    "words": ("words", "must_include", "must_contain", "must_appear", "keywords", "expected", "expected_words"),
    "rubric": ("rubric", "criteria"),
}
COLUMNS = {name: column for column, names in NAMES.items() for name in names}
LOOKS_LIKE_JSON = re.compile(r"(?:[\s\[\ufeff]|(?:#|//).*)*+\{")
COMMA = re.compile(r"(?<!\d),|,(?!\d)")

EXAMPLE = sheets.write_csv(
    [
        ("task", "words", "rubric"),
        ("Name the three primary colours of light.", "red; green; blue", ""),
        ("Tell a customer that their parcel is two days late.", "sorry|apologise|apologize", "Polite, under 80 words."),
    ]
)


def read(name: str, data: bytes) -> list[Case]:
    refuse_large(name, data)
    if data.startswith(ZIP):
        tables = [lines for lines in sheets.read_xlsx(name, data).values() if _header(lines)]
        rows = [row for lines in tables or [[]] for row in _rows(name, lines)]
    elif LOOKS_LIKE_JSON.match(text := text_of(name, data)):
        rows = list(records(name, text))
    else:
        separator = max(sheets.SEPARATORS, key=lambda it: bool(_header(sheets.read_csv(name, text, it, strict=False))))
        rows = list(_rows(name, list(sheets.read_csv(name, text, separator))))
    return [_case(location, row) for location, row in rows]


def _column(written: str) -> str | None:
    return COLUMNS.get(field_name(written).strip("_:*#"))


def _header(lines: Iterable[sheets.Line]) -> sheets.Line | None:
    for line in islice(lines, ROWS_ABOVE_HEADER):
        if "task" in (columns := set(map(_column, line[1]))) and columns & {"words", "rubric"}:
            return line
    return None


def _rows(name: str, lines: Sequence[sheets.Line]) -> Iterator[tuple[str, Json]]:
    if not (header := _header(lines)):
        raise BadInput(f"{name} has no header row with the column 'task', and 'words' or 'rubric'. Add one.")
    top, names = header
    _refuse_twice(f"{name}, row {top}", names)
    for number, cells in lines:
        if number > top and cells != names:  # tables that were pasted together repeat their header
            if stray := "".join(cells[len(names) :]).strip():
                raise BadInput(
                    f"{name}, row {number}: '{one_line(stray, 40)}' is in a column that has no header. "
                    "Move it, or in a CSV file put quotes around a cell that holds the separator."
                )
            yield f"{name}, row {number}", dict(zip(names, cells, strict=False))


def _refuse_twice(location: str, names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if column := _column(name):
            if column in seen:
                raise BadInput(f"{location}: both '{seen[column]}' and '{name}' could be the {column}. Rename one.")
            seen[column] = name


def _case(location: str, row: Json) -> Case:
    _refuse_twice(location, row)
    given = {_column(name): value for name, value in row.items()}
    task, rubric = (_text(location, column, given.get(column)) for column in ("task", "rubric"))
    expected = [spellings for word in _words(location, given.get("words")) if (spellings := _filled(word.split("|")))]
    if not task:
        raise BadInput(f"{location} has no task. Fill it in, or remove the row.")
    if not (expected or rubric):
        raise BadInput(f"{location} has neither words nor a rubric, so it cannot be scored. Give it one, or remove it.")
    values = {
        name: value.strip()
        for name, value in row.items()
        if not _column(name) and isinstance(value, str) and value.strip()
    }
    return Case(title=one_line(task), task=task, expected=expected, rubric=rubric, values=values)


def _words(location: str, given: object) -> list[str]:
    """Commas separate only where nothing else does, and never inside a number."""
    if isinstance(given, list):
        return [_text(location, "words", word) for word in given]
    text = _text(location, "words", given)
    return re.split(r"[;\n]", text) if ";" in text or "\n" in text else COMMA.split(text)


def _text(location: str, column: str, value: object) -> str:
    if not isinstance(value, str | None):
        raise BadInput(f"{location}: '{column}' should be text. Put it in quotes.")
    return re.sub(r"\r\n?", "\n", value or "").strip()


def _filled(texts: Iterable[str]) -> list[str]:
    return [text.strip() for text in texts if text.strip()]
