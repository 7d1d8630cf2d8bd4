"""Calling MCP servers, over stdio or streamable HTTP, through the official SDK."""

import asyncio
import json
import os
import re
import tempfile
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO
from urllib.parse import quote, unquote

import httpx2

from ...errors import BadInput, StudioError
from ...llm.messages import Json
from ...text.strings import one_line
from ..arguments import without_root_options
from ..tool import InputRequest, Outcome, Tool, ToolContext, errors_as_text
from ..tool_settings import McpServer, McpTool
from .mcp_config import SECRET_PLACEHOLDER, Variables, is_web_address, reveal
from .mcp_results import outcome_of
from .mcp_sign_in import SecretFile, SignIn, SignInNeeded

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import ElicitRequestParams, ElicitResult, ErrorData

ANNOTATIONS = ("title", "description", "default", "examples")
PASSWORD = re.compile(r"[^/:@]+:([^/]+)@")
"""In a proxy's address."""
SECRET_NAME = re.compile(r"(key|token|secret|password|authorization)\Z", re.IGNORECASE)
PATH_OR_TIME_ZONE = re.compile(r"[/~]|[A-Za-z]:\\|[A-Z][a-z]+/[A-Z][A-Za-z_/]+\Z")
NETWORK_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")
START_SECONDS = 60
CALL_SECONDS = 300
MAX_PAGES = 100


class ResolvedServer:
    """Settings with secrets and variables filled in (`BadInput` if one is missing). Never stored or shown."""

    def __init__(self, server: McpServer, secrets: Mapping[str, str]) -> None:
        variables, stored = Variables(server.name), list[tuple[str, str]]()
        outer = {"userHome": str(Path.home()), **os.environ}

        def filled(text: str, values: Mapping[str, str]) -> str:
            value = variables.expanded(reveal(text, secrets), values)
            if found := SECRET_PLACEHOLDER.fullmatch(text):
                stored.append((found[1].rpartition("/")[2], value))
            return value

        self.env = {name: filled(text, outer) for name, text in server.env.items()}
        # Files for `mcp-remote` and for `sh -c` set a variable in `env`, and use it in `args`.
        inner = outer | self.env
        self.command, self.cwd, self.url = (filled(text, inner) for text in (server.command, server.cwd, server.url))
        self.args = [filled(text, inner) for text in server.args]
        self.headers = {name: filled(text, inner) for name, text in server.headers.items()}
        if server.url and not is_web_address(self.url):
            raise BadInput(
                f"With its variables filled in, the 'url' of the MCP server '{server.name}' is not a full http:// or "
                "https:// address. Check their values."
            )
        self.network = {name: value for name, value in os.environ.items() if name.upper() in NETWORK_VARIABLES}
        passwords = [("password", unquote(one)) for value in self.network.values() for one in PASSWORD.findall(value)]
        self._secrets = _secret_encodings(
            [*stored, *variables.used, *passwords, *self.env.items(), *self.headers.items()]
        )

    def conceal(self, token: str) -> None:
        self._secrets = [
            *(one for one in _secret_encodings([("token", token)]) if one not in self._secrets),
            *self._secrets,
        ]

    def redacted(self, text: str) -> str:
        """Removes secrets from a server's output, which is stored and sent to a model."""
        for secret in self._secrets:
            text = text.replace(secret, "<secret>")
        return text

    def redacted_schema(self, node: Any, keyword: str = "") -> Any:
        """Redacts only a schema's annotations: a password equal to a name or type would otherwise break the tool."""
        if isinstance(node, dict):
            return {key: self.redacted_schema(inner, key) for key, inner in node.items()}
        if isinstance(node, list):
            return [self.redacted_schema(inner, keyword) for inner in node]
        return self.redacted(node) if isinstance(node, str) and keyword in ANNOTATIONS else node


def _secret_encodings(named: Iterable[tuple[str, str]]) -> list[str]:
    """Each secret in plain, JSON-escaped and URL-encoded form. Longest first, since one may contain another."""
    values = ((name, value.removeprefix("Bearer ").strip()) for name, value in named)
    secrets = {value for name, value in values if _is_secret(name, value)}
    encoded = {text for one in secrets for text in (one, json.dumps(one)[1:-1], quote(one, "", errors="replace"))}
    return sorted(encoded, key=len, reverse=True)


def _is_secret(name: str, value: str) -> bool:
    """Guesses whether a value is secret. Redacting one such as "true" or a folder would garble results."""
    if SECRET_NAME.search(name):
        return len(value) >= 6
    return len(value) >= 12 and not PATH_OR_TIME_ZONE.match(value)


async def list_tools(
    server: McpServer, secrets: Mapping[str, str], tokens: SecretFile | None = None
) -> tuple[McpTool, ...]:
    """Starts or calls the server, to fill `McpServer.tools`. Raises a `StudioError` that says why it could not."""
    connection = McpConnection(server, secrets, tokens)
    try:
        return await connection.listed()
    finally:
        await connection.close()


@dataclass(eq=False)
class _Call:
    """A call in flight, and what the server has asked about it."""

    answers: Mapping[str, Json | None] | None
    request: InputRequest | None = None
    is_ambiguous: bool = False
    """The server asked something while other calls were in flight, and did not say for which."""


class McpConnection:
    """A connection to one server, opened at the first call and reopened if lost.

    The SDK's client must be entered and exited by one task, while calls come from many, so a dedicated task owns it.
    """

    def __init__(self, server: McpServer, secrets: Mapping[str, str], tokens: SecretFile | None = None) -> None:
        """`tokens`: where sign-ins are kept. Without it, a server that needs one just refuses."""
        self._server = server
        self._secrets = secrets
        self._tokens = tokens
        self._calls: list[_Call] = []
        self._has_asked = False
        """If so, calls go one at a time, so that the next question has only one to belong to."""
        self._call_ended = asyncio.Condition()
        self._status = ""
        self._client_tasks: list[asyncio.Task[None]] = []
        self._ready: asyncio.Future[Client | StudioError] | None = None

    @cached_property
    def _resolved(self) -> ResolvedServer:
        """Resolved lazily, so that a missing variable blocks only the work that needs this server."""
        return ResolvedServer(self._server, self._secrets)

    def tool(self, listed: McpTool) -> Tool:
        async def run(arguments: Json, context: ToolContext) -> Outcome:
            while True:
                async with self._call(context) as call:
                    try:
                        async with self._client() as client:
                            result = await client.call_tool(listed.name, arguments, read_timeout_seconds=CALL_SECONDS)
                        outcome = outcome_of(result, name, context, self._resolved.redacted)
                    except StudioError as error:
                        outcome = Outcome(text=str(error), ok=False)
                if call.request and not outcome.ok:  # a server that went on without the answer has done its work
                    return Outcome(text=f"{call.request.asker} asked: {call.request.message}", request=call.request)
                if outcome.ok or not call.is_ambiguous:
                    return outcome

        name = self._server.name_of(listed)
        parameters = {"type": "object", "properties": {}} | without_root_options(listed.parameters)
        return Tool(name, one_line(listed.description, 1000), parameters, errors_as_text(run), has_side_effects=True)

    async def listed(self) -> tuple[McpTool, ...]:
        tools: list[McpTool] = []
        cursor = None
        async with self._client() as client, asyncio.timeout(START_SECONDS):
            for _ in range(MAX_PAGES):
                page = await client.list_tools(cursor=cursor)
                for tool in page.tools:
                    description = self._resolved.redacted(tool.description or "")
                    parameters = self._resolved.redacted_schema(tool.input_schema)
                    tools.append(McpTool(name=tool.name, description=description, parameters=parameters))
                if not (cursor := page.next_cursor):
                    break
        return tuple(tools)

    async def close(self) -> None:
        self._disconnect()
        await asyncio.gather(*self._client_tasks, return_exceptions=True)
        self._client_tasks.clear()

    @asynccontextmanager
    async def _call(self, context: ToolContext) -> AsyncIterator[_Call]:
        async with self._call_ended:
            await self._call_ended.wait_for(lambda: not (self._has_asked and self._calls))
            self._calls.append(call := _Call(context.answers))
        try:
            yield call
        finally:
            self._calls.remove(call)
            async with self._call_ended:
                self._call_ended.notify_all()

    async def _answer(self, context: object, params: "ElicitRequestParams") -> "ElicitResult | ErrorData":
        """Gives the user's answer. Without one it ends the call with an error, since the user may take days."""
        from mcp.types import INVALID_REQUEST, ElicitResult, ErrorData

        self._has_asked, later = True, ErrorData(code=INVALID_REQUEST, message="The user has not answered yet.")
        if len(self._calls) != 1:
            for call in self._calls:
                call.is_ambiguous = True
            return later
        (call,) = self._calls
        if call.answers is None or params.mode != "form":
            return ElicitResult(action="decline")
        message, form = self._resolved.redacted(params.message), self._resolved.redacted_schema(params.requested_schema)
        request = InputRequest(asker=f"The server '{self._server.name}'", message=message, form=form)
        if request.id not in call.answers:
            call.request = request
            return later
        content = call.answers[request.id]
        return ElicitResult(action="decline" if content is None else "accept", content=content)

    def _disconnect(self) -> None:
        if self._ready:
            if not self._ready.done():
                self._ready.set_result(StudioError(f"The MCP server '{self._server.name}' was closed."))
            self._ready = None
            self._client_tasks[-1].cancel()

    @asynccontextmanager
    async def _client(self) -> AsyncIterator["Client"]:
        from mcp.types import CONNECTION_CLOSED

        server = self._resolved
        if not self._ready or self._client_tasks[-1].done():
            self._ready = asyncio.get_running_loop().create_future()
            self._client_tasks.append(asyncio.create_task(self._keep_client_open(server, self._ready)))
        ready = self._ready
        client = await asyncio.shield(ready)
        if isinstance(client, StudioError):
            raise client
        try:
            yield client
        except Exception as error:
            if getattr(error, "code", CONNECTION_CLOSED) == CONNECTION_CLOSED and ready is self._ready:
                self._disconnect()
            failure = StudioError(f"The MCP server '{self._server.name}' failed: {self._cause(error)}")
            raise self._sign_in_needed(error) or failure from None

    async def _keep_client_open(self, server: ResolvedServer, ready: "asyncio.Future[Client | StudioError]") -> None:
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr:
            try:
                async with asyncio.timeout(START_SECONDS) as start, AsyncExitStack() as stack:
                    client = await self._connect(server, stack, stderr)
                    start.reschedule(None)
                    ready.set_result(client)
                    await asyncio.Event().wait()
            except Exception as error:
                if not ready.done():
                    stderr.seek(0)
                    last_line = server.redacted(stderr.read(2**20)).strip().rpartition("\n")[2]
                    cause = self._cause(error) + (f" It said: {one_line(last_line, 300)}" if last_line else "")
                    wrong = "key in its 'headers'" if self._status[2:5] in ("401", "403") else "command or address"
                    message = (
                        f"The MCP server '{self._server.name}' did not start: {cause} Check the {wrong} in Settings."
                    )
                    ready.set_result(self._sign_in_needed(error) or StudioError(message))

    def _sign_in_needed(self, error: BaseException) -> SignInNeeded | None:
        from mcp.client.oauth import AuthorizationRequiredError

        return SignInNeeded(self._server) if isinstance(_first(error), AuthorizationRequiredError) else None

    async def _connect(self, server: ResolvedServer, stack: AsyncExitStack, stderr: TextIO) -> "Client":
        from mcp import Client, StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client
        from mcp.types import ElicitationCapability

        if server.url:
            tokens = None if any(map(SECRET_NAME.search, server.headers)) else self._tokens
            http = httpx2.AsyncClient(
                headers=server.headers,
                auth=SignIn(self._server, server.url, tokens).auth if tokens else None,
                timeout=httpx2.Timeout(30, read=CALL_SECONDS),
                event_hooks={"response": [self._note_status]},
            )
            transport = streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
        else:
            env = server.network | server.env
            command = StdioServerParameters(command=server.command, args=server.args, env=env, cwd=server.cwd or None)
            transport = stdio_client(command, stderr)
        client = Client(transport, elicitation_callback=self._answer, elicitation_capabilities=ElicitationCapability())
        return await stack.enter_async_context(client)

    async def _note_status(self, response: httpx2.Response) -> None:
        """Records the HTTP status, which the SDK's error omits although it tells a wrong key from a wrong address."""
        self._resolved.conceal(response.request.headers.get("authorization", ""))
        if response.request.method == "POST":
            self._status = f" ({response.status_code} {response.reason_phrase})" if response.is_error else ""

    def _cause(self, error: BaseException) -> str:
        error = _first(error)
        words = "it did not answer in time" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
        return f"{one_line(self._resolved.redacted(words), 300).rstrip('.')}{self._status}."


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
