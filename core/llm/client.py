"""One request to an OpenAI-compatible endpoint, in the dialect that the endpoint turns out to speak."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING

from .endpoint import Endpoint
from .faults import ModelFault
from .messages import Json, Reply, Request, Shape
from .schema import without_limits
from .stream import ReplyBuilder

if TYPE_CHECKING:
    from .sdk import Sdk

DEADLINE_SECONDS = 1800

Locate = Callable[[], Awaitable[tuple[str, str]]]
"""Gives the address and key to use now. The built-in model has neither until it is started."""
Turn = Callable[[], AbstractAsyncContextManager[None]]
"""Held during a request, where other jobs share a limit on the endpoint."""

# What a refusal mentions, the field of the request that it is about, and the way round it. The first match is tried.
WORKAROUNDS = (
    (r"max_completion_tokens", "max_tokens", "completion_tokens"),
    (r"stream_options", "stream_options", "no_stream_options"),
    (r"\bstream(ing)?\b", "stream", "no_stream"),
    (r"reasoning", "tools", "no_reasoning"),
    (r"tool|function", "tools", "no_tools"),
    (r"", "response_format", "no_schema"),
)
# llama.cpp's fields. A small model that writes a tag goes on to copy the prompt, and without a penalty it loops.
# A point may not end on a question, or the notes only repeat what was asked.
GRAMMARS: dict[Shape, str] = {
    "prose": r"root ::= [^< \n] .*",
    "paragraph": r"root ::= [A-Z] [^<:\n]+",
    "points": r'root ::= point ("\n" point){2,7}' "\n" r'point ::= "- " [^<\n]* [^<\n? ]',
}
PENALTY: Json = {"frequency_penalty": 0.25, "repeat_last_n": 128}


class Client:
    def __init__(
        self, endpoint: Endpoint, parallel: int = 1, locate: Locate | None = None, turn: Turn = nullcontext
    ) -> None:
        self.endpoint = endpoint
        self.slots = asyncio.Semaphore(parallel)
        self.turn = turn
        self._locate = locate
        self._sdks: dict[str, Sdk] = {}
        usual = {"no_tools"} if endpoint.is_built_in else set()
        if endpoint.host == "api.openai.com" or endpoint.host.endswith(".openai.azure.com"):
            usual.add("completion_tokens")
        self._quirks: dict[str, set[str]] = defaultdict(usual.copy)

    async def close(self) -> None:
        for sdk in self._sdks.values():
            await sdk.close()

    def takes_tools(self, model: str) -> bool:
        return "no_tools" not in self._quirks[model]

    def body(self, request: Request) -> Json:
        """The request exactly as it will be sent."""
        quirks = self._quirks[request.model]
        limit = "max_completion_tokens" if "completion_tokens" in quirks else "max_tokens"
        body: Json = {"model": request.model, "messages": request.messages, limit: request.max_tokens}
        if "no_stream" not in quirks:
            body["stream"] = True
        if not quirks & {"no_stream", "no_stream_options"}:
            body["stream_options"] = {"include_usage": True}
        if request.schema and "no_schema" not in quirks:
            schema = request.schema if self.endpoint.is_built_in else without_limits(request.schema)
            form = {"name": schema["title"], "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
            if self.endpoint.host == "openrouter.ai":
                body["provider"] = {"require_parameters": True}
        elif self.endpoint.is_built_in:
            body |= {"grammar": GRAMMARS[request.shape], **PENALTY}
        if request.tools:
            body["tools"] = request.tools
            if "no_reasoning" in quirks:
                body["reasoning_effort"] = "none"
        return body

    def work_around(self, refusal: ModelFault, body: Json) -> bool:
        """Learn from a refused request. True if the next one will differ."""
        for mention, field, quirk in WORKAROUNDS:
            tried = quirk == "no_reasoning" and "reasoning_effort" in body
            if field in body and not tried and re.search(mention, refusal.said, re.I):
                self._quirks[body["model"]].add(quirk)
                return True
        return False

    async def connect(self) -> "Sdk":
        from .sdk import Sdk  # importing openai takes as long as all else that a command needs

        url, key = await self._locate() if self._locate else (self.endpoint.connection.url, self.endpoint.key)
        if url not in self._sdks:
            self._sdks[url] = Sdk(self.endpoint, url, key)
        return self._sdks[url]

    async def send(self, body: Json, on_progress: Callable[[ReplyBuilder], None] = lambda _: None) -> Reply:
        sdk = await self.connect()
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                return await sdk.complete(body, on_progress)
        except TimeoutError:
            minutes = DEADLINE_SECONDS // 60
            raise ModelFault(f"The reply took more than {minutes} minutes. Try a faster model.") from None

    async def models(self) -> list[str]:
        return await (await self.connect()).models()
