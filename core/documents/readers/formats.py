"""Converts a file to text: chooses the reader, and marks each page, slide, sheet or archived file."""

import importlib
import re
from collections.abc import Iterable, Iterator

from ...errors import BadInput
from ...text.strings import decode
from ..file_types import CONVERTED, FILE_TYPES, SAVE_AS, suffix
from ..gaps import Gap, encoding_mark, not_read
from ..sections import cite
from .limits import MAX_TEXT_CHARACTERS, Source, UnpacksTooLarge
from .text_marks import Part

CLUTTER = ("__pycache__", "__macosx", "node_modules", "venv", "thumbs.db", "desktop.ini")
MAX_DEPTH = 3
EMPTY = [("", "(This file holds no text.)")]


def text_of(source: Source) -> str:
    pieces, size = [], 0
    for place, text in parts_of(source):
        if (size := size + len(text)) > MAX_TEXT_CHARACTERS:
            raise UnpacksTooLarge(source.name)
        if text.strip():
            # Indent any line that looks like a page marker, so that it cannot be mistaken for one.
            body = f"\n{_tidy(text)}".replace(f"\n[{source.name}, ", f"\n [{source.name}, ")
            pieces.append(cite(source.name, place) + body if place else body[1:])
    # PDF and RTF give characters above U+FFFF as surrogate pairs, and one half may be missing.
    return "\n\n".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parts_of(source: Source) -> Iterator[Part]:
    kind = suffix(source.name)
    if kind not in CONVERTED:
        text = plain_text(source.name, source.data)
        # A top-level file gets no marker, since code may parse it. Its encoding note is derived from the original.
        yield "", encoding_mark(source.data) + text if source.depth else text
        return
    try:
        # Imported only now, since some libraries take a second.
        yield from importlib.import_module(f".{FILE_TYPES[kind].reader}", __package__).read(source)
    except BadInput:
        raise
    except MemoryError:
        raise UnpacksTooLarge(source.name) from None
    except Exception as error:
        raise BadInput(
            f"'{source.name}' is broken, or is not a {kind} file. Open it, save it again, and attach the copy."
        ) from error


def is_text(beginning: bytes) -> bool:
    """Whether a file's first bytes look like text. A few control characters are allowed, as in exports and logs."""
    text = decode(beginning)
    return len(re.findall(r"[\x00-\x08\x0e-\x1a]", text)) <= 1 + len(text) // 50 and not beginning.startswith(b"%PDF-")


def is_clutter(name: str) -> bool:
    """Whether this is a hidden, temporary or generated file or folder, which nobody means to attach."""
    return name.startswith((".", "~$")) or name.lower() in CLUTTER


def plain_text(name: str, data: bytes) -> str:
    if wanted := SAVE_AS.get(suffix(name)):
        raise BadInput(f"'{name}' is in a format that is not read. Save it as {wanted}, and attach that.")
    if not is_text(data[:4096]):
        raise BadInput(
            f"'{name}' is not text, and its name does not end like that of a document or picture. "
            "Attach it as PDF, or in a format of Office or LibreOffice."
        )
    return _with_plain_line_ends(decode(data))


def inner_parts(outer: Source, name: str, data: bytes) -> Iterable[Part]:
    """Reads a file inside an archive or a mail. An unreadable one becomes a marker, so the others are still read."""
    try:
        if outer.depth >= MAX_DEPTH:
            raise BadInput(f"'{name}' is packed too deeply. Unpack it, and attach it.")
        parts = [part for part in parts_of(Source(name, data, outer.allowance, outer.depth + 1)) if part[1].strip()]
    except UnpacksTooLarge:
        raise UnpacksTooLarge(outer.name) from None
    except BadInput as error:
        parts = [("", not_read(Gap.FILE, name, str(error).replace(f"'{name}'", "It", 1)))]
    return [(f"{place_of(name)}, {place}" if place else place_of(name), text) for place, text in parts or EMPTY]


def place_of(name: str) -> str:
    """An archived file's path, without the brackets that would end a citation."""
    return " ".join(re.sub(r"[\[\]]", "", name).split()) or "unnamed"


def _tidy(text: str) -> str:
    """Normalises line ends and trims blank lines. The first line keeps its indent, which may show its column."""
    return re.sub(r"\A\s*\n", "", _with_plain_line_ends(text)).rstrip()


def _with_plain_line_ends(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
