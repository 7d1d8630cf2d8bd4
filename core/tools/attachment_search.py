"""`search_attachments`: passages ranked by BM25, from an SQLite FTS5 index that is kept in memory."""

import asyncio
import re
import sqlite3
import threading
import unicodedata
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ..design.model import Attachment
from ..documents.attachments import Blobs
from ..documents.citations import urls_in
from ..documents.file_types import TABLES, suffix
from ..documents.sections import Section, cite, line_range, sections
from ..errors import BadInput
from .tool import Outcome, ToolContext, define

PASSAGE_CHARACTERS = 800
RESULTS = 4
MAX_QUERY_WORDS = 64
MAX_CACHED_CHARACTERS = 100_000_000

# These scripts put no spaces between words, so each character is indexed alone, and searched for in pairs.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# A footnote mark would otherwise be indexed as part of the word before it.
SUPERSCRIPTS = "¹²³\u2070-\u207f"
# Accents, and the points of Hebrew, Arabic and Syriac. The vowel signs of Indic scripts and of Thai are letters.
OPTIONAL_MARK = re.compile(
    "[\u0300-\u036f\u0483-\u0487\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    "\u06d6-\u06ed\u0730-\u074a\u093c\u0951-\u0954\u1dc0-\u1dff\u00ad\u200c\u200d]"
)
VARIANTS = str.maketrans("øłđħıٱىیک", "oldhiاييك")
"""Letters whose mark Unicode does not take apart, and those that are typed for one another."""

Key = tuple[tuple[str, str], ...]


class _Index:
    """One index for all of a step's attachments, because ranks from separate ones cannot be compared."""

    def __init__(self, attachments: Sequence[Attachment], blobs: Blobs) -> None:
        self._passages = [
            passage for item in attachments for passage in passages(item.name, blobs.get(item.text).decode())
        ]
        self.size = sum(len(text) for _, text in self._passages)
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            "CREATE VIRTUAL TABLE passage USING fts5(source, body, content='',"
            """ tokenize="porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'")"""
        )
        self._db.executemany(
            "INSERT INTO passage (rowid, source, body) VALUES (?, ?, ?)",
            (
                (row, _spaced(source), _spaced(text + _rejoined(text)))
                for row, (source, text) in enumerate(self._passages)
            ),
        )

    def best(self, terms: list[str]) -> list[tuple[str, str]]:
        # Quoted, a word is never taken for an operator.
        match = " OR ".join(f'"{term}"' for term in terms)
        query = "SELECT rowid FROM passage WHERE passage MATCH ? ORDER BY bm25(passage, 0.5, 1.0), rowid LIMIT ?"
        return [self._passages[row] for (row,) in self._db.execute(query, (match, RESULTS))]

    def close(self) -> None:
        self._db.close()


_indexes: OrderedDict[Key, _Index] = OrderedDict()
_lock = threading.Lock()


def search(query: str, attachments: Sequence[Attachment], blobs: Blobs) -> list[tuple[str, str]]:
    """The best matches, as (citation, passage) pairs."""
    terms = _terms(query)
    if not terms:
        raise BadInput("The query has no words. Give a few that the passage would hold.")
    key = tuple((item.name, item.text) for item in attachments)
    with _lock:
        if key not in _indexes:
            _indexes[key] = _Index(attachments, blobs)
        _indexes.move_to_end(key)
        while len(_indexes) > 1 and sum(index.size + 1_000_000 for index in _indexes.values()) > MAX_CACHED_CHARACTERS:
            _indexes.popitem(last=False)[1].close()
        return _indexes[key].best(terms)


def passages(name: str, text: str) -> Iterator[tuple[str, str]]:
    table = suffix(name) in TABLES
    for section in sections(name, text):
        header = _header(section) if table else -1
        for first, last, body in _chunks(section):
            if table and first > section.start + header:
                body = f"{section.lines[header][:PASSAGE_CHARACTERS]}\n{body}"
            elif names := _column_names(section, first):
                body = f"{names[:PASSAGE_CHARACTERS]}\n{body}"
            yield cite(name, section.place or line_range(first, last)), body


def _column_names(section: Section, line: int) -> str:
    """The header of the Markdown table that this line lies in, if that is further up."""
    at = line - section.start
    if not section.lines[at].startswith("|"):
        return ""
    rows = list(takewhile(lambda row: row.startswith("|"), (section.lines[up] for up in range(at - 1, -1, -1))))
    return rows[-1] if rows else ""


def _header(section: Section) -> int:
    """The index of a table's header: its first mostly filled row, since a title may stand above it."""
    top = [re.sub(r'"[^"]*"', "_", line) for line in section.lines[:10]]
    separator = max(",;\t|", key="".join(top).count)
    filled = [sum(bool(cell.strip()) for cell in line.split(separator)) for line in top]
    return next((row for row, cells in enumerate(filled) if cells > max(filled) / 2), 0)


def _chunks(section: Section) -> Iterator[tuple[int, int, str]]:
    pending: list[str] = []
    size, first, last = 0, section.start, section.start
    for number, line in enumerate(section.lines, section.start):
        long = len(line) > PASSAGE_CHARACTERS
        for piece in (
            re.findall(rf".{{1,{PASSAGE_CHARACTERS}}}(?:\s|$)|.{{{PASSAGE_CHARACTERS}}}", line) if long else [line]
        ):
            if size + len(piece) > PASSAGE_CHARACTERS and size > PASSAGE_CHARACTERS // 8:
                if body := "\n".join(pending).strip():
                    yield first, last, body
                pending, size, first = [], 0, number
            pending.append(piece)
            size, last = size + len(piece) + 1, number
    if body := "\n".join(pending).strip():
        yield first, last, body


def _spaced(text: str) -> str:
    return text if text.isascii() else re.sub(f"[{UNSPACED}]", r" \g<0> ", _unmarked(text))


def _unmarked(text: str) -> str:
    """Without optional marks, and with ligatures and other forms of a letter spelt out."""
    plain = unicodedata.normalize("NFKD", re.sub(f"[{SUPERSCRIPTS}]+", r" \g<0> ", text)).casefold()
    return unicodedata.normalize("NFC", OPTIONAL_MARK.sub("", plain)).translate(VARIANTS)


def _rejoined(text: str) -> str:
    """The words that are hyphenated across lines, rejoined so that a search finds them."""
    return "".join(f" {head}{tail}" for head, tail in re.findall(r"\b(\w+)-\n(\w+)", text)) if "-\n" in text else ""


def _terms(query: str) -> list[str]:
    terms = []
    for run, word in re.findall(rf"([{UNSPACED}]+)|([^\s\"\x00{UNSPACED}]+)", _unmarked(query)):
        if run:
            terms += [" ".join(run[at : at + 2]) for at in range(max(len(run) - 1, 1))]
        elif re.search(r"\w", word):
            # "year-end" or "Anna's" is looked for whole, and by its parts.
            terms += [word.strip(".,;:!?()"), *(part for part in re.split(r"[-/_,'’]", word) if len(part) > 2)]
    return list(dict.fromkeys(terms))[:MAX_QUERY_WORDS]


async def _search(context: ToolContext, query: str) -> Outcome:
    attachments = [item for item in context.attachments if item.text]
    if not attachments:
        raise BadInput("This step has no attachments to search.")
    found = await asyncio.to_thread(search, query, attachments, context.blobs)
    searched = tuple(item.name for item in attachments)
    if not found:
        return Outcome(text="No passage holds any of these words. Try others.", consulted=searched)
    text = "\n\n".join(f"{source}\n{body}" for source, body in found)
    sources = tuple(dict.fromkeys([*(source for source, _ in found), *urls_in(text)]))
    return Outcome(text=text, sources=sources, consulted=searched)


SEARCH_ATTACHMENTS = define("search_attachments", "Find passages in the attachments by keywords.", _search)
