"""Ids that the app itself uses. They begin with a character that the rules refuse in a step's id."""

import re
from enum import StrEnum

PREFIX = "@"
STAND_IN_AGENT = "@model"
"""The one agent of a design that has no real team: a baseline, or a plan that is only guessed at for an estimate."""
ITEM_ID = re.compile(rf"(.+){PREFIX}[0-9a-f]{{32}}", re.S)
"""An item's id is that of its step, and a hash of what the item is."""


class Stage(StrEnum):
    """Work that has attempts and a journal as a step does, but is no step of a plan."""

    DRAFTING = "@drafting"
    REQUEST = "@request"
    REVISION = "@revision"
    QUESTION = "@question"
    JUDGE = "@judge"
    STUDY = "@study"
    SUGGESTION = "@suggestion"

    def numbered(self, number: int) -> str:
        """For a stage that one job goes through several times."""
        return f"{self} {number}"


def is_reserved(id_: str) -> bool:
    """It names a stage or an agent, and so no step."""
    return id_.startswith(PREFIX)


def step_of(id_: str) -> str:
    """The step that an item belongs to. Any other id stays as it is."""
    return found[1] if PREFIX in id_ and (found := ITEM_ID.fullmatch(id_)) else id_
