"""Builds a `Reply` in any protocol: rejects incomplete ones, and extracts thoughts and tool calls left in the text."""

import json
import re
from collections.abc import Collection, Iterable, Iterator

from ...text.strings import one_line
from ..messages import Message, Part, Reply, Request, Text, Thinking, ToolCall, Usage, new_call_id
from ..schema import json_objects
from .faults import ModelError

COMPLETE_REASONS = {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "end", "complete", "completed"}
COMPLETE_REASONS |= {"tool_calls", "tool_call", "tool_use", "function_call"}
_NAME = r"(?:\w+:)?(?:think|thinking|thoughts?|reason|reasoning|reflection|scratchpad|scratch_pad|inner_monologue)"
TAGS = (
    (rf"<{_NAME}>", rf"</{_NAME}>"),
    (r"\[THINK\]", r"\[/THINK\]"),
    (r"◁think▷", r"◁/think▷"),
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"<\|channel\|>analysis<\|message\|>", r"<\|end\|>(?:<\|start\|>assistant)?(?:<\|channel\|>final<\|message\|>)?"),
)
THOUGHT_BLOCKS = [re.compile(rf"\s*{opening}(.*?)(?:{closing}|\Z)\s*", re.S | re.I) for opening, closing in TAGS]
# Some chat templates put the opening tag in the prompt, so that the reply holds only the closing one.
CLOSING = re.compile(rf"(?<![ `'\"])(?:{'|'.join(closing for _, closing in TAGS)})(?:[ \t]*(?:\n|\Z)\s*|(?=[A-Z{{#*]))")
NO_THOUGHTS = re.compile("|".join(["```", *(opening for opening, _ in TAGS)]), re.I)
MARKUP = re.compile(
    r"<(?:\w+:)?(?:tool_?calls?|tool_use|tool_code|function_?calls?)>\s*(?:[{\[<]|\w+\s*[<({])"
    r"|<function=\w|<invoke name=|<[|｜](?:tool[_▁]call|python_tag)|\[TOOL_(?:CALLS|REQUEST)\]"
    r"|<\|channel\|>\w+ to=|```tool_(?:code|call)",
    re.I,
)
CODE = re.compile(r"```(?!tool_).*?```|(?<!`)`[^`\n]+`", re.S)
# With no markup, only the name of a tool tells a call from other JSON or code.
BARE_JSON = re.compile(
    r'^(?:```\w*\n)?[ \t]*(?:\[\s*)?\{\s*(?:"type":\s*"function",\s*)?(?:"function":\s*\{\s*)?'
    r'"(?:name|tool|tool_name|function|action)":\s*"(?P<name>[\w.-]+)"\s*,\s*"(?:arg|param|\w*input)',
    re.M,
)
BARE_PYTHON = re.compile(r"\s*(?:```\w*\n)?\[?(?P<name>\w+)\(\w+=.*\)\]?\s*(?:```)?\s*\Z", re.S)

TRUNCATED_REASONS = {"length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
FILTERED = re.compile(r"filter|safety|recitation|refusal|sensitive|blocklist|prohibited|spii|guardrail", re.I)
EMPTY = "The model's reply was empty."
DECLINED = "The model declined:"
CALL_AS_TEXT = "The model wrote a tool call as text, in place of an answer."
MODEL_ERROR_PREFIXES = (EMPTY, DECLINED, CALL_AS_TEXT)
"""Prefixes of the errors that the model caused, as opposed to the endpoint."""


def reply_of(request: Request, parts: Iterable[Part], reason: str | None, usage: Usage | None) -> Reply:
    """`reason`: the provider's finish reason, or None if the stream broke off."""
    message = Message(role="assistant", parts=tuple(piece for part in parts for piece in _cleaned(part)))
    if _is_truncated(reason):
        return Reply(message=message, finish="length", usage=usage)
    if message.tool_calls:
        return Reply(message=message, usage=usage)
    if not message.text.strip():
        raise ModelError(f"{EMPTY} If this persists, give it a longer context.", "temporary")
    return _with_calls_from_text(Reply(message=message, usage=usage), request)


def declined(words: str) -> ModelError:
    return ModelError(f"{DECLINED} {one_line(storable(words), 400)} Reword the task or the step.")


def storable(text: str) -> str:
    """Rejoin surrogate pairs that were split between chunks. Half of one cannot be stored."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def _is_truncated(reason: str | None) -> bool:
    if reason is None:
        advice = "If this persists, check its address, which usually ends in /v1, and its protocol."
        raise ModelError(f"The endpoint's reply ended before it was complete. {advice}", "temporary")
    if reason.lower() in COMPLETE_REASONS | TRUNCATED_REASONS:
        return reason.lower() in TRUNCATED_REASONS
    named = one_line(storable(reason), 80)
    if FILTERED.search(reason):
        raise ModelError(f"The provider filtered the reply, giving the reason '{named}'. Reword the task or the step.")
    advice = "Try again, or use another model."
    raise ModelError(f"The provider ended the reply early, giving the reason '{named}'. {advice}", "temporary")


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


def _with_calls_from_text(reply: Reply, request: Request) -> Reply:
    """Converts tool calls written as text to real ones. If that fails, the agent falls back on JSON decisions."""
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
        raise ModelError(f"{CALL_AS_TEXT} {advice}", "temporary")
    if may_quote or (before and not MARKUP.match(written)) or not (calls := read_calls(written, tools)):
        return reply.but(finish="no_tools")
    thoughts = [part for part in reply.message.parts if isinstance(part, Thinking)]
    preamble = [Text(text=before)] if before else []
    return reply.but(message=Message(role="assistant", parts=(*thoughts, *preamble, *calls)))


def split_thoughts(text: str) -> tuple[list[str], str]:
    """Splits off the tagged thoughts that some servers leave at the start of a reply. Returns them and the rest."""
    thoughts, start = [], 0
    while found := next(filter(None, (tags.match(text, start) for tags in THOUGHT_BLOCKS)), None):
        thoughts.append(found[1])
        start = found.end()
    if not start and (closing := CLOSING.search(text)) and not NO_THOUGHTS.search(text, 0, closing.start()):
        return [text[: closing.start()]], text[closing.end() :]
    return thoughts, text[start:]


def start_of_call(text: str, tools: Collection[str]) -> int | None:
    """The offset of a tool call written as text, as happens when the server has no parser for tool calls."""
    if marked := MARKUP.search(CODE.sub(lambda code: " " * len(code[0]), text)):
        return marked.start()
    if not (tools and text.rstrip("` \n").endswith(("}", "]", ")"))):
        return None
    bare = [*BARE_JSON.finditer(text), BARE_PYTHON.match(text)]
    return next((call.start() for call in bare if call and call["name"] in tools), None)


def read_calls(text: str, tools: Collection[str]) -> list[ToolCall]:
    """Empty unless every JSON object in the text is a call of one of these tools."""
    calls = []
    for found in json_objects(text):
        match found:
            case {"name": str(name), "arguments": dict(args)} | {"name": str(name), "parameters": dict(args)} if (
                name in tools
            ):
                calls.append(ToolCall(id=new_call_id(), name=name, arguments=json.dumps(args, ensure_ascii=False)))
            case _:
                return []
    return calls
