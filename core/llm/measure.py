"""The size of a message or a request, in estimated tokens."""

from collections.abc import Iterable

from pydantic_core import to_json

from ..text import tokens
from .messages import Message, Request

MESSAGE_TOKENS = 8
"""What a chat template puts around each message."""
PICTURE_TOKENS = 1600
"""Providers scale a large picture down to about this."""


def prompt_tokens(request: Request) -> int:
    offered = tokens(to_json(request.tools).decode()) if request.tools else 0
    return offered + conversation_tokens(request.messages)


def conversation_tokens(messages: Iterable[Message]) -> int:
    return sum(MESSAGE_TOKENS + message_tokens(message) for message in messages)


def message_tokens(message: Message) -> int:
    calls = sum(tokens(call.name + call.arguments) for call in message.tool_calls)
    return tokens(message.text + message.thoughts) + calls + PICTURE_TOKENS * len(message.pictures)
