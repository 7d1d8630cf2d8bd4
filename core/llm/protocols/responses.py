"""The OpenAI Responses protocol. The provider stores nothing, so each request resends the encrypted reasoning."""

import re

import httpx2
from openai import AsyncOpenAI
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
from pydantic_ai.profiles.openai import OpenAIModelProfile, openai_model_profile
from pydantic_ai.providers.openai import OpenAIProvider

from ..messages import Request
from .native import PLACEHOLDER_KEY, NativeProtocol, Quirk

WITHOUT_REASONING = re.compile(r"(ft:)?(gpt-[34]|chatgpt)")
BREAKPOINTS = "openai_supports_prompt_cache_breakpoints"


class Responses(NativeProtocol):
    suffix = r"/responses$"
    listing_path = "/models"

    def __init__(self, base_url: str, http: httpx2.AsyncClient) -> None:
        sdk = AsyncOpenAI(
            base_url=base_url, api_key=PLACEHOLDER_KEY, max_retries=0, timeout=http.timeout, http_client=http
        )
        self._provider = OpenAIProvider(openai_client=sdk)

    @staticmethod
    def headers(key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"}

    def model(self, name: str, quirks: set[Quirk]) -> Model:
        reasons = not WITHOUT_REASONING.match(name)
        profile = OpenAIModelProfile(
            supports_json_schema_output=True,
            supports_thinking=reasons,
            openai_supports_prompt_cache_breakpoints=bool(openai_model_profile(name).get(BREAKPOINTS)),
            openai_supports_encrypted_reasoning_content=reasons and Quirk.NO_ENCRYPTED_THOUGHTS not in quirks,
        )
        return OpenAIResponsesModel(name, provider=self._provider, profile=profile)

    def settings(self, model: Model, request: Request) -> OpenAIResponsesModelSettings:
        settings: OpenAIResponsesModelSettings = {"openai_store": False, "openai_send_reasoning_ids": True}
        # Otherwise the whole prompt is written to the cache, at a higher price. Only a turn with tools sends it again.
        if model.profile.get(BREAKPOINTS) and not request.tools:
            settings["openai_prompt_cache_options"] = {"mode": "explicit"}
        return settings


PROTOCOL = Responses
