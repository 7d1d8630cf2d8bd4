"""The OpenAI SDK, set up so that a request goes to the chosen address alone and carries only what is meant for it."""

import json
from collections.abc import AsyncIterator, Callable
from functools import cache
from typing import cast
from urllib.parse import urlsplit

import httpx2
import openai

from ..endpoint import Endpoint
from ..explain import explain, timed_out, unreachable
from ..faults import ModelFault
from ..messages import Json, Reply
from .stream import ReplyBuilder

LOOPBACK = ("localhost", "127.0.0.1", "::1")
CONNECT_SECONDS = 10
SILENCE_SECONDS = 300
# A local model may read a long prompt for many minutes before it writes a word.
LOCAL_SILENCE_SECONDS = 900
# Reading them costs as much as ten steps, and would hold up every other job meanwhile.
_certificates = cache(httpx2.create_ssl_context)


class _PrivateClient(openai.AsyncOpenAI):
    """Sends neither this machine's particulars nor OPENAI_ORG_ID, OPENAI_PROJECT_ID or OPENAI_CUSTOM_HEADERS."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {
            "Accept": "application/json",
            "Authorization": f"Bearer {self.api_key}",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
        }


class Sdk:
    def __init__(self, endpoint: Endpoint, url: str, key: str) -> None:
        self._endpoint = endpoint
        self._openai = _opened(url, key, is_openai=endpoint.host == "api.openai.com")

    async def close(self) -> None:
        await self._openai.close()

    async def complete(
        self, body: Json, headers: dict[str, str], on_progress: Callable[[Callable[[], str]], None]
    ) -> Reply:
        builder = ReplyBuilder()
        try:
            # Chunks stay plain dictionaries: providers bend the SDK's types, and building them costs more.
            stream = await self._openai.post(
                "/chat/completions",
                body=body,
                options={"headers": headers},
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
            async with stream:
                async for chunk in _chunks_of(cast("openai.AsyncStream[Json]", stream)):
                    builder.add(chunk)
                    on_progress(builder.so_far)
        except openai.APIError as error:
            raise self._explained(error, body["model"]) from None
        except (ValueError, TypeError, AttributeError, RecursionError, httpx2.HTTPError):
            raise ModelFault("The endpoint sent a reply that cannot be read. Check its address.", "temporary") from None
        return builder.reply()

    async def models(self) -> list[Json]:
        try:
            listing = await self._openai.get("/models", cast_to=object, options={"timeout": 15})
        except (openai.NotFoundError, ValueError):
            listing = None
        except openai.APIError as error:
            raise self._explained(error, self._endpoint.connection.model) from None
        match listing:
            case {"data": list(entries)}:
                return [entry for entry in entries if isinstance(entry, dict) and "id" in entry]
        raise ModelFault("The endpoint gave no list of models. Check its address, or type the model's name.")

    def _explained(self, error: openai.APIError, model: str) -> ModelFault:
        if isinstance(error, openai.APIConnectionError):
            return (timed_out if isinstance(error, openai.APITimeoutError) else unreachable)(self._endpoint)
        if isinstance(error, openai.APIStatusError):
            return explain(self._endpoint, model, error.status_code, error.body, error.response.headers)
        return explain(self._endpoint, model, 0, error.body or error.message, {})


def _opened(url: str, key: str, *, is_openai: bool) -> openai.AsyncOpenAI:
    local = urlsplit(url).hostname in LOOPBACK
    return (openai.AsyncOpenAI if is_openai else _PrivateClient)(
        base_url=url,
        api_key=key or "none",  # given no key, the SDK would send OPENAI_API_KEY to this address
        max_retries=0,  # retries are the caller's, to be counted
        timeout=httpx2.Timeout(LOCAL_SILENCE_SECONDS if local else SILENCE_SECONDS, connect=CONNECT_SECONDS, pool=None),
        # A redirect, or HTTP_PROXY in front of a local server, would take the prompt somewhere else.
        http_client=openai.DefaultAsyncHttpxClient(
            follow_redirects=False, trust_env=not local, verify=_certificates(trust_env=not local)
        ),
    )


async def _chunks_of(stream: openai.AsyncStream[Json]) -> AsyncIterator[Json]:
    """The reply's chunks. Some endpoints answer with one JSON object instead, in which the SDK would find nothing."""
    response = stream.response
    if "event-stream" in response.headers.get("content-type", "") or not (await response.aread()).lstrip().startswith(
        (b"{", b"[")
    ):
        async for chunk in stream:
            yield chunk
        return
    match whole := json.loads(response.content):
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            calls = [call | {"index": index} for index, call in enumerate(message.get("tool_calls") or [])]
            finish = choice.get("finish_reason") or "stop"
            yield whole | {"choices": [{"delta": message | {"tool_calls": calls}, "finish_reason": finish}]}
        case {"error": error} | [{"error": error}, *_] | error:
            raise openai.APIError("The reply holds no message.", response.request, body=error)
