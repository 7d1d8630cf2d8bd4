"""Renders models' Markdown as safe HTML: raw tags and external images stay literal text."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import normpath
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup, escape

from .equations import EQUATION, Equation, as_mathml, equation_in
from .figures import split_at
from .words import is_right_to_left

BRACKETED = re.compile(r"([\[【][^\[\]【】\n]+[\]】])")
CITATION = Markup('<button class="citation">{0}</button>')
HIGHLIGHT_START, HIGHLIGHT_END = "\ue000", "\ue001"
RUN_OF_TEXT = re.compile(r"(?!\d+[.)] )[^\s|*_`#>\[\]-][^\n|*`\[\]]*")
"""A stretch of Markdown that a mark can be put around without breaking a list, a table or a link."""
STARS = re.compile(r"(?<=([^\s*\\]))\*+(?=([^\s*]))")
RARE_LETTERS = range(0x20000, 0x2A6D7)
"""Not private-use characters, which pandoc takes for punctuation."""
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


class Prepared(NamedTuple):
    """Markdown as every parser gets it, so that the page and the exports agree. Unused characters hold places in it."""

    text: str
    equations: dict[str, Equation]
    """By the character that holds each one's place."""
    originals: dict[int, str]
    """For `str.translate`, to restore what is left of those characters after parsing, as in code."""


def prepared(text: str) -> Prepared:
    used = set(text)
    unused = (character for character in map(chr, RARE_LETTERS) if character not in used)
    joiner, equations = next(unused, ""), dict[str, Equation]()

    def set_aside(found: re.Match[str]) -> str:
        if (equation := equation_in(found)) and (place := next(unused, "")):
            equations[place] = equation
            return place
        return found[0]

    def join(stars: re.Match[str]) -> str:
        # CommonMark takes stars between punctuation and a letter for text. Chinese and Japanese have no space to add.
        is_wide = any(unicodedata.east_asian_width(one) in "WF" for one in stars.groups())
        before, after = (joiner * (is_wide and unicodedata.category(one)[0] in "PS") for one in stars.groups())
        return before + stars[0] + after

    text = STARS.sub(join, EQUATION.sub(set_aside, text))
    originals = {ord(place): one.source for place, one in equations.items()} | dict.fromkeys(map(ord, joiner), "")
    return Prepared(text, equations, originals)


def rendered(text: str, marks: Marks = NO_MARKS, typesets: bool = True) -> Markup:
    """Equations are MathML if it `typesets`, and else as they were written."""
    text, equations, originals = prepared(text)
    typeset = {ord(place): as_mathml(one) for place, one in equations.items() if typesets}
    html = _markdown.render(text, {"marks": marks, "typeset": typeset})
    return Markup(html.translate({place: escape(original) for place, original in originals.items()}))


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
    verbatim = Markup('<div class="verbatim" dir="auto">{0}</div>')
    html = rendered(shown, typesets=False) if is_markdown else verbatim.format(shown)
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
        else _marked(piece, marks).translate(env["typeset"])
        for piece in BRACKETED.split(tokens[index].content)
    )


def _marked(text: str, marks: Marks) -> str:
    pieces = enumerate(split_at(text, marks.figures))
    return "".join(MARK.format(piece) if at % 2 else escape(piece) for at, piece in pieces)


def _set_directions(state: StateCore) -> None:
    """A paragraph, list or table runs in the direction of most of its letters."""
    texts: list[str] = []
    for token in state.tokens:
        if token.level == 0 and token.nesting == 1:
            block, texts = token, []
        texts += (child.content for child in token.children or () if child.type == "text")
        if token.level == 0 and token.nesting == -1 and is_right_to_left("".join(texts)):
            block.attrSet("dir", "rtl")


_markdown = MarkdownIt("js-default", {"breaks": True})
_markdown.core.ruler.push("directions", _set_directions)
_markdown.add_render_rule("image", _image)
_markdown.add_render_rule("text", _text)
