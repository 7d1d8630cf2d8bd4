"""The files of one attempt: those it received, those it wrote, and their extracted text and pictures."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from threading import Lock

from cachetools import LRUCache, cached

from ..design.checks import PAGED
from ..design.model import Attachment
from ..documents.attachments import Blobs
from ..documents.file_types import PICTURES, PROSE, TABLES, suffix
from ..documents.opened import OpenedFile, open_files, scaled_down, strip_markers
from ..documents.paths import ATTACHMENTS
from ..errors import StudioError
from ..llm.messages import Picture
from ..tools.sandbox import pages
from .assignment import Assignment

CACHED_CHARACTERS = 100_000_000
MAX_PICTURES = 8
MAX_DOCUMENTS_SEEN = 3


@cached(LRUCache(CACHED_CHARACTERS, getsizeof=len), key=lambda attachment, _: attachment.text, lock=Lock())
def text_of(attachment: Attachment, blobs: Blobs) -> str:
    """Cached, because every step needs it and reading a large attachment is slow."""
    return blobs.get(attachment.text).decode()


class Workspace:
    def __init__(self, assignment: Assignment, blobs: Blobs) -> None:
        self.written: dict[str, str | None] = dict(assignment.steering.written) if assignment.steering else {}
        """Blobs by path. None marks a deleted file."""
        self.attachment_texts = {item.name: text_of(item, blobs) for item in assignment.attachments}
        self.blobs = blobs
        self._assignment = assignment
        self._opened: dict[tuple[str, str], OpenedFile] = {}
        self._scaled: dict[str, Picture | None] = {}
        self._pages: dict[str, tuple[list[Picture], int]] = {}
        """By blob, a document's first pages, and how many it has."""

    @property
    def tables(self) -> dict[str, str]:
        """The texts of the attachments that are tables, by name."""
        return {name: text for name, text in self.attachment_texts.items() if suffix(name) in TABLES}

    @property
    def files(self) -> dict[str, str]:
        return {path: blob for path, blob in {**self._assignment.folder.files, **self.written}.items() if blob}

    @property
    def own_files(self) -> list[str]:
        return [path for path, blob in self.written.items() if blob]

    def largest_file_bytes(self) -> int:
        """Returns the size of the largest file or attachment."""
        blobs = [*self.files.values(), *(item.text for item in self._assignment.attachments)]
        return max((len(self.blobs.get(blob)) for blob in blobs), default=0)

    def text_of(self, attachment: Attachment) -> str:
        return text_of(attachment, self.blobs)

    async def open(self, paths: Iterable[str]) -> dict[str, OpenedFile]:
        files = self.files
        wanted = [(path, files[path]) for path in paths]
        if new := {path: self.blobs.get(blob) for path, blob in wanted if (path, blob) not in self._opened}:
            self._opened |= {
                (path, files[path]): one for path, one in (await asyncio.to_thread(open_files, new)).items()
            }
        return {path: self._opened[path, blob] for path, blob in wanted}

    async def prose(self, paths: Iterable[str]) -> dict[str, str]:
        """Returns the text of the prose documents among `paths`."""
        documents = await self.open(path for path in paths if suffix(path) in PROSE)
        return {path: strip_markers(path, one.text) for path, one in documents.items() if one.text}

    async def count_pages(self, path: str) -> int:
        """Raises `StudioError` if the document cannot be laid out."""
        if (blob := self.files[path]) not in self._pages:
            drawn, number = await pages.pictures(path, self.blobs.get(blob), MAX_PICTURES)
            self._pages[blob] = list(filter(None, map(scaled_down, drawn))), number
        return self._pages[blob][1]

    async def lay_out(self) -> None:
        """Makes the pages of its own latest documents, for `pictures`. One that cannot be laid out has none."""
        for path in [path for path in self.own_files if suffix(path) in PAGED][-MAX_DOCUMENTS_SEEN:]:
            with suppress(StudioError):
                await self.count_pages(path)

    def pages_among(self, shown: Collection[str]) -> dict[str, tuple[int, int]]:
        """For each document with pages among these `pictures`: how many are, and how many it has."""
        seen = Counter(path for name, (path, _) in self._own_pages().items() if name in shown)
        return {path: (number, self._pages[self.files[path]][1]) for path, number in seen.items()}

    def _own_pages(self) -> dict[str, tuple[str, Picture]]:
        return {
            f"{path}, page {number} of {self._pages[blob][1]}": (path, picture)
            for path, blob in reversed(self.written.items())
            if blob in self._pages
            for number, picture in enumerate(self._pages[blob][0], 1)
        }

    def pictures(self, limit: int) -> dict[str, Picture]:
        """Returns pictures by path: attached ones, its code's latest, and the pages of its documents.

        What it made gets at least half the slots.
        """
        attached = self._assignment.attachments
        supplied = [(f"{ATTACHMENTS}/{item.name}", item.original) for item in attached if suffix(item.name) in PICTURES]
        drawn = [(path, blob) for path, blob in reversed(self.written.items()) if blob and suffix(path) in PICTURES]
        room = max(limit - len(supplied), limit // 2)
        own_pages = {name: picture for name, (_, picture) in list(self._own_pages().items())[:room]}
        drawn = drawn[: room - len(own_pages)]
        chosen = dict([*supplied[: limit - len(drawn) - len(own_pages)], *drawn])
        for blob in set(chosen.values()) - self._scaled.keys():
            self._scaled[blob] = scaled_down(self.blobs.get(blob))
        return {path: picture for path, blob in chosen.items() if (picture := self._scaled[blob])} | own_pages
