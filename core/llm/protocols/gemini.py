"""Gemini's own API."""

import httpx2
from google.genai import Client
from google.genai.types import HttpOptions
from pydantic_ai.models import Model
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.providers.google import GoogleProvider

from ..messages import Json
from .native import PLACEHOLDER_KEY, NativeProtocol, Quirk


class Gemini(NativeProtocol):
    suffix = r"/v1(alpha|beta)?(/openai|/models)?$"
    listing_path = "/v1beta/models"

    def __init__(self, base_url: str, http: httpx2.AsyncClient) -> None:
        options = HttpOptions(
            base_url=base_url,
            api_version="v1beta",
            timeout=int((http.timeout.read or 0) * 1000),
            httpx_async_client=http,
            client_args={"trust_env": False},  # for a second client, which the SDK makes and nothing uses
        )
        self._provider = GoogleProvider(client=Client(vertexai=False, api_key=PLACEHOLDER_KEY, http_options=options))

    @staticmethod
    def headers(key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def model(self, name: str, quirks: set[Quirk]) -> Model:
        profile = ModelProfile(supports_json_schema_output=True, supports_thinking=True)
        return GoogleModel(name.removeprefix("models/"), provider=self._provider, profile=profile)

    def next_page(self, page: Json) -> Json | None:
        return {"pageToken": token} if (token := page.get("nextPageToken")) else None


PROTOCOL = Gemini
