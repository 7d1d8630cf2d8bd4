"""What the readers could not take from a design's attachments."""

from collections.abc import Collection, Iterable
from functools import lru_cache

from ..design.model import Attachment
from ..tokens import tokens
from ..tools.attachments import shown
from ..tools.formats.documents import plain_text
from ..tools.gaps import reading_notes
from ..tools.sections import CONVERTED, suffix
from ..tools.tool import Blobs
from ..warnings import encoding_warnings
from .context import ActionContext


class Attachments:
    def __init__(self, context: ActionContext) -> None:
        self._context = context

    def are_stored(self, attachments: Iterable[Attachment]) -> bool:
        """Until a job has them, they go when the last run that used the same files is deleted."""
        blobs = self._context.store.blobs
        return all(blobs.has(blob) for item in attachments for blob in (item.original, item.text) if blob)

    def reading_notes(self, design_id: str, names: Collection[str]) -> dict[str, list[str]]:
        """By name, the sentences that say what was not read, or was read by OCR."""
        store = self._context.store
        attached = store.designs.head(self._context.design(design_id).id).design.attachments
        return {item.name: notes_on(item, store.blobs) for item in attached if item.name in names}


@lru_cache(maxsize=2_000)
def notes_on(item: Attachment, blobs: Blobs) -> list[str]:
    """A page asks at each redraw, and a text may have 50 MB."""
    if suffix(item.name) in CONVERTED:
        return reading_notes(item.name, shown(item, blobs))
    if not item.original or item.original == item.text:  # plain UTF-8
        return []
    warnings = encoding_warnings("", original := blobs.get(item.original))
    # The text is stored, and another version of the library may have read it otherwise.
    return [one.text for one in warnings if plain_text(item.name, original) == shown(item, blobs)]


@lru_cache(maxsize=2_000)
def tokens_of(item: Attachment, blobs: Blobs) -> int:
    return tokens(shown(item, blobs))
