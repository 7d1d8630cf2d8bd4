"""Reads and writes documents with pandoc, which is sandboxed and loads no URL or path that a model wrote."""

import json
import re
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from ...errors import StudioError
from ...text.equations import Equation
from ...text.figures import split_at
from ...text.markdown import Marks, picture_path, prepared
from ...text.words import is_right_to_left

Node = dict[str, Any]
"""An element of pandoc's syntax tree: its type is "t", and its content "c"."""
SECONDS = 120
MARKDOWN = (
    "gfm+hard_line_breaks+implicit_figures"
    "-tex_math_dollars-tex_math_gfm-yaml_metadata_block-emoji-alerts-gfm_auto_identifiers"
)
LINK_SCHEMES = ("http://", "https://", "mailto:")
MISSING = (
    "Word and PDF need the 'export' extra. Run `make install`, or `pip install -r requirements-export.txt`. "
    "Markdown and HTML work without it."
)
RIGHT_TO_LEFT = [["dir", "rtl"], ["typst:width", "100%"]]
LATIN_WORDS = re.compile(r"([A-Za-zÀ-ɏ](?:[ -ɏ]*[0-9A-Za-zÀ-ɏ])?)")
BASE_IN_PARENTHESES = re.compile(r"(?<!\\left)(?<![Bb]ig)(?<!ig[gl])\(((?:[^()]|\([^()]*\))*)\)(?=[\^_])")
"""pandoc would raise the closing parenthesis alone to the power, which LibreOffice shows as an error."""


def parsed(markdown: str, marks: Marks) -> Node:
    """Highlights `marks.figures`. An image that is not in `marks.pictures` stays text."""
    text, equations, originals = prepared(markdown)
    tree: Node = json.loads(_pandoc(text.encode(), "--from", MARKDOWN, "--to", "json"))
    blocks = _sanitised(tree["blocks"], marks.pictures)
    if equations:
        places = re.compile(f"([{''.join(equations)}])")
        blocks = _with_parts(blocks, places.split, lambda place: _math(equations[place]))
    blocks = _restored(blocks, originals)
    if figures := marks.figures:
        blocks = _with_parts(blocks, lambda text: split_at(text, figures), lambda one: _span([_word(one)], "mark"))
    return tree | {"blocks": blocks}


def written(tree: Node, format_: str, *options: str) -> bytes:
    source = json.dumps(tree).encode()
    return _pandoc(source, "--from", "json", "--to", format_, "--syntax-highlighting", "none", *options)


def raw(format_: str, source: str) -> Node:
    return {"t": "RawBlock", "c": [format_, source]}


def with_directions(blocks: Sequence[Node]) -> Iterator[Node]:
    """A paragraph, list or table runs in the direction of most of its letters."""
    for is_reversed, run in groupby(blocks, lambda block: is_right_to_left(text_of(block))):
        if is_reversed:  # Word would reverse the order of Latin words too
            inner = _with_parts(list(run), LATIN_WORDS.split, lambda one: _span([_word(one)], dir="ltr"))
            above = [["typst:above", "2.2em"]] if inner[0]["t"] == "Header" else []
            yield {"t": "Div", "c": [["", [], RIGHT_TO_LEFT + above], [raw("typst", "#set text(dir: rtl)"), *inner]]}
        else:
            yield from run


def text_of(node: Any) -> str:
    match node:
        case {"t": "Str", "c": str(text)} | {"t": "Code", "c": [_, str(text)]}:
            return text
        case {"t": "Math", "c": [_, tex]}:  # about as wide, and as unbreakable
            return re.sub(r"\\[A-Za-z]+|\s+", "0", re.sub("[{}^_]", "", tex))
        case {"t": "Space" | "SoftBreak" | "LineBreak" as kind}:
            return "\n" if kind == "LineBreak" else " "
        case {"t": kind, "c": content} if kind != "Note":
            return text_of(content)
        case list():
            return "".join(map(text_of, node))
    return ""


def _pandoc(stdin: bytes, *options: str) -> bytes:
    try:
        import pypandoc
    except ImportError:
        raise StudioError(MISSING) from None
    command = [pypandoc.get_pandoc_path(), "--sandbox", "--output", "-", *options]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise StudioError(f"The result was not converted within {SECONDS} seconds. Export it as Markdown.") from None
    if done.returncode:
        raise StudioError(f"pandoc could not convert the result: {done.stderr.decode(errors='replace')[-300:]}")
    return done.stdout


def _sanitised(node: Any, pictures: Mapping[str, str]) -> Any:
    match node:
        case {"t": "Figure", "c": [_, _, [{"c": [{"t": "Image", "c": [_, _, [address, _]]}] as inlines}]]} if (
            not picture_path(address, pictures)
        ):
            return {"t": "Para", "c": _sanitised(inlines, pictures)}  # in Word, a figure of text would be a table
        case {"t": "Image", "c": [attributes, label, [address, _]]}:
            if path := picture_path(address, pictures):
                return {"t": "Image", "c": [attributes, _sanitised(label, {}), [pictures[path], ""]]}
            return _span([_word("!["), *_sanitised(label, {}), _word(f"]({address})")])
        case {"t": "Link", "c": [_, label, [address, _]]} if not address.lower().startswith(LINK_SCHEMES):
            return _span(_sanitised(label, pictures))
        case {"t": "RawInline", "c": [_, text]}:
            return {"t": "LineBreak"} if text.replace(" ", "") in ("<br>", "<br/>") else _word(text)
        case {"t": "RawBlock", "c": [_, text]}:
            return {"t": "Para", "c": [_word(text)]}
        case dict():
            return {key: _sanitised(value, pictures) for key, value in node.items()}
        case list():
            return [_sanitised(item, pictures) for item in node]
    return node


def _restored(node: Any, originals: Mapping[int, str]) -> Any:
    match node:
        case str():
            return node.translate(originals)
        case dict():
            return {key: _restored(value, originals) for key, value in node.items()}
        case list():
            return [_restored(item, originals) for item in node]
    return node


def _with_parts(node: Any, split: Callable[[str], Sequence[str]], part: Callable[[str], Node]) -> Any:
    """Splits each run of words, and makes a `part` of every second piece."""
    if isinstance(node, dict):
        return {key: _with_parts(value, split, part) for key, value in node.items()}
    if not isinstance(node, list):
        return node
    items = []
    for is_text, run in groupby(node, lambda item: isinstance(item, dict) and item.get("t") in ("Str", "Space")):
        nodes = list(run)
        if not is_text:
            items += [_with_parts(item, split, part) for item in nodes]
        elif (pieces := split(text_of(nodes)))[1:]:
            items += [part(text) if at % 2 else _word(text) for at, text in enumerate(pieces) if text]
        else:
            items += nodes
    return items


def _word(text: str) -> Node:
    return {"t": "Str", "c": " ".join(text.split("\n"))}


def _span(inlines: list[Any], *classes: str, **attributes: str) -> Node:
    return {"t": "Span", "c": [["", list(classes), [list(pair) for pair in attributes.items()]], inlines]}


def _math(equation: Equation) -> Node:
    tex = BASE_IN_PARENTHESES.sub(r"\\left(\1\\right)", equation.tex)
    return {"t": "Math", "c": [{"t": "InlineMath" if equation.is_inline else "DisplayMath"}, tex]}
