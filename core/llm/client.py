"""One job's way to an endpoint: the adapter, the limits on its calls, and what refusals teach about its models."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass
from importlib import import_module

from .measure import Calibration
from .messages import Message, Reply, Request, user
from .models.connections import ChosenModel, Connections
from .models.endpoint import Endpoint
from .models.profile import LEAST_CONTEXT_TOKENS, MOST_CONTEXT_TOKENS, ModelProfile, ProfileNotes
from .protocols.adapter import Adapter, OnProgress
from .protocols.faults import FixableRefusal, ModelFault
from .rate_limiter import Wait, limiter_for
from .schema import without_limits
from .truncation import TruncationCheck

# The estimate of a prompt can be a little low.
MARGIN = 0.95
REPLY_SHARE = 1 / 5
LEAST_REPLY_TOKENS = 200
DEADLINE_SECONDS = 1800
POLL_SECONDS = 0.01
LONG_POLL_SECONDS = 0.25

Locate = Callable[[], Awaitable[tuple[str, str]]]
"""Gives the address and key to use now. The built-in model has neither until it is started."""
SharedLimit = Callable[[], AbstractAsyncContextManager[None]]
"""Held during a request, where other jobs share a limit on the endpoint."""
OnWait = Callable[[Endpoint, Wait | None], None]
"""Called again and again while a rate limit holds a call back, and with None after that. It may raise `Halt`."""
KeepLesson = Callable[[str, Callable[[ProfileNotes], ProfileNotes]], None]
"""Changes what is stored about a model, for later jobs."""


# MERGED: How large a request a model takes, prompt and reply together, in tokens as this program estimates them.
@dataclass(frozen=True)
class Room:
    most: int
    """A larger request is known to be refused."""
    aim: int
    """The size to shorten a request to. It is a guess where the endpoint has stated no limit."""

    @classmethod
    def within(cls, limit: int) -> "Room":
        return cls(limit, int(limit * MARGIN))

    @classmethod
    def after(cls, refusal: ModelFault, prompt: int, reply: int) -> "Room":
        """What follows from the refusal of a request of these sizes."""
        size = prompt + reply
        estimated = size if refusal.kind == "too_large" else prompt
        undercount = max((refusal.tokens_asked or 0) / estimated, 1)
        if refusal.token_limit and (limit := int(refusal.token_limit / undercount)) < size:
            return cls(min(refusal.token_limit, size - 1), int(limit * MARGIN))
        # A stated limit that the request seemed to keep to shows that the estimate is low, though not by how much.
        return cls(size - 1, size * 2 // 3 if refusal.token_limit else size // 2)

    def narrowed(self, other: "Room") -> "Room":
        """No model has less room than the least context, so one odd refusal cannot stop all later requests."""
        most, aim = min(self.most, other.most), min(self.aim, other.aim)
        return Room(max(most, LEAST_CONTEXT_TOKENS), max(aim, int(LEAST_CONTEXT_TOKENS * MARGIN)))

    def for_prompt(self, reply: int) -> int:
        return self.aim - self._least_reply(reply)

    def for_reply(self, prompt: int, reply: int) -> int | None:
        """The reply's limit, lowered as far as needed. None if the prompt leaves too little for it."""
        least = self._least_reply(reply)
        return None if prompt + least > self.most else min(reply, max(self.aim - prompt, least))

    def _least_reply(self, wanted: int) -> int:
        return min(wanted, max(int(self.aim * REPLY_SHARE), LEAST_REPLY_TOKENS))


class Client:
    def __init__(
        self,
        endpoint: Endpoint,
        parallel: int = 1,
        locate: Locate | None = None,
        shared_limit: SharedLimit = nullcontext,
        keep_lesson: KeepLesson = lambda model, change: None,
        on_wait: OnWait = lambda endpoint, wait: None,
    ) -> None:
        self.endpoint = endpoint
        self._slots = asyncio.Semaphore(endpoint.calls_at_once(parallel))
        self._shared_limit = shared_limit
        self._limiter = limiter_for(endpoint.address, endpoint.key)
        self._first_in_line = asyncio.Lock()
        self._on_wait = on_wait
        self._locate = locate
        self._keep_lesson = keep_lesson
        self._adapters: dict[str, Adapter] = {}
        self._profiles: dict[str, ModelProfile] = {}
        self._rooms: dict[str, Room] = {}
        self._calibrations: dict[str, Calibration] = {}
        self._truncation_checks: dict[str, TruncationCheck] = {}

    async def close(self) -> None:
        for adapter in self._adapters.values():
            await adapter.close()

    def profile(self, model: str) -> ModelProfile:
        """With what this job's refusals have taught, even against Settings: the request would only fail again."""
        if model not in self._profiles:
            self._profiles[model] = self.endpoint.profile(model)
        return self._profiles[model]

    def room(self, model: str) -> Room | None:
        context = self.profile(model).context_tokens
        calibrated = Room.within(int(context / self.calibration(model).for_fitting)) if context else None
        learnt = self._rooms.get(model)
        return learnt.narrowed(calibrated) if learnt and calibrated else learnt or calibrated

    def calibration(self, model: str) -> Calibration:
        if model not in self._calibrations:
            notes = self.endpoint.notes.get(model)
            self._calibrations[model] = Calibration(notes.token_ratio if notes else None)
        return self._calibrations[model]

    def calibrate(self, request: Request, estimated: int, counted: int) -> None:
        if ratio := self.calibration(request.model).observe(request, estimated, counted):
            self._keep_lesson(request.model, lambda notes: notes.but(token_ratio=ratio))

    def truncation_check(self, model: str) -> TruncationCheck:
        if model not in self._truncation_checks:
            self._truncation_checks[model] = TruncationCheck(self.endpoint.connection.url, model)
        return self._truncation_checks[model]

    async def learn_context(self, model: str) -> None:
        """From a server that cuts prompts, but states the context with which it has loaded the model."""
        if context := await self.truncation_check(model).ask_for_context():
            corrected = self.endpoint.notes.get(model, ProfileNotes()).corrected.context_tokens
            self._learn(model, ModelProfile(context_tokens=context), is_certain=True)
            self._learn(model, ModelProfile(context_tokens=min(context, corrected or context)), is_certain=False)

    def learn_room(self, model: str, refusal: ModelFault, prompt: int, reply: int) -> None:
        """From the refusal of a request of these sizes. A context that the endpoint states is kept for later jobs."""
        context = refusal.token_limit if refusal.kind == "overflow" else None
        if context and LEAST_CONTEXT_TOKENS <= context <= MOST_CONTEXT_TOKENS:
            self._learn(model, ModelProfile(context_tokens=context), is_certain=True)
        learnt = Room.after(refusal, prompt, reply)
        known = self._rooms.get(model, learnt)  # a call that was sent at the same time may have taught more
        self._rooms[model] = learnt.narrowed(known)

    def prepared(self, request: Request) -> Request:
        """The request as far as its model takes it."""
        profile, schema = self.profile(request.model), request.json_schema
        if schema and profile.decisions != "grammar":
            schema = None if profile.decisions == "prompt" else without_limits(schema)
        longest = min(request.max_tokens, profile.reply_tokens or request.max_tokens)
        taken = {"temperature": profile.takes_temperature, "reasoning": profile.takes_reasoning}
        left_out = {name: None for name, is_taken in taken.items() if is_taken is False}
        if profile.sees_pictures is False and request.pictures:
            request = request.model_copy(update={"messages": tuple(map(_without_pictures, request.messages))})
        return request.model_copy(update={"json_schema": schema, "max_tokens": longest, **left_out})

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Held for one request. It waits for the job's own limit, the server's, and the endpoint's rate limit."""
        gave_up_before = self._limiter.gave_up
        async with self._slots, self._shared_limit():
            await self._wait_for_rate_limit(gave_up_before)
            refusal = None
            try:
                yield
            except ModelFault as fault:
                refusal = fault if fault.kind == "rate_limit" else None
                raise
            finally:
                self._limiter.end(refusal)
                if refusal:
                    self._fail_if_given_up(gave_up_before)

    async def connect(self) -> Adapter:
        url, key = await self._locate() if self._locate else (self.endpoint.connection.url, self.endpoint.key)
        if url not in self._adapters:
            self._adapters[url] = _open_adapter(self.endpoint, url, key)
        return self._adapters[url]

    async def send(self, request: Request, on_progress: OnProgress = lambda _: None) -> Reply:
        adapter = await self.connect()
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                return await adapter.send(request, on_progress)
        except TimeoutError:
            minutes = DEADLINE_SECONDS // 60
            raise ModelFault(f"The reply took more than {minutes} minutes. Try a faster model.") from None
        except FixableRefusal as refusal:
            self._learn(request.model, refusal.lesson, refusal.is_certain)
            raise

    async def models(self) -> dict[str, ModelProfile]:
        """Each model that the endpoint lists, with what the list says about it."""
        return await (await self.connect()).models()

    def _learn(self, model: str, lesson: ModelProfile, is_certain: bool) -> None:
        self._profiles[model] = self.profile(model).overlaid(lesson)
        if is_certain:
            self._keep_lesson(model, lambda notes: notes.but(learnt=notes.learnt.overlaid(lesson)))

    async def _wait_for_rate_limit(self, gave_up_before: ModelFault | None) -> None:
        async with self._first_in_line:  # only one of a job's calls polls
            has_waited = False
            try:
                while wait := self._try_start(gave_up_before):
                    has_waited = True
                    self._on_wait(self.endpoint, wait)
                    await asyncio.sleep(min(wait.seconds, LONG_POLL_SECONDS) or POLL_SECONDS)
            finally:
                if has_waited:
                    self._on_wait(self.endpoint, None)

    def _try_start(self, gave_up_before: ModelFault | None) -> Wait | None:
        self._fail_if_given_up(gave_up_before)
        return self._limiter.try_start()

    def _fail_if_given_up(self, before: ModelFault | None) -> None:
        if (fault := self._limiter.gave_up) and fault is not before:
            raise ModelFault(str(fault))


def _without_pictures(message: Message) -> Message:
    return (
        user(f"{message.text}\n\n[The pictures are left out, since you cannot see them.]")
        if message.pictures
        else message
    )


def _open_adapter(endpoint: Endpoint, url: str, key: str) -> Adapter:
    """Importing one SDK takes as long as all else that a command needs, so only the one in use is imported."""
    if endpoint.is_built_in or endpoint.connection.protocol == "chat":
        from .protocols.chat import ChatAdapter

        return ChatAdapter(endpoint, url, key)
    from .protocols.native import NativeAdapter

    module = import_module(f".protocols.{endpoint.connection.protocol}", __package__)
    return NativeAdapter(module.PROTOCOL, endpoint, url, key)


# MERGED: One job's clients: one for each connection that it uses, opened when it is first needed.
class Clients:
    def __init__(self, connections: Connections, open_client: Callable[[Endpoint], Client]) -> None:
        self.connections = connections
        self._open_client = open_client
        self._opened: dict[str, Client] = {}

    def of(self, model: ChosenModel) -> Client:
        if (name := model.endpoint.name) not in self._opened:
            self._opened[name] = self._open_client(model.endpoint)
        return self._opened[name]

    async def close(self) -> None:
        for client in self._opened.values():
            await client.close()
