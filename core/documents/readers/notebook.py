"""Jupyter notebooks: their text, their code and what it printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...text.strings import decode
from ..gaps import Gap, not_read
from .html import markdown
from .limits import Source
from .text_marks import Part, blocks

COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
PICTURE = re.compile(r"!\[([^\]\n]*)\]\([^)]*\)|<img\b[^>]*>")


def read(source: Source) -> Iterator[Part]:
    notebook = json.loads(decode(source.data).removeprefix("\ufeff"))
    language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "")
    yield "", blocks(text for cell in notebook["cells"] for text in _cell(cell, language))


def _cell(cell: dict[str, Any], language: str) -> Iterator[str]:
    text = "".join(cell.get("source", ""))
    if cell["cell_type"] != "code":
        yield PICTURE.sub(lambda found: not_read(Gap.PICTURE, found[1] or ""), text)
        return
    yield _fenced(text, language)
    yield from map(_output, cell.get("outputs", ()))


def _output(output: dict[str, Any]) -> str:
    if output["output_type"] == "stream":
        return _fenced("".join(output["text"]), "output")
    if output["output_type"] == "error":
        return _fenced(f"{output['ename']}: {output['evalue']}", "output")
    forms = output.get("data", {})
    if any(form.startswith("image/") for form in forms):
        return not_read(Gap.PICTURE)
    if any(form.startswith("application/vnd.") for form in forms) and "<table" not in "".join(
        forms.get("text/html", "")
    ):
        return not_read(Gap.OBJECT)
    # Beside a richer form, the plain one is often only the name of a class.
    html = markdown("".join(forms.get("text/html", "")))
    rich = html or "".join(forms.get("text/markdown") or forms.get("text/latex") or "")
    return _fenced(rich or "".join(forms.get("text/plain", "")), "output")


def _fenced(text: str, language: str) -> str:
    fence = max(["``", *re.findall("`+", text)], key=len) + "`"
    return f"{fence}{language}\n{COLOUR.sub('', text).rstrip()}\n{fence}" if text.strip() else ""
