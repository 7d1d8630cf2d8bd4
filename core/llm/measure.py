"""Estimates a request's tokens, and calibrates the estimate against the endpoint's counts."""

import math
from collections.abc import Callable, Iterable

from pydantic_core import to_json

from ..text.tokens import high_token_estimate, low_token_estimate, tokens
from .messages import Message, Request

MESSAGE_TOKENS = 8
"""The chat template's overhead for each message."""
PICTURE_TOKENS = 1600
"""Providers scale a large picture down to about this."""
TOOL_PREAMBLE_TOKENS = 300
"""The provider's overhead for explaining tool calls."""
LONG_PROMPT_TOKENS = 1000
"""In a shorter prompt, the provider's overhead outweighs the differences between tokenizers."""
CALIBRATED_MARGIN = 1.1

Estimator = Callable[[str], int]


def prompt_tokens(request: Request, estimator: Estimator = tokens) -> int:
    offered = estimator(to_json(request.tools).decode()) if request.tools else 0
    return offered + conversation_tokens(request.messages, estimator)


def conversation_tokens(messages: Iterable[Message], estimator: Estimator = tokens) -> int:
    return sum(MESSAGE_TOKENS + message_tokens(message, estimator) for message in messages)


def message_tokens(message: Message, estimator: Estimator = tokens) -> int:
    calls = sum(estimator(call.name + call.arguments) for call in message.tool_calls)
    return estimator(message.text + message.thoughts) + calls + PICTURE_TOKENS * len(message.pictures)


def least_prompt_tokens(request: Request) -> int:
    """A lower bound. It omits tools, thoughts and pictures, which a server may drop or count in its own way."""
    return sum(low_token_estimate(message.text) for message in request.messages)


class Calibration:
    """A model's ratio of reported to estimated tokens. Only a ratio above 1 is used: the next text may differ."""

    def __init__(self, stored: float | None) -> None:
        self._stored = stored or 1.0
        self._highest: float | None = None
        self.for_fitting = 1.0
        """The ratio from this job's long prompts alone, so that one job's text never causes truncation in another."""

    def observe(self, request: Request, estimated: int, counted: int) -> float | None:
        """Returns the ratio to store for later jobs, if the stored one is out of date."""
        if request.pictures or not counted:
            return None
        ratio = max(1.0, (counted - _overhead_tokens(request)) / estimated)
        self._highest = max(self._highest or 1.0, ratio)
        if estimated >= LONG_PROMPT_TOKENS:
            self.for_fitting = max(self.for_fitting, ratio)
        if math.isclose(self._highest, self._stored, rel_tol=CALIBRATED_MARGIN - 1):
            return None
        self._stored = self._highest
        return self._stored

    def most_tokens(self, request: Request, estimated: int) -> int:
        """The tokens that a prompt reserves against a cap."""
        calibrated = math.ceil(estimated * (self._highest or self._stored) * CALIBRATED_MARGIN)
        return max(prompt_tokens(request, high_token_estimate), calibrated) + _overhead_tokens(request)


def _overhead_tokens(request: Request) -> int:
    """An upper bound on the provider's overhead. Some providers add the schema to the prompt."""
    schema = tokens(to_json(request.json_schema).decode()) if request.json_schema else 0
    return schema + TOOL_PREAMBLE_TOKENS * bool(request.tools)
