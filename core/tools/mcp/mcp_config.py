"""Parses and prints the usual `mcpServers` JSON. Secrets are moved out of it and replaced by `<secret NAME>`."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError

from ...errors import BadInput
from ...llm.messages import Json
from ...text.strings import suggest
from ..tool_settings import McpServer

PREFIX = "mcp/"
SECRET_PLACEHOLDER = re.compile(r"<secret (mcp/.+)>")
SECRET_FLAG = re.compile(r"-.*(key|token|secret|password|auth|header)[\w-]*", re.IGNORECASE)
SECRET_INSIDE = re.compile(
    r"://[^/\s]*@|://\S*\?\S*=|://\S*/[\w-]{24}|(key|token|secret|password|authorization)\w*\W? ?[=:]", re.IGNORECASE
)
EXAMPLE = '{"mcpServers": {"notes": {"command": "notes-server", "args": []}}}'
IGNORED_FIELDS = ("autoApprove", "alwaysAllow", "timeout", "description", "transport", "transportType")
"""Other MCP clients write these. Ignoring them is safe: none of them restricts what a server may do."""
# VS Code and Cursor write `${env:NAME}`. Their `${input:NAME}` is matched so that it is refused, not sent as a key.
VARIABLE = re.compile(
    r"\$(?P<escaped>\$)?\{(?:env:)?(?P<name>input:[\w.-]+|[A-Za-z_]\w*)(?::-(?P<default>(?:[^{}]|\{[^{}]*\})*))?\}"
)
ONLY_A_VARIABLE = re.compile(r"(?:Bearer |Basic |Token )?\$\{(?:env:)?[A-Za-z_]\w*(?::-)?\}", re.IGNORECASE)


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    type: str = ""
    command: str = ""
    args: list[str] = []
    cwd: str = ""
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    disabled: bool = False


def parse_servers(
    json_text: str, secrets: Mapping[str, str], previous: Sequence[McpServer] = ()
) -> tuple[tuple[McpServer, ...], dict[str, str]]:
    """The servers, and all the secrets to keep from now on: theirs, and those that belong to no MCP server.

    A server that is among the `previous` ones, with the same command or address, keeps its list of tools.
    """
    kept = {name: value for name, value in secrets.items() if not name.startswith(PREFIX)}
    listed = {(old.name, old.command, old.args, old.url): old.tools for old in previous}
    servers = []
    for name, raw in _entries(json_text).items():
        server = _server(name, _entry(name, raw), secrets, kept)
        servers.append(server.but(tools=listed.get((name, server.command, server.args, server.url), ())))
    return tuple(servers), kept


def show_servers(servers: Sequence[McpServer]) -> str:
    """The servers as JSON without secrets, which `parse_servers` can read back."""
    entries = {
        server.name: server.model_dump(exclude={"name", "signs_in", "tools"}, exclude_defaults=True)
        for server in servers
    }
    return json.dumps({"mcpServers": entries}, indent=2, ensure_ascii=False)


def reveal(value: str, secrets: Mapping[str, str]) -> str:
    if not (found := SECRET_PLACEHOLDER.fullmatch(value)):
        return value
    if found[1] not in secrets:
        raise BadInput(f"The secret '{found[1]}' is not on this machine. Enter its value again in Settings.")
    return secrets[found[1]]


def _entries(text: str) -> Json:
    text = text.removeprefix("\ufeff").strip()
    try:
        # A server's README often shows this JSON without its outer braces.
        found = json.loads(f"{{{text}}}" if text[:1] in ('"', "") else text, object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        raise BadInput(f"The JSON is broken in line {error.lineno}: {error.msg}. It looks like {EXAMPLE}") from None
    entries = found.get("mcpServers", found.get("servers", found)) if isinstance(found, dict) else None
    if not isinstance(entries, dict) or not all(isinstance(entry, dict) for entry in entries.values()):
        raise BadInput(f"Each server needs a name and its settings, as in {EXAMPLE}")
    return entries


def _without_duplicates(pairs: list[tuple[str, object]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise BadInput(f"'{key}' appears twice in the JSON. Remove or rename one.")
        found[key] = value
    return found


def _entry(name: str, raw: Json) -> _Entry:
    fields = {"url" if key in ("serverUrl", "httpUrl") else key: value for key, value in raw.items()}
    try:
        entry = _Entry(**{key: value for key, value in fields.items() if key not in IGNORED_FIELDS and value})
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            raise BadInput(
                f"The server '{name}' has no field '{field}'. {suggest(field, _Entry.model_fields)}"
            ) from None
        raise BadInput(f"The server '{name}' has a wrong '{field}'. {problem['msg']}.") from None
    if not name.strip() or not name.isprintable():
        raise BadInput("A server has no name, or one that cannot be shown. Give it a short one.")
    if entry.type.lower() == "sse":
        raise BadInput(f"The server '{name}' uses the older SSE transport. Give its streamable HTTP address instead.")
    if bool(entry.command) == bool(entry.url):
        raise BadInput(f"The server '{name}' needs either a 'command' to start or a 'url' to call.")
    is_literal = not (SECRET_PLACEHOLDER.fullmatch(entry.url) or VARIABLE.search(entry.url))
    if entry.url and is_literal and not is_web_address(entry.url):
        raise BadInput(f"The 'url' of the server '{name}' must be a full http:// or https:// address.")
    return entry


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _server(name: str, entry: _Entry, known: Mapping[str, str], kept: dict[str, str]) -> McpServer:
    def hidden(where: str, value: str) -> str:
        if ONLY_A_VARIABLE.fullmatch(value):
            return value
        secret = f"{PREFIX}{name}/{' '.join(where.split())}"
        kept[secret] = reveal(value, known)
        return f"<secret {secret}>"

    def hidden_if_secret(where: str, value: str, after: str = "") -> str:
        secret = SECRET_PLACEHOLDER.fullmatch(value) or SECRET_INSIDE.search(value) or SECRET_FLAG.fullmatch(after)
        return hidden(where, value) if secret else value

    return McpServer(
        name=name,
        command=entry.command,
        args=tuple(
            hidden_if_secret(f"args/{number}", word, before)
            for number, (before, word) in enumerate(pairwise(["", *entry.args]))
        ),
        cwd=entry.cwd,
        env={key: hidden(f"env/{key}", value) for key, value in entry.env.items()},
        url=hidden_if_secret("url", entry.url),
        headers={key: hidden(f"headers/{key}", value) for key, value in entry.headers.items()},
        disabled=entry.disabled,
    )


class Variables:
    """Expands `${NAME}` and `${NAME:-default}` in a server's settings, as other MCP clients do."""

    def __init__(self, server: str) -> None:
        self._server = server
        self.used: list[tuple[str, str]] = []
        """The name and value of each variable that was expanded."""

    def expanded(self, text: str, values: Mapping[str, str]) -> str:
        """Expands the variables in `text`. Their values are not expanded again."""

        def replacement(found: re.Match[str]) -> str:
            name, default = found["name"], found["default"]
            if found["escaped"]:
                return found[0][1:]
            if default is not None and not values.get(name):
                value = self.expanded(default, values)
            elif name in values:
                value = values[name]
            else:
                raise BadInput(self._missing(name))
            self.used.append((name, value))
            return value

        return VARIABLE.sub(replacement, text)

    def _missing(self, name: str) -> str:
        if name.startswith("input:"):
            return f"The MCP server '{self._server}' has '{name}', which only an editor can fill in. Replace it."
        return (
            f"The MCP server '{self._server}' needs the variable {name}, which is not set. Set it where AutoAgents "
            "Studio starts and restart it, or write the value in its place in Settings."
        )
