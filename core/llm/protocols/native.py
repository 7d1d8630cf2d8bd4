"""The adapter for providers' own protocols (Responses, Anthropic, Gemini), built on pydantic-ai."""

import json
import re
import warnings
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto
from typing import ClassVar

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from ..messages import NATIVE, Json, Reply, Request
from ..models.endpoint import Endpoint
from ..models.profile import ModelProfile
from .adapter import PURPOSE_HEADER, OnProgress, causes, connection_error, http_client
from .explain import as_fixable, explain, unreadable
from .faults import FixableRefusal, ModelError
from .model_listing import LISTING_SECONDS, profiles_in, refuse_azure
from .native_messages import messages_of, parameters_of, reply_from
from .replies import storable

# An allowlist, because each SDK adds platform headers, and keys and headers from its own environment variables.
ALLOWED_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
ALLOWED_HEADERS |= {"anthropic-beta", PURPOSE_HEADER.lower()}
PLACEHOLDER_KEY = "none"
"""Given to the SDKs, which would otherwise look for a key of their own. `FilteringTransport` sends the real one."""
OPENAI_HEADERS = {"openai-organization", "openai-project"}

_replayed_body: ContextVar[bytes | None] = ContextVar("replayed", default=None)


class ErrorResponse(Exception):
    """An error response. Raised before the SDK sees it, since the SDK might retry without being counted."""

    def __init__(self, status: int, body: object, headers: Mapping[str, str]) -> None:
        self.status = status
        self.body = body
        self.headers = headers


class UnstreamedResponse(Exception):
    """The response is one JSON object, which the SDK would read as an empty stream."""

    def __init__(self, content: bytes) -> None:
        self.content = content


class FilteringTransport(httpx2.AsyncBaseTransport):
    """Carries all of an SDK's traffic. It filters request headers, and inspects each response before the SDK does."""

    def __init__(self, url: str, own_headers: Mapping[str, str], is_openai: bool) -> None:
        self._http = http_client(url)
        self._own_headers = own_headers
        self._allowed = ALLOWED_HEADERS | (OPENAI_HEADERS if is_openai else set())

    def client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(transport=self, timeout=self._http.timeout, trust_env=False)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if (replayed := _replayed_body.get()) is not None:
            return httpx2.Response(200, content=replayed, headers={"content-type": "application/json"})
        kept = {name: value for name, value in request.headers.items() if name in self._allowed}
        request.headers = httpx2.Headers({**kept, **self._own_headers})
        response = await self._http.send(request, stream=True)
        if response.is_success and "event-stream" in response.headers.get("content-type", ""):
            return response
        try:
            body = json.loads(await response.aread())
        except ValueError:
            body = response.text
        finally:
            await response.aclose()
        if not response.is_success or (isinstance(body, dict) and body.get("error")):
            raise ErrorResponse(0 if response.is_success else response.status_code, body, response.headers)
        if isinstance(body, dict):
            raise UnstreamedResponse(response.content)
        return httpx2.Response(200, content=response.content, headers={"content-type": "text/event-stream"})


@contextmanager
def _replaying(unstreamed: UnstreamedResponse) -> Iterator[None]:
    """Answers this task's requests with a response already received, so that the SDK parses it without resending."""
    token = _replayed_body.set(unstreamed.content)
    try:
        yield
    finally:
        _replayed_body.reset(token)


class Quirk(Enum):
    NO_STREAM = auto()
    NO_THOUGHT_SUMMARY = auto()
    NO_ENCRYPTED_THOUGHTS = auto()


class NativeProtocol(ABC):
    """What differs between the protocols. Each has its own module, so that only the SDK in use is imported."""

    suffix: ClassVar[str]
    """A pattern for the end of an address that the SDK adds by itself."""
    listing_path: ClassVar[str]

    @abstractmethod
    def __init__(self, base_url: str, http: httpx2.AsyncClient) -> None: ...

    @staticmethod
    @abstractmethod
    def headers(key: str) -> dict[str, str]: ...

    @abstractmethod
    def model(self, name: str, quirks: set[Quirk]) -> Model:
        """Builds the model, declared to support schemas and reasoning until a refusal shows otherwise.

        pydantic-ai omits features that it does not know a model to have, and it cannot recognise a deployment's name.
        """

    def settings(self, model: Model, request: Request) -> ModelSettings:
        """The settings specific to this protocol."""
        return {}

    def next_page(self, page: Json) -> Json | None:
        """The query for the rest of the list of models."""
        return None


MAX_PAGES = 100
# Patterns in a refusal, and the quirk that each shows. The first match that is new is used.
QUIRKS = (
    (r"\bstream(ing)?\b", Quirk.NO_STREAM),
    (r"summar|include_?thoughts|thinking\.\S*display", Quirk.NO_THOUGHT_SUMMARY),
    (r"encrypted.content.*not supported|\(include\b", Quirk.NO_ENCRYPTED_THOUGHTS),
)
# Signed thoughts are valid only for the original key, and for some models only while earlier messages are unchanged.
STALE_THOUGHTS = re.compile(r"signature|thinking`? block|encrypted.content|not persisted|type 'reasoning'", re.I)

# These are advice to a programmer, and would show in the terminal.
warnings.filterwarnings("ignore", category=exceptions.UnsupportedSettingWarning)
warnings.filterwarnings("ignore", category=exceptions.DeprecatedModelWarning)
# Raised as an error so that the profile records it, and the user learns that their temperature is not sent.
warnings.filterwarnings("error", "Sampling parameters", UserWarning)


class NativeAdapter:
    def __init__(self, protocol: type[NativeProtocol], endpoint: Endpoint, url: str, key: str) -> None:
        self._endpoint = endpoint
        self._url = re.sub(protocol.suffix, "", url)
        headers = protocol.headers(key or PLACEHOLDER_KEY)
        self._http = FilteringTransport(url, headers, endpoint.host == "api.openai.com").client()
        self._protocol = protocol(self._url, self._http)
        self._quirks = defaultdict[str, set[Quirk]](set)
        self._stale_calls: set[str] = set()

    async def close(self) -> None:
        await self._http.aclose()

    async def send(self, request: Request, on_progress: OnProgress) -> Reply:
        quirks = set(self._quirks[request.model])
        try:
            return reply_from(await self._response(request, quirks, on_progress), request)
        except ModelError:
            raise
        except Exception as error:  # each of the three SDKs raises its own errors on a malformed response
            raise self._with_workaround(self._explain(error, request.model), request, quirks) from None

    async def models(self) -> dict[str, ModelProfile]:
        refuse_azure(self._endpoint.host)
        pages = [await self._page({})]
        while len(pages) < MAX_PAGES and (query := self._protocol.next_page(pages[-1])):
            pages.append(await self._page(query))
        return profiles_in(pages)

    async def _page(self, query: Json) -> Json:
        """Empty where the endpoint has no list."""
        try:
            await self._http.get(self._url + self._protocol.listing_path, params=query, timeout=LISTING_SECONDS)
        except UnstreamedResponse as unstreamed:
            return dict(json.loads(unstreamed.content))
        except Exception as error:
            if not (isinstance(error, ErrorResponse) and error.status == httpx2.codes.NOT_FOUND):
                raise self._explain(error, self._endpoint.connection.model) from None
        return {}

    async def _response(self, request: Request, quirks: set[Quirk], on_progress: OnProgress) -> ModelResponse:
        model = self._protocol.model(request.model, quirks)
        messages, parameters = messages_of(request, model, self._stale_calls), parameters_of(request)
        settings = _settings(request, quirks) | self._protocol.settings(model, request)

        async def request_unstreamed() -> ModelResponse:
            return await model_request(model, messages, model_settings=settings, model_request_parameters=parameters)

        try:
            if Quirk.NO_STREAM in quirks:
                return await request_unstreamed()
            async with model_request_stream(
                model, messages, model_settings=settings, model_request_parameters=parameters
            ) as stream:
                async for _ in stream:
                    on_progress(lambda: storable(stream.get().text or stream.get().thinking or ""))
                return stream.get()
        except Exception as error:
            if not (unstreamed := next((one for one in causes(error) if isinstance(one, UnstreamedResponse)), None)):
                raise
        with _replaying(unstreamed):
            return await request_unstreamed()

    def _explain(self, error: Exception, model: str) -> ModelError:
        if answer := next((cause for cause in causes(error) if isinstance(cause, ErrorResponse)), None):
            return explain(self._endpoint, model, answer.status, answer.body, answer.headers)
        if fault := connection_error(error, self._endpoint, self._url):
            return fault
        if isinstance(error, exceptions.ModelAPIError) and error.in_stream:
            body = error.body or {"message": error.message, "code": error.provider_error_code}
            return explain(self._endpoint, model, getattr(error, "status_code", 0), body, {})
        if isinstance(error, exceptions.UserError | exceptions.ModelSchemaTooComplexError | UserWarning):
            message = f"The model '{model}' cannot take this request: {error}"  # nothing was sent
            return ModelError(message, "refused", provider_message=str(error))
        return unreadable(self._endpoint)

    def _with_workaround(self, fault: ModelError, request: Request, quirks: set[Quirk]) -> ModelError:
        if fault.kind != "refused":
            return fault
        for pattern, quirk in QUIRKS:
            if quirk not in quirks and re.search(pattern, fault.provider_message, re.I):
                self._quirks[request.model].add(quirk)
                return FixableRefusal(fault, ModelProfile(), is_certain=False)
        signed = [one for one in request.messages if any(NATIVE in part.provider_data for part in one.parts)]
        calls = {call.id for message in signed for call in message.tool_calls}
        if STALE_THOUGHTS.search(fault.provider_message) and not calls <= self._stale_calls:
            self._stale_calls |= calls
            return FixableRefusal(fault, ModelProfile(), is_certain=False)
        return as_fixable(fault, request)


def _settings(request: Request, quirks: set[Quirk]) -> ModelSettings:
    settings: ModelSettings = {
        "max_tokens": request.max_tokens,
        "extra_headers": {PURPOSE_HEADER: str(request.purpose)},
    }
    if Quirk.NO_THOUGHT_SUMMARY not in quirks:
        settings["thinking_summary"] = True
    if request.stop:
        settings["stop_sequences"] = [request.stop]
    if request.temperature is not None:
        settings["temperature"] = request.temperature
    if request.reasoning:
        settings["thinking"] = False if request.reasoning == "none" else request.reasoning
    return settings
