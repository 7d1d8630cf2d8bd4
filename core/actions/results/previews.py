"""Prepares a run's texts and files for display: pictures, cited passages and document previews."""

import asyncio
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain

from ...design.model import Attachment
from ...documents.attachments import Blobs, extracted_text
from ...documents.citations import cited_passages, cited_span, citing_claims
from ...documents.file_types import HEADED, PICTURES, PROSE, RenderedPage, suffix
from ...documents.opened import OpenedFile, open_files, scaled_down
from ...documents.reader_process import Reader
from ...documents.sections import page_at, sections, without_place_marks
from ...reports.delivery import Delivery
from ...tables.reading import csv_rows
from ...text.figures import split_at
from ...text.markdown import Marks, with_highlight, with_pictures
from ...text.quotes import Span
from ...text.relevance import sentence_spans
from ...tools.sandbox import pages
from ..action_context import ActionContext

MAX_PICTURES = 20


@dataclass(frozen=True)
class SourceView:
    name: str
    page: int | None
    html: str = ""
    rendered: RenderedPage | None = None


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

    def text(self, extracted: str) -> str:
        """A document's extracted text as Markdown, in which a table needs an empty line on either side."""
        return re.sub(r"^\|.*\n(?=[^|\n])|^[^|\n].*\n(?=\|)", r"\g<0>\n", extracted, flags=re.M)

    def missing_for_pages(self, path: str) -> str:
        """What to install to see this file as pages, or an empty string."""
        return pages.missing(path)

    def pdf(self, path: str, blob: str) -> bytes:
        return asyncio.run(pages.as_pdf(path, self._blobs.get(blob)))

    def page(self, path: str, blob: str, number: int) -> tuple[bytes, int]:
        """Returns one page of a document as a picture, and the page count."""
        page = _page(self._blobs.hold(self.pdf(path, blob)), number, "", self._blobs)
        return b64decode(page.picture), page.pages

    def source(self, attachment: Attachment, span: Span | None, page: int | None = None) -> SourceView:
        """An attachment at a passage: a PDF's own page, or else its text. `page` turns to another page."""
        name, text = attachment.name, extracted_text(attachment, self._blobs)
        own_page = page_at(name, text, span[0]) if span else None
        if suffix(name) != ".pdf":
            return SourceView(
                name, own_page, html=with_highlight(text, span, is_markdown=suffix(name) in HEADED | {".pptx"})
            )
        number = page or own_page or 1
        quote = without_place_marks(name, text)[slice(*span)] if span and number == own_page else ""
        return SourceView(name, number, rendered=_page(attachment.original, number, quote, self._blobs))

    def cited(
        self, citation: str, claim: str, attachments: Sequence[Attachment]
    ) -> Iterator[tuple[Attachment, Span | None]]:
        """Each attachment that a citation names, with the passage that bears on the `claim` before it."""
        named = {item.name: item for item in attachments}
        for _, name, place in citing_claims(citation, named):
            yield named[name], cited_span(claim, name, extracted_text(named[name], self._blobs), place)

    def figure_sentences(self, delivery: Delivery) -> dict[str, str]:
        """Each marked figure with its first sentence, from the result or else from a document of the run."""
        documents = (
            self.opened(path, blob).text or "" for path, blob in delivery.files.items() if suffix(path) in PROSE
        )
        found = dict.fromkeys(delivery.figures_to_check or (), "")
        for text in chain([delivery.result or ""], documents):
            for sentence in (text[start:end] for start, end in sentence_spans(text)):
                found |= {one: sentence.strip() for one in split_at(sentence, found)[1::2] if not found[one]}
            if all(found.values()):
                break
        return found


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
def _page(blob: str, number: int, quote: str, blobs: Blobs) -> RenderedPage:
    with Reader() as reader:
        return reader.page_of(blobs.get(blob), number, quote)
