"""Expected failures. Each message is written for the user: it names the cause and the way out."""


class StudioError(Exception):
    """Something went wrong that the user can act on."""


class BadInput(StudioError):
    """What was typed, set or imported cannot be used. Nothing was changed."""


class Conflict(BadInput):
    """The same thing was changed elsewhere in the meantime."""


class NotFound(BadInput):
    def __init__(self, message: str, listed_by: str = "") -> None:
        super().__init__(message)
        self.listed_by = listed_by
        """The command that lists what there is. A page shows a list itself."""
