"""Getting one reply: each try is recorded before it is sent, and a temporary fault is tried again."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pydantic_core import to_json
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from ..errors import StudioError
from ..text import tokens
from . import prices
from .client import Client, OnProgress
from .faults import FixableRefusal, ModelFault
from .journal import Charge, Journal
from .messages import Message, Reply, Request, Usage, assistant

SENDS = 5
BACK_OFF = wait_exponential(multiplier=0.5, max=20) + wait_random(0, 0.3)
LONGEST_RETRY_AFTER = 60
STREAM_SECONDS = 0.25
MESSAGE_TOKENS = 8
"""What a chat template puts around each message."""


async def send(client: Client, journal: Journal, number: int, speaker: str, request: Request) -> Reply:
    retrying = AsyncRetrying(
        retry=retry_if_exception(
            lambda error: isinstance(error, ModelFault) and error.kind in ("temporary", "rate_limit")
        ),
        stop=stop_after_attempt(SENDS),
        wait=_wait,
        reraise=True,
    )
    return await retrying(_send_in_a_form_that_is_taken, client, journal, number, speaker, request)


def prompt_tokens(request: Request) -> int:
    offered = tokens(to_json(request.tools).decode()) if request.tools else 0
    return offered + sum(MESSAGE_TOKENS + message_tokens(message) for message in request.messages)


def message_tokens(message: Message) -> int:
    return tokens(message.text) + sum(tokens(call.name + call.arguments) for call in message.tool_calls)


async def _send_in_a_form_that_is_taken(
    client: Client, journal: Journal, number: int, speaker: str, request: Request
) -> Reply:
    async with client.slots, client.shared_limit():
        await client.connect()
        while not (request.tools and client.profile(request.model).tools == "decisions"):
            with suppress(FixableRefusal):
                return await _send_once(client, journal, number, speaker, client.prepared(request))
    # Saved although nothing is sent, so that a replay takes the same way whatever the profile says by then.
    row = await journal.open(number, speaker, request.but(messages=(), tools=()), None)
    journal.close(row, no_tools := Reply(finish="no_tools"))
    return no_tools


async def _send_once(client: Client, journal: Journal, number: int, speaker: str, request: Request) -> Reply:
    most = Usage(prompt_tokens=prompt_tokens(request), completion_tokens=request.max_tokens)
    charge = Charge(most.prompt_tokens + most.completion_tokens, prices.cost(client.endpoint, request.model, most))
    row = await journal.open(number, speaker, request, charge)
    try:
        with _streaming(journal, row) as on_progress:
            reply = await client.send(request, on_progress)
    except asyncio.CancelledError:
        journal.fail(row, "Stopped before the reply was complete.")
        raise
    except ModelFault as fault:
        if fault.kind != "overflow":
            journal.fail(row, str(fault))
            raise
        nothing = Usage(prompt_tokens=0, completion_tokens=0)
        reply = Reply(message=assistant(str(fault)), finish="overflow", usage=nothing)
    journal.close(row, reply, prices.cost(client.endpoint, request.model, reply.usage) if reply.usage else None)
    return reply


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
    return BACK_OFF(state) if asked is None else min(asked, LONGEST_RETRY_AFTER)
