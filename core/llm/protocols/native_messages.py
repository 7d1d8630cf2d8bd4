"""Converts messages to and from pydantic-ai's types."""

from collections.abc import Collection, Iterator
from itertools import groupby

from pydantic_ai import messages as ai
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_jsonable_python

from ..messages import NATIVE, Json, Message, Part, Reply, Request, Text, Thinking, ToolCall, ToolResult, Usage
from .replies import declined, reply_of

FIELDS_TO_SEND_BACK = ("id", "signature", "provider_name", "provider_details")


def parameters_of(request: Request) -> ModelRequestParameters:
    # A strict tool would have to require every argument.
    tools = [
        ToolDefinition(name=one.name, description=one.description, parameters_json_schema=one.parameters, strict=False)
        for one in request.tools
    ]
    schema = request.json_schema
    form = OutputObjectDefinition(schema, name=schema["title"], strict=True) if schema else None
    return ModelRequestParameters(function_tools=tools, output_mode="native" if form else "text", output_object=form)


def messages_of(request: Request, model: Model, stale_calls: Collection[str]) -> list[ai.ModelMessage]:
    """A message that contains one of `stale_calls` is sent without its thoughts and signatures."""
    tools = {call.id: call.name for message in request.messages for call in message.tool_calls}
    converted: list[ai.ModelMessage] = []
    for is_assistant, messages in groupby(request.messages, lambda message: message.role == "assistant"):
        if not is_assistant:
            converted.append(ai.ModelRequest([part for one in messages for part in _request_parts(one, tools)]))
            continue
        for message in messages:
            is_stale = any(call.id in stale_calls for call in message.tool_calls)
            parts = list(_response_parts(message, None if is_stale else model.system))
            converted.append(ai.ModelResponse(parts, provider_name=model.system, provider_url=model.base_url))
    return converted


def reply_from(response: ai.ModelResponse, request: Request) -> Reply:
    details, counts = response.provider_details or {}, response.usage
    if refusal := details.get("refusal"):
        raise declined(refusal)
    usage = Usage(
        prompt_tokens=counts.input_tokens,
        completion_tokens=counts.output_tokens,
        cached_tokens=counts.cache_read_tokens,
        cache_write_tokens=counts.cache_write_tokens,
        thinking_tokens=counts.output_reasoning_tokens,
    )
    reason = f"filter: {details['block_reason']}" if "block_reason" in details else details.get("finish_reason")
    return reply_of(request, _typed_parts(response), reason, usage if usage.prompt_tokens else None)


def _request_parts(message: Message, tools: dict[str, str]) -> Iterator[ai.ModelRequestPart]:
    if message.role == "system":
        yield ai.SystemPromptPart(message.text)
    elif message.role == "user":
        pictures = [ai.BinaryContent(picture.data, media_type=picture.media_type) for picture in message.pictures]
        *cached, rest = message.segments
        content = [*(part for text in cached for part in (text, ai.CachePoint())), rest, *pictures]
        yield ai.UserPromptPart(content if content[1:] else rest)
    for part in message.parts:
        if isinstance(part, ToolResult):
            yield ai.ToolReturnPart(tools[part.call_id], part.text, part.call_id)


def _response_parts(message: Message, provider: str | None) -> Iterator[ai.ModelResponsePart]:
    """Omits another provider's data, since a run may resume on a different connection."""
    for part in message.parts:
        kept: Json = part.provider_data.get(NATIVE, {})
        kept = kept if kept.get("provider_name", "") == provider else {}
        if isinstance(part, ToolCall):
            yield ai.ToolCallPart(part.name, part.arguments, part.id, **kept)
        elif isinstance(part, Text):
            yield ai.TextPart(part.text, **kept)
        elif isinstance(part, Thinking) and kept:
            yield ai.ThinkingPart(part.text, **kept)


def _typed_parts(response: ai.ModelResponse) -> Iterator[Part]:
    for part in response.parts:
        kept = {name: value for name in FIELDS_TO_SEND_BACK if (value := getattr(part, name, None))}
        # Only a message with tool calls is ever sent back, and a signature can be longer than the reply.
        data = {NATIVE: to_jsonable_python(kept)} if kept and response.tool_calls else {}
        if isinstance(part, ai.ToolCallPart):
            arguments = part.args if isinstance(part.args, str) and part.args else part.args_as_json_str()
            yield ToolCall(id=part.tool_call_id, name=part.tool_name, arguments=arguments, provider_data=data)
        elif isinstance(part, ai.TextPart):
            yield Text(text=part.content, provider_data=data)
        elif isinstance(part, ai.ThinkingPart):
            yield Thinking(text=part.content, provider_data=data)
            if not part.content:  # open models give their thoughts whole, and no summary
                yield Thinking(text="".join((part.provider_details or {}).get("raw_content", ())))
