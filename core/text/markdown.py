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

from ..values import fingerprint
from .figures import split_at

BRACKETED = re.compile(r"(\[[^\[\]\n]+\])")
CITATION = Markup('<button class="citation" popovertarget="{0}">{1}</button>')
PASSAGE = Markup('<div class="passage" id="{0}" popover><b>{1}</b><pre>{2}</pre></div>')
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
    body = Markup(_markdown.render(text, {"marks": marks}))
    return body + Markup().join(
        PASSAGE.format(_id(*cited), cited[0][1:-1], cited[1]) for cited in marks.passages.items()
    )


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


def _id(citation: str, passage: str) -> str:
    return f"passage-{fingerprint(citation, passage)}"


def _image(_: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]) -> str:
    marks, label, address = env["marks"], tokens[index].content, str(tokens[index].attrs["src"])
    if path := picture_path(address, marks.pictures):
        return str(Markup('<img src="{0}" alt="{1}">').format(marks.pictures[path], label or path))
    return str(escape(f"![{label}]({address})"))


def _text(_: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]) -> str:
    marks: Marks = env["marks"]
    return "".join(
        CITATION.format(_id(piece, marks.passages[piece]), piece) if piece in marks.passages else _marked(piece, marks)
        for piece in BRACKETED.split(tokens[index].content)
    )


def _marked(text: str, marks: Marks) -> str:
    pieces = enumerate(split_at(text, marks.figures))
    return "".join(MARK.format(piece) if at % 2 else escape(piece) for at, piece in pieces)


_markdown = MarkdownIt("js-default", {"breaks": True})
_markdown.add_render_rule("image", _image)
_markdown.add_render_rule("text", _text)
