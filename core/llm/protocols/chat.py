"""The Chat Completions adapter. It learns each endpoint's dialect from its refusals."""

import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import aclosing
from enum import Enum, auto
from typing import Any, cast

import httpx2
import openai

from ..messages import Json, Reply, Request
from ..models.endpoint import Endpoint
from ..models.profile import ModelProfile
from ..models.providers import AZURE_HOSTS
from .adapter import CONNECTION_ERRORS, PURPOSE_HEADER, OnProgress, connection_error, http_client
from .chat_stream import ReplyBuilder
from .chat_wire import wire_request, with_cache_control
from .explain import as_fixable, explain, unreadable
from .faults import FixableRefusal, ModelError
from .model_listing import LISTING_SECONDS, profiles_in, refuse_azure

FAILURES = (openai.APIError, *CONNECTION_ERRORS)
UNREADABLE = (ValueError, TypeError, AttributeError, KeyError, RecursionError, httpx2.HTTPError)


class Quirk(Enum):
    MAX_COMPLETION_TOKENS = auto()
    NO_STREAM_OPTIONS = auto()
    NO_STREAM = auto()
    NO_THOUGHTS_BACK = auto()
    NO_REASONING_WITH_TOOLS = auto()


# Patterns in a refusal, and the quirk that each shows. The first match that changes the request is used.
QUIRKS = (
    (r"max_completion_tokens(?!.*\d\d)", Quirk.MAX_COMPLETION_TOKENS),
    (r"stream_options", Quirk.NO_STREAM_OPTIONS),
    (r"\bstream(ing)?\b", Quirk.NO_STREAM),
    (r"message.*reasoning|reasoning_(content|details)", Quirk.NO_THOUGHTS_BACK),
    (r"(?=.*reasoning(?!_content)).*(tool|function)", Quirk.NO_REASONING_WITH_TOOLS),
)


class ChatAdapter:
    def __init__(self, endpoint: Endpoint, url: str, key: str) -> None:
        self._host = endpoint.host
        self._sdk = Sdk(endpoint, url, key)
        is_openai = self._host == "api.openai.com" or self._host.endswith(AZURE_HOSTS)
        defaults = {Quirk.MAX_COMPLETION_TOKENS} if is_openai else set()
        self._quirks: dict[str, set[Quirk]] = defaultdict(defaults.copy)

    async def close(self) -> None:
        await self._sdk.close()

    async def send(self, request: Request, on_progress: OnProgress) -> Reply:
        quirks = set(self._quirks[request.model])
        body = self._body(request, quirks)
        try:
            return await self._sdk.complete(request, body, on_progress)
        except ModelError as fault:
            for pattern, quirk in QUIRKS if fault.kind == "refused" else ():
                if re.search(pattern, fault.provider_message, re.I) and self._body(request, quirks | {quirk}) != body:
                    self._quirks[request.model].add(quirk)
                    raise FixableRefusal(fault, ModelProfile(), is_certain=False) from None
            raise as_fixable(fault, request) from None

    async def models(self) -> dict[str, ModelProfile]:
        refuse_azure(self._host)
        return profiles_in([await self._sdk.models()])

    def _body(self, request: Request, quirks: set[Quirk]) -> Json:
        body = wire_request(request, with_thoughts=Quirk.NO_THOUGHTS_BACK not in quirks)
        if Quirk.MAX_COMPLETION_TOKENS in quirks:
            body["max_completion_tokens"] = body.pop("max_tokens")
        if Quirk.NO_STREAM not in quirks:
            body["stream"] = True
            if Quirk.NO_STREAM_OPTIONS not in quirks:
                body["stream_options"] = {"include_usage": True}
        if request.tools and Quirk.NO_REASONING_WITH_TOOLS in quirks:
            body["reasoning_effort"] = "none"
        if self._host == "openrouter.ai":
            if request.model.startswith("anthropic/"):
                body["messages"] = list(map(with_cache_control, body["messages"], request.messages))
            if request.json_schema:
                body["provider"] = {"require_parameters": True}
            if "reasoning_effort" in body:
                body["reasoning"] = {"effort": body.pop("reasoning_effort")}
        return body


class _PrivateClient(openai.AsyncOpenAI):
    """Sends no platform headers, OPENAI_ORG_ID, OPENAI_PROJECT_ID or OPENAI_CUSTOM_HEADERS."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {
            "Accept": "application/json",
            "Authorization": f"Bearer {self.api_key}",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
        }


class _Chunks(openai.AsyncStream[object]):
    """Records whether `[DONE]` arrived, which the SDK's own stream does not reveal."""

    ended_properly = False

    async def _iter_events(self) -> AsyncIterator[Any]:
        async with aclosing(cast("Any", super()._iter_events())) as events:
            async for event in events:
                self.ended_properly = event.data.startswith("[DONE]")
                yield event


class Sdk:
    """The OpenAI SDK, set up to send only to the chosen address, and only the headers meant for it."""

    def __init__(self, endpoint: Endpoint, url: str, key: str) -> None:
        self._endpoint = endpoint
        self._url = url
        self._openai = _openai_client(url, key, is_openai=endpoint.host == "api.openai.com")

    async def close(self) -> None:
        await self._openai.close()

    async def complete(self, request: Request, body: Json, on_progress: OnProgress) -> Reply:
        builder = ReplyBuilder()
        try:
            # Chunks stay plain dictionaries: providers deviate from the SDK's types, which are also slower to build.
            stream = await self._openai.post(
                "/chat/completions",
                body=body,
                options={"headers": {PURPOSE_HEADER: str(request.purpose)}},
                cast_to=object,
                stream=True,
                stream_cls=_Chunks,
            )
            async with stream:
                if await _is_plain_json(stream.response):
                    builder.add(_as_chunk(stream.response))
                    return builder.reply(request, ended_properly=True)
                async for chunk in stream:
                    builder.add(cast("Json", chunk))
                    on_progress(builder.so_far)
            return builder.reply(request, stream.ended_properly)
        except FAILURES as error:
            raise self._explain(error, request.model) from None
        except UNREADABLE:
            raise unreadable(self._endpoint) from None

    async def models(self) -> object:
        try:
            return await self._openai.get("/models", cast_to=object, options={"timeout": LISTING_SECONDS})
        except (openai.NotFoundError, ValueError):
            return None
        except FAILURES as error:
            raise self._explain(error, self._endpoint.connection.model) from None

    def _explain(self, error: Exception, model: str) -> ModelError:
        if isinstance(error, openai.APIStatusError):
            return explain(self._endpoint, model, error.status_code, error.body, error.response.headers)
        detail = getattr(error, "body", None) or str(error)
        return connection_error(error, self._endpoint, self._url) or explain(self._endpoint, model, 0, detail, {})


def _openai_client(url: str, key: str, *, is_openai: bool) -> openai.AsyncOpenAI:
    http = http_client(url)
    return (openai.AsyncOpenAI if is_openai else _PrivateClient)(
        base_url=url,
        api_key=key or "none",  # given no key, the SDK would send OPENAI_API_KEY to this address
        max_retries=0,  # the caller retries, so that each try is counted
        timeout=http.timeout,
        http_client=http,
    )


async def _is_plain_json(response: httpx2.Response) -> bool:
    """Whether the endpoint sent plain JSON in place of a stream. The SDK would read that as an empty stream."""
    is_stream = "event-stream" in response.headers.get("content-type", "")
    return not is_stream and (await response.aread()).lstrip().startswith((b"{", b"["))


def _as_chunk(response: httpx2.Response) -> Json:
    match whole := json.loads(response.content):
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            calls = [call | {"index": index} for index, call in enumerate(message.get("tool_calls") or [])]
            return {**whole, "choices": [choice | {"delta": message | {"tool_calls": calls}}]}
    raise openai.APIError("The reply contains no message.", response.request, body=whole)
