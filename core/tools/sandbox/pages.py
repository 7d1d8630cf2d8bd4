"""Documents as pages. LibreOffice lays out the Office formats, confined like an agent's code."""

import asyncio
import hashlib
import shutil
from base64 import b64decode
from pathlib import Path
from threading import Lock

from cachetools import LRUCache

from ...documents.file_types import suffix
from ...documents.reader_process import Reader
from ...errors import StudioError
from ...text.strings import one_line
from ..tool import ToolContext
from . import bubblewrap
from .run_python import run_program

CACHED_BYTES = 100_000_000
CONVERT = """
import subprocess, sys
options = ["-env:UserInstallation=file:///tmp/profile", "--headless", "--norestore", "--convert-to", {kind!r}]
sys.exit(subprocess.run([{program!r}, *options, {name!r}]).returncode)
"""
# LibreOffice starts a thread for each core, and each counts as a process.
LIMITS = bubblewrap.Limits(seconds=120, processes=512)

_pdfs: LRUCache[bytes, bytes] = LRUCache(CACHED_BYTES, getsizeof=len)
_lock = Lock()


class _Scratch:
    """Blobs in memory, since a rendering is no part of a run."""

    def __init__(self) -> None:
        self._held: list[bytes] = []

    def put(self, data: bytes) -> str:
        self._held.append(data)
        return str(len(self._held) - 1)

    hold = put

    def get(self, blob: str) -> bytes:
        return self._held[int(blob)]


def _program() -> str:
    """Its real path, since the sandbox may lack the folder of a link to it."""
    return str(Path(found).resolve()) if (found := shutil.which("soffice")) else ""


def missing(name: str) -> str:
    """Empty if this file can be shown as pages. Otherwise, what to install."""
    if suffix(name) == ".pdf":
        return ""
    if not _program():
        return "Its pages need LibreOffice: `sudo apt install libreoffice`, or `sudo dnf install libreoffice`."
    return bubblewrap.missing() and f"LibreOffice lays out its pages only in the sandbox. {bubblewrap.missing()}"


async def as_pdf(name: str, data: bytes) -> bytes:
    """Raises `StudioError` with the reason if it cannot be laid out."""
    if suffix(name) == ".pdf":
        return data
    if advice := missing(name):
        raise StudioError(advice)
    with _lock:
        if known := _pdfs.get(key := hashlib.sha256(data).digest()):
            return known
    pdf = await converted(name, data, ".pdf")
    with _lock:
        _pdfs[key] = pdf
    return pdf


async def converted(name: str, data: bytes, ending: str) -> bytes:
    blobs, plain = _Scratch(), f"document{suffix(name)}"
    code = CONVERT.format(program=_program(), name=plain, kind=ending[1:])
    outcome = await run_program(ToolContext({plain: blobs.put(data)}, (), blobs), code, LIMITS, isolated=True)
    if not (made := outcome.changes.get(f"document{ending}")):
        raise StudioError(f"LibreOffice could not lay it out: {one_line(outcome.text, 200)}")
    return blobs.get(made)


async def pictures(name: str, data: bytes, most: int) -> tuple[list[bytes], int]:
    """The first `most` pages as PNG files, and how many pages there are."""

    def drawn(pdf: bytes) -> tuple[list[bytes], int]:
        with Reader() as reader:
            first = reader.page_of(pdf, 1)
            pages = [first, *(reader.page_of(pdf, number) for number in range(2, min(most, first.pages) + 1))]
        return [b64decode(page.picture) for page in pages], first.pages

    return await asyncio.to_thread(drawn, await as_pdf(name, data))
