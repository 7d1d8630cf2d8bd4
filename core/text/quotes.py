"""Finds a quote in its source, allowing for spaces, punctuation and OCR's slips, but for no other word or figure."""

import re
from itertools import pairwise
from unicodedata import normalize

from .matching import LETTER
from .words import count_words, sentences

Span = tuple[int, int]

MAX_CHARACTERS = 3000
LOOKALIKES = ("o0", "il1|", "s5", "b8", "ec", "un", ("m", "rn"), ("w", "vv"), ("d", "cl"), ("fi", "ﬁ"), ("fl", "ﬂ"))
"""What OCR and PDF fonts confuse. No group has two digits."""
SIGNS = "%$€£¥₹"
UNIT = re.compile(rf"rn|vv|cl|f[il]|[^\W_]|[{SIGNS}]")
GAP = rf"(?:[^\w{SIGNS}|]|_|\|(?!\w))"
THOUSANDS = re.compile(r"\d{3}(?!\d)")
QUOTATION = re.compile(r'"[^"\n]+"|“[^“”\n]+”|„[^„“”\n]+[“”]|«[^«»\n]+»|「[^「」\n]+」')
OMISSION = re.compile(r"…|\. ?\. ?\.|\[[^\[\]]*\]")
MIN_QUOTATION_WORDS = 3
REST_OF_WORD = re.compile(f"{LETTER}*", re.I)


def find_quote(quote: str, source: str) -> Span | None:
    """The first place in `source` that has the quote's words, in order and with none between them."""
    text = normalize("NFC", quote).replace("ﬁ", "fi").replace("ﬂ", "fl").lower()
    if len(text) > MAX_CHARACTERS or not (units := list(UNIT.finditer(text))):
        return None
    first, last = units[0][0], units[-1][0]
    pattern = [
        r"(?<!\d)(?<!\d[.,])" if first.isdigit() else f"(?<!{LETTER})" if re.match(LETTER, first) else "",
        _spellings(first),
        *(_between(text, before, unit) + _spellings(unit[0]) for before, unit in pairwise(units)),
        r"(?![.,]?\d)" if last.isdigit() else "",
    ]
    if not (found := re.search("".join(pattern), source, re.I)):
        return None
    rest = REST_OF_WORD.match(source, found.end())
    return found.start(), rest.end() if rest else found.end()


def _spellings(unit: str) -> str:
    forms = {unit, normalize("NFD", unit), *(form for group in LOOKALIKES if unit in tuple(group) for form in group)}
    apart = [f"{GAP}*?".join(map(_spellings, unit))] if unit[1:] else []
    return f"(?:{'|'.join([*map(re.escape, sorted(forms)), *apart])})"


def _between(text: str, before: re.Match[str], unit: re.Match[str]) -> str:
    """Within a number, only a thousands separator may come or go, so that 1.5 is never 15."""
    if not (before[0].isdigit() and unit[0].isdigit()) or THOUSANDS.match(text, unit.start()):
        return f"{GAP}*+"
    return f"{GAP}++" if before.end() < unit.start() else ""


def quotations_in(claim: str) -> list[str]:
    """What the claim's last sentence has in quotation marks, unless that is too short to be more than a term."""
    found = [one for one in QUOTATION.finditer(claim) if count_words(one[0]) >= MIN_QUOTATION_WORDS]
    outside = QUOTATION.sub(lambda one: "x" * len(one[0]), claim).rstrip()
    start = len(outside) - len("".join(sentences(outside)[-1:]))
    return [one[0][1:-1].strip() for one in found if one.end() > start]


def find_quotation(quotation: str, source: str) -> Span | None:
    """Like `find_quote`, for a writer's quotation, which may mark words as left out or put in."""
    spans, start = list[Span](), 0
    for piece in (piece for piece in OMISSION.split(quotation) if any(map(str.isalnum, piece))):
        if not (span := find_quote(piece, source[start:])):
            return None
        spans.append((start + span[0], start := start + span[1]))
    return (spans[0][0], spans[-1][1]) if spans else None
