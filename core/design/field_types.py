"""Reads a field's value, as a model or a person wrote it, as that field's type."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from math import isfinite

from dateutil import parser
from pydantic import TypeAdapter

from ..text.figures import DIGITS, numbers_of
from ..text.numbers import NUMBER, power_of, readings
from ..text.strings import fold, one_line
from .step_fields import StepField, format_field_value

SIGNED_NUMBER = re.compile(rf"(?P<sign>[-−–]?)\s*[$€£¥₹]?\s*{NUMBER}\s*[$€£¥₹%]?", re.I)
NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2(\d{4})(?!\d)")
MAX_DIGITS = 30
WANTED = {
    "text": "a text",
    "number": "a number, such as 1250.5",
    "yes_no": "yes or no",
    "list": "a list of texts",
    "date": "a date that can be read in one way only, such as 2025-03-31",
}
_BOOLEAN = TypeAdapter(bool)


def typed_value(field: StepField, given: object) -> object:
    """None for an empty value or a quoted null. For one of another type, a `ValueError` says what was wanted."""
    if given is None or (isinstance(given, str) and given.strip() in ("", "null")):
        return None
    with suppress(ValueError, ArithmeticError):
        if (value := _as_type(field, given.strip() if isinstance(given, str) else given)) is not None:
            return value
    wanted = WANTED.get(field.type) or f"one of: {', '.join(field.choices)}"
    raise ValueError(f"'{field.name}' cannot be '{one_line(str(given), 60)}'. It should be {wanted}.")


def _as_type(field: StepField, given: object) -> object:
    if field.type == "list":
        entries = re.split(r"[;\n]", given) if isinstance(given, str) else given
        if not isinstance(entries, list) or any(isinstance(one, list | dict) for one in entries):
            return None
        return [text for one in entries if (text := format_field_value(one).strip())]
    if not isinstance(given, str | int | float):
        return None
    text = format_field_value(given)
    match field.type:
        case "yes_no":
            return _BOOLEAN.validate_python(given)
        case "date":
            return _date(text)
        case "choice":
            return next((choice for choice in field.choices if fold(choice) == fold(text)), None)
        case "number":
            return _number(text) if isinstance(given, str | bool) else given if isfinite(given) else None
    return text


def _date(text: str) -> str | None:
    """None also for a date that lacks a part, and for the likes of 03/04/2025, which is in March or in April."""
    if year_first := re.fullmatch(r"(\d{4})[-./](\d\d?)[-./](\d\d?)(?:[T ][\d:.+Z-]+)?", text):
        return str(date(*map(int, year_first.groups())))
    days = {
        parser.parse(text, default=default, dayfirst=is_day_first, ignoretz=True).date()
        for default, is_day_first in ((datetime(2000, 1, 1), True), (datetime(2004, 3, 2), False))
    }
    return str(day) if len(days) == 1 and f"{(day := days.pop()).year}" in text else None


def _number(text: str) -> float | None:
    """None also for the likes of 12.500, which is 12500 in some languages."""
    found = SIGNED_NUMBER.fullmatch(text) if len(text) <= MAX_DIGITS else None
    if not found or len(values := readings(found["digits"].strip())) != 1:
        return None
    value = values[0].scaleb(power_of(found["exponent"]) + power_of(found["scale"])) * (-1 if found["sign"] else 1)
    return int(value) if value == int(value) else float(value)


def misreading(field: StepField, value: object, passage: str, document: str) -> str:
    """Why a number or a date cannot be what the passage has, by its document's own conventions. Empty if it can."""
    if isinstance(value, int | float) and field.type == "number":
        for digits in re.findall(DIGITS, passage):
            values = readings(digits)
            if values[1:] and abs(Decimal(str(value))) in values and (mark := _decimal_mark(document)):
                meant = values[0 if mark in digits else 1]
                if abs(Decimal(str(value))) != meant:
                    return f"In this text's way of writing numbers, {digits} is {meant.normalize():f}."
    if isinstance(value, str) and field.type == "date":
        for written in NUMERIC_DATE.finditer(passage):
            either, meant_days = list(_days(written, (True, False))), list(_days(written, _day_orders(document)))
            if value in either and meant_days and value not in meant_days:
                return f"In this text's way of writing dates, {written[0]} is {meant_days[0]}."
    return ""


def is_ambiguous(field: StepField, value: object, passage: str, document: str) -> bool:
    """Whether the value takes the likes of 12.500 as a fraction, where nothing in the document says that it is one."""
    if field.type != "number" or not isinstance(value, float):
        return False
    twofold = [values for digits in re.findall(DIGITS, passage) if (values := readings(digits))[1:]]
    return any(abs(Decimal(str(value))) == values[0] for values in twofold) and not _decimal_mark(document)


def lacks_number(field: StepField, value: object, quote: str) -> bool:
    """Whether the quote has figures, and this number is none of them."""
    if field.type != "number" or not isinstance(value, int | float) or not (quoted := numbers_of(quote)):
        return False
    return not any(abs(Decimal(str(value))).scaleb(shift) in quoted for shift in ((0, 2) if "%" in quote else (0,)))


def _decimal_mark(document: str) -> str:
    """The mark that the document's unambiguous amounts use. Empty if they do not tell. A clause's 4.2 is no amount."""
    shown = {
        ",": len(re.findall(r"\d\.\d{3}(?:,\d|\.\d{3}\b)|\d,\d\d(?![\d,.]*\d)", document)),
        ".": len(re.findall(r"\d,\d{3}(?:\.\d|,\d{3}\b)|[$£]\s?\d+[.,]\d|\b0\.\d{3}", document)),
    }
    (mark, most), (_, fewer) = Counter(shown).most_common()
    return mark if most > fewer else ""


def _day_orders(document: str) -> list[bool]:
    """Whether the day comes first, for each order that the document's dates allow."""
    dates = NUMERIC_DATE.findall(document)
    day_first = any(int(first) > 12 or mark == "." for first, mark, *_ in dates)
    month_first = any(int(second) > 12 for _, _, second, _ in dates)
    return [day_first] if day_first != month_first else [True, False]


def _days(written: re.Match[str], orders: tuple[bool, ...] | list[bool]) -> Iterator[str]:
    first, second, year = (int(written[group]) for group in (1, 3, 4))
    for is_day_first in orders:
        with suppress(ValueError):
            yield date(year, *((second, first) if is_day_first else (first, second))).isoformat()
