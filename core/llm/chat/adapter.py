"""Sending a request as Chat Completions, in the dialect that the endpoint turns out to speak."""

import re
from collections import defaultdict
from enum import Enum, auto

from ..adapters import OnProgress
from ..endpoint import Endpoint
from ..faults import FixableRefusal, ModelFault
from ..listing import profiles_in, refuse_azure
from ..messages import Json, Reply, Request
from ..profile import ModelProfile
from ..providers import AZURE_HOSTS
from ..refusals import with_lesson
from .sdk import Sdk
from .wire import wire_request


class Quirk(Enum):
    MAX_COMPLETION_TOKENS = auto()
    NO_STREAM_OPTIONS = auto()
    NO_STREAM = auto()
    NO_THOUGHTS_BACK = auto()
    NO_REASONING_WITH_TOOLS = auto()


# What a refusal mentions, and the quirk that it shows. The first one that changes the request is taken.
QUIRKS = (
    (r"max_completion_tokens(?!.*\d\d)", Quirk.MAX_COMPLETION_TOKENS),
    (r"stream_options", Quirk.NO_STREAM_OPTIONS),
    (r"\bstream(ing)?\b", Quirk.NO_STREAM),
    (r"message.*reasoning|reasoning_(content|details)", Quirk.NO_THOUGHTS_BACK),
    (r"(?=.*reasoning(?!_content)).*(tool|function)", Quirk.NO_REASONING_WITH_TOOLS),
)


class ChatAdapter:
    def __init__(self, endpoint: Endpoint, url: str, key: str) -> None:
        self._host = endpoint.host
        self._sdk = Sdk(endpoint, url, key)
        is_openai = self._host == "api.openai.com" or self._host.endswith(AZURE_HOSTS)
        usual = {Quirk.MAX_COMPLETION_TOKENS} if is_openai else set()
        self._quirks: dict[str, set[Quirk]] = defaultdict(usual.copy)

    async def close(self) -> None:
        await self._sdk.close()

    async def send(self, request: Request, on_progress: OnProgress) -> Reply:
        quirks = set(self._quirks[request.model])
        body = self._body(request, quirks)
        try:
            return await self._sdk.complete(request, body, on_progress)
        except ModelFault as fault:
            for mention, quirk in QUIRKS if fault.kind == "refused" else ():
                if re.search(mention, fault.said, re.I) and self._body(request, quirks | {quirk}) != body:
                    self._quirks[request.model].add(quirk)
                    raise FixableRefusal(fault, ModelProfile(), is_certain=False) from None
            raise with_lesson(fault, request) from None

    async def models(self) -> dict[str, ModelProfile]:
        refuse_azure(self._host)
        return profiles_in([await self._sdk.models()])

    def _body(self, request: Request, quirks: set[Quirk]) -> Json:
        body = wire_request(request, with_thoughts=Quirk.NO_THOUGHTS_BACK not in quirks)
        if Quirk.MAX_COMPLETION_TOKENS in quirks:
            body["max_completion_tokens"] = body.pop("max_tokens")
        if Quirk.NO_STREAM not in quirks:
            body["stream"] = True
            if Quirk.NO_STREAM_OPTIONS not in quirks:
                body["stream_options"] = {"include_usage": True}
        if request.tools and Quirk.NO_REASONING_WITH_TOOLS in quirks:
            body["reasoning_effort"] = "none"
        if self._host == "openrouter.ai":
            if request.json_schema:
                body["provider"] = {"require_parameters": True}
            if "reasoning_effort" in body:
                body["reasoning"] = {"effort": body.pop("reasoning_effort")}
        return body
