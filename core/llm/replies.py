"""What came back in any protocol, as a `Reply`. What is no whole answer never passes for one."""

import re
from collections.abc import Iterable, Iterator

from ..text import one_line
from .faults import ModelFault
from .messages import Message, Part, Reply, Request, Text, Thinking, ToolCall, Usage
from .thought_tags import split_thoughts
from .written_calls import MARKUP, read_calls, start_of_call

WHOLE = {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "end", "complete", "completed"}
WHOLE |= {"tool_calls", "tool_call", "tool_use", "function_call"}
CUT = {"length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
FILTERED = re.compile(r"filter|safety|recitation|refusal|sensitive|blocklist|prohibited|spii|guardrail", re.I)
EMPTY = "The model's reply was empty."
DECLINED = "The model declined:"
CALL_AS_TEXT = "The model wrote a tool call as text, in place of an answer."
MODELS_OWN_FAULTS = (EMPTY, DECLINED, CALL_AS_TEXT)
"""How a call's error begins if the endpoint did its part."""


def reply_of(request: Request, parts: Iterable[Part], reason: str | None, usage: Usage | None) -> Reply:
    """`reason` is why the reply ended, in the provider's own word. None if it broke off."""
    message = Message(role="assistant", parts=tuple(piece for part in parts for piece in _cleaned(part)))
    if _is_cut(reason):
        return Reply(message=message, finish="length", usage=usage)
    if message.tool_calls:
        return Reply(message=message, usage=usage)
    if not message.text.strip():
        raise ModelFault(f"{EMPTY} If this lasts, give it a longer context.", "temporary")
    return _with_written_calls(Reply(message=message, usage=usage), request)


def declined(words: str) -> ModelFault:
    return ModelFault(f"{DECLINED} {one_line(storable(words), 400)} Reword the task or the step.")


def storable(text: str) -> str:
    """Rejoin surrogate pairs that were split between chunks. Half of one cannot be stored."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def _is_cut(reason: str | None) -> bool:
    if reason is None:
        advice = "If this lasts, check its address, which usually ends in /v1, and its protocol."
        raise ModelFault(f"The endpoint's reply ended before it was complete. {advice}", "temporary")
    if reason.lower() in WHOLE | CUT:
        return reason.lower() in CUT
    named = one_line(storable(reason), 80)
    if FILTERED.search(reason):
        raise ModelFault(f"The provider filtered the reply, giving the reason '{named}'. Reword the task or the step.")
    advice = "Try again, or use another model."
    raise ModelFault(f"The provider ended the reply early, giving the reason '{named}'. {advice}", "temporary")


def _cleaned(part: Part) -> Iterator[Part]:
    if isinstance(part, ToolCall):
        yield part.but(name=storable(part.name), arguments=storable(part.arguments))
    elif isinstance(part, Text | Thinking):
        text = storable(part.text)
        if isinstance(part, Text):
            thoughts, text = split_thoughts(text)
            yield from (Thinking(text=thought.strip()) for thought in thoughts if thought.strip())
        if text or part.provider_data:
            yield part.but(text=text)


def _with_written_calls(reply: Reply, request: Request) -> Reply:
    """A call that is written as text is made if it can be read. Otherwise the agent goes on by decisions."""
    text, tools = reply.text, [tool.name for tool in request.tools]
    if request.json_schema or (start := start_of_call(text, tools)) is None:
        return reply
    before, written = text[:start].strip(), text[start:]
    # A call that the model only quotes, from a document or as an example, must not be made.
    may_quote = any(MARKUP.search(message.text) for message in request.messages if message.role != "assistant")
    if not tools:
        if may_quote or before or "<tool_res" in written:  # it is a draft all the same, and is flagged as one
            return reply
        advice = "Give the agent that tool, or use a stronger model."
        raise ModelFault(f"{CALL_AS_TEXT} {advice}", "temporary")
    if may_quote or (before and not MARKUP.match(written)) or not (calls := read_calls(written, tools)):
        return reply.but(finish="no_tools")
    thoughts = [part for part in reply.message.parts if isinstance(part, Thinking)]
    said = [Text(text=before)] if before else []
    return reply.but(message=Message(role="assistant", parts=(*thoughts, *said, *calls)))
