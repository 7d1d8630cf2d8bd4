"""Writing to the terminal. What users and models wrote stays text: it is neither markup nor a control sequence."""

import json
import logging
import re
import sys

from rich.console import Console
from rich.text import Text

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

errors = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
documents_put: list[object] = []


def plain(text: str, style: str = "") -> Text:
    return Text(CONTROL.sub("", text), style)


def say(text: str, style: str = "") -> None:
    errors.print(plain(text, style))


class WarningHandler(logging.Handler):
    """Shows what the library logs, such as a file that it kept or left out."""

    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record), "yellow")


def put(text: str) -> None:
    print(CONTROL.sub("", text) if sys.stdout.isatty() else text)


def put_json(document: object) -> None:
    documents_put.append(document)
    put(json.dumps(document, indent=2, ensure_ascii=False))
