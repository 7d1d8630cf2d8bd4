"""Detects from the reported token count that a server has silently truncated a prompt, as Ollama does."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import httpx2

from autoagents_studio.prompts import render

from .measure import least_prompt_tokens, prompt_tokens
from .messages import Reply, Request, user
from .models import catalogue
from .models.profile import MAX_CONTEXT_TOKENS, MIN_CONTEXT_TOKENS
from .models.providers import is_loopback
from .protocols.adapter import CONNECTION_ERRORS, http_client
from .protocols.faults import ModelError
from .purposes import Purpose

# A truncated prompt is reported as the full context or, by newer Ollamas, as half of it, within a few tokens.
SLACK_TOKENS = 4
DEFAULT_CONTEXTS = [2**power for power in range(11, 21)]
ROUND_TOKENS = 500
PROBE_PADDING = "x " * 64
PROBE_REPLY_TOKENS = 16
STATUS_SECONDS = 3
CONTEXTS = range(MIN_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS + 1)


def reported_prompt_tokens(reply: Reply) -> int:
    """The endpoint's count of prompt tokens, or 0. Some servers leave the cached ones out, so they are added."""
    if not (usage := reply.usage):
        return 0
    return usage.prompt_tokens + (usage.cached_tokens if usage.cached_tokens > usage.prompt_tokens else 0)


class TruncationCheck:
    """Checks one model's replies in one job. An odd count is only a suspicion, since providers count differently."""

    def __init__(self, url: str, model: str) -> None:
        """`url` is empty for the built-in server, which refuses a prompt that is too long."""
        self._url, self._model = url, model
        self._is_self_hosted = bool(url) and (is_loopback(url) or not catalogue.context_tokens(url, model))
        self._may_state_context = self._is_self_hosted and url.endswith("/v1")
        self.reports_context = False
        self._trusted_share = 1.0
        """The lowest count, as a share of `least_prompt_tokens`, that has proved to be of an untruncated prompt."""
        self._longest_untruncated = 0
        self.context: int | None = None
        """The context length that the server reports for the loaded model."""

    async def ask_for_context(self) -> int | None:
        """Returns the context length when it first becomes known, which is only after the model has loaded."""
        if self.context or not self._may_state_context:
            return None
        loaded = await _loaded_contexts(self._url.removesuffix("/v1"))
        self._may_state_context = self.reports_context = loaded is not None
        names = (self._model, f"{self._model}:latest")
        self.context = next(filter(None, map((loaded or {}).get, names)), None)
        return self.context

    def is_suspect(self, request: Request, reply: Reply) -> bool:
        count = reported_prompt_tokens(reply)
        # Ollama first drops whole messages, which may leave few tokens. Otherwise truncation leaves half a context.
        if not count or (count < MIN_CONTEXT_TOKENS // 2 and len(request.messages) <= 2):
            return False
        is_context_unknown = self.reports_context and not self.context
        is_at_a_limit = count > self._longest_untruncated and (self._is_full(count) or self._is_round(request, count))
        if is_context_unknown or is_at_a_limit or self._is_far_too_low(request, count):
            return True
        self._longest_untruncated = max(self._longest_untruncated, count)
        return False

    async def overflow(
        self, request: Request, reply: Reply, probe: Callable[[Request], Awaitable[Reply]]
    ) -> ModelError | None:
        """For a suspect reply, returns the error that the server should have sent, or None if nothing was truncated."""
        count = reported_prompt_tokens(reply)
        is_low, is_full = self._is_far_too_low(request, count), self._is_full(count)
        is_odd = is_low or is_full or self._is_round(request, count)
        if self.context and least_prompt_tokens(request) > self.context:
            is_truncated = True
        else:
            is_truncated = (is_low and is_full) or (is_odd and await _is_saturated(request, count, probe))
        if not is_truncated:
            self._longest_untruncated = max(self._longest_untruncated, count)
            self._trusted_share = min(self._trusted_share, 0.9 * count / max(least_prompt_tokens(request), count * 0.9))
            return None
        limit = self.context or (count if is_full or len(request.messages) <= 2 else None)
        return ModelError(f"The server cut the prompt to {count:,} tokens.", "overflow", token_limit=limit)

    def _is_far_too_low(self, request: Request, count: int) -> bool:
        least = least_prompt_tokens(request)
        return least > MIN_CONTEXT_TOKENS and count < least * self._trusted_share

    def _is_round(self, request: Request, count: int) -> bool:
        """Whether the count looks like a hand-picked context length, and is well under the estimate."""
        is_round = count >= DEFAULT_CONTEXTS[0] // 2 and (count + 1) % ROUND_TOKENS <= 3
        return self._is_self_hosted and not self.context and is_round and count < 0.9 * prompt_tokens(request)

    def _is_full(self, count: int) -> bool:
        limits = [self.context, self.context // 2] if self.context else DEFAULT_CONTEXTS
        return self._is_self_hosted and any(abs(count - limit) <= SLACK_TOKENS for limit in limits)


async def _is_saturated(request: Request, count: int, probe: Callable[[Request], Awaitable[Reply]]) -> bool:
    """Whether the count is at a ceiling: a longer prompt counts no higher, yet a very short one counts lower."""
    short = request.model_copy(update={"purpose": Purpose.TRUNCATION_TEST, "max_tokens": PROBE_REPLY_TOKENS})
    at, first = next((at, message) for at, message in enumerate(request.messages) if message.role == "user")
    padded = (*request.messages[:at], user(PROBE_PADDING + first.text, *first.pictures), *request.messages[at + 1 :])
    if reported_prompt_tokens(await probe(short.model_copy(update={"messages": padded}))) > count + SLACK_TOKENS:
        return False
    least = {"messages": (user(render("connection/test")),), "tools": (), "json_schema": None}
    return reported_prompt_tokens(await probe(short.model_copy(update=least))) < count


async def _loaded_contexts(server: str) -> dict[str, int] | None:
    """Context lengths by model, from Ollama's or LM Studio's own API. None if it has neither. No key is sent."""
    async with http_client(server) as http:
        for path in ("/api/ps", "/api/v1/models"):
            with suppress(*CONNECTION_ERRORS, httpx2.HTTPError, ValueError, TypeError, KeyError, AttributeError):
                models = (await http.get(server + path, timeout=STATUS_SECONDS)).raise_for_status().json()["models"]
                stated = {one.get("name"): one.get("context_length") for one in models} | {
                    instance["id"]: instance["config"]["context_length"]
                    for one in models
                    for instance in one.get("loaded_instances", ())
                }
                return {name: size for name, size in stated.items() if isinstance(size, int) and size in CONTEXTS}
    return None
