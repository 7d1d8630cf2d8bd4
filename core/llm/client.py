"""One job's way to its endpoint: the adapter, the limit on calls at once, and what refusals teach about its models."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING

from .endpoint import Endpoint
from .faults import FixableRefusal, ModelFault
from .messages import Reply, Request
from .profile import ModelProfile
from .schema import without_limits

if TYPE_CHECKING:
    from .chat.adapter import ChatAdapter

DEADLINE_SECONDS = 1800

Locate = Callable[[], Awaitable[tuple[str, str]]]
"""Gives the address and key to use now. The built-in model has neither until it is started."""
SharedLimit = Callable[[], AbstractAsyncContextManager[None]]
"""Held during a request, where other jobs share a limit on the endpoint."""
OnProgress = Callable[[Callable[[], str]], None]
"""Called as a reply grows, with a function that gives its text so far."""


class Client:
    def __init__(
        self,
        endpoint: Endpoint,
        parallel: int = 1,
        locate: Locate | None = None,
        shared_limit: SharedLimit = nullcontext,
        keep_lesson: Callable[[str, ModelProfile], None] = lambda model, lesson: None,
    ) -> None:
        self.endpoint = endpoint
        self.parallel = endpoint.calls_at_once(parallel)
        self.slots = asyncio.Semaphore(self.parallel)
        self.shared_limit = shared_limit
        self._locate = locate
        self._keep_lesson = keep_lesson
        self._adapters: dict[str, ChatAdapter] = {}
        self._profiles: dict[str, ModelProfile] = {}

    async def close(self) -> None:
        for adapter in self._adapters.values():
            await adapter.close()

    def profile(self, model: str) -> ModelProfile:
        """With what this job's refusals have taught, even against Settings: the request would only fail again."""
        if model not in self._profiles:
            self._profiles[model] = self.endpoint.profile(model)
        return self._profiles[model]

    def prepared(self, request: Request) -> Request:
        """The request as far as its model takes it."""
        profile, schema = self.profile(request.model), request.json_schema
        if schema and profile.decisions != "grammar":
            schema = None if profile.decisions == "prompt" else without_limits(schema)
        longest = min(request.max_tokens, profile.reply_tokens or request.max_tokens)
        return request.model_copy(update={"json_schema": schema, "max_tokens": longest})

    async def connect(self) -> "ChatAdapter":
        from .chat.adapter import ChatAdapter  # importing openai takes as long as all else that a command needs

        url, key = await self._locate() if self._locate else (self.endpoint.connection.url, self.endpoint.key)
        if url not in self._adapters:
            self._adapters[url] = ChatAdapter(self.endpoint, url, key)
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
            self._profiles[request.model] = self.profile(request.model).overlaid(refusal.lesson)
            if refusal.is_certain:
                self._keep_lesson(request.model, refusal.lesson)
            raise

    async def models(self) -> dict[str, ModelProfile]:
        """Each model that the endpoint lists, with what the list says about it."""
        return await (await self.connect()).models()
