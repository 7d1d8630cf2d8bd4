"""Saved web pages."""

from collections.abc import Iterator

from ...text import decode
from ..markup import markdown
from .limits import Source
from .notation import Part


def read(source: Source) -> Iterator[Part]:
    yield "", markdown(decode(source.data))
