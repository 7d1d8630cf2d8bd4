"""Markdown from models, as HTML in which raw tags, dollar signs and images stay the text that they were."""

from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape


def _image_as_text(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return str(escape(f"![{tokens[index].content}]({tokens[index].attrs['src']})"))


_markdown = MarkdownIt("js-default", {"breaks": True})
_markdown.add_render_rule("image", _image_as_text)


def rendered(text: str) -> Markup:
    return Markup(_markdown.render(text))
