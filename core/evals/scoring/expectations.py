"""Scores a result by code, against a case's expected field values, words or trivia answers."""

import re
from collections.abc import Mapping, Sequence
from math import isclose
from statistics import fmean

from ...batches.parent_plan import Case
from ...design.fields import field_name
from ...design.model import Design
from ...design.step_fields import FieldType, format_field_value
from ...errors import BadInput
from ...execution.memory.long_term import Result
from ...text.matching import TRAILING_ZEROS, contains_phrase, normalise_result
from ...text.numbers import NUMBER, power_of, readings
from ...text.strings import fold, one_line
from .grades import TaskScore

BOOLEANS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}
NOTHING = ("none", "n/a", "-", "[]")
COMMA = re.compile(r"(?<!\d),|,(?!\d)")
SIGNED_NUMBER = re.compile(rf"(?P<sign>[-−–]|\((?=[^()]*\)$))?[^\d.,−–-]{{0,4}}{NUMBER}[^\d]*", re.I)
# Where the story starts, for the methods that think aloud before it.
STORY_MARKERS = {"cot": "Story:", "spp": "Final answer:", "spp-profile": "Final answer:"}


def split_entries(text: str) -> list[str]:
    """Splits on semicolons and newlines, or failing those on commas that are not inside a number."""
    return re.split(r"[;\n]", text) if ";" in text or "\n" in text else COMMA.split(text)


def refuse_wrong_type(location: str, name: str, type_: FieldType, expected: str) -> None:
    if (type_ == "yes_no" and fold(expected) not in BOOLEANS) or (
        type_ == "number" and not all(map(_numbers, expected.split("|")))
    ):
        wanted = "yes or no" if type_ == "yes_no" else "one number"
        raise BadInput(f"{location}: '{name}' is '{one_line(expected, 40)}', and should be {wanted}. Correct it.")


def values_of(result: Result) -> dict[str, object]:
    """The result's field values. For a step that ran per item, each field has a list."""
    if not isinstance(result.data, list):
        return dict(result.data or {})
    items = [data for data in result.data if data]
    return {
        name: [format_field_value(data[name]) for data in items if data[name] is not None]
        for name in (items[0] if items else ())
    }


def field_types(expected: Mapping[str, str], teams: Sequence[Design]) -> dict[str, FieldType]:
    """Each field's type, as the teams declare it or else inferred from the expected value."""
    declared: dict[str, FieldType] = {
        field_name(field.name): "list" if team.result_step.for_each or team.result_step.rows else field.type
        for team in reversed(teams)
        for field in team.result_step.fields
    }

    def inferred(value: str) -> FieldType:
        if all(map(_numbers, value.split("|"))):
            return "number"
        return "yes_no" if fold(value) in BOOLEANS else "list" if ";" in value else "text"

    return {name: declared.get(name) or inferred(value) for name, value in expected.items()}


def score_fields(expected: Mapping[str, str], result: Result, read: Mapping[str, object] | None = None) -> TaskScore:
    """`read`: values extracted for fields that the method lacks. A field without a value is sought in the text."""
    actual = {field_name(name): value for name, value in values_of(result).items()} | dict(read or {})
    scores, mismatches = [], []
    for name, wanted in expected.items():
        scores.append(_field_score(wanted, actual[name]) if name in actual else _mentioned(wanted, result.output))
        if scores[-1] < 1:
            found = (
                f"is '{one_line(format_field_value(actual[name]))}', and"
                if name in actual
                else "is not in the text. It"
            )
            mismatches.append(f"The field '{name}' {found} should be '{one_line(wanted, 200)}'.")
    return TaskScore(score=100 * fmean(scores), note=" ".join(mismatches) or "Every field is right.")


def _field_score(wanted: str, value: object) -> float:
    if value is None:
        return fold(wanted) in NOTHING
    if isinstance(value, bool):
        return BOOLEANS.get(fold(wanted)) is value
    if isinstance(value, list):
        return _list_score(wanted, list(dict.fromkeys(value)))
    if isinstance(value, int | float):
        return any(isclose(number, value) for one in wanted.split("|") for number in _numbers(one))
    return _is_one_of(wanted, str(value))


def _list_score(wanted: str, entries: list[str]) -> float:
    """The Jaccard similarity of the expected and actual entries."""
    if not entries or (len(entries) == 1 and _is_one_of(wanted, entries[0])):
        return bool(entries) or fold(wanted) in NOTHING
    expected = [one for one in split_entries(wanted) if one.strip()]
    found = sum(any(_is_one_of(one, entry) for entry in entries) for one in expected)
    extra = sum(not any(_is_one_of(one, entry) for one in expected) for entry in entries)
    return found / (len(expected) + extra)


def _is_one_of(alternatives: str, text: str) -> bool:
    return _normalise(text) in map(_normalise, [alternatives, *alternatives.split("|")])


def _numbers(typed: str) -> list[float]:
    """The possible values of a typed number: `1.500` has two, and `2 million` may mean 2. Empty for a non-number."""
    if not (found := SIGNED_NUMBER.fullmatch(typed.strip())):
        return []
    sign, values = -1 if found["sign"] else 1, readings(found["digits"].strip().rstrip(".,"))
    powers = {power_of(found["exponent"]) + scale for scale in (0, power_of(found["scale"]))}
    return [sign * float(value.scaleb(power)) for value in values for power in powers]


def _mentioned(wanted: str, output: str) -> float:
    text, entries = normalise_result(output), [entry for entry in split_entries(wanted) if entry.strip()] or [wanted]

    def has(entry: str) -> bool:
        return any(contains_phrase(one, text) for one in entry.split("|") if one.strip())

    return fmean(map(has, entries))


def _normalise(text: str) -> str:
    return TRAILING_ZEROS.sub(r"\1\2", normalise_result(text)).strip(" .\n")


def story_of(reply: str, method: str) -> str | None:
    """The part of a reply that is scored, as for the published figures. None if the method's marker is missing."""
    if not (marker := STORY_MARKERS.get(method)):
        return reply
    return next((reply.split(form)[1] for form in (marker, marker.lower()) if form in reply), None)


def answered(reply: str, method: str, answers: Sequence[Sequence[str]]) -> list[bool]:
    story = story_of(reply, method)
    text = (reply if story is None else story).lower()
    return [any(alias.lower() in text for alias in aliases) for aliases in answers]


def score_story(case: Case, method: str, reply: str) -> TaskScore:
    scored = _scored(case, answered(reply, method, case.expected))
    if story_of(reply, method) is None:
        return scored.but(note=f"{scored.note} The reply has no '{STORY_MARKERS[method]}', so all of it was scored.")
    return scored


def score_words(case: Case, result: str) -> TaskScore:
    text = normalise_result(result)
    return _scored(case, [any(contains_phrase(word, text) for word in words) for words in case.expected])


def _scored(case: Case, found: list[bool]) -> TaskScore:
    missing = "; ".join(
        _canonical_spelling(spellings) for spellings, hit in zip(case.expected, found, strict=True) if not hit
    )
    note = f"{sum(found)} of {len(found)}." + (f" Missing: {one_line(missing, 300)}." if missing else "")
    return TaskScore(score=100 * sum(found) / len(found), note=note)


def _canonical_spelling(spellings: Sequence[str]) -> str:
    """The spelling that most others contain. A trivia answer's first alias is often odd: 'Cancer pathology'."""
    return max(spellings, key=lambda one: sum(one.lower() in other.lower() for other in spellings))
