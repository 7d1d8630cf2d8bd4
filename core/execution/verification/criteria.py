"""The verdict on each of a step's criteria. One is met only where the Action Observer can point to the work."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from ...design.revision import ReplyModel
from ...text.quotes import find_quote
from ...text.strings import fold, one_line
from ...text.words import sentences
from ..memory.long_term import CriterionResult

OPENING_WORDS = 6
QUOTE_WIDTH = 160
OPENING_MARKS = "@#([¿¡"
NOT_JUDGED = "No model has judged this."
NOT_SHOWN = "The Action Observer did not show where the work meets it."
FAULTS = {
    "wrong": "The work goes against it",
    "partly_met": "The work meets it only in part",
    "missing": "The work lacks it",
}


class CriterionVerdict(ReplyModel):
    criterion: str = Field("", description="the criterion")
    quote: str = Field("", description="a few words of the work that bear on it, or empty")
    state: Literal["met", "partly_met", "missing", "wrong"]


def by_criterion(criteria: Sequence[str], verdicts: Sequence[CriterionVerdict]) -> dict[str, CriterionVerdict]:
    """Pairs them by the criterion's text, or else by their order."""
    named = {fold(one.criterion): one for one in verdicts}
    in_order = dict(zip(criteria, verdicts, strict=False)) if len(criteria) == len(verdicts) else {}
    return in_order | {text: named[fold(text)] for text in criteria if fold(text) in named}


def criterion_result(text: str, verdicts: Sequence[CriterionVerdict], work: Sequence[str]) -> CriterionResult:
    """`verdicts`: one for each part of the work that was read. A fault in any part outweighs a pass in another."""
    states = {one.state: one for one in verdicts}
    if "wrong" not in states:
        for verdict in (one for one in verdicts if one.state == "met"):
            if place := _place(verdict.quote, work):
                return CriterionResult(text=text, met=True, detail=f"“{place}”")
    if not (fault := next((state for state in FAULTS if state in states), None)):
        return CriterionResult(text=text, met=False, detail=NOT_SHOWN)
    place = "" if fault == "missing" else _place(states[fault].quote, work)
    return CriterionResult(text=text, met=False, detail=f"{FAULTS[fault]}{f': “{place}”' if place else '.'}")


def openings(work: Sequence[str]) -> list[str]:
    """The first words of each sentence."""
    found = (" ".join(one.split()[:OPENING_WORDS]) for text in work for one in sentences(text))
    return list(dict.fromkeys(one[:QUOTE_WIDTH] for one in found if any(map(str.isalnum, one))))


def _place(quote: str, work: Sequence[str]) -> str:
    """The work's own words, to the end of their sentence. A quote only shows where, so its opening is enough."""
    for words in (quote, " ".join(quote.split()[:OPENING_WORDS])):
        for text in work:
            if span := find_quote(words, text):
                start, end = span
                start -= len(text[:start]) - len(text[:start].rstrip(OPENING_MARKS))
                rest = sentences(text[end - 1 : end + QUOTE_WIDTH])[0][1:]
                return one_line(text[start:end] + rest, QUOTE_WIDTH)
    return ""
