"""An MCP server's settings with their secrets and variables filled in. They are never stored or shown."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..errors import BadInput
from .mcp_config import SECRET_PLACEHOLDER, is_web_address, reveal
from .mcp_variables import Variables
from .settings import McpServer

ANNOTATIONS = ("title", "description", "default", "examples")
SECRET_NAME = re.compile(r"(key|token|secret|password|authorization)\Z", re.IGNORECASE)
PATH_OR_TIME_ZONE = re.compile(r"[/~]|[A-Za-z]:\\|[A-Z][a-z]+/[A-Z][A-Za-z_/]+\Z")


class ResolvedServer:
    """Raises `BadInput` if this machine lacks a secret or a variable."""

    def __init__(self, server: McpServer, secrets: Mapping[str, str]) -> None:
        variables, stored = Variables(server.name), list[tuple[str, str]]()
        outer = {"userHome": str(Path.home()), **os.environ}

        def filled(text: str, values: Mapping[str, str]) -> str:
            value = variables.expanded(reveal(text, secrets), values)
            if found := SECRET_PLACEHOLDER.fullmatch(text):
                stored.append((found[1].rpartition("/")[2], value))
            return value

        self.env = {name: filled(text, outer) for name, text in server.env.items()}
        # Files for `mcp-remote` and for `sh -c` set a variable in `env`, and use it in `args`.
        inner = outer | self.env
        self.command, self.cwd, self.url = (filled(text, inner) for text in (server.command, server.cwd, server.url))
        self.args = [filled(text, inner) for text in server.args]
        self.headers = {name: filled(text, inner) for name, text in server.headers.items()}
        if server.url and not is_web_address(self.url):
            raise BadInput(
                f"With its variables filled in, the 'url' of the MCP server '{server.name}' is no whole http:// or "
                "https:// address. Check their values."
            )
        self._secrets = _spellings([*stored, *variables.used, *self.env.items(), *self.headers.items()])

    def redacted(self, text: str) -> str:
        """What a server says is stored and sent to a model, so a secret that it repeats is taken out."""
        for secret in self._secrets:
            text = text.replace(secret, "<secret>")
        return text

    def redacted_schema(self, node: Any, keyword: str = "") -> Any:
        """Names and types stay, or a password that happens to equal one would break the tool."""
        if isinstance(node, dict):
            return {key: self.redacted_schema(inner, key) for key, inner in node.items()}
        if isinstance(node, list):
            return [self.redacted_schema(inner, keyword) for inner in node]
        return self.redacted(node) if isinstance(node, str) and keyword in ANNOTATIONS else node


def _spellings(named: Iterable[tuple[str, str]]) -> list[str]:
    """Of each secret: plain, inside JSON and inside a URL. The longest come first, since one may hold another."""
    values = ((name, value.removeprefix("Bearer ").strip()) for name, value in named)
    secrets = {value for name, value in values if _is_secret(name, value)}
    spelt = {text for one in secrets for text in (one, json.dumps(one)[1:-1], quote(one, "", errors="replace"))}
    return sorted(spelt, key=len, reverse=True)


def _is_secret(name: str, value: str) -> bool:
    """A variable may as well hold "true" or a folder, and hiding those would garble results."""
    if SECRET_NAME.search(name):
        return len(value) >= 6
    return len(value) >= 12 and not PATH_OR_TIME_ZONE.match(value)
