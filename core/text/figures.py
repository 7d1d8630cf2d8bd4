"""Finds the figures in a text and checks them against sources, whatever their formatting."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from itertools import pairwise

from .numbers import SCALE, SPACES, power_of, readings

DIGITS = rf"\d{{1,3}}(?:[{SPACES}]\d{{3}})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
CURRENCY_CODE = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK"
FIGURE = re.compile(
    rf"(?<![\w.,])(?P<currency>[$€£¥₹] ?|{CURRENCY_CODE})?"
    rf"(?P<digits>{DIGITS})(?P<scale>{SCALE})?(?P<percent> ?(?:%|per ?cent\b))?",
    re.I,
)
SOURCE_NUMBER = re.compile(rf"({DIGITS})({SCALE}|e[-+]\d\d\b)?", re.I)
# Code, addresses, citations and the numbers of lists and headings state no figure.
SKIPPED_SPAN = re.compile(
    r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`|https?://\S+|\]\([^)\s]*\)|\[[^\[\]\n]*\.[a-z]{2,5}\b[^\[\]\n]*\]"
    r"|^[ \t>#*]*\d+(?:\.\d+)*[.)] |^#+ \d+(?:\.\d+)+ ",
    re.M | re.S,
)
REST_OF_WORD = re.compile(r"(?:[-–/:.]?[a-z\d]+%?)*(?: ?[€£¥₹](?! ?\d))?", re.I)
MAX_FOR_A_COUNT = 10
"""Bare integers up to this are ignored: they mostly count the text's own points, as in '3 options'."""
MAX_DIGITS = 30

Range = tuple[Decimal, Decimal]


def numbers_in(texts: Iterable[str]) -> set[str]:
    """The texts' numbers as written, with any scale: a compact, storable source for `unsupported_figures`."""
    return {digits + scale for text in texts for digits, scale in set(SOURCE_NUMBER.findall(text))}


def unsupported_figures(text: str, sources: Iterable[str]) -> list[str]:
    """The distinct figures in `text`, as written, that no source contains, even allowing for rounding."""
    unmatched = {
        found[0]: list(_ranges(found))
        for found in FIGURE.finditer(SKIPPED_SPAN.sub(_money_in, text))
        if _is_claim(found)
    }
    for source in sources:
        if not unmatched:
            break
        values = sorted(
            {value for digits, scale in set(SOURCE_NUMBER.findall(source)) for value in _source_values(digits, scale)}
        )
        unmatched = {
            figure: ranges for figure, ranges in unmatched.items() if not any(_in_range(values, one) for one in ranges)
        }
    return list(unmatched)


def split_at(text: str, figures: Collection[str]) -> list[str]:
    """Split `text` so that the odd-indexed pieces are the `figures`, as `unsupported_figures` returns them."""
    cuts = [at for found in (FIGURE.finditer(text) if figures else ()) if found[0] in figures for at in found.span()]
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def remove_figures(text: str, figures: Collection[str]) -> str:
    return ";".join(split_at(text, figures)[::2])


def mark_figures(text: str, figures: Collection[str], label: str) -> str:
    """Insert `label` into Markdown after each word that contains one of the `figures`."""
    claims = SKIPPED_SPAN.sub(lambda found: "\0" * len(found[0]), text)
    found = (one for one in FIGURE.finditer(claims) if one[0] in figures)
    ends = sorted({rest.end() for one in found if (rest := REST_OF_WORD.match(text, one.end()))})
    return label.join(text[start:end] for start, end in pairwise([0, *ends, len(text)]))


def _money_in(skipped: re.Match[str]) -> str:
    """Keep only the amounts of money in a skipped span, as they count anywhere. `$1` in code is not one."""
    amounts = (found[0] for found in FIGURE.finditer(skipped[0]) if found["currency"] and found["digits"][2:])
    return f" {'; '.join(amounts)} "


def _is_claim(found: re.Match[str]) -> bool:
    digits, has_unit = found["digits"], found["currency"] or found["scale"] or found["percent"]
    return len(digits) <= MAX_DIGITS and bool(has_unit or not digits.isdigit() or int(digits) > MAX_FOR_A_COUNT)


def _ranges(found: re.Match[str]) -> Iterator[Range]:
    """The ranges of values that round to this figure. A percentage may also stand for a fraction."""
    power = power_of(found["scale"])
    for value in readings(found["digits"]) or _parts(found["digits"])[:1]:
        half = Decimal(5).scaleb(int(value.as_tuple().exponent) - 1)
        for shift in (power, power - 2) if found["percent"] else (power,):
            yield (value - half).scaleb(shift), (value + half).scaleb(shift)


def _source_values(digits: str, scale: str) -> list[Decimal]:
    """The values that a source's number may mean. Spaced digits may be several numbers, as in a printed table."""
    found = readings(digits)
    values = found + _parts(digits) if " " in digits or not found else found
    power = power_of(scale)
    return [*values, *(value.scaleb(power) for value in values if power)]


def _parts(digits: str) -> list[Decimal]:
    parts = re.split(r"[^\d.]", digits)
    return [value for part in parts for value in readings(part) or map(Decimal, filter(None, part.split(".")))]


def _in_range(values: list[Decimal], span: Range) -> bool:
    at = bisect_left(values, span[0])
    return at < len(values) and values[at] <= span[1]
