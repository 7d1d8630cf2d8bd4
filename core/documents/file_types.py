"""The file types that are known, by suffix. A file of any other type is read as plain text."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple


class FileType(NamedTuple):
    reader: str
    """A module in `readers` with `read(source) -> Iterator[Part]`. Empty for plain text."""
    content: Literal["prose", "table", "picture", "other"]
    cited_by: Literal["marker", "heading", "line"] = "line"
    """`marker`: its reader starts each page, slide, sheet or archived file with a citation."""
    is_binary: bool = False


class RenderedPage(NamedTuple):
    picture: str
    """A PNG, in base64."""
    pages: int
    """How many the document has."""
    boxes: Sequence[Sequence[float]]
    """Around a quote, each as left, top, width and height, in shares of the picture."""


FILE_TYPES = {
    ".pdf": FileType("pdf", "prose", "marker", is_binary=True),
    ".docx": FileType("office.docx", "prose", "heading", is_binary=True),
    ".odt": FileType("office.odt", "prose", "heading", is_binary=True),
    ".rtf": FileType("office.rtf", "prose", "heading"),
    ".pptx": FileType("office.pptx", "prose", "marker", is_binary=True),
    ".xlsx": FileType("office.xlsx", "table", "marker", is_binary=True),
    ".xlsm": FileType("office.xlsx", "table", "marker", is_binary=True),
    ".xls": FileType("office.xls", "table", "marker", is_binary=True),
    ".ods": FileType("office.ods", "table", "marker", is_binary=True),
    ".doc": FileType("office.legacy", "prose", "heading", is_binary=True),
    **dict.fromkeys((".ppt", ".odp"), FileType("office.legacy", "prose", "marker", is_binary=True)),
    ".epub": FileType("epub", "prose", "heading", is_binary=True),
    ".msg": FileType("outlook", "other", "heading", is_binary=True),
    ".eml": FileType("mail", "other", "heading"),
    ".ipynb": FileType("notebook", "other", "heading"),
    ".zip": FileType("archive", "other", "marker", is_binary=True),
    ".txt": FileType("", "prose"),
    **dict.fromkeys((".md", ".markdown"), FileType("", "prose", "heading")),
    **dict.fromkeys((".csv", ".tsv"), FileType("", "table")),
    **dict.fromkeys((".html", ".htm", ".xhtml"), FileType("html", "prose", "heading")),
    **dict.fromkeys(
        (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"),
        FileType("picture", "picture", is_binary=True),
    ),
}
SAVE_AS = {".pages": ".docx", ".numbers": ".xlsx", ".xlsb": ".xlsx", ".heic": ".jpg"}
"""Types that are not read, and what to save them as."""
PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
"""Pillow may open only these."""

CONVERTED = {name for name, kind in FILE_TYPES.items() if kind.reader}
BINARY = {name for name, kind in FILE_TYPES.items() if kind.is_binary}
PROSE = {name for name, kind in FILE_TYPES.items() if kind.content == "prose"}
TABLES = {name for name, kind in FILE_TYPES.items() if kind.content == "table"}
PICTURES = {name for name, kind in FILE_TYPES.items() if kind.content == "picture"}
MARKED_FORMATS = {name for name, kind in FILE_TYPES.items() if kind.cited_by == "marker"}
HEADED = {name for name, kind in FILE_TYPES.items() if kind.cited_by == "heading"}
WORKBOOKS = TABLES & BINARY


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
