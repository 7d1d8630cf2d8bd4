"""Expected failures. Each message is written for the user: it names the cause and the way out."""


class StudioError(Exception):
    """Something went wrong that the user can act on."""


class BadInput(StudioError):
    """What was typed, set or imported cannot be used. Nothing was changed."""


class Conflict(BadInput):
    """The same thing was changed elsewhere in the meantime."""
