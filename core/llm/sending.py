"""Sends one request, with retries, fallbacks and tracing. Each try is journalled before it is sent."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from ..errors import StudioError
from ..tracing import Attributes, traced
from .client import Client
from .journal import Charge, Journal
from .measure import LONG_PROMPT_TOKENS, prompt_tokens
from .messages import Json, Message, Part, Picture, Reply, Request, Text, Thinking, ToolCall, ToolResult, Usage
from .models import connections
from .models.endpoint import Endpoint
from .models.providers import AZURE_HOSTS
from .protocols.adapter import OnProgress
from .protocols.faults import FixableRefusal, ModelError
from .truncation import reported_prompt_tokens

MAX_SEND_TRIES = 5
BACK_OFF = wait_exponential(multiplier=0.5, max=20) + wait_random(0, 0.3)
MAX_RETRY_AFTER = 60
STREAM_SECONDS = 0.25
PROVIDER_NAMES = {"anthropic": "anthropic", "gemini": "gcp.gemini"}


async def send(client: Client, journal: Journal, number: int, speaker: str, request: Request) -> Reply:
    retrying = AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, ModelError) and error.kind == "temporary"),
        stop=stop_after_attempt(MAX_SEND_TRIES),
        wait=_wait,
        reraise=True,
    )
    return await retrying(_send_with_fallbacks, client, journal, number, speaker, request)


async def _send_with_fallbacks(client: Client, journal: Journal, number: int, speaker: str, request: Request) -> Reply:
    prompt, refused = prompt_tokens(request), None
    await client.connect()
    if prompt >= LONG_PROMPT_TOKENS:
        await client.learn_context(request.model)
    while True:
        try:
            async with client.slot():
                fitted = _fit_request(client, request, prompt, refused)
                if isinstance(fitted, Reply):
                    break
                return await _send_checking_truncation(client, journal, number, speaker, fitted, prompt)
        except ModelError as fault:
            if fault.kind in ("overflow", "too_large") and isinstance(fitted, Request):
                refused = fitted
                client.learn_size_limit(request.model, fault, prompt, refused.max_tokens)
            elif fault.kind != "rate_limit" and not isinstance(fault, FixableRefusal):
                raise
    # Journalled although nothing is sent, so that a replay takes the same path even if the profile has changed.
    journal.close(await journal.open(number, speaker, request.but(messages=(), tools=()), None), fitted)
    return fitted


def _fit_request(client: Client, request: Request, prompt: int, refused: Request | None) -> Request | Reply:
    """Fits the request to its model's limits, or returns a reply that tells the caller what to change.

    `refused`: the last version of the request that was refused as too large.
    """
    if request.tools and client.profile(request.model).tools == "decisions":
        return Reply(finish="no_tools")
    request, size_limit = client.prepared(request), client.size_limit(request.model)
    if size_limit is None:
        return request
    for_prompt, for_reply = size_limit.for_prompt(request.max_tokens), size_limit.for_reply(prompt, request.max_tokens)
    if for_reply is None or (refused and prompt > for_prompt):
        return Reply(finish="overflow", prompt_room=for_prompt)
    if refused and for_reply >= refused.max_tokens:
        return Reply(finish="overflow", prompt_room=prompt // 2)
    return request.model_copy(update={"max_tokens": for_reply})


async def _send_checking_truncation(
    client: Client, journal: Journal, number: int, speaker: str, request: Request, prompt: int
) -> Reply:
    """Raises an overflow error if the server truncated the prompt. That reply is paid for but never used."""

    def close(row: int, reply: Reply, is_usable: bool) -> None:
        journal.close(row, reply, connections.cost_of_reply(client.endpoint, request.model, reply), is_usable)

    async def probe(test: Request) -> Reply:
        row, reply = await _send_once(client, journal, number, speaker, test, prompt_tokens(test))
        close(row, reply, is_usable=False)
        return reply

    check = client.truncation_check(request.model)
    row, reply = await _send_once(client, journal, number, speaker, request, prompt)
    is_suspect = check.is_suspect(request, reply)
    close(row, reply, is_usable=not is_suspect)
    if is_suspect:
        await client.learn_context(request.model)
        if overflow := await check.overflow(request, reply, probe):
            raise overflow
        journal.reinstate(row)
    client.calibrate(request, prompt, reported_prompt_tokens(reply))
    client.learn_thinking(request, reply)
    return reply


async def _send_once(
    client: Client, journal: Journal, number: int, speaker: str, request: Request, prompt: int
) -> tuple[int, Reply]:
    """Returns the journal's row, still open, and the reply."""
    row = await journal.open(number, speaker, request, _charge(client, request, prompt))
    request = request.model_copy(update={"max_tokens": journal.reply_limit(row)})
    try:
        with _streaming(journal, row) as on_progress, _traced_request(client.endpoint, speaker, request) as note_reply:
            note_reply(reply := await client.send(request, on_progress))
    except asyncio.CancelledError:
        journal.drop(row)
        raise
    except ModelError as fault:
        journal.fail(row, str(fault))
        raise
    return row, reply


def _charge(client: Client, request: Request, estimated: int) -> Charge:
    prompt = client.calibration(request.model).most_tokens(request, estimated)

    def cost(reply: int) -> float | None:
        return connections.cost(client.endpoint, request.model, Usage(prompt_tokens=prompt, completion_tokens=reply))

    most = cost(request.max_tokens)
    return Charge(prompt, request.max_tokens, most and cost(0), most, margin_tokens=prompt - estimated)


@contextmanager
def _streaming(journal: Journal, row: int) -> Iterator[OnProgress]:
    """Saves the text so far a moment after it grows, so that it shows even if the stream then stalls."""
    due: asyncio.TimerHandle | None = None

    def save(so_far: Callable[[], str]) -> None:
        nonlocal due
        due = None
        with suppress(StudioError):  # saving the whole reply will report it
            journal.stream(row, so_far())

    def on_progress(so_far: Callable[[], str]) -> None:
        nonlocal due
        due = due or asyncio.get_running_loop().call_later(STREAM_SECONDS, save, so_far)

    try:
        yield on_progress
    finally:
        if due:
            due.cancel()


def _wait(state: RetryCallState) -> float:
    asked: float | None = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
    return BACK_OFF(state) if asked is None else min(asked, MAX_RETRY_AFTER)


@contextmanager
def _traced_request(endpoint: Endpoint, speaker: str, request: Request) -> Iterator[Callable[[Reply], None]]:
    """Traces a request by OpenTelemetry's GenAI conventions. Yields a function that records the reply."""
    attributes: Attributes = {
        "gen_ai.provider.name": "azure.ai.openai"
        if endpoint.host.endswith(AZURE_HOSTS)
        else PROVIDER_NAMES.get(endpoint.connection.protocol, "openai"),
        "gen_ai.agent.name": speaker,
        "gen_ai.request.model": request.model,
        "gen_ai.request.max_tokens": request.max_tokens,
        "gen_ai.request.temperature": request.temperature,
        "server.address": endpoint.host or None,
        "autoagents.purpose": str(request.purpose),
    }
    with traced("chat", request.model, attributes, is_request=True) as span:

        def note_reply(reply: Reply) -> None:
            span.note({"gen_ai.response.finish_reasons": [reply.finish]})
            if usage := reply.usage:
                span.note(
                    {
                        "gen_ai.usage.input_tokens": usage.prompt_tokens,
                        "gen_ai.usage.output_tokens": usage.completion_tokens,
                        "gen_ai.usage.cache_read.input_tokens": usage.cached_tokens,
                        "gen_ai.usage.cache_creation.input_tokens": usage.cache_write_tokens,
                        "gen_ai.usage.reasoning.output_tokens": usage.thinking_tokens,
                    }
                )
            span.note_content(
                "gen_ai.output.messages", lambda: [_message(reply.message) | {"finish_reason": reply.finish}]
            )

        span.note_content("gen_ai.input.messages", lambda: list(map(_message, request.messages)))
        yield note_reply


def _message(message: Message) -> Json:
    return {"role": message.role, "parts": list(map(_part, message.parts))}


def _part(part: Part) -> Json:
    match part:
        case Text():
            return {"type": "text", "content": part.text}
        case Thinking():
            return {"type": "reasoning", "content": part.text}
        case ToolCall():
            return {"type": "tool_call", "id": part.id, "name": part.name, "arguments": part.arguments}
        case ToolResult():
            return {"type": "tool_call_response", "id": part.call_id, "response": part.text}
        case Picture():
            return {"type": "text", "content": f"[a picture, {part.media_type}]"}
