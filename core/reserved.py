"""Ids reserved for the app. They begin with a character that a step's id may not begin with."""

import re
from enum import StrEnum

PREFIX = "@"
STAND_IN_AGENT = "@model"
"""The placeholder agent of a design with no real team: a baseline, or a plan assumed for an estimate."""
ITEM_ID = re.compile(rf"(.+){PREFIX}[0-9a-f]{{32}}", re.S)
"""An item's id: its step's id, then a hash of the item."""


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
    """Whether the id names a stage or an agent, rather than a step."""
    return id_.startswith(PREFIX)


def step_of(id_: str) -> str:
    """The id of an item's step. Any other id is returned unchanged."""
    return found[1] if PREFIX in id_ and (found := ITEM_ID.fullmatch(id_)) else id_


def same_item(item_id: str, step_id: str) -> str:
    """The id that this item has in another step. For the id of a step, it is just the other step's."""
    return step_id + item_id[len(step_of(item_id)) :]
