"""Assembles a Chat Completions reply from streamed chunks, allowing for each provider's deviations."""

import json
from dataclasses import dataclass, field

from ..messages import Json, Part, Reply, Request, Text, ToolCall, Usage, new_call_id
from .chat_wire import Thoughts, text_of
from .replies import declined, reply_of, storable

STANDARD_FIELDS = ("index", "id", "type", "function")


class ReplyBuilder:
    def __init__(self) -> None:
        self._text = ""
        self._thoughts = Thoughts()
        self._refusal = ""
        self._calls = ToolCalls()
        self._finish: str | None = None
        self._usage: Json = {}

    def add(self, chunk: Json) -> None:
        usage = chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage") or {}
        if usage.get("prompt_tokens") is not None:
            self._usage = usage
        for choice in chunk.get("choices") or []:
            delta = choice.get("delta") or {}
            self._text += text_of(delta.get("content"))
            self._thoughts.add(delta)
            self._refusal += delta.get("refusal") or ""
            self._finish = choice.get("finish_reason") or self._finish
            for piece in delta.get("tool_calls") or []:
                self._calls.add(piece)

    def reply(self, request: Request, ended_properly: bool) -> Reply:
        """Snowflake gives no finish reason, so only `ended_properly` shows that its reply is complete."""
        if self._refusal:
            raise declined(self._refusal)
        usage = _usage(self._usage) if self._usage else None
        reached_limit = usage and usage.completion_tokens >= request.max_tokens
        reason = self._finish or (("length" if reached_limit else "stop") if ended_properly else None)
        calls = self._calls.finished()
        parts: list[Part] = [*self._thoughts.finished(with_calls=bool(calls)), Text(text=self._text), *calls]
        return reply_of(request, parts, reason, usage).model_copy(update={"cost": _billed(self._usage)})

    def so_far(self) -> str:
        return storable(self._text or self._thoughts.text)


def _usage(usage: Json) -> Usage:
    read = usage | (usage.get("prompt_tokens_details") or {})
    prompt, completion = usage["prompt_tokens"], usage.get("completion_tokens") or 0
    # Gemini and xAI leave thinking out of the completion, yet bill it as output.
    only_in_total = max(0, (usage.get("total_tokens") or 0) - prompt - completion)
    return Usage(
        prompt_tokens=prompt,
        completion_tokens=completion + only_in_total,
        cached_tokens=read.get("cached_tokens") or read.get("num_cached_tokens") or 0,
        cache_write_tokens=read.get("cache_write_tokens") or read.get("cache_creation_input_tokens") or 0,
        thinking_tokens=(usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or only_in_total,
    )


def _billed(usage: Json) -> float | None:
    """The cost that the endpoint reports. With the user's own upstream key, OpenRouter's `cost` is only its fee."""
    match usage:
        case {"is_byok": True, "cost": fee, "cost_details": {"upstream_inference_cost": int(rest) | float(rest)}}:
            return float((fee or 0) + rest)
        case {"cost": int(cost) | float(cost)} if cost >= 0 and not usage.get("is_byok"):
            return float(cost)
    return None


@dataclass
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: Json = field(default_factory=dict)
    """Provider-specific fields, such as the signature that must be sent back to Gemini."""

    def is_complete(self) -> bool:
        try:
            return isinstance(json.loads(self.arguments), dict)
        except (ValueError, RecursionError):
            return False

    def ends_before(self, id_: str, name: str, arguments: str) -> bool:
        """Whether a piece starts the next call. Gemini sends every call under one index, or none."""
        if not (name and self.name):
            return False
        if id_ and self.id and id_ != self.id:
            return True
        if self.id:
            return bool(arguments.strip()) and self.is_complete()
        return name != self.name or self.is_complete()


class ToolCalls:
    """Assembles tool calls from streamed pieces, which may lack an index or an id, or repeat the name."""

    def __init__(self) -> None:
        self._calls: list[_Call] = []

    def add(self, piece: Json) -> None:
        index, id_, function = piece.get("index"), piece.get("id") or "", piece.get("function") or {}
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False)
        recent = [call for call in reversed(self._calls) if index in (None, call.index)]
        call = next((call for call in recent if id_ and call.id == id_), recent[0] if recent else None)
        if call is None or call.ends_before(id_, name, arguments):
            self._calls.append(call := _Call(index))
        call.id = call.id or id_
        call.name += name if name != call.name else ""
        call.arguments += arguments
        call.extra |= {key: value for key, value in piece.items() if value and key not in STANDARD_FIELDS}

    def finished(self) -> list[ToolCall]:
        """The calls, each with a unique id, because results are matched to calls by id."""
        by_id: dict[str, ToolCall] = {}
        for call in self._calls:
            if call.name:
                id_ = call.id if call.id and call.id not in by_id else new_call_id()
                by_id[id_] = ToolCall(
                    id=id_, name=call.name, arguments=call.arguments or "{}", provider_data=call.extra
                )
        return list(by_id.values())
