"""The one way out for a provider's SDK. It decides which headers leave, and is the first to read each answer."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

import httpx2

from ..adapters import PURPOSE_HEADER
from ..transport import http_client

# Each SDK adds this machine's particulars, and keys and headers from variables of its own.
KEPT_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent", "anthropic-beta"}
KEPT_HEADERS |= {PURPOSE_HEADER.lower()}
OPENAI_HEADERS = {"openai-organization", "openai-project"}

_held: ContextVar[bytes | None] = ContextVar("held", default=None)


class ErrorAnswer(Exception):
    """Raised before the SDK sees the answer, since it might send the request again, uncounted."""

    def __init__(self, status: int, body: object, headers: Mapping[str, str]) -> None:
        self.status = status
        self.body = body
        self.headers = headers


class WholeAnswer(Exception):
    """The answer is one JSON object. Where a stream was asked for, the SDK would find nothing in it."""

    def __init__(self, content: bytes) -> None:
        self.content = content


class Gate(httpx2.AsyncBaseTransport):
    def __init__(self, url: str, own_headers: Mapping[str, str], is_openai: bool) -> None:
        self._http = http_client(url)
        self._own_headers = own_headers
        self._kept = KEPT_HEADERS | (OPENAI_HEADERS if is_openai else set())

    def client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(transport=self, timeout=self._http.timeout, trust_env=False)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if (held := _held.get()) is not None:
            return httpx2.Response(200, content=held, headers={"content-type": "application/json"})
        kept = {name: value for name, value in request.headers.items() if name in self._kept}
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
            raise ErrorAnswer(0 if response.is_success else response.status_code, body, response.headers)
        if isinstance(body, dict):
            raise WholeAnswer(response.content)
        return httpx2.Response(200, content=response.content, headers={"content-type": "text/event-stream"})


@contextmanager
def answering_with(whole: WholeAnswer) -> Iterator[None]:
    """This task's requests are not sent. They get the answer that has come already, for the SDK to read."""
    token = _held.set(whole.content)
    try:
        yield
    finally:
        _held.reset(token)
