"""A job's model clients. Each limits calls to its endpoint, and learns the models' limits from refusals."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass
from importlib import import_module

from .measure import Calibration
from .messages import Message, Reply, Request, user
from .models.connections import ChosenModel, Connections
from .models.endpoint import Endpoint
from .models.profile import LONG_OUTPUT_TOKENS, MAX_CONTEXT_TOKENS, MIN_CONTEXT_TOKENS, ModelProfile, ProfileNotes
from .protocols.adapter import Adapter, OnProgress
from .protocols.faults import FixableRefusal, ModelError
from .rate_limiter import Wait, limiter_for
from .schema import without_limits
from .truncation import TruncationCheck

# The estimate of a prompt can be a little low.
MARGIN = 0.95
REPLY_SHARE = 1 / 5
MIN_REPLY_TOKENS = 200
DEADLINE_SECONDS = 1800
POLL_SECONDS = 0.01
LONG_POLL_SECONDS = 0.25

Locate = Callable[[], Awaitable[tuple[str, str]]]
"""Returns the current address and key. The built-in model has neither until it is started."""
SharedLimit = Callable[[], AbstractAsyncContextManager[None]]
"""Held during a request, where other jobs share a limit on the endpoint."""
OnWait = Callable[[Endpoint, Wait | None], None]
"""Called repeatedly while a rate limit delays a call, then once with None. It may raise `Halt`."""
UpdateNotes = Callable[[str, Callable[[ProfileNotes], ProfileNotes]], None]
"""Updates the stored notes on a model, for later jobs."""


@dataclass(frozen=True)
class SizeLimit:
    """The largest request that a model accepts, prompt and reply together, in estimated tokens."""

    maximum: int
    """A larger request is known to be refused."""
    target: int
    """The size to shorten a request to. It is a guess where the endpoint has stated no limit."""

    @classmethod
    def within(cls, limit: int) -> "SizeLimit":
        return cls(limit, int(limit * MARGIN))

    @classmethod
    def after(cls, refusal: ModelError, prompt: int, reply: int) -> "SizeLimit":
        """Infers the limit from the refusal of a request of these sizes."""
        size = prompt + reply
        estimated = size if refusal.kind == "too_large" else prompt
        undercount = max((refusal.requested_tokens or 0) / estimated, 1)
        if refusal.token_limit and (limit := int(refusal.token_limit / undercount)) < size:
            return cls(min(refusal.token_limit, size - 1), int(limit * MARGIN))
        # If the request seemed to fit the stated limit, the estimate is low by an unknown amount.
        return cls(size - 1, size * 2 // 3 if refusal.token_limit else size // 2)

    def narrowed(self, other: "SizeLimit") -> "SizeLimit":
        """The tighter of two limits. It has a floor, so that one odd refusal cannot block all later requests."""
        maximum, target = min(self.maximum, other.maximum), min(self.target, other.target)
        return SizeLimit(max(maximum, MIN_CONTEXT_TOKENS), max(target, int(MIN_CONTEXT_TOKENS * MARGIN)))

    def for_prompt(self, reply: int) -> int:
        return self.target - self._min_reply(reply)

    def for_reply(self, prompt: int, reply: int) -> int | None:
        """The reply's limit, lowered as far as needed. None if the prompt leaves too little for it."""
        least = self._min_reply(reply)
        return None if prompt + least > self.maximum else min(reply, max(self.target - prompt, least))

    def _min_reply(self, wanted: int) -> int:
        return min(wanted, max(int(self.target * REPLY_SHARE), MIN_REPLY_TOKENS))


class Client:
    def __init__(
        self,
        endpoint: Endpoint,
        parallel: int = 1,
        locate: Locate | None = None,
        shared_limit: SharedLimit = nullcontext,
        update_notes: UpdateNotes = lambda model, change: None,
        on_wait: OnWait = lambda endpoint, wait: None,
    ) -> None:
        self.endpoint = endpoint
        self.room_to_think: dict[str, int] = {}
        """By model, the least limit for a reply, once its thinking has used up a lower one in this job."""
        self._slots = asyncio.Semaphore(endpoint.calls_at_once(parallel))
        self._shared_limit = shared_limit
        self._limiter = limiter_for(endpoint.address, endpoint.key)
        self._poll_lock = asyncio.Lock()
        self._on_wait = on_wait
        self._locate = locate
        self._update_notes = update_notes
        self._adapters: dict[str, Adapter] = {}
        self._profiles: dict[str, ModelProfile] = {}
        self._size_limits: dict[str, SizeLimit] = {}
        self._calibrations: dict[str, Calibration] = {}
        self._truncation_checks: dict[str, TruncationCheck] = {}

    async def close(self) -> None:
        for adapter in self._adapters.values():
            await adapter.close()

    def profile(self, model: str) -> ModelProfile:
        """The profile, with the limits learned in this job. They override Settings, or requests would fail again."""
        if model not in self._profiles:
            self._profiles[model] = self.endpoint.profile(model)
        return self._profiles[model]

    def size_limit(self, model: str) -> SizeLimit | None:
        context = self.profile(model).context_tokens
        calibrated = SizeLimit.within(int(context / self.calibration(model).for_fitting)) if context else None
        learnt = self._size_limits.get(model)
        return learnt.narrowed(calibrated) if learnt and calibrated else learnt or calibrated

    def calibration(self, model: str) -> Calibration:
        if model not in self._calibrations:
            notes = self.endpoint.notes.get(model)
            self._calibrations[model] = Calibration(notes.token_ratio if notes else None)
        return self._calibrations[model]

    def calibrate(self, request: Request, estimated: int, counted: int) -> None:
        if ratio := self.calibration(request.model).observe(request, estimated, counted):
            self._update_notes(request.model, lambda notes: notes.but(token_ratio=ratio))

    def learn_thinking(self, request: Request, reply: Reply) -> None:
        """A reply that was cut off before its first word shows that the model thinks, and needs more room."""
        has_thought = reply.message.thoughts or (reply.usage and reply.usage.thinking_tokens)
        if reply.finish == "length" and has_thought and not reply.text.strip():
            self.room_to_think[request.model] = min(4 * request.max_tokens, LONG_OUTPUT_TOKENS)
            self._learn(request.model, ModelProfile(thinks=True), is_certain=True)

    def truncation_check(self, model: str) -> TruncationCheck:
        if model not in self._truncation_checks:
            self._truncation_checks[model] = TruncationCheck(self.endpoint.connection.url, model)
        return self._truncation_checks[model]

    async def learn_context(self, model: str) -> None:
        """Asks a server that truncates prompts for the context length with which it has loaded the model."""
        if context := await self.truncation_check(model).ask_for_context():
            corrected = self.endpoint.notes.get(model, ProfileNotes()).corrected.context_tokens
            self._learn(model, ModelProfile(context_tokens=context), is_certain=True)
            self._learn(model, ModelProfile(context_tokens=min(context, corrected or context)), is_certain=False)

    def learn_size_limit(self, model: str, refusal: ModelError, prompt: int, reply: int) -> None:
        """Lowers the size limit after a refusal. A context length that the endpoint states is saved for later jobs."""
        context = refusal.token_limit if refusal.kind == "overflow" else None
        if context and MIN_CONTEXT_TOKENS <= context <= MAX_CONTEXT_TOKENS:
            self._learn(model, ModelProfile(context_tokens=context), is_certain=True)
        learnt = SizeLimit.after(refusal, prompt, reply)
        known = self._size_limits.get(model, learnt)  # a concurrent call may have found a tighter limit
        self._size_limits[model] = learnt.narrowed(known)

    def prepared(self, request: Request) -> Request:
        """Returns the request without the features that its model does not support."""
        profile, schema = self.profile(request.model), request.json_schema
        if schema and profile.decisions != "grammar":
            schema = None if profile.decisions == "prompt" else without_limits(schema)
        longest = min(request.max_tokens, profile.reply_tokens or request.max_tokens)
        supported = {"temperature": profile.takes_temperature, "reasoning": profile.takes_reasoning}
        left_out = {name: None for name, is_supported in supported.items() if is_supported is False}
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
            except ModelError as fault:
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
            raise ModelError(f"The reply took more than {minutes} minutes. Try a faster model.") from None
        except FixableRefusal as refusal:
            self._learn(request.model, refusal.learnt, refusal.is_certain)
            raise

    async def models(self) -> dict[str, ModelProfile]:
        return await (await self.connect()).models()

    def _learn(self, model: str, learnt: ModelProfile, is_certain: bool) -> None:
        self._profiles[model] = self.profile(model).overlaid(learnt)
        if is_certain:
            self._update_notes(model, lambda notes: notes.but(learnt=notes.learnt.overlaid(learnt)))

    async def _wait_for_rate_limit(self, gave_up_before: ModelError | None) -> None:
        async with self._poll_lock:  # only one of a job's calls polls
            has_waited = False
            try:
                while wait := self._try_start(gave_up_before):
                    has_waited = True
                    self._on_wait(self.endpoint, wait)
                    await asyncio.sleep(min(wait.seconds, LONG_POLL_SECONDS) or POLL_SECONDS)
            finally:
                if has_waited:
                    self._on_wait(self.endpoint, None)

    def _try_start(self, gave_up_before: ModelError | None) -> Wait | None:
        self._fail_if_given_up(gave_up_before)
        return self._limiter.try_start()

    def _fail_if_given_up(self, before: ModelError | None) -> None:
        if (fault := self._limiter.gave_up) and fault is not before:
            raise ModelError(str(fault))


def _without_pictures(message: Message) -> Message:
    return (
        user(f"{message.text}\n\n[The pictures are left out, since you cannot see them.]")
        if message.pictures
        else message
    )


def _open_adapter(endpoint: Endpoint, url: str, key: str) -> Adapter:
    """Imports only the SDK in use, since one import takes as long as the rest of a command's start-up."""
    if endpoint.is_built_in or endpoint.connection.protocol == "chat":
        from .protocols.chat import ChatAdapter

        return ChatAdapter(endpoint, url, key)
    from .protocols.native import NativeAdapter

    module = import_module(f".protocols.{endpoint.connection.protocol}", __package__)
    return NativeAdapter(module.PROTOCOL, endpoint, url, key)


class Clients:
    """A job's clients: one for each connection, opened on first use."""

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
