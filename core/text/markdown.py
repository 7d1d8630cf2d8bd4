"""Renders models' Markdown as safe HTML: raw tags, dollar signs and external images stay literal text."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import normpath
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from .figures import split_at

BRACKETED = re.compile(r"([\[【][^\[\]【】\n]+[\]】])")
CITATION = Markup('<button class="citation">{0}</button>')
HIGHLIGHT_START, HIGHLIGHT_END = "\ue000", "\ue001"
RUN_OF_TEXT = re.compile(r"(?!\d+[.)] )[^\s|*_`#>\[\]-][^\n|*`\[\]]*")
"""A stretch of Markdown that a mark can be put around without breaking a list, a table or a link."""
CONTEXT_CHARACTERS = 30_000
MARK = Markup('<mark title="This figure was not found in the sources.">{0}</mark>')


@dataclass(frozen=True)
class Marks:
    """A run's annotations for its text: pictures, cited passages and unsupported figures."""

    pictures: Mapping[str, str] = field(default_factory=dict)
    """The `data:` URL of each picture that the run made, by path. No other picture is shown."""
    passages: Mapping[str, str] = field(default_factory=dict)
    """The cited passages, keyed by the citation as written."""
    figures: Collection[str] = ()
    """The figures that the user should check."""


NO_MARKS = Marks()


def rendered(text: str, marks: Marks = NO_MARKS) -> Markup:
    return Markup(_markdown.render(text, {"marks": marks}))


def with_highlight(text: str, span: tuple[int, int] | None, is_markdown: bool) -> Markup:
    """A document as HTML, with the span in `mark` elements. Of a long one, only the part around the span."""
    start, end = span or (0, 0)
    first = text.rfind("\n", 0, max(0, start - CONTEXT_CHARACTERS)) + 1
    text = text.translate({ord(HIGHLIGHT_START): " ", ord(HIGHLIGHT_END): " "})
    before, after = text[max(first, start - 2 * CONTEXT_CHARACTERS) : start], text[end : end + CONTEXT_CHARACTERS]
    marked = (RUN_OF_TEXT if is_markdown else re.compile(".+")).sub(
        rf"{HIGHLIGHT_START}\g<0>{HIGHLIGHT_END}", text[start:end]
    )
    shown = "…\n\n" * (len(before) < start) + before + marked + after + "\n\n…" * (end + len(after) < len(text))
    html = rendered(shown) if is_markdown else Markup('<div class="verbatim">{0}</div>').format(shown)
    return html.replace(HIGHLIGHT_START, Markup('<mark class="quote">')).replace(HIGHLIGHT_END, Markup("</mark>"))


def picture_path(address: str, paths: Collection[str]) -> str | None:
    """Resolve an image's address to one of `paths`. Models may write it as a sandbox path."""
    path = normpath(unquote(address).removeprefix("sandbox:")).removeprefix("/step/")
    return path if path in paths else None


def with_pictures(text: str, paths: Collection[str]) -> str:
    """Append the pictures that the text does not already show."""
    tokens = (child for token in _markdown.parse(text) for child in token.children or ()) if paths else ()
    shown = {picture_path(str(token.attrs["src"]), paths) for token in tokens if token.type == "image"}
    return "\n\n".join(
        [close_open_blocks(text) if paths else text, *(f"![](<{path}>)" for path in paths if path not in shown)]
    )


def close_open_blocks(text: str) -> str:
    """Close an unterminated code block or HTML comment, which would swallow all that follows."""
    fences = re.findall(r"(?m)^ {0,3}(`{3,}|~{3,})", text)
    is_in_comment = text.rfind("<!--") > text.rfind("-->")
    return text + (f"\n{fences[-1]}" if len(fences) % 2 else "\n-->" if is_in_comment else "")


def _image(_: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]) -> str:
    marks, label, address = env["marks"], tokens[index].content, str(tokens[index].attrs["src"])
    if path := picture_path(address, marks.pictures):
        return str(Markup('<img src="{0}" alt="{1}">').format(marks.pictures[path], label or path))
    return str(escape(f"![{label}]({address})"))


def _text(_: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]) -> str:
    marks: Marks = env["marks"]
    return "".join(
        CITATION.format(piece)
        if f"[{piece[1:-1]}]" in marks.passages and BRACKETED.fullmatch(piece)
        else _marked(piece, marks)
        for piece in BRACKETED.split(tokens[index].content)
    )


def _marked(text: str, marks: Marks) -> str:
    pieces = enumerate(split_at(text, marks.figures))
    return "".join(MARK.format(piece) if at % 2 else escape(piece) for at, piece in pieces)


_markdown = MarkdownIt("js-default", {"breaks": True})
_markdown.add_render_rule("image", _image)
_markdown.add_render_rule("text", _text)
