"""Anthropic Messages, which caches a prompt only where the request marks it."""

import httpx2
from anthropic import AsyncAnthropic
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.providers.anthropic import AnthropicProvider

from ..messages import Json, Request
from .native import PLACEHOLDER_KEY, NativeProtocol, Quirk

VERSION = {"anthropic-version": "2023-06-01"}
"""Pinned, because the SDK's default version is newer and accepts no temperature on any model."""
MIN_THINKING_TOKENS = 1024
# Older models take a budget in place of an effort, and it has to leave room for the answer.
THINKING_SHARES = {"minimal": 0.1, "low": 0.25, "medium": 0.5, "high": 0.75}


class Anthropic(NativeProtocol):
    suffix = r"/v1(/messages)?$"
    listing_path = "/v1/models"

    def __init__(self, base_url: str, http: httpx2.AsyncClient) -> None:
        sdk = AsyncAnthropic(
            base_url=base_url,
            api_key=PLACEHOLDER_KEY,
            max_retries=0,
            timeout=http.timeout,
            http_client=http,
            default_headers=VERSION,
        )
        self._provider = AnthropicProvider(anthropic_client=sdk)

    @staticmethod
    def headers(key: str) -> dict[str, str]:
        return {"x-api-key": key, **VERSION}

    def model(self, name: str, quirks: set[Quirk]) -> Model:
        profile = ModelProfile(supports_json_schema_output=True, supports_thinking=True)
        return AnthropicModel(name, provider=self._provider, profile=profile)

    def settings(self, model: Model, request: Request) -> AnthropicModelSettings:
        # Writing to the cache costs extra, and only a turn with tools sends its messages again.
        settings: AnthropicModelSettings = {
            "anthropic_cache_instructions": True,
            "anthropic_cache_messages": bool(request.tools),
        }
        share = THINKING_SHARES.get(request.reasoning or "")
        if share and not model.profile.get("anthropic_supports_adaptive_thinking"):
            budget = max(MIN_THINKING_TOKENS, int(request.max_tokens * share))
            fits = budget < request.max_tokens
            settings["anthropic_thinking"] = (
                {"type": "enabled", "budget_tokens": budget} if fits else {"type": "disabled"}
            )
        return settings

    def next_page(self, page: Json) -> Json | None:
        return {"after_id": page.get("last_id")} if page.get("has_more") else None


PROTOCOL = Anthropic
