"""A file that a step wrote, as a person who opens it would find it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import BadInput
from ..text import decode
from .formats.documents import EMPTY, is_text
from .gaps import GAP_MARK, OCR_MARK
from .pictures import scaled_down
from .reader import Reader
from .sections import CONVERTED, HTML, MARKED, PICTURES, sections, suffix

PROSE = (".txt", ".md", ".markdown", ".docx", ".odt", ".rtf", ".pptx", ".pdf", *HTML)
"""The files that are written for people to read, as opposed to code and data."""


@dataclass(frozen=True)
class Opened:
    text: str | None = None
    """None for a picture, or another file that holds no text."""
    fault: str = ""
    """Why it is of no use, as a sentence."""


def opened(files: Mapping[str, bytes]) -> dict[str, Opened]:
    with Reader() as reader:
        return {path: _opened(reader, path, data) for path, data in files.items()}


def own_words(path: str, text: str) -> str:
    """Without the marks that a reader adds."""
    if suffix(path) in MARKED:
        text = "\n".join(line for section in sections(path, text) for line in section.lines)
    return GAP_MARK.sub("", text).replace(OCR_MARK, "") if suffix(path) in CONVERTED else text


def _opened(reader: Reader, path: str, data: bytes) -> Opened:
    if not data.strip():
        return Opened("", f"{path} is empty.")
    if suffix(path) in PICTURES:
        return Opened(fault="" if scaled_down(data) else f"{path} does not open as a picture.")
    if suffix(path) not in CONVERTED:
        plain = decode(data) if is_text(data[:4096]) else None
        return Opened(plain, _json_fault(path, plain or "") if suffix(path) == ".json" else "")
    try:
        text = reader.text_of(path, data)
    except BadInput as error:
        return Opened(fault=f"{path} does not open. {error}")
    return Opened(text) if text.strip() not in ("", EMPTY[0][1]) else Opened("", f"{path} is empty.")


def _json_fault(path: str, text: str) -> str:
    try:
        json.loads(text)
    except (ValueError, RecursionError) as error:
        return f"{path} does not open as JSON. {error}."
    return ""
