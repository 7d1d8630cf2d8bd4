"""Word and PowerPoint files from before 2007, and OpenDocument slides. LibreOffice converts them to today's formats.

Two libraries that read them directly lost clause numbers and notes, or ran deleted text and superscripts into the rest.
"""

import asyncio
from collections.abc import Iterator
from dataclasses import replace

from ....errors import BadInput, StudioError
from ....tools.sandbox import pages
from ...file_types import suffix
from ..limits import Source
from ..text_marks import Part
from . import odt, pptx
from .package import COMPOUND_FILE

READERS = {".doc": (".odt", odt.read), ".ppt": (".pptx", pptx.read), ".odp": (".pptx", pptx.read)}
"""Not .docx, which LibreOffice 7 writes as malformed XML for some documents."""
SIGNATURES = (COMPOUND_FILE + b"\xa1\xb1\x1a\xe1", b"PK", b"{\\rtf", b"<", b"\xef\xbb\xbf<", b"MIME-Version")
"""Programs also give the name .doc to RTF and HTML. LibreOffice would take anything else for plain text."""


def read(source: Source) -> Iterator[Part]:
    ending, read_converted = READERS[suffix(source.name)]
    advice = f"Save it as {'.docx' if ending == '.odt' else ending}, and attach that."
    if not source.data.lstrip().startswith(SIGNATURES):
        raise ValueError("not an Office file")
    if pages.missing(source.name):
        raise BadInput(f"'{source.name}' is in a format that is read only with LibreOffice and the sandbox. {advice}")
    try:
        converted = asyncio.run(pages.converted(source.name, source.data, ending))
    except StudioError:
        raise BadInput(f"'{source.name}' is broken or locked, so LibreOffice could not open it. {advice}") from None
    return read_converted(replace(source, data=converted))
