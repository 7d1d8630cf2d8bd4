"""Parses documents in a subprocess, so that a parser that hangs, crashes or exhausts memory cannot harm the app."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from typing import Self

from ..errors import BadInput
from .file_types import CONVERTED, RenderedPage, suffix
from .readers.formats import plain_text, text_of
from .readers.limits import Allowance, Source, UnpacksTooLarge, allow_memory, unpacking_limit

BASE_MEMORY_BYTES = 500_000_000
MEMORY_PER_BYTE = 300
MEMORY_PER_PDF_BYTE = 20
"""A PDF is read a page at a time, and the other formats whole."""
MAX_SECONDS = 300
OCR_SECONDS = 240
"""After this, scanned pages are marked as not read, which leaves time for the rest of the document."""


class Reader:
    """Client of the subprocess, which starts on first use and is reused, since its imports take seconds."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()

    def text_of(self, name: str, data: bytes) -> str:
        return self._convert(name, data) if suffix(name) in CONVERTED else plain_text(name, data)

    def page_of(self, pdf: bytes, number: int, quote: str = "") -> RenderedPage:
        return RenderedPage(*json.loads(self._convert("file.pdf", pdf, number, quote)))

    def _convert(self, name: str, data: bytes, page: int = 0, quote: str = "") -> str:
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        )
        assert process.stdin
        assert process.stdout
        deadline = threading.Timer(MAX_SECONDS, process.kill)
        deadline.start()
        try:
            with contextlib.suppress(OSError):
                process.stdin.write(json.dumps([name, len(data), OCR_SECONDS, page, quote]).encode() + b"\n" + data)
                process.stdin.flush()
            line = process.stdout.readline()
            timed_out = deadline.finished.is_set()
        finally:
            deadline.cancel()
        if not line.endswith(b"\n"):
            self.__exit__()
            if timed_out:
                raise BadInput(f"'{name}' was not read within {MAX_SECONDS} seconds. Split it into smaller files.")
            # Native parsers end the process when they are denied memory.
            raise UnpacksTooLarge(name)
        text, refusal = json.loads(line)
        if refusal:
            raise BadInput(refusal)
        return str(text)


def _serve() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    while header := requests.readline():
        name, size, ocr_seconds, page, quote = json.loads(header)
        allow_memory(BASE_MEMORY_BYTES + size * (MEMORY_PER_PDF_BYTE if suffix(name) == ".pdf" else MEMORY_PER_BYTE))
        source = Source(name, requests.read(size), Allowance(unpacking_limit(size), time.monotonic() + ocr_seconds))
        replies.write(json.dumps(_handle_request(source, page, quote)).encode() + b"\n")
        replies.flush()


def _handle_request(source: Source, page: int, quote: str) -> tuple[str, str]:
    try:
        if page:
            from .readers.pdf import render_page

            return json.dumps(render_page(source.data, page, quote)), ""
        return text_of(source), ""
    except BadInput as error:
        return "", str(error)


if __name__ == "__main__":
    _serve()
