"""From a file to its text: choosing the reader, and marking each page, slide, sheet or packed file."""

import importlib
import re
from collections.abc import Iterable, Iterator

from ...errors import BadInput
from ...text.strings import decode
from ..gaps import Gap, encoding_mark, not_read
from ..sections import CONVERTED, HTML, PICTURES, cite, suffix
from .limits import MAX_TEXT_CHARACTERS, Source, Swollen
from .plain_text import Part

# Each module has `read(source) -> Iterator[Part]`. They are imported at need, since some libraries take a second.
READERS = {
    ".pdf": "pdf",
    ".docx": "office.docx",
    ".pptx": "office.pptx",
    ".xlsx": "office.xlsx",
    ".xlsm": "office.xlsx",
    ".xls": "office.xls",
    ".odt": "office.odt",
    ".ods": "office.ods",
    ".rtf": "office.rtf",
    ".eml": "mail",
    ".ipynb": "notebook",
    ".zip": "archive",
    **dict.fromkeys(HTML, "html"),
    **dict.fromkeys(PICTURES, "picture"),
}
SAVE_AS = {".doc": ".docx", ".pages": ".docx", ".numbers": ".xlsx", ".xlsb": ".xlsx", ".msg": ".eml"}
SAVE_AS |= {".ppt": ".pptx", ".odp": ".pptx", ".heic": ".jpg"}
CLUTTER = ("__pycache__", "__macosx", "node_modules", "venv", "thumbs.db", "desktop.ini")
MAX_DEPTH = 3
EMPTY = [("", "(This file holds no text.)")]


def text_of(source: Source) -> str:
    pieces, size = [], 0
    for place, text in parts_of(source):
        if (size := size + len(text)) > MAX_TEXT_CHARACTERS:
            raise Swollen(source.name)
        if text.strip():
            # Indented, a line of the document cannot pass for the start of another page.
            body = f"\n{_tidy(text)}".replace(f"\n[{source.name}, ", f"\n [{source.name}, ")
            pieces.append(cite(source.name, place) + body if place else body[1:])
    # PDF and RTF give a character beyond the first 65,536 as two halves, and one may be missing.
    return "\n\n".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parts_of(source: Source) -> Iterator[Part]:
    kind = suffix(source.name)
    if kind not in CONVERTED:
        text = plain_text(source.name, source.data)
        # A file of its own stays as it is, since code may parse it. Its note comes from its original.
        yield "", encoding_mark(source.data) + text if source.depth else text
        return
    try:
        yield from importlib.import_module(f".{READERS[kind]}", __package__).read(source)
    except BadInput:
        raise
    except MemoryError:
        raise Swollen(source.name) from None
    except Exception as error:
        raise BadInput(
            f"'{source.name}' is broken, or is not a {kind} file. Open it, save it again, and attach the copy."
        ) from error


def is_text(beginning: bytes) -> bool:
    """Exports and logs may hold a stray control character. In a binary file they are everywhere."""
    text = decode(beginning)
    return len(re.findall(r"[\x00-\x08\x0e-\x1a]", text)) <= 1 + len(text) // 50 and not beginning.startswith(b"%PDF-")


def is_clutter(name: str) -> bool:
    """What systems and programs leave in a folder, and nobody means to attach."""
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
    """A file in an archive or a mail. One that cannot be read is marked, and does not spoil the others."""
    try:
        if outer.depth >= MAX_DEPTH:
            raise BadInput(f"'{name}' is packed too deeply. Unpack it, and attach it.")
        parts = [part for part in parts_of(Source(name, data, outer.allowance, outer.depth + 1)) if part[1].strip()]
    except Swollen:
        raise Swollen(outer.name) from None
    except BadInput as error:
        parts = [("", not_read(Gap.FILE, name, str(error).replace(f"'{name}'", "It", 1)))]
    return [(f"{place_of(name)}, {place}" if place else place_of(name), text) for place, text in parts or EMPTY]


def place_of(name: str) -> str:
    """A packed file's path, without the brackets that would end a citation."""
    return " ".join(re.sub(r"[\[\]]", "", name).split()) or "unnamed"


def _tidy(text: str) -> str:
    """The first line keeps its indent, which may say what column it is in."""
    return re.sub(r"\A\s*\n", "", _with_plain_line_ends(text)).rstrip()


def _with_plain_line_ends(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
