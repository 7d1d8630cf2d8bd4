"""The files of one attempt: those it received, those it wrote, and their extracted text and pictures."""

import asyncio
from collections.abc import Iterable
from threading import Lock

from cachetools import LRUCache, cached

from ..design.model import Attachment
from ..documents.attachments import Blobs
from ..documents.file_types import PICTURES, PROSE, suffix
from ..documents.opened import OpenedFile, open_files, scaled_down, strip_markers
from ..documents.paths import ATTACHMENTS
from ..llm.messages import Picture
from .assignment import Assignment

CACHED_CHARACTERS = 100_000_000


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

    def pictures(self, limit: int) -> dict[str, Picture]:
        """Returns pictures by path: attached ones, then its code's latest, which get up to half the slots."""
        attached = self._assignment.attachments
        supplied = [(f"{ATTACHMENTS}/{item.name}", item.original) for item in attached if suffix(item.name) in PICTURES]
        drawn = [(path, blob) for path, blob in reversed(self.written.items()) if blob and suffix(path) in PICTURES]
        drawn = drawn[: max(limit - len(supplied), limit // 2)]
        chosen = dict([*supplied[: limit - len(drawn)], *drawn])
        for blob in set(chosen.values()) - self._scaled.keys():
            self._scaled[blob] = scaled_down(self.blobs.get(blob))
        return {path: picture for path, blob in chosen.items() if (picture := self._scaled[blob])}
