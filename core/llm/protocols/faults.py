"""A request to a model that failed."""

from typing import Literal

from ...errors import StudioError
from ..models.profile import ModelProfile

Kind = Literal[
    "temporary",  # worth a retry
    "permanent",
    "refused",  # the endpoint may take the request in another form
    "overflow",  # the prompt and the longest reply do not fit the context
    "rate_limit",  # the same request will be taken later
    "too_large",  # this one request exceeds a limit on tokens a minute, so waiting does not help
]


class ModelFault(StudioError):
    def __init__(
        self,
        message: str,
        kind: Kind = "permanent",
        retry_after: float | None = None,
        said: str = "",
        token_limit: int | None = None,
        tokens_asked: int | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        """In seconds, where the endpoint states it."""
        self.said = said
        """The endpoint's own words, without ours around them."""
        self.token_limit = token_limit
        """As the endpoint states it: for `overflow` the context, and for `too_large` the minute's limit."""
        self.tokens_asked = tokens_asked
        """As the endpoint states it: for `overflow` the prompt alone, and for `too_large` the whole request."""


class FixableRefusal(ModelFault):
    """The adapter knows a plainer form for the request, so it is worth sending again at once."""

    def __init__(self, refusal: ModelFault, lesson: ModelProfile, is_certain: bool) -> None:
        super().__init__(str(refusal), "refused", said=refusal.said)
        self.lesson = lesson
        """What the refusal says about the model. Empty if it was only about the wire format."""
        self.is_certain = is_certain
        """The endpoint named what it refused. A guess holds for this job only."""
