"""Reading documents in a process of their own, where one that swells, hangs or crashes its parser harms nothing."""

import contextlib
import json
import os
import re
import subprocess
import sys
import threading
from typing import Self

from ..errors import BadInput
from ..text import decode
from . import formats
from .sections import BINARY, HTML, suffix

MAX_MEMORY_BYTES = 2_000_000_000
BASE_MEMORY_BYTES = 500_000_000
MEMORY_PER_BYTE = 300
MEMORY_PER_PDF_BYTE = 20
"""A PDF is read a page at a time, and the other formats whole."""
MAX_SECONDS = 300

SAVE_AS = {
    ".doc": ".docx",
    ".odt": ".docx",
    ".rtf": ".docx",
    ".pages": ".docx",
    ".xls": ".xlsx",
    ".ods": ".xlsx",
    ".numbers": ".xlsx",
    ".ppt": ".pptx",
    ".odp": ".pptx",
}


def is_text(beginning: bytes) -> bool:
    """Exports and logs may hold a stray control character. In a binary file they are everywhere."""
    text = decode(beginning)
    return len(re.findall(r"[\x00-\x08\x0e-\x1a]", text)) <= 1 + len(text) // 50 and not beginning.startswith(b"%PDF-")


class Reader:
    """The process starts at the first document that needs it and serves the rest, since its imports take seconds."""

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
        kind = suffix(name)
        if kind in SAVE_AS:
            raise BadInput(f"'{name}' is in a format that is not read. Save it as {SAVE_AS[kind]}, and attach that.")
        if kind not in BINARY and not is_text(data[:4096]):
            raise BadInput(
                f"'{name}' is not text, and its name does not end in .pdf, .docx, .xlsx or .pptx. "
                "Attach PDF, Word, Excel, PowerPoint, CSV, HTML, Markdown, text or source files."
            )
        text = self._convert(name, data) if kind in BINARY + HTML else decode(data)
        return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")

    def _convert(self, name: str, data: bytes) -> str:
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
                process.stdin.write(json.dumps([name, len(data)]).encode() + b"\n" + data)
                process.stdin.flush()
            line = process.stdout.readline()
            late = deadline.finished.is_set()
        finally:
            deadline.cancel()
        if not line.endswith(b"\n"):
            self.__exit__()
            if late:
                raise BadInput(f"'{name}' was not read within {MAX_SECONDS} seconds. Split it into smaller files.")
            # Native parsers end the process when they are denied memory.
            raise formats.swollen(name)
        text, refusal = json.loads(line)
        if refusal:
            raise BadInput(refusal)
        return str(text)


def _serve() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    largest = 0
    while header := requests.readline():
        name, size = json.loads(header)
        # The cap never falls, because the process keeps some of what an earlier document took.
        largest = max(largest, size * (MEMORY_PER_PDF_BYTE if suffix(name) == ".pdf" else MEMORY_PER_BYTE))
        _cap_memory(min(BASE_MEMORY_BYTES + largest, MAX_MEMORY_BYTES))
        replies.write(json.dumps(_attempt(name, requests.read(size))).encode() + b"\n")
        replies.flush()


def _cap_memory(limit: int) -> None:
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (limit if hard == resource.RLIM_INFINITY else min(limit, hard), hard))


def _attempt(name: str, data: bytes) -> tuple[str, str]:
    try:
        if suffix(name) in HTML:
            from .markup import markdown

            return markdown(decode(data)), ""
        return formats.text_of(name, data).encode(errors="replace").decode(), ""
    except BadInput as error:
        return "", str(error)
    except MemoryError:
        return "", str(formats.swollen(name))
    except Exception:
        return "", f"'{name}' is broken, or is not a {suffix(name)} file. Open it, save it again, and attach the copy."


if __name__ == "__main__":
    _serve()
