"""A PDF page's characters as they are spelt. Each keeps its index, by which its position is looked up."""

import re
import unicodedata
from itertools import groupby
from typing import Any

from pypdfium2 import raw

from .layout import Box

GONE = "\u2060"
"""Holds the place of a character that has been joined to another."""
ACCENTS = dict(
    zip(
        "´`¨¯¸ˆˇ˘˙˚˛˜˝^~",
        "\u0301\u0300\u0308\u0304\u0327\u0302\u030c\u0306\u0307\u030a\u0328\u0303\u030b\u0302\u0303",
        strict=True,
    )
)
ACCENT = re.compile(f"[{re.escape(''.join(ACCENTS))}]")
DOTLESS = {"ı": "i", "ȷ": "j"}
REACH = 120
"""How many characters from its letter PDFium may give an accent: it sorts those of a line by where their run begins."""
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]{2,}")


def letters_of(page: Any) -> str:
    text: str = page.get_text_range()
    if len(text) != (size := page.count_chars()):
        text = "".join(chr(raw.FPDFText_GetUnicode(page.raw, at) or 32) for at in range(size))
    if not (ACCENT.search(text) or RIGHT_TO_LEFT.search(text)):
        return text
    letters = list(text)
    for word in RIGHT_TO_LEFT.finditer(text):
        # PDFium turns such a run round, and with it the letters of each ligature, which share one box.
        for _, same in groupby(range(*word.span()), page.get_charbox):
            places = list(same)
            letters[places[0] : places[-1] + 1] = (text[at] for at in reversed(places))
    for accent in ACCENT.finditer(text):
        _join_accent(page, letters, accent.start())
    return "".join(letters)


def _join_accent(page: Any, letters: list[str], at: int) -> None:
    """TeX draws an accent as a character of its own, over or under its letter."""
    accent, mark = Box(*page.get_charbox(at)), ACCENTS[letters[at]]
    for other in sorted(range(max(0, at - REACH), min(len(letters), at + REACH)), key=lambda other: abs(other - at)):
        joined = unicodedata.normalize("NFC", DOTLESS.get(letters[other], letters[other]) + mark)
        if len(joined) == 1 and joined.isalpha():
            box = Box(*page.get_charbox(other, loose=True))
            if box.left < accent.centre[0] < box.right and abs(accent.centre[1] - box.centre[1]) < 0.75 * box.height:
                letters[other], letters[at] = joined, GONE
                _close_gap(page, letters, at)
                return


def _close_gap(page: Any, letters: list[str], at: int) -> None:
    """Drops the spaces that PDFium put around the accent, unless they part two words."""
    start, end = at, at + 1
    while start and letters[start - 1] in f" {GONE}":
        start -= 1
    while end < len(letters) and letters[end] in f" {GONE}":
        end += 1
    spaces = [place for place in range(start, end) if letters[place] == " "]
    if start and end < len(letters):
        before, after = (Box(*page.get_charbox(place, loose=True)) for place in (start - 1, end))
        spaces = spaces[abs(after.left - before.right) > 0.12 * before.height :]
    for place in spaces:
        letters[place] = GONE
