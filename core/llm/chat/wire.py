"""Typed messages as Chat Completions spells them, and back."""

from ..messages import Json, Message, Request, Text, ToolCall, ToolResult, assistant


def wire_request(request: Request) -> Json:
    """Before any server's quirks."""
    messages = [wire_message(message) for message in request.messages]
    body: Json = {"model": request.model, "messages": messages, "max_tokens": request.max_tokens}
    if schema := request.json_schema:
        form = {"name": schema["title"], "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": form}
    if request.tools:
        body["tools"] = [{"type": "function", "function": dict(tool)} for tool in request.tools]
    return body


def wire_message(message: Message) -> Json:
    if message.role == "tool":
        (result,) = (part for part in message.parts if isinstance(part, ToolResult))
        return {"role": "tool", "tool_call_id": result.call_id, "content": result.text}
    if calls := message.tool_calls:
        return {"role": message.role, "content": message.text or None, "tool_calls": list(map(wire_tool_call, calls))}
    return {"role": message.role, "content": message.text}


def wire_tool_call(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function, **call.provider_data}


def typed_message(wire: Json) -> Message:
    text = wire.get("content") or ""
    if wire["role"] == "assistant":
        return assistant(text, tool_calls=tuple(map(typed_tool_call, wire.get("tool_calls") or ())))
    part = ToolResult(call_id=wire["tool_call_id"], text=text) if wire["role"] == "tool" else Text(text=text)
    return Message(role=wire["role"], parts=(part,))


def typed_tool_call(wire: Json) -> ToolCall:
    own = {name: value for name, value in wire.items() if name not in ("id", "type", "function")}
    return ToolCall(id=wire["id"], **wire["function"], provider_data=own)
