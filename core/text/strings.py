"""Wording, shortening and matching text."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable

MIN_ENCODING_CONFIDENCE = 0.07
"""Below this, chardet's guess is often wrong, as for a few words in an old code page or UTF-8 with a stray byte."""
SURROGATE = re.compile("[\ud800-\udfff]")


def detect_encoding(data: bytes) -> tuple[str, bool]:
    """The encoding, and whether it is certain enough to go unmentioned."""
    import chardet  # slow to import, and many commands read no file

    guess = chardet.detect(data, max_bytes=len(data) or 1, encoding_era=chardet.EncodingEra.MODERN_WEB)
    return guess["encoding"] or "utf-8", guess["confidence"] >= MIN_ENCODING_CONFIDENCE


def decode(data: bytes) -> str:
    return data.decode(detect_encoding(data)[0], errors="replace")


def is_valid_unicode(value: object) -> bool:
    """False if a text or JSON value contains a lone surrogate, as from a wrong locale or a stray escape."""
    return not SURROGATE.search(json.dumps(value, ensure_ascii=False))


def one_line(text: str, width: int = 80) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def as_sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!", "。")) else f"{text}."


def fold(name: str) -> str:
    """Normalise a name for comparison, ignoring case and extra spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def plural(noun: str) -> str:
    if noun == "criterion":
        return "criteria"
    return f"{noun}es" if noun.endswith(("ch", "sh", "s", "x")) else f"{noun}s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return "under $0.0001" if 0 < dollars < 0.0001 else f"${dollars:,.{4 if 0 < dollars < 0.1 else 2}f}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.{1 if seconds < 10 else 0}f} s"


def suggest(word: str, known: Iterable[str]) -> str:
    """A "Did you mean…" sentence for a misspelt word, or else one that lists the options."""
    options = list(known)
    if close := difflib.get_close_matches(word.lower(), options, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {one_line(', '.join(options), 300)}." if options else "There is none to choose from yet."
