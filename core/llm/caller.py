"""The calls of one attempt, in order. Each is saved before it is used, and replayed instead of repeated."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self, TypeVar

from pydantic_core import to_json
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from autoagents_studio.prompts import render

from ..errors import StudioError
from ..text import clip, tokens
from . import prices
from .client import Client
from .faults import ModelFault
from .journal import Charge, Journal
from .messages import Json, Reply, Request, Shape, Speaker, Usage, assistant, user
from .schema import Form, Unusable, outline, parse
from .stream import ReplyBuilder

Decision = TypeVar("Decision")

SENDS = 5
BACK_OFF = wait_exponential(multiplier=0.5, max=20) + wait_random(0, 0.3)
LONGEST_RETRY_AFTER = 60
DECISION_TRIES = 3
CONTINUATIONS = 2
STREAM_SECONDS = 0.25

# The built-in model writes about ten tokens a second, into a context of 8,192.
BUILT_IN_REPLY_TOKENS = 900


class DeadEnd(StudioError):
    """The saved replies from entry `since` on lead nowhere. If that fails the attempt, they are set aside."""

    def __init__(self, message: str, since: int) -> None:
        super().__init__(message)
        self.since = since


class Overflow(DeadEnd):
    def __init__(self, prompt_tokens: int, since: int) -> None:
        super().__init__(
            f"The prompt, about {prompt_tokens:,} tokens, does not fit the model's context. "
            "Shorten the task, lower 'output_tokens', or use a model with a longer context.",
            since,
        )
        self.prompt_tokens = prompt_tokens


class Caller:
    def __init__(self, client: Client, journal: Journal, output_tokens: int) -> None:
        self.small = client.endpoint.is_built_in
        """The model is the small and slow built-in one, so prompts should ask for little."""
        self.journal = journal
        self.position = 0
        """The number of the next entry."""
        self._client = client
        self._acted = 0
        """The entries before this one include a tool's use, which must never be repeated."""
        self._output_tokens = min(output_tokens, BUILT_IN_REPLY_TOKENS) if self.small else output_tokens

    async def write(
        self, speaker: Speaker, messages: list[Json], tools: list[Json] | None = None, shape: Shape = "prose"
    ) -> Reply:
        """Ask for text. If the output limit cuts it off, it is continued; if it stays cut, `finish` says so."""
        reply = await self._call(speaker, messages, self._output_tokens, tools=tools, shape=shape)
        for attempt in range(1, CONTINUATIONS + 1):
            if reply.finish != "length":
                break
            if reply.tool_calls or not reply.text.strip():  # nothing to go on from: thinking used up the room
                reply = await self._call(speaker, messages, self._output_tokens * 2**attempt, tools=tools, shape=shape)
            elif self.small:
                break  # a small model that has not ended by now is repeating itself
            else:
                go_on = [*messages, assistant(reply.text), user(render("reply/continue"))]
                try:
                    rest = await self._call(speaker, go_on, self._output_tokens)
                except Overflow:
                    break  # the reply has filled the context; what there is of it is worth keeping
                reply = reply.but(text=reply.text + rest.text, finish=rest.finish)
        return reply

    async def decide(
        self, speaker: Speaker, messages: list[Json], form: type[Form], schema: Json, use: Callable[[Form], Decision]
    ) -> Decision:
        """Ask for JSON. What does not parse, or what `use` finds `Unusable`, goes back to the model with the reason."""
        first, room = self.position, self._output_tokens
        asking = [*messages[:-1], user(render("reply/json", request=messages[-1]["content"], outline=outline(schema)))]
        conversation = asking
        for _ in range(DECISION_TRIES):
            reply = await self._call(speaker, conversation, room, schema=schema)
            if reply.finish == "length":
                complaint, room = f"It was cut off at the limit of {room:,} tokens.", room * 2
                continue
            try:
                return use(parse(reply.text, form))
            except Unusable as error:
                complaint = str(error)
                again = user(render("reply/mend", complaint=complaint))
                conversation = [*asking, assistant(clip(reply.text, room)), again]
        raise DeadEnd(
            f"The {speaker.name} gave no usable reply in {DECISION_TRIES} tries. The last one's fault: {complaint} "
            "Try again, or use a stronger model.",
            first,
        )

    async def record(self, speaker: str, purpose: str, request: Json, perform: Callable[[], Awaitable[Json]]) -> Json:
        """Journal something other than a model call: a tool's use, or a person's answer."""
        number = self._next()
        self._acted = self.position
        if (saved := self.journal.saved(number)) is not None:
            return saved
        row = await self.journal.open(number, speaker, purpose, request, None)
        outcome = await perform()
        self.journal.close(row, outcome)
        return outcome

    @contextmanager
    def attempt(self) -> Iterator[Self]:
        """Wraps all of an attempt's work, so that trying again after a dead end asks anew."""
        try:
            yield self
        except DeadEnd as dead_end:
            self.journal.set_aside(max(dead_end.since, self._acted))
            raise

    def _next(self) -> int:
        self.position += 1
        return self.position - 1

    async def _call(
        self,
        speaker: Speaker,
        messages: list[Json],
        max_tokens: int,
        schema: Json | None = None,
        tools: list[Json] | None = None,
        shape: Shape = "prose",
    ) -> Reply:
        number = self._next()
        if (saved := self.journal.saved(number)) is not None:
            reply = Reply.model_validate(saved)
        else:
            model = self._client.endpoint.model_for(speaker.role, speaker.model)
            retrying = AsyncRetrying(
                retry=retry_if_exception(lambda error: isinstance(error, ModelFault) and error.kind == "passing"),
                stop=stop_after_attempt(SENDS),
                wait=_wait,
                reraise=True,
            )
            request = Request(model, messages, max_tokens, schema, tools, shape)
            reply = await retrying(self._send, number, speaker, request)
        if reply.finish == "overflow":
            raise Overflow(_prompt_tokens(messages), number)
        return reply

    async def _send(self, number: int, speaker: Speaker, request: Request) -> Reply:
        client = self._client
        most = Usage(
            prompt_tokens=_prompt_tokens([request.messages, request.tools]), completion_tokens=request.max_tokens
        )
        charge = Charge(most.prompt_tokens + most.completion_tokens, prices.cost(client.endpoint, request.model, most))
        async with client.slots, client.turn():
            await client.connect()
            while not request.tools or client.takes_tools(request.model):
                body = client.body(request)
                row = await self.journal.open(number, speaker.name, speaker.purpose, body, charge)
                try:
                    with self._streaming(row) as grown:
                        reply = await client.send(body, grown)
                except asyncio.CancelledError:
                    self.journal.fail(row, "Stopped before the reply was complete.")
                    raise
                except ModelFault as fault:
                    if fault.kind == "overflow":
                        reply = Reply(
                            finish="overflow", text=str(fault), usage=Usage(prompt_tokens=0, completion_tokens=0)
                        )
                    else:
                        self.journal.fail(row, str(fault))
                        if fault.kind == "refused" and client.work_around(fault, body):
                            continue
                        raise
                spent = prices.cost(client.endpoint, request.model, reply.usage) if reply.usage else None
                self.journal.close(row, reply.model_dump(), reply.usage, spent)
                return reply
        no_tools = Reply(finish="no_tools")
        row = await self.journal.open(number, speaker.name, "", {}, None)
        self.journal.close(row, no_tools.model_dump())
        return no_tools

    @contextmanager
    def _streaming(self, row: int) -> Iterator[Callable[[ReplyBuilder], None]]:
        """Saves the text so far a moment after it grows, so that it shows even if the stream then stalls."""
        due: asyncio.TimerHandle | None = None

        def save(builder: ReplyBuilder) -> None:
            nonlocal due
            due = None
            with suppress(StudioError):  # saving the whole reply will report it
                self.journal.stream(row, builder.so_far())

        def grown(builder: ReplyBuilder) -> None:
            nonlocal due
            due = due or asyncio.get_running_loop().call_later(STREAM_SECONDS, save, builder)

        try:
            yield grown
        finally:
            if due:
                due.cancel()


def _prompt_tokens(prompt: object) -> int:
    return tokens(to_json(prompt).decode())


def _wait(state: RetryCallState) -> float:
    asked: float | None = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
    return BACK_OFF(state) if asked is None else min(asked, LONGEST_RETRY_AFTER)
