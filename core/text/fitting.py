"""Fits texts into a token budget. Each truncation is marked in the text and reported to the caller."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from .tokens import characters_within, tokens

NUMBER = re.compile(r"(?<![\d.,])\d+(?:[.,]\d+)*")
MAX_NUMBER_CHARACTERS = 20
MIN_TOKENS = 40
"""A shorter excerpt would say less than its truncation marker."""


@dataclass(frozen=True)
class Fitted:
    text: str
    """Includes a marker where it was truncated. Empty if none of it fitted."""
    kept: int
    left_out: int
    """This and `kept` count characters of the original text."""


def fit(
    texts: Sequence[str],
    budget: int | None,
    keep_end: bool = False,
    way_to_rest: Callable[[int, int], str] = lambda index, kept: "",
) -> list[Fitted]:
    """Keep short texts whole, and share the rest of the budget equally. If there are too many, drop the last ones.

    `keep_end` truncates the middle. `way_to_rest(index, kept)` ends the marker, saying how to read the rest.
    """
    sizes = [tokens(text) for text in texts]
    if budget is None or sum(sizes) <= budget:
        return [Fitted(text, len(text), 0) for text in texts]
    shown = max(1, sum(total <= budget for total in accumulate(min(size, MIN_TOKENS) for size in sizes)))
    share = _share(sizes[:shown], budget)

    def fitted(index: int, text: str) -> Fitted:
        if index >= shown:
            return Fitted("", 0, len(text))
        if sizes[index] <= share:
            return Fitted(text, len(text), 0)
        at_end = share * 2 // 3 if keep_end else 0
        opening = text[: _outside_number(text, characters_within(text, share - at_end))]
        end = text[max(len(text) - characters_within(text, at_end, from_end=True), len(opening)) :]
        kept = len(opening) + len(end)
        mark = f"{len(text) - kept:,} more characters did not fit. {way_to_rest(index, kept)}".removesuffix(". ")
        return Fitted(f"{opening}\n[cut here: {mark}]\n{end}".removesuffix("" if end else "\n"), kept, len(text) - kept)

    return [fitted(index, text) for index, text in enumerate(texts)]


def _outside_number(text: str, cut: int) -> int:
    """Moves a cut back to before a number, or "92%" would be handed on as "9"."""
    around = NUMBER.finditer(text, max(0, cut - MAX_NUMBER_CHARACTERS), cut + 2)
    return next((found.start() for found in around if found.start() < cut < found.end()), cut)


def clip(text: str, budget: int | None) -> str:
    """Truncate one text whose rest is not needed, such as a digest. The truncation is still marked."""
    return fit([text], budget)[0].text


def _share(sizes: Sequence[int], budget: int) -> int:
    """The most tokens that any one text may keep."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := budget // (len(sizes) - done)):
            return share
        budget -= size
    return max(sizes)
