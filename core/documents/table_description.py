"""Summarises a table that is too long to show: its sheets, columns, column types, row counts and first rows."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import chain, islice

from ..tables.reading import csv_rows, find_header, find_separator
from ..text.strings import count, one_line
from .file_types import TABLES, WORKBOOKS, suffix
from .gaps import GAP_MARK
from .readers.office.sheets import HIDDEN_SHEET
from .readers.text_marks import MERGED
from .sections import sections

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
SAMPLED_ROWS = 1_000
SAMPLED_CHARACTERS = 50_000
MAX_COLUMNS_LISTED = 60
MAX_SHEETS_DESCRIBED = 20
MAX_CATEGORIES = 8
"""A column with so few values lists them, since a filter has to spell them exactly."""
TYPES = {
    "whole number": re.compile(r"[-+]?\d+"),
    "date": re.compile(r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})([ T]\d\d?:\d\d.*)?"),
    "number": re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"),
    "number written with commas": re.compile(r"[-+]?\d[\d.,\s]*"),
    "percentage": re.compile(r"[-+]?\d[\d.,]*\s?%"),
    "amount with a currency sign": re.compile(r"-?[$£€¥₹]\s?-?\d[\d.,\s]*|-?\d[\d.,\s]*[$£€¥₹]"),
    "formula": re.compile(r"=.+"),
}
NUMBER_WITH_MARKS = re.compile(r"[-+]?\d[\d.,]*")
COMMA_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?")
COMMA_DECIMALS = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?")
NO_VALUE = ("", "-", "na", "n/a", "#n/a", "null", "none", "nan", MERGED)
REMARK = re.compile(r"\((text box|comment).*\)")


def describe_table(name: str, text: str, rows: int = 3) -> str:
    """Summarises an attachment's text. Empty if it is not a table. Types are inferred from the first rows."""
    if suffix(name) not in TABLES:
        return ""
    if suffix(name) not in WORKBOOKS:
        separator = find_separator(text[:SAMPLED_CHARACTERS])
        return f"A table, separated by {SEPARATORS[separator]}: {_describe(text, separator, rows)}"
    sheets = sections(name, text)
    described = [f"A workbook of {count(len(sheets), 'sheet')}."]
    for sheet in sheets[:MAX_SHEETS_DESCRIBED]:
        hidden = " (hidden)" if sheet.lines[0] == HIDDEN_SHEET else ""
        table = "\n".join(line for line in sheet.lines if not (line.startswith("(") and _is_remark(line)))
        described.append(f'Sheet "{sheet.place}"{hidden}: {_describe(table, ",", rows)}')
    if rest := sheets[MAX_SHEETS_DESCRIBED:]:
        described.append(f"The other sheets: {one_line(', '.join(sheet.place for sheet in rest), 2_000)}")
    return "\n\n".join(described)


def pandas_options(text: str) -> dict[str, str | int]:
    """What `pandas.read_csv` needs to find this table's header and its numbers."""
    separator = find_separator(text[:SAMPLED_CHARACTERS])
    rows = list(islice(csv_rows(text, separator), SAMPLED_ROWS))
    at, _ = find_header([(number, row) for number, row in enumerate(rows) if any(row)])
    options: dict[str, str | int] = {"sep": separator} if separator != "," else {}
    options |= {"skiprows": at} if at else {}
    cells = [cell.strip() for row in rows[at + 1 :] for cell in row]
    with_commas = [cell for cell in cells if "," in cell and NUMBER_WITH_MARKS.fullmatch(cell)]
    are_thousands, are_decimals = (all(map(one.fullmatch, with_commas)) for one in (COMMA_THOUSANDS, COMMA_DECIMALS))
    # 1,500 may be either. Semicolons separate the cells where the comma is the decimal mark.
    if with_commas and are_decimals and (separator == ";" or not are_thousands):
        dotted = [cell for cell in cells if "." in cell and NUMBER_WITH_MARKS.fullmatch(cell)]
        # With a point for thousands, pandas would also read a date such as 1.2.2024 as a number.
        has_thousands = dotted and all(map(COMMA_DECIMALS.fullmatch, dotted))
        return options | {"decimal": ","} | ({"thousands": "."} if has_thousands else {})
    return options | ({"thousands": ","} if with_commas and are_thousands else {})


def _is_remark(line: str) -> bool:
    return line == HIDDEN_SHEET or bool(REMARK.fullmatch(line) or GAP_MARK.fullmatch(line))


def _describe(text: str, separator: str, sample_size: int) -> str:
    rows = filter(any, csv_rows(text, separator))
    top = list(islice(rows, SAMPLED_ROWS))
    if not top:
        return "no rows."
    at, _ = find_header(list(enumerate(top)))
    header, body = top[at], top[at + 1 :]
    width = max(map(len, top[at:]))
    columns = [
        f"{one_line(''.join(header[column : column + 1]), 60) or 'unnamed'} ({_column_type(body, column)})"
        for column in range(min(width, MAX_COLUMNS_LISTED))
    ]
    if width > MAX_COLUMNS_LISTED:
        columns.append(f"and {width - MAX_COLUMNS_LISTED:,} more")
    above = f", which has {count(at, 'row')} of text above it" if at else ""
    return "\n".join(
        [
            f"{count(sum(1 for _ in chain(body, rows)), 'row')} below the header{above}.",
            f"{count(width, 'column')}: {'; '.join(columns)}.",
            "It begins:",
            *(_csv_line(row, separator) for row in top[: at + 1 + sample_size]),
        ]
    )


def _column_type(rows: Sequence[list[str]], column: int) -> str:
    values = {value for row in rows if column < len(row) and (value := row[column].strip()).lower() not in NO_VALUE}
    if not values:
        return "empty"
    # A total or a note among the values does not make a column text.
    for allowed, prefix in ((0, ""), (len(values) // 10, "mostly ")):
        for kind, pattern in TYPES.items():
            if sum(len(value) > 100 or not pattern.fullmatch(value) for value in values) <= allowed:
                return prefix + kind
    is_category = len(values) <= MAX_CATEGORIES and len(rows) >= 2 * len(values)
    listed = ", ".join(f'"{one_line(value, 30)}"' for value in sorted(values))
    return f"text, such as {listed}" if is_category else "text"


def _csv_line(row: list[str], separator: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="").writerow(one_line(cell, 80) for cell in row)
    return out.getvalue() if out.tell() <= 600 else f"{out.getvalue()[:600]}…"
