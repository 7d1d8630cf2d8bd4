"""Markers in a document's text for content that was skipped or read by OCR, and notes that summarise them."""

import re
from collections import defaultdict
from enum import StrEnum

from ..text.strings import count, detect_encoding, one_line
from ..warnings import WarningCode
from .file_types import CONVERTED, PICTURES, suffix
from .sections import sections


class Gap(StrEnum):
    PICTURE = "picture"
    CHART = "chart"
    OBJECT = "embedded object"
    PAGE = "page"
    FILE = "file"
    PASSAGE = "passage"


OCR_MARK = "(read by OCR, which can misread:)"
HIDDEN_MARK = "(hidden text: "
OCR_NOTE = "Read by OCR"
ENCODING_MARK = re.compile(r"\(encoding assumed: ([\w-]+)\)")
GAP_MARK = re.compile(rf"\(not read: ({'|'.join(Gap)})(?: “([^”\n]*)”)?(?:; ([^()\n]*))?\)")
PLACES_LISTED = 8


def not_read(gap: Gap, label: str = "", reason: str = "") -> str:
    """The marker for skipped content. `label`: its name in the document, such as alt text or a file name."""
    label, reason = one_line(label.replace("”", '"'), 300), one_line(re.sub("[()]", "", reason), 300)
    return f"(not read: {gap}{f' “{label}”' if label else ''}{f'; {reason}' if reason else ''})"


def encoding_mark(data: bytes) -> str:
    """A marker line for the top of a text whose encoding was guessed. Empty if the encoding is certain."""
    encoding, is_sure = detect_encoding(data)
    return "" if is_sure else f"(encoding assumed: {encoding})\n"


def has_unread_text(name: str, text: str) -> bool:
    """Whether a page, a passage or a file was skipped, or the whole is a picture whose text could not be read."""
    gaps = {gap for gap, *_ in GAP_MARK.findall(text)} if suffix(name) in CONVERTED else set()
    return bool(gaps & {Gap.PAGE, Gap.FILE, Gap.PASSAGE}) or (Gap.PICTURE in gaps and suffix(name) in PICTURES)


def reading_notes(name: str, text: str) -> list[str]:
    """Summarises a text's markers: a sentence for each kind of gap, each guessed encoding, hidden text and OCR."""
    marks = ("(not read: ", "(encoding assumed: ", OCR_MARK, HIDDEN_MARK)
    if suffix(name) not in CONVERTED or not any(mark in text for mark in marks):
        return []
    missing: dict[tuple[str, str], list[str]] = defaultdict(list)
    recognised, guessed, hidden = [], [], []
    for section in sections(name, text):
        body = "\n".join(section.lines)
        for gap, label, reason in GAP_MARK.findall(body):
            missing[gap, reason].append(section.place or (label if gap == Gap.FILE else ""))
        for encoding in ENCODING_MARK.findall(body):
            guessed.append(WarningCode.ENCODING_ASSUMED.of(encoding=encoding).but(file=section.place).text)
        if OCR_MARK in body:
            recognised.append(section.place)
        if HIDDEN_MARK in body:
            hidden.append(section.place)
    notes = [
        f"Not read: {count(len(places), gap)}{_where(places)}.{f' {reason}' if reason else ''}"
        for (gap, reason), places in missing.items()
    ]
    notes += guessed
    if hidden:
        notes.append(f"It has text that a reader cannot see{_where(hidden)}. Agents get that marked as hidden.")
    return [*notes, f"{OCR_NOTE}{_where(recognised)}. Check its figures and names."] if recognised else notes


def _where(places: list[str]) -> str:
    named = [place for place in dict.fromkeys(places) if place]
    more = f"; and {len(named) - PLACES_LISTED:,} more" if named[PLACES_LISTED:] else ""
    return f" ({'; '.join(named[:PLACES_LISTED])}{more})" if named else ""
