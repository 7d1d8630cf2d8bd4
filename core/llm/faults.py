"""A request to a model that failed."""

from typing import Literal

from ..errors import StudioError

Kind = Literal["passing", "lasting", "refused", "overflow"]


class ModelFault(StudioError):
    """`passing` is worth a retry. `refused` is a request that the endpoint may take in another form."""

    def __init__(self, message: str, kind: Kind = "lasting", retry_after: float | None = None, said: str = "") -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        self.said = said
        """The endpoint's own words, without ours around them."""
