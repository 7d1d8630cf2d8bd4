"""Ids that the app itself uses. They begin with a character that the rules refuse in a step's id."""

from enum import StrEnum

PREFIX = "@"
STAND_IN_AGENT = "@model"
"""The one agent of a design that has no real team: a baseline, or a plan that is only guessed at for an estimate."""


class Stage(StrEnum):
    """Work that has attempts and a journal as a step does, but is no step of a plan."""

    DRAFTING = "@drafting"
    REQUEST = "@request"
    REVISION = "@revision"
    QUESTION = "@question"
    JUDGE = "@judge"
    STUDY = "@study"

    def numbered(self, number: int) -> str:
        """For a stage that one job goes through several times."""
        return f"{self} {number}"


def is_reserved(id_: str) -> bool:
    """It names a stage or an agent, and so no step."""
    return id_.startswith(PREFIX)
