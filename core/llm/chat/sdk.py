"""The OpenAI SDK, set up so that a request goes to the chosen address alone and carries only what is meant for it."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any, cast

import httpx2
import openai

from ..adapters import PURPOSE_HEADER, OnProgress
from ..endpoint import Endpoint
from ..explain import explain, unreadable
from ..faults import ModelFault
from ..listing import LISTING_SECONDS
from ..messages import Json, Reply, Request
from ..transport import CONNECTION_ERRORS, connection_fault, http_client
from .stream import ReplyBuilder

FAILURES = (openai.APIError, *CONNECTION_ERRORS)
UNREADABLE = (ValueError, TypeError, AttributeError, KeyError, RecursionError, httpx2.HTTPError)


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


class _Chunks(openai.AsyncStream[object]):
    """The SDK's own stream ends in the same way whether or not `[DONE]` came."""

    ended_properly = False

    async def _iter_events(self) -> AsyncIterator[Any]:
        async with aclosing(cast("Any", super()._iter_events())) as events:
            async for event in events:
                self.ended_properly = event.data.startswith("[DONE]")
                yield event


class Sdk:
    def __init__(self, endpoint: Endpoint, url: str, key: str) -> None:
        self._endpoint = endpoint
        self._url = url
        self._openai = _opened(url, key, is_openai=endpoint.host == "api.openai.com")

    async def close(self) -> None:
        await self._openai.close()

    async def complete(self, request: Request, body: Json, on_progress: OnProgress) -> Reply:
        builder = ReplyBuilder()
        try:
            # Chunks stay plain dictionaries: providers bend the SDK's types, and building them costs more.
            stream = await self._openai.post(
                "/chat/completions",
                body=body,
                options={"headers": {PURPOSE_HEADER: str(request.purpose)}},
                cast_to=object,
                stream=True,
                stream_cls=_Chunks,
            )
            async with stream:
                if await _is_one_object(stream.response):
                    builder.add(_as_chunk(stream.response))
                    return builder.reply(request, ended_properly=True)
                async for chunk in stream:
                    builder.add(cast("Json", chunk))
                    on_progress(builder.so_far)
            return builder.reply(request, stream.ended_properly)
        except FAILURES as error:
            raise self._explained(error, request.model) from None
        except UNREADABLE:
            raise unreadable(self._endpoint) from None

    async def models(self) -> object:
        try:
            return await self._openai.get("/models", cast_to=object, options={"timeout": LISTING_SECONDS})
        except (openai.NotFoundError, ValueError):
            return None
        except FAILURES as error:
            raise self._explained(error, self._endpoint.connection.model) from None

    def _explained(self, error: Exception, model: str) -> ModelFault:
        if isinstance(error, openai.APIStatusError):
            return explain(self._endpoint, model, error.status_code, error.body, error.response.headers)
        said = getattr(error, "body", None) or str(error)
        return connection_fault(error, self._endpoint, self._url) or explain(self._endpoint, model, 0, said, {})


def _opened(url: str, key: str, *, is_openai: bool) -> openai.AsyncOpenAI:
    http = http_client(url)
    return (openai.AsyncOpenAI if is_openai else _PrivateClient)(
        base_url=url,
        api_key=key or "none",  # given no key, the SDK would send OPENAI_API_KEY to this address
        max_retries=0,  # retries are the caller's, to be counted
        timeout=http.timeout,
        http_client=http,
    )


async def _is_one_object(response: httpx2.Response) -> bool:
    """Some endpoints answer with that in place of a stream, and the SDK would find nothing in it."""
    is_stream = "event-stream" in response.headers.get("content-type", "")
    return not is_stream and (await response.aread()).lstrip().startswith((b"{", b"["))


def _as_chunk(response: httpx2.Response) -> Json:
    match whole := json.loads(response.content):
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            calls = [call | {"index": index} for index, call in enumerate(message.get("tool_calls") or [])]
            return {**whole, "choices": [choice | {"delta": message | {"tool_calls": calls}}]}
    raise openai.APIError("The reply holds no message.", response.request, body=whole)
