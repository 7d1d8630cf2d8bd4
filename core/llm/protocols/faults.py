"""The errors of a failed model request."""

from typing import Literal

from ...errors import StudioError
from ..models.profile import ModelProfile

Kind = Literal[
    "temporary",  # worth a retry
    "permanent",
    "refused",  # the endpoint may take the request in another form
    "overflow",  # the prompt and the longest reply do not fit the context
    "rate_limit",  # the same request will be accepted later
    "too_large",  # this one request exceeds a limit on tokens a minute, so waiting does not help
]


class ModelError(StudioError):
    def __init__(
        self,
        message: str,
        kind: Kind = "permanent",
        retry_after: float | None = None,
        provider_message: str = "",
        token_limit: int | None = None,
        requested_tokens: int | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        """In seconds, where the endpoint states it."""
        self.provider_message = provider_message
        """The endpoint's own error text, without the advice added here."""
        self.token_limit = token_limit
        """The stated limit: the context length for `overflow`, and tokens per minute for `too_large`."""
        self.requested_tokens = requested_tokens
        """The stated size: of the prompt for `overflow`, and of the whole request for `too_large`."""


class FixableRefusal(ModelError):
    """A refusal that a simpler request avoids, so it is retried at once."""

    def __init__(self, refusal: ModelError, learnt: ModelProfile, is_certain: bool) -> None:
        super().__init__(str(refusal), "refused", provider_message=refusal.provider_message)
        self.learnt = learnt
        """What the refusal reveals about the model. Empty if it was only about the wire format."""
        self.is_certain = is_certain
        """Whether the endpoint named what it refused. If not, `learnt` is a guess, used in this job only."""
