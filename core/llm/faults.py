"""A request to a model that failed."""

from typing import Literal

from ..errors import StudioError
from .profile import ModelProfile

Kind = Literal["temporary", "permanent", "refused", "overflow"]


class ModelFault(StudioError):
    """`temporary` is worth a retry. `refused` is a request that the endpoint may take in another form."""

    def __init__(
        self, message: str, kind: Kind = "permanent", retry_after: float | None = None, said: str = ""
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        self.said = said
        """The endpoint's own words, without ours around them."""


class FixableRefusal(ModelFault):
    """The adapter knows a plainer form for the request, so it is worth sending again at once."""

    def __init__(self, refusal: ModelFault, lesson: ModelProfile, is_certain: bool) -> None:
        super().__init__(str(refusal), "refused", said=refusal.said)
        self.lesson = lesson
        """What the refusal says about the model. Empty if it was only about the wire format."""
        self.is_certain = is_certain
        """The endpoint named what it refused. A guess holds for this job only."""
