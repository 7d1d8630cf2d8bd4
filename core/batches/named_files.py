"""Matches the file names in a table cell to the supplied attachments."""

import re
from collections.abc import Iterable

from ..design.model import Attachment
from ..text.strings import fold


def names_in(cell: str) -> list[str]:
    return [name.strip() for name in re.split(r"[;\n]", cell) if name.strip()]


class SuppliedFiles:
    def __init__(self, attachments: Iterable[Attachment]) -> None:
        self._by_name = {fold(item.name): item for item in attachments if item.original}

    def fitting(self, written: str) -> list[Attachment]:
        """Returns the attachment with this name, or else all whose names differ from it only by leading folders."""
        name = fold(written).replace("\\", "/")
        if found := self._by_name.get(fold(written)) or self._by_name.get(name):
            return [found]
        return [item for own, item in self._by_name.items() if own.endswith(f"/{name}") or name.endswith(f"/{own}")]
