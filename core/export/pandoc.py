"""Markdown through pandoc, which runs in its sandbox and is handed no address or path that a model wrote."""

import json
import subprocess
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import Any

from ..errors import StudioError
from ..figures import split_at
from ..markdown import Marks, picture_path

SECONDS = 120
MARKDOWN = "gfm+hard_line_breaks+implicit_figures-tex_math_dollars-tex_math_gfm-yaml_metadata_block-emoji-alerts"
LINK_SCHEMES = ("http://", "https://", "mailto:")
MISSING = (
    "Word and PDF need the 'export' extra. Run `make install`, or `pip install -r requirements-export.txt`. "
    "Markdown and HTML work without it."
)


def converted(markdown: str, marks: Marks, format_: str) -> bytes:
    """An image that is not among the `marks` stays text, and their figures are highlighted."""
    tree = json.loads(_pandoc(markdown.encode(), "--from", MARKDOWN, "--to", "json"))
    tree["blocks"] = _highlighted(_inert(tree["blocks"], marks.pictures), marks.figures)
    return _pandoc(json.dumps(tree).encode(), "--from", "json", "--to", format_, "--syntax-highlighting", "none")


def _pandoc(given: bytes, *options: str) -> bytes:
    try:
        import pypandoc
    except ImportError:
        raise StudioError(MISSING) from None
    command = [pypandoc.get_pandoc_path(), "--sandbox", "--output", "-", *options]
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise StudioError(f"The result was not converted within {SECONDS} seconds. Export it as Markdown.") from None
    if done.returncode:
        raise StudioError(f"pandoc could not convert the result: {done.stderr.decode(errors='replace')[-300:]}")
    return done.stdout


def _inert(node: Any, pictures: Mapping[str, str]) -> Any:
    match node:
        case {"t": "Image", "c": [attributes, label, [address, _]]}:
            if path := picture_path(address, pictures):
                return {"t": "Image", "c": [attributes, _inert(label, {}), [pictures[path], ""]]}
            return _span([_word("!["), *_inert(label, {}), _word(f"]({address})")])
        case {"t": "Link", "c": [_, label, [address, _]]} if not address.lower().startswith(LINK_SCHEMES):
            return _span(_inert(label, pictures))
        case {"t": "RawInline", "c": [_, text]}:
            return {"t": "LineBreak"} if text.replace(" ", "") in ("<br>", "<br/>") else _word(text)
        case {"t": "RawBlock", "c": [_, text]}:
            return {"t": "Para", "c": [_word(text)]}
        case dict():
            return {key: _inert(value, pictures) for key, value in node.items()}
        case list():
            return [_inert(item, pictures) for item in node]
    return node


def _highlighted(node: Any, figures: Collection[str]) -> Any:
    if not figures or not isinstance(node, dict | list):
        return node
    if isinstance(node, dict):
        return {key: _highlighted(value, figures) for key, value in node.items()}
    items = []
    for is_text, run in groupby(node, lambda item: isinstance(item, dict) and item.get("t") in ("Str", "Space")):
        if is_text:  # a figure may span several words
            pieces = split_at("".join(item.get("c", " ") for item in run), figures)
            items += [_span([_word(text)], "mark") if at % 2 else _word(text) for at, text in enumerate(pieces) if text]
        else:
            items += [_highlighted(item, figures) for item in run]
    return items


def _word(text: str) -> dict[str, Any]:
    return {"t": "Str", "c": " ".join(text.split("\n"))}


def _span(inlines: list[Any], *classes: str) -> dict[str, Any]:
    return {"t": "Span", "c": [["", classes, []], inlines]}
