"""Prepares a run's texts and files for display: pictures, cited passages and document previews."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache, lru_cache

from ...design.model import Attachment
from ...documents.attachments import Blobs, extracted_text
from ...documents.citations import cited_passages
from ...documents.file_types import PICTURES, suffix
from ...documents.opened import OpenedFile, open_files, scaled_down
from ...documents.reader_process import Reader
from ...documents.sections import sections
from ...reports.delivery import Delivery
from ...tables.reading import csv_rows
from ...text.markdown import Marks, with_pictures
from ..action_context import ActionContext

MAX_PICTURES = 20


class Previews:
    """Checks no access rights: blob ids come from `Inspection`, so only users who may see the run know them."""

    def __init__(self, context: ActionContext) -> None:
        self._blobs = context.store.blobs

    def result(self, delivery: Delivery) -> tuple[str, Marks]:
        """Returns the result's text, with any pictures that it does not embed appended."""
        marks = self.marks(delivery.result or "", delivery.files, delivery.attachments, delivery.figures_to_check)
        return with_pictures(delivery.result or "", marks.pictures), marks

    def marks(
        self, text: str, files: Mapping[str, str], attachments: tuple[Attachment, ...], figures: tuple[str, ...] | None
    ) -> Marks:
        made = sorted((path for path in files if suffix(path) in PICTURES), key=lambda path: (path not in text, path))
        pictures = {path: _data_url(files[path], self._blobs) for path in made[:MAX_PICTURES]}
        cited = _passages(text, attachments, self._blobs)
        return Marks({path: address for path, address in pictures.items() if address}, cited, figures or ())

    def opened(self, path: str, blob: str) -> OpenedFile:
        return _opened(path, blob, self._blobs)

    def sheets(self, path: str, text: str) -> dict[str, list[list[str]]]:
        """Splits a workbook's extracted text into rows, by sheet."""
        return {part.place: list(csv_rows("\n".join(part.lines).strip())) for part in sections(path, text)}

    def page(self, blob: str, number: int) -> tuple[bytes, int]:
        """Returns one page of a PDF as a picture, and the page count."""
        return _page(blob, number, self._blobs)


# Cached, since a page asks for these on every redraw.
@lru_cache(maxsize=2 * MAX_PICTURES)
def _data_url(blob: str, blobs: Blobs) -> str:
    picture = scaled_down(blobs.get(blob))
    return f"data:{picture.media_type};base64,{b64encode(picture.data).decode()}" if picture else ""


@lru_cache(maxsize=32)
def _passages(text: str, attachments: tuple[Attachment, ...], blobs: Blobs) -> dict[str, str]:
    named = {item.name: item for item in attachments}
    return cited_passages(text, named, cache(lambda name: extracted_text(named[name], blobs)))


@lru_cache(maxsize=8)
def _opened(path: str, blob: str, blobs: Blobs) -> OpenedFile:
    return open_files({path: blobs.get(blob)})[path]


@lru_cache(maxsize=16)
def _page(blob: str, number: int, blobs: Blobs) -> tuple[bytes, int]:
    with Reader() as reader:
        return reader.page_of(blobs.get(blob), number)
