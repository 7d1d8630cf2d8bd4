"""Terminal output. Text from users and models is never interpreted as markup or control sequences."""

import json
import logging
import re
import sys

from rich.console import Console
from rich.text import Text

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

stderr_console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
printed_documents: list[object] = []


def plain(text: str, style: str = "") -> Text:
    return Text(CONTROL.sub("", text), style)


def say(text: str, style: str = "") -> None:
    """Prints a message to stderr."""
    stderr_console.print(plain(text, style))


class WarningHandler(logging.Handler):
    """Shows what the library logs, such as a file that it kept or left out."""

    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record), "yellow")


def print_result(text: str) -> None:
    print(CONTROL.sub("", text) if sys.stdout.isatty() else text)


def print_json(document: object) -> None:
    printed_documents.append(document)
    print_result(json.dumps(document, indent=2, ensure_ascii=False))
