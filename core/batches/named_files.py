"""Which of the supplied attachments a cell of a table means."""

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
        """The one of that name, or else all that differ from it only by the folders before one of the two."""
        name = fold(written).replace("\\", "/")
        if found := self._by_name.get(fold(written)) or self._by_name.get(name):
            return [found]
        return [item for own, item in self._by_name.items() if own.endswith(f"/{name}") or name.endswith(f"/{own}")]
