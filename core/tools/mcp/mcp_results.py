"""Converts an MCP tool's result to text for the agent and files in the step's folder. No block is dropped silently."""

import base64
import json
import mimetypes
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...documents.citations import urls_in
from ...documents.paths import PathSet
from ...text.strings import count, one_line
from ..file_tools import MAX_FILES
from ..tool import Outcome, ToolContext

if TYPE_CHECKING:
    from mcp.types import CallToolResult, ContentBlock

WRAPPERS = ("result", "content")
"""Structured content had to be an object, so servers put any other value under one of these keys."""


def outcome_of(result: "CallToolResult", tool: str, context: ToolContext, redacted: Callable[[str], str]) -> Outcome:
    files = _Files(tool, context)
    parts = [_text_of(block, files) for block in result.content]
    data = result.structured_content
    if data is not None and not _is_repeated(data, parts):
        parts.append(json.dumps(data, ensure_ascii=False))
    text = redacted("\n".join(filter(None, parts))) or "(The tool gave no text.)"
    return Outcome(text=text, ok=not result.is_error, changes=files.saved, sources=tuple(urls_in(text)))


class _Files:
    def __init__(self, folder: str, context: ToolContext) -> None:
        self._folder = folder
        self._context = context
        self.saved: dict[str, str | None] = {}

    def save(self, what: str, media_type: str | None, encoded: str) -> str:
        """Saves base64 content as a file. Returns the note that the agent sees in its place."""
        try:
            data = base64.b64decode(encoded)
        except ValueError:
            return f"({what}, which is left out because its data is broken.)"
        named = f"{what} ({one_line(media_type or 'of unknown type')}, {count(len(data), 'byte')})"
        blob, present = self._context.blobs.put(data), self._context.files.keys() | self.saved.keys()
        path = f"{self._folder}/{blob[:12]}{mimetypes.guess_extension(media_type or '') or '.bin'}"
        if len(present | {path}) > MAX_FILES or PathSet(present).clash(path):
            return f"({named}, which is left out because the step's folder cannot take it.)"
        self.saved[path] = blob
        return f"({named}, which is not shown here. It is saved as {path}.)"


def _text_of(block: "ContentBlock", files: _Files) -> str:
    from mcp.types import TextResourceContents

    match block.type:
        case "text":
            return block.text
        case "image":
            return files.save("A picture", block.mime_type, block.data)
        case "audio":
            return files.save("A sound", block.mime_type, block.data)
        case "resource_link":
            about = ": ".join(filter(None, [block.title or block.name, block.description]))
            return f"(A link, whose content was not fetched: {block.uri} {about})"
        case "resource":
            resource = block.resource
            if isinstance(resource, TextResourceContents):
                return f"(The resource {resource.uri} follows.)\n{resource.text}"
            return files.save(f"The resource {resource.uri}", resource.mime_type, resource.blob)


def _is_repeated(data: object, texts: list[str]) -> bool:
    """Whether `texts` already contain `data`. Most servers repeat it for older clients, whole or item by item."""
    values = [data, *(data[key] for key in WRAPPERS if isinstance(data, dict) and data.keys() == {key})]
    return any(
        any(_represents(text, value) for text in texts)
        or (isinstance(value, list) and 0 < len(value) == len(texts) and all(map(_represents, texts, value)))
        for value in values
    )


def _represents(text: str, value: object) -> bool:
    try:
        return bool(text == value or json.loads(text) == value)
    except (ValueError, RecursionError):
        return False
