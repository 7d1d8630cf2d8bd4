"""Typed messages as Chat Completions spells them."""

from base64 import b64encode

from ..messages import NATIVE, Json, Message, Picture, Request, Text, ToolCall, ToolResult
from .thinking import wire_thinking


def wire_request(request: Request, with_thoughts: bool = True) -> Json:
    """Before any server's quirks."""
    messages = [wire_message(one) | (wire_thinking(one) if with_thoughts else {}) for one in request.messages]
    body: Json = {"model": request.model, "messages": messages, "max_tokens": request.max_tokens}
    if schema := request.json_schema:
        form = {"name": schema["title"], "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": form}
    if request.tools:
        body["tools"] = [{"type": "function", "function": dict(tool)} for tool in request.tools]
    chosen = {"temperature": request.temperature, "reasoning_effort": request.reasoning}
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


def wire_tool_call(call: ToolCall) -> Json:
    own = {name: value for name, value in call.provider_data.items() if name != NATIVE}
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}, **own}


def _wire_part(part: Text | Picture) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    return {"type": "image_url", "image_url": {"url": f"data:{part.media_type};base64,{b64encode(part.data).decode()}"}}
