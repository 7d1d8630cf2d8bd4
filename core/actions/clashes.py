"""A change that would undo one made elsewhere waits for the person to choose."""

from collections.abc import Sequence

from ..design.diff import Change
from ..errors import Conflict


class Clash(Conflict):
    def __init__(self, theirs: str, changes: Sequence[Change]) -> None:
        super().__init__(f"This was changed elsewhere in the meantime. {theirs}.")
        self.changes = tuple(changes)
        """What going ahead would change. To go ahead, repeat the action with these as its `overwrite`."""


def refuse_clash(theirs: str, changes: Sequence[Change], overwrite: Sequence[Change]) -> None:
    """The person agreed to overwrite what they were shown. If that has changed again, they are asked again."""
    if tuple(changes) != tuple(overwrite):
        raise Clash(theirs, changes)
