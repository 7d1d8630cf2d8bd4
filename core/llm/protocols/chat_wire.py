"""Converts requests and model thoughts to and from the Chat Completions format."""

from base64 import b64encode

from ..messages import NATIVE, Json, Message, Picture, Request, Text, Thinking, ToolCall, ToolResult
from .replies import storable

THOUGHT_FIELDS = ("reasoning_content", "reasoning")
DETAILS = "reasoning_details"
"""OpenRouter's list of signed or encrypted thoughts."""
DETAIL_TEXTS = ("text", "summary")


def wire_request(request: Request, with_thoughts: bool = True) -> Json:
    """The standard request body, before any server's quirks are applied."""
    messages = [wire_message(one) | (wire_thinking(one) if with_thoughts else {}) for one in request.messages]
    body: Json = {"model": request.model, "messages": messages, "max_tokens": request.max_tokens}
    if schema := request.json_schema:
        form = {"name": schema["title"], "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": form}
    if request.tools:
        body["tools"] = [{"type": "function", "function": dict(tool)} for tool in request.tools]
    chosen = {"temperature": request.temperature, "reasoning_effort": request.reasoning, "stop": request.stop}
    return body | {name: value for name, value in chosen.items() if value is not None}


def wire_message(message: Message) -> Json:
    if message.role == "tool":
        (result,) = (part for part in message.parts if isinstance(part, ToolResult))
        return {"role": "tool", "tool_call_id": result.call_id, "content": result.text}
    if calls := message.tool_calls:
        return {"role": message.role, "content": message.text or None, "tool_calls": list(map(wire_tool_call, calls))}
    if message.pictures:
        parts = [_wire_part(part) for part in message.parts if isinstance(part, Text | Picture)]
        return {"role": message.role, "content": parts}
    return {"role": message.role, "content": message.text}


def with_cache_control(wire: Json, message: Message) -> Json:
    """Marks the message's cache points, as OpenRouter takes them for Claude."""
    *cached, rest = message.segments
    marked = [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}} for text in cached]
    return (
        wire | {"content": [*marked, _wire_part(Text(text=rest)), *map(_wire_part, message.pictures)]}
        if cached
        else wire
    )


def wire_tool_call(call: ToolCall) -> Json:
    own = {name: value for name, value in call.provider_data.items() if name != NATIVE}
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}, **own}


def _wire_part(part: Text | Picture) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    return {"type": "image_url", "image_url": {"url": f"data:{part.media_type};base64,{b64encode(part.data).decode()}"}}


class Thoughts:
    """Collects streamed thoughts. Each provider has its own field for them, and expects them back with tool calls."""

    def __init__(self) -> None:
        self.text = ""
        self._field = ""
        self._details: list[Json] = []

    def add(self, delta: Json) -> None:
        # DeepSeek requires even an empty `reasoning_content` to be sent back.
        if name := next(
            filter(delta.get, THOUGHT_FIELDS), THOUGHT_FIELDS[0] if delta.get(THOUGHT_FIELDS[0]) == "" else ""
        ):
            self.text += delta[name]
            self._field = name if delta[name] else self._field or name
        if isinstance(delta.get("content"), list):
            self.text += "".join(text_of(part.get("thinking")) for part in delta["content"])
        for detail in delta.get(DETAILS) or []:
            self._add_detail(detail)

    def finished(self, with_calls: bool) -> list[Thinking]:
        details = [detail | {key: storable(detail[key]) for key in _texts_in(detail)} for detail in self._details]
        text = self.text or "\n\n".join(detail[key] for detail in details for key in _texts_in(detail))
        to_send_back = {DETAILS: details} if details else {"field": self._field} if self._field else {}
        return [Thinking(text=text, provider_data=to_send_back if with_calls else {})]

    def _add_detail(self, piece: Json) -> None:
        """A stream splits one detail's text over many pieces, and gives its signature in the last."""
        last = self._details[-1] if self._details else {}
        is_same = all(piece.get(key) == last.get(key) for key in ("type", "index"))
        if not (last and is_same) or "data" in piece or last.get("signature"):
            self._details.append(dict(piece))
            return
        joined = {key: (last.get(key) or "") + piece[key] for key in _texts_in(piece)}
        last |= {key: value for key, value in piece.items() if value} | joined


def wire_thinking(message: Message) -> Json:
    """The fields that send an assistant's thoughts back in the form in which they came."""
    fields: Json = {}
    for part in message.parts:
        if isinstance(part, Thinking) and DETAILS in part.provider_data:
            fields[DETAILS] = part.provider_data[DETAILS]
        elif isinstance(part, Thinking) and "field" in part.provider_data:
            fields[part.provider_data["field"]] = part.text
    return fields


def text_of(content: str | list[Json] | None) -> str:
    """Mistral gives a list of parts, with the thoughts among them."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""


def _texts_in(detail: Json) -> list[str]:
    return [key for key in DETAIL_TEXTS if isinstance(detail.get(key), str)]
