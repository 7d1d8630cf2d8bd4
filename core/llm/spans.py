"""A request to a model and its reply, as the GenAI conventions of OpenTelemetry spell them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..tracing import Attributes, traced
from .endpoint import Endpoint
from .messages import Json, Message, Part, Picture, Reply, Request, Text, Thinking, ToolCall, ToolResult

PROVIDER_NAMES = {"anthropic": "anthropic", "gemini": "gcp.gemini"}


@contextmanager
def traced_request(endpoint: Endpoint, speaker: str, request: Request) -> Iterator[Callable[[Reply], None]]:
    """Yields a function to give the reply to."""
    attributes: Attributes = {
        "gen_ai.provider.name": PROVIDER_NAMES.get(endpoint.connection.protocol, "openai"),
        "gen_ai.agent.name": speaker,
        "gen_ai.request.model": request.model,
        "gen_ai.request.max_tokens": request.max_tokens,
        "gen_ai.request.temperature": request.temperature,
        "server.address": endpoint.host or None,
        "autoagents.purpose": str(request.purpose),
    }
    with traced("chat", request.model, attributes, is_request=True) as span:

        def note_reply(reply: Reply) -> None:
            span.note({"gen_ai.response.finish_reasons": [reply.finish]})
            if usage := reply.usage:
                span.note(
                    {
                        "gen_ai.usage.input_tokens": usage.prompt_tokens,
                        "gen_ai.usage.output_tokens": usage.completion_tokens,
                        "gen_ai.usage.cache_read.input_tokens": usage.cached_tokens,
                    }
                )
            span.note_content(
                "gen_ai.output.messages", lambda: [_message(reply.message) | {"finish_reason": reply.finish}]
            )

        span.note_content("gen_ai.input.messages", lambda: list(map(_message, request.messages)))
        yield note_reply


def _message(message: Message) -> Json:
    return {"role": message.role, "parts": list(map(_part, message.parts))}


def _part(part: Part) -> Json:
    match part:
        case Text():
            return {"type": "text", "content": part.text}
        case Thinking():
            return {"type": "reasoning", "content": part.text}
        case ToolCall():
            return {"type": "tool_call", "id": part.id, "name": part.name, "arguments": part.arguments}
        case ToolResult():
            return {"type": "tool_call_response", "id": part.call_id, "response": part.text}
        case Picture():
            return {"type": "text", "content": f"[a picture, {part.media_type}]"}
