"""A scripted OpenAI-compatible server on loopback, for tests and benchmarks.

with ScriptedEndpoint(lambda body: "Hello.") as endpoint:
    ...  # talk to endpoint.url, then look at endpoint.requests
"""

import asyncio
import json
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

PIECES = 3
HOLD_POLL_SECONDS = 0.005


@dataclass(frozen=True)
class Say:
    """A well-formed streamed reply. It starts after `delay` seconds, and its last piece waits until `hold` is set."""

    text: str = ""
    tool_calls: Sequence[tuple[str, object]] = ()
    """Names and arguments. Arguments that are a string are sent as they are, so they may be broken JSON."""
    finish: str = "stop"
    delay: float = 0.0
    hold: "threading.Event | Once | None" = None


@dataclass(frozen=True)
class Fail:
    """A reply that is not a stream, with any status. A string is sent as HTML, and anything else as JSON."""

    status: int = 500
    body: object = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Raw:
    """A stream of exactly these chunks: a dictionary or a string is one event's data, and bytes are sent bare."""

    chunks: Sequence[dict | str | bytes]
    cut: bool = False
    """Break the connection after the last chunk."""
    pause: float = 0.0
    """Seconds before each chunk."""


class Once:
    """For `Say.hold`: it lets go, and for good, once the condition has been true."""

    def __init__(self, condition):
        self._condition, self._was_true = condition, False

    def is_set(self):
        self._was_true = self._was_true or bool(self._condition())
        return self._was_true


class Body(dict):
    """A request's JSON."""

    purpose = None
    """Who is asking, and for what, as the request's header says."""


def in_turn(*answers):
    """An `answer` that gives these one after another, and then the last one again."""
    left = list(answers)
    return lambda body: left.pop(0) if len(left) > 1 else left[0]


def chunk(finish=None, **delta):
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
    }


class ScriptedEndpoint:
    """`answer(body)` runs in the server's one thread, so it must not block. What it raises is raised again on exit."""

    def __init__(self, answer=lambda body: "Done.", models=("scripted",)):
        self.answer = answer
        self.models = list(models)
        self.pages = {}
        """By path, the JSON of anything else that it serves."""
        self.requests = []
        self.headers = []
        """For each of `requests`, its headers, named in lower case."""
        self.dropped = 0
        self.at_once = 0
        self.most_at_once = 0
        self._connections = set()
        self._errors = []

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        listening = self._loop.create_server(lambda: _Connection(self), "127.0.0.1", 0, backlog=2048)
        self._thread = threading.Thread(target=self._loop.run_forever, name="scripted-endpoint", daemon=True)
        self._thread.start()
        self._server = asyncio.run_coroutine_threadsafe(listening, self._loop).result()
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/v1"
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._errors:
            raise self._errors[0]

    async def _stop(self):
        self._server.close()
        while self._connections or len(asyncio.all_tasks()) > 1:
            for connection in list(self._connections):
                connection.hang_up()
            await asyncio.sleep(0)

    async def _serve(self, connection, path, headers, content):
        if path == "/v1/models":
            listing = [{"id": entry, "object": "model"} if isinstance(entry, str) else entry for entry in self.models]
            return connection.send(Fail(200, {"object": "list", "data": listing}))
        if path in self.pages:
            return connection.send(Fail(200, self.pages[path]))
        if path != "/v1/chat/completions":
            return connection.send(Fail(404, {"error": {"message": f"Nothing is at {path}."}}))
        body = Body(json.loads(content))
        body.purpose = headers.get("x-autoagents-purpose")
        self.headers.append(headers)
        self.requests.append(body)
        self.at_once += 1
        self.most_at_once = max(self.most_at_once, self.at_once)
        try:
            await self._reply(connection, body, self.answer(body))
        except asyncio.CancelledError:
            self.dropped += not connection.hung_up
        except BaseException as error:  # pytest's own failures are not Exceptions
            self._errors.append(error)
            connection.send(Fail(403, {"error": {"message": f"The script failed: {error!r}"}}))
        finally:
            self.at_once -= 1

    async def _reply(self, connection, body, answer):
        match answer:
            case Fail():
                connection.send(answer)
            case Raw():
                await _send_raw(connection, answer)
            case Say():
                await _say(connection, body, answer, len(self.requests))
            case str():
                await _say(connection, body, Say(answer), 0)
            case dict():
                await _say(connection, body, Say(json.dumps(answer)), 0)
            case _:
                raise TypeError(f"The script answered {answer!r}.")


class _Connection(asyncio.Protocol):
    """Just enough of HTTP/1.1: one request at a time, each with a Content-Length."""

    def __init__(self, endpoint):
        self.hung_up = False
        self._endpoint = endpoint
        self._received = b""
        self._task = None

    def connection_made(self, transport):
        self.transport = transport
        self._endpoint._connections.add(self)

    def connection_lost(self, error):
        self._endpoint._connections.discard(self)
        if self._task:
            self._task.cancel()

    def data_received(self, data):
        self._received += data
        head, blank, content = self._received.partition(b"\r\n\r\n")
        if not blank:
            return
        first, *lines = head.decode("latin-1").split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        if len(content) >= int(headers.get("content-length", 0)):
            self._received = b""
            self._task = asyncio.ensure_future(self._endpoint._serve(self, first.split()[1], headers, content))

    def hang_up(self):
        self.hung_up = True
        self.transport.abort()

    def send(self, reply):
        body = {"error": {"message": "A scripted fault."}} if reply.body is None else reply.body
        kind, content = ("text/html", body) if isinstance(body, str) else ("application/json", json.dumps(body))
        content = content.encode()
        self.transport.write(
            _head(reply.status, {"content-type": kind, "content-length": len(content), **reply.headers}) + content
        )


def _head(status, headers):
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Scripted\r\n{lines}\r\n".encode()


_STREAM_START = _head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
_STREAM_END = b"0\r\n\r\n"


def _event(data):
    if not isinstance(data, bytes):
        data = f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode()
    return b"%x\r\n%b\r\n" % (len(data), data)


def _pieces(text):
    size = -(-len(text) // PIECES) or 1
    return [text[start : start + size] for start in range(0, len(text), size)]


async def _send_raw(connection, raw):
    connection.transport.write(_STREAM_START)
    for data in raw.chunks:
        await asyncio.sleep(raw.pause)
        connection.transport.write(_event(data))
    if raw.cut:
        connection.transport.close()
    else:
        connection.transport.write(_STREAM_END)


async def _say(connection, body, say, serial):
    chunks, written = [chunk(role="assistant"), *(chunk(content=piece) for piece in _pieces(say.text))], len(say.text)
    for index, (name, arguments) in enumerate(say.tool_calls):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = {"id": f"call_{serial}_{index}", "type": "function", "function": {"name": name, "arguments": ""}}
        parts = [call, *({"function": {"arguments": piece}} for piece in _pieces(text))]
        chunks += [chunk(tool_calls=[{"index": index, **part}]) for part in parts]
        written += len(text)
    ending = [chunk("tool_calls" if say.tool_calls and say.finish == "stop" else say.finish)]
    if (body.get("stream_options") or {}).get("include_usage"):
        prompt, completion = len(json.dumps(body["messages"])) // 4 + 1, written // 4 + 1
        usage = {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}
        ending.append(chunk() | {"choices": [], "usage": usage})
    first = _STREAM_START + b"".join(map(_event, chunks[:-1]))
    rest = b"".join(map(_event, [chunks[-1], *ending, "[DONE]"])) + _STREAM_END
    if say.delay:
        await asyncio.sleep(say.delay)
    if say.hold is None:
        return connection.transport.write(first + rest)
    connection.transport.write(first)
    while not say.hold.is_set():  # noqa: ASYNC110 - another thread sets it
        await asyncio.sleep(HOLD_POLL_SECONDS)
    return connection.transport.write(rest)
