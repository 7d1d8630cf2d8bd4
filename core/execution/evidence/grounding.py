"""Finds the passage for a value, on behalf of a model that cannot copy one.

A small model reads a value well, but what it gives as a quote is mostly its own answer again. So it gives the value
alone, and code looks for the sentence that holds it. A choice stands in no sentence, so for that it picks one.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise

from ...design.field_types import lacks_number, typed_value
from ...design.step_fields import StepField
from ...documents.sections import without_place_marks
from ...llm.messages import Json
from ...llm.schema import object_schema
from ...text.figures import numbers_of
from ...text.quotes import find_quote
from ...text.relevance import ranked_sentences
from ...text.strings import fold
from ..field_values import value_schema
from .answers import NO_ANSWER, checked_cell, merged_cell
from .cells import Cell
from .passages import PASSAGE_TOKENS, Part

MAX_CANDIDATES = 4
STEM_LETTERS = 4
LIMITS: dict[str, Json] = {"list": {"maxItems": 20}, "date": {"pattern": "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"}}
_WORD, _DAY, _YEAR = r"[^\W\d_]+\.?", r"[0-3]?\d(?:\s?[^\W\d]{1,2}|\.)?", r"(?:19|20)\d\d"
_LINK = r"[^\W\d_]{1,3}"
"""Such as "of" and "de". With longer words, "12 months from March 2025" would be a date."""
DATE = re.compile(
    rf"""(?<!\d)(?:
        {_YEAR}\ ?[-./年년]\ ?\d\d?\ ?[-./月월]\ ?\d\d?[日일]?
        | \d\d?[-./](?:\d\d?|{_WORD})[-./](?:{_YEAR}|\d\d)
        | {_DAY}(?:\ {_LINK}){{0,2}}\ {_WORD}(?:\ {_LINK})?\ ?,?\ {_YEAR}  # 16th day of September, 2018
        | \b{_WORD}\ {_DAY}\ ?[,\ ]\ ?{_YEAR}  # Sept. 16, 2018
        | {_YEAR}\.\ {_WORD}\ \d\d?\.(?!\d)  # 2018. szeptember 16.
    )(?!\d)""",
    re.VERBOSE,
)
WORDS_AND_YEAR = re.compile(rf"(?<!\S)(?:\S{{1,20}} ){{1,4}}{_YEAR}(?!\d)")
MAX_WORDS_BETWEEN = 2
NOT_IN_TEXT = "No sentence of the attachment has this value."


def candidates(field: StepField, part: Part, row_name: str = "") -> list[str]:
    """The sentences to pick from, for a field whose value code cannot look for. A short passage needs no picking.

    Only a sentence that names a row can be the proof of its value.
    """
    if field.type not in ("choice", "yes_no") or part.tokens <= PASSAGE_TOKENS:
        return []
    ranked = _sentences(part, " ".join([field.name, field.question, *field.choices]))
    return [one for one in ranked if not row_name or find_quote(row_name, one)][:MAX_CANDIDATES]


def answer_schema(field: StepField, sentences: Sequence[str], part: Part) -> Json:
    """`sentences`: the field's `candidates`."""
    value = value_schema(field) | LIMITS.get(field.type, {})
    if field.type == "date":
        return _date_schema(value, part)
    if not sentences:
        return value
    quote = {"title": "Quote", "description": "the sentence that says so", "enum": [*sentences, None]}
    return object_schema({"quote": quote, "value": value})


def _date_schema(value: Json, part: Part) -> Json:
    """The model picks one of the text's dates. Asked for the year first, it takes the first year that it sees."""
    text = " ".join(" ".join(piece.text for piece in part.pieces).split())
    # A year with the words before it may be a date that is spelt out or left blank, which then gets a mark.
    dates = DATE.findall(text) + WORDS_AND_YEAR.findall(DATE.sub("\n", text))
    picked = {"title": "Date", "description": "date or null", "enum": [*dict.fromkeys(dates), None]}
    return object_schema({"date": picked, "iso": value}) if dates else value


def _picked_date(field: StepField, given: Json) -> object:
    """Code reads the date where it can. The model's reading serves for the months of other languages."""
    if given["date"] and DATE.fullmatch(str(given["date"])):
        with suppress(ValueError):
            return typed_value(field, given["date"])
    return given["date"] and (given.get("iso") or given["date"])


def grounded_cell(field: StepField, row: Json, part: Part, is_first: bool) -> Cell:
    """Like `checked_cell`, for an answer to `answer_schema`."""

    def cell(quote: str | None, value: object) -> Cell:
        checked = checked_cell(field, {fold(field.name): {"quote": quote, "value": value}}, part, is_first)
        if checked.value is None or quote:
            return checked
        if field.type == "date":  # a model completes a date that is left blank, while a text may be a fair paraphrase
            return checked.but(value=None, doubt=f"The model read {value}, but no sentence has that date.")
        return checked.but(doubt=NOT_IN_TEXT)

    given = row.get(fold(field.name), NO_ANSWER)
    picked = ""
    if field.type == "date" and isinstance(given, dict) and "date" in given:
        picked, given = str(given["date"]), _picked_date(field, given)
    if given is NO_ANSWER or isinstance(given, dict):
        return checked_cell(field, row, part, is_first)
    try:
        value = typed_value(field, given)
    except ValueError:
        return cell(None, given)
    if isinstance(value, list):
        value = [entry for entry in value if _words(entry)]
    if field.type in ("choice", "yes_no"):
        return cell(part.pieces[0].text if part.tokens <= PASSAGE_TOKENS else None, value)
    sentences = _sentences(part, f"{field.name} {field.question}", with_pairs=True)
    if picked:  # its own sentence comes first, since another date may have the same day and year
        sentences.sort(key=lambda one: picked not in DATE.findall(one))
    if not (value and isinstance(value, list)):
        return cell(next((one for one in sentences if value is not None and _holds(one, field, value)), None), value)
    return merged_cell(field, [cell(*group) for group in _by_sentence(field, value, sentences)], is_read_whole=True)


def _sentences(part: Part, query: str, with_pairs: bool = False) -> list[str]:
    """All of the part's sentences, the closest to the query first.

    `with_pairs` then adds each with the next, since an initial or the end of a line may be taken for a sentence's end.
    """
    text = "\n\n".join(without_place_marks(piece.document.name, piece.text) for piece in part.pieces)
    spans = [(start, end) for start, end in ranked_sentences(query, text) if text[start:end].strip()]
    if with_pairs:
        next_end = {first: second[1] for first, second in pairwise(sorted(spans))}
        spans += [(span[0], next_end[span]) for span in spans if span in next_end]
    return [" ".join(text[start:end].split()) for start, end in spans]


def _by_sentence(field: StepField, entries: list[str], sentences: Sequence[str]) -> list[tuple[str | None, list[str]]]:
    """A list's entries, under as few sentences as hold them. Those that none holds come last."""
    groups, left = list[tuple[str | None, list[str]]](), list(dict.fromkeys(entries))
    while left:
        held = ((one, [entry for entry in left if _holds(one, field, entry)]) for one in sentences)
        sentence, own = max(held, key=lambda one: len(one[1]), default=("", []))
        groups.append((sentence, own) if own else (None, left))
        left = [entry for entry in left if own and entry not in own]
    return groups


def _holds(sentence: str, field: StepField, value: object) -> bool:
    if field.type == "number":
        return bool(numbers_of(sentence)) and not lacks_number(field, value, sentence)
    if field.type == "date":
        return _has_date(sentence, date.fromisoformat(str(value)))
    in_order = rf"(?: \S+){{0,{MAX_WORDS_BETWEEN}}}? ".join(map(re.escape, _words(str(value))))
    return bool(find_quote(str(value), sentence) or re.search(f" {in_order} ", f" {' '.join(_words(sentence))} "))


def _has_date(sentence: str, day: date) -> bool:
    """By the day and the year of one date. The month may be a word of any language."""
    written = (list(map(int, re.findall(r"\d+", one))) for one in DATE.findall(sentence))
    return any(
        day.day in one and (day.year in one or (max(one) < 100 and one[-1] == day.year % 100)) for one in written
    )


def _words(text: str) -> list[str]:
    """Numbers in full, and words by their stems, so that "2 years" is in "a two (2) year term"."""
    found = re.findall(r"\d+(?:[.,]\d+)*|[^\W\d]+", fold(text))
    return [word if word[0].isdigit() else word[:STEM_LETTERS] for word in found]
