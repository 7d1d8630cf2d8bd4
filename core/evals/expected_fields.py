"""Scoring a result's fields against the values that a case expects."""

import re
from collections.abc import Mapping
from statistics import fmean

from ..design.fields import field_name
from ..design.step_fields import FieldType, in_words
from ..errors import BadInput
from ..execution.records import Result
from ..matching import as_read, is_in
from ..scoring import TaskScore
from ..text import fold, one_line

TRUTHS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}


def refuse_unfit(location: str, name: str, type_: FieldType, expected: str) -> None:
    if (type_ == "yes_no" and fold(expected) not in TRUTHS) or (type_ == "number" and not re.search(r"\d", expected)):
        wanted = "yes or no" if type_ == "yes_no" else "a number"
        raise BadInput(f"{location}: '{name}' is '{one_line(expected, 40)}', and should be {wanted}. Correct it.")


def values_of(result: Result) -> dict[str, object]:
    """A step that ran for each item has a list of each field's values."""
    if not isinstance(result.data, list):
        return dict(result.data or {})
    items = [data for data in result.data if data]
    return {name: [in_words(data[name]) for data in items] for name in (items[0] if items else ())}


def score_fields(expected: Mapping[str, str], result: Result) -> TaskScore:
    """A method that returns no such field, as a single call does, has to mention the value in its text."""
    given = {field_name(name): value for name, value in values_of(result).items()}
    shares, faults = [], []
    for name, wanted in expected.items():
        shares.append(_share(wanted, given[name]) if name in given else _mentioned(wanted, result.output))
        if shares[-1] < 1:
            found = f"is '{one_line(in_words(given[name]))}', and" if name in given else "is not in the text. It"
            faults.append(f"The field '{name}' {found} should be '{one_line(wanted, 200)}'.")
    return TaskScore(score=100 * fmean(shares), note=" ".join(faults) or "Every field is right.")


def _share(wanted: str, value: object) -> float:
    if isinstance(value, bool):
        return TRUTHS.get(fold(wanted)) is value
    if isinstance(value, list):
        has, wants = (_entries(text) for text in (in_words(value), wanted))
        return len(has & wants) / len(has | wants) if wants else not has
    if isinstance(value, str):
        return _plain(value) in map(_plain, [wanted, *wanted.split("|")])
    return is_in(str(value), as_read(wanted))


def _mentioned(wanted: str, output: str) -> float:
    text, entries = as_read(output), [entry for entry in wanted.split(";") if entry.strip()] or [wanted]
    return fmean(any(is_in(one, text) for one in entry.split("|") if one.strip()) for entry in entries)


def _entries(text: str) -> set[str]:
    return set(filter(None, map(_plain, re.split(r"[;,\n]", text))))


def _plain(text: str) -> str:
    return as_read(text).strip(" .\n")
