"""Tool calls that a model wrote as text, as happens where its server has no parser for them."""

import json
import re
from collections.abc import Collection

from .messages import ToolCall, new_call_id
from .schema import json_objects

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


def start_of_call(text: str, tools: Collection[str]) -> int | None:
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
            case {"name": str(name), "arguments": dict(given)} | {"name": str(name), "parameters": dict(given)} if (
                name in tools
            ):
                calls.append(ToolCall(id=new_call_id(), name=name, arguments=json.dumps(given, ensure_ascii=False)))
            case _:
                return []
    return calls
