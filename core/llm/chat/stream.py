"""Putting a streamed reply together, from chunks as providers really send them."""

import re

from ..faults import ModelFault
from ..messages import Json, Reply, Usage, assistant
from .tool_calls import ToolCalls

THINKING = re.compile(r"\A\s*<think>(.*?)(?:</think>|\Z)\s*", re.S)
# Some chat templates put the opening tag in the prompt, so that the reply holds only the closing one.
UNOPENED_THINKING = re.compile(r"\A((?:(?!<think>|```).)*?)^</think>$\s*", re.S | re.M)


class ReplyBuilder:
    def __init__(self) -> None:
        self.text = ""
        self._thoughts = ""
        self._refusal = ""
        self._calls = ToolCalls()
        self._finish: str | None = None
        self._usage: Usage | None = None

    def add(self, chunk: Json) -> None:
        usage = chunk.get("usage") or {}
        if usage.get("prompt_tokens") is not None:
            self._usage = Usage(
                prompt_tokens=usage["prompt_tokens"],
                completion_tokens=usage.get("completion_tokens") or 0,
                cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
            )
        for choice in chunk.get("choices") or []:
            delta = choice.get("delta") or {}
            self.text += delta.get("content") or ""
            self._thoughts += delta.get("reasoning_content") or delta.get("reasoning") or ""
            self._refusal += delta.get("refusal") or ""
            self._finish = choice.get("finish_reason") or self._finish
            for piece in delta.get("tool_calls") or []:
                self._calls.add(piece)

    def reply(self) -> Reply:
        if self._refusal:
            raise ModelFault(f"The model declined: {_whole(self._refusal)} Reword the task or the step.")
        if self._finish == "content_filter":
            raise ModelFault("The provider filtered the reply as unsafe. Reword the task or the step.")
        if self._finish in (None, "error"):
            advice = "If this lasts, check that the address is an OpenAI-compatible API, which usually ends in /v1."
            raise ModelFault(f"The endpoint's reply ended before it was complete. {advice}", "temporary")
        text, thoughts = _whole(self.text), _whole(self._thoughts)
        if thinking := THINKING.match(text) or ("</think>" in text and UNOPENED_THINKING.match(text)):
            text, thoughts = text[thinking.end() :], thoughts + thinking[1]
        cut, calls = self._finish == "length", self._calls.finished()
        calls = [call.but(name=_whole(call.name), arguments=_whole(call.arguments)) for call in calls]
        if not (text.strip() or calls or cut):
            raise ModelFault("The model's reply was empty. If this lasts, give it a longer context.", "temporary")
        return Reply(
            message=assistant(text, thoughts.strip(), tuple(calls)),
            finish="length" if cut else "stop",
            usage=self._usage,
        )

    def so_far(self) -> str:
        return _whole(self.text or self._thoughts)


def _whole(text: str) -> str:
    """Rejoin surrogate pairs that were split between chunks. Half of one cannot be stored."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")
