"""The parts in which attachments are read, and the passages in them that code can point a model to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...documents.gaps import has_unread_text
from ...documents.sections import page_at, split_text, without_place_marks
from ...text.quotes import Span, find_quote
from ...text.relevance import closest_sentences, sentence_spans
from ...text.strings import one_line
from ...text.tokens import tokens
from ..active_step import ActiveStep
from .cells import Cell

CODE = re.compile(r"\b(?=[A-Z/-]*\d{3})[A-Z]+[A-Z\d/-]*\d[A-Z\d]*\b")
"""An identifier such as INV-2041."""
MAX_CODES = 8
PASSAGE_WIDTH = 400
PASSAGE_SENTENCES = 3
PASSAGE_TOKENS = 120
TAIL_CHARACTERS = 200


@dataclass(frozen=True)
class Document:
    name: str
    text: str

    @cached_property
    def searchable(self) -> str:
        return without_place_marks(self.name, self.text)


@dataclass(frozen=True)
class Piece:
    document: Document
    text: str
    start: int
    """About where it lies in the document, since a piece may repeat a header from further up."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def split(self, most_tokens: int) -> Iterator["Piece"]:
        if (size := tokens(self.text)) <= most_tokens:
            yield self
            return
        start = self.start
        for text in split_text(self.document.name, self.text, max(16, len(self.text.encode()) * most_tokens // size)):
            piece = _piece(self.document, text, start)
            start = piece.start
            yield piece


@dataclass(frozen=True)
class Part:
    """What one call is shown: short attachments together, or a piece of a long one."""

    pieces: tuple[Piece, ...]

    @property
    def tokens(self) -> int:
        return sum(tokens(piece.text) for piece in self.pieces)

    @property
    def is_whole(self) -> bool:
        return all(piece.text == piece.document.text for piece in self.pieces)

    @property
    def has_unread_text(self) -> bool:
        return any(has_unread_text(piece.document.name, piece.text) for piece in self.pieces)

    def halves(self) -> list["Part"]:
        return _packed(self.pieces, self.tokens * 3 // 5)

    def holds(self, cell: Cell) -> bool:
        at = cell.span[0] if cell.span else -1
        return any(one.document.name == cell.attachment and one.start <= at < one.end for one in self.pieces)

    def locate(self, quote: str) -> tuple[Document, Span, int | None] | None:
        """The quote's document, its span there, and its page."""
        windows = [(piece.document, piece.start, piece.end) for piece in self.pieces]
        for document, start, end in (*windows, *((one, 0, len(one.text)) for one, *_ in windows if not self.is_whole)):
            if span := find_quote(quote, document.searchable[start:end]):
                span = start + span[0], start + span[1]
                return document, span, page_at(document.name, document.text, span[0])
        return None


def parts_of(step: ActiveStep, most_tokens: int) -> list[Part]:
    item, pieces = step.assignment.item, []
    for one in (one for one in step.assignment.attachments if not one.is_reference):
        text = step.workspace.text_of(one)
        whole = step.workspace.text_of(item.attachments[0]) if item and item.text and item.attachments else text
        pieces.append(_piece(Document(one.name, whole), text, 0))
    return _packed(pieces, most_tokens)


def _piece(document: Document, text: str, after: int) -> Piece:
    tail = text[-TAIL_CHARACTERS:]
    end = document.text.find(tail, after + max(0, len(text) // 2 - len(tail))) + len(tail)
    return Piece(document, text, 0 if text == document.text else max(after, end - len(text)))


def _packed(pieces: Sequence[Piece], most_tokens: int) -> list[Part]:
    groups: list[list[Piece]] = [[]]
    for piece in (small for whole in pieces for small in whole.split(most_tokens)):
        is_cut = any(one.document is piece.document for one in groups[-1])
        if is_cut or (groups[-1] and Part((*groups[-1], piece)).tokens > most_tokens):
            groups.append([])
        groups[-1].append(piece)
    return [Part(tuple(group)) for group in groups]


def passage_of(part: Part, cell: Cell, others: Sequence[Cell]) -> Part | None:
    """The sentence of a row's first cell, and what follows in its paragraph before any other row."""
    piece = next((one for one in part.pieces if one.document.name == cell.attachment), None)
    if not (piece and cell.span):
        return None
    (start, end), text = cell.span, piece.document.searchable
    later = [one.span[0] for one in others if one.attachment == cell.attachment and one.span and one.span[0] >= end]
    rest = text[start : min(later, default=len(text))][: 2 * PASSAGE_WIDTH].partition("\n\n")[0]
    ends = [
        start + stop for _, stop in sentence_spans(rest)[:PASSAGE_SENTENCES] if tokens(rest[:stop]) <= PASSAGE_TOKENS
    ]
    return Part((Piece(piece.document, text[start : max([end, *ends])].rstrip(), start),))


def likely_rows(part: Part, query: str) -> list[str]:
    """Sentences to show again before the questions, since a small model finds few rows in a long text by itself."""
    found = []
    for piece in part.pieces:
        coded = [span for span in sentence_spans(piece.text) if CODE.search(piece.text, *span)]
        spans = coded[:MAX_CODES] or closest_sentences(query, piece.text, PASSAGE_SENTENCES)
        found += [one_line(piece.text[start:end], PASSAGE_WIDTH) for start, end in spans]
    return found if 3 * sum(map(tokens, found)) < part.tokens else []


def unlisted_codes(part: Part, first_cells: Sequence[Cell]) -> dict[str, Piece]:
    """The identifiers that have the shape of a listed one and are not listed, each with its sentence."""
    listed = {code for cell in first_cells for code in CODE.findall(str(cell.value))}
    shapes, missed = set(map(_shape, listed)), dict[str, Piece]()
    for piece in part.pieces if listed else ():
        for start, end in sentence_spans(piece.text):
            for code in CODE.findall(piece.text, start, end):
                if code not in listed and _shape(code) in shapes:
                    missed.setdefault(code, Piece(piece.document, piece.text[start:end], piece.start + start))
    return missed


def _shape(code: str) -> str:
    return re.sub(r"\d", "0", re.sub("[A-Z]", "A", code))
