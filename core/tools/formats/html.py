"""Saved web pages."""

from collections.abc import Iterator

from ...text import decode
from ..gaps import encoding_mark
from ..markup import markdown
from .limits import Source
from .notation import Part


def read(source: Source) -> Iterator[Part]:
    yield "", encoding_mark(source.data) + markdown(decode(source.data))
