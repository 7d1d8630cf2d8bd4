"""Sending a request as Chat Completions, in the dialect that the endpoint turns out to speak."""

import re
from collections import defaultdict
from collections.abc import Callable
from enum import Enum, auto

from .. import stated_limits as stated
from ..endpoint import Endpoint
from ..faults import FixableRefusal, ModelFault
from ..messages import Json, Reply, Request
from ..profile import ModelProfile
from .listing import listed_profile
from .sdk import Sdk
from .wire import wire_request

PURPOSE_HEADER = "X-AutoAgents-Purpose"
"""Lets a gateway's log tell a plan from a draft or a verdict."""


class Quirk(Enum):
    MAX_COMPLETION_TOKENS = auto()
    NO_STREAM_OPTIONS = auto()
    NO_STREAM = auto()
    NO_REASONING = auto()


# What a refusal mentions, the field of the request that it is about, and what to learn. The first match is taken.
WORKAROUNDS: tuple[tuple[str, str, Quirk | ModelProfile], ...] = (
    (r"max_completion_tokens", "max_tokens", Quirk.MAX_COMPLETION_TOKENS),
    (r"stream_options", "stream_options", Quirk.NO_STREAM_OPTIONS),
    (r"\bstream(ing)?\b", "stream", Quirk.NO_STREAM),
    (r"reasoning", "tools", Quirk.NO_REASONING),
    (r"tool|function", "tools", ModelProfile(tools="decisions")),
    (r"", "response_format", ModelProfile(decisions="prompt")),
)
# As opposed to a fault in one tool's definition or in one schema, which says nothing about the next.
LACKS_FEATURE = re.compile(r"not support|unsupported|requires --|no endpoints found", re.I)


class ChatAdapter:
    def __init__(self, endpoint: Endpoint, url: str, key: str) -> None:
        self._host = endpoint.host
        self._sdk = Sdk(endpoint, url, key)
        is_openai = self._host == "api.openai.com" or self._host.endswith(".openai.azure.com")
        usual = {Quirk.MAX_COMPLETION_TOKENS} if is_openai else set()
        self._quirks: dict[str, set[Quirk]] = defaultdict(usual.copy)

    async def close(self) -> None:
        await self._sdk.close()

    async def send(self, request: Request, on_progress: Callable[[Callable[[], str]], None]) -> Reply:
        body = self._body(request)
        try:
            return await self._sdk.complete(body, {PURPOSE_HEADER: str(request.purpose)}, on_progress)
        except ModelFault as fault:
            raise (self._worked_around(fault, body) if fault.kind == "refused" else fault) from None

    async def models(self) -> dict[str, ModelProfile]:
        return dict(sorted({str(entry["id"]): listed_profile(entry) for entry in await self._sdk.models()}.items()))

    def _body(self, request: Request) -> Json:
        body, quirks = wire_request(request), self._quirks[request.model]
        if Quirk.MAX_COMPLETION_TOKENS in quirks:
            body["max_completion_tokens"] = body.pop("max_tokens")
        if Quirk.NO_STREAM not in quirks:
            body["stream"] = True
            if Quirk.NO_STREAM_OPTIONS not in quirks:
                body["stream_options"] = {"include_usage": True}
        if request.json_schema and self._host == "openrouter.ai":
            body["provider"] = {"require_parameters": True}
        if request.tools and Quirk.NO_REASONING in quirks:
            body["reasoning_effort"] = "none"
        return body

    def _worked_around(self, refusal: ModelFault, body: Json) -> ModelFault:
        if re.search(r"max_?(\w+_?)?tokens", refusal.said, re.I):
            longest = stated.figure(stated.LONGEST_REPLY, refusal.said) or 0
            if 16 <= longest < (body.get("max_tokens") or body["max_completion_tokens"]):
                return FixableRefusal(refusal, ModelProfile(reply_tokens=longest), is_certain=True)
        for mention, field, lesson in WORKAROUNDS:
            tried = lesson is Quirk.NO_REASONING and "reasoning_effort" in body
            if field in body and not tried and re.search(mention, refusal.said, re.I):
                if isinstance(lesson, Quirk):
                    self._quirks[body["model"]].add(lesson)
                    return FixableRefusal(refusal, ModelProfile(), is_certain=False)
                named = mention or re.search(r"response_format|json_schema", refusal.said)
                return FixableRefusal(refusal, lesson, is_certain=bool(named and LACKS_FEATURE.search(refusal.said)))
        return refusal
