"""`${NAME}` and `${NAME:-default}` in an MCP server's settings, as other clients' files write them."""

import re
from collections.abc import Mapping

from ..errors import BadInput

# VS Code and Cursor write `${env:NAME}`. Their `${input:NAME}` is matched so that it is refused, not sent as a key.
VARIABLE = re.compile(
    r"\$(?P<escaped>\$)?\{(?:env:)?(?P<name>input:[\w.-]+|[A-Za-z_]\w*)(?::-(?P<default>(?:[^{}]|\{[^{}]*\})*))?\}"
)
ONLY_A_VARIABLE = re.compile(r"(?:Bearer |Basic |Token )?\$\{(?:env:)?[A-Za-z_]\w*(?::-)?\}", re.IGNORECASE)


class Variables:
    def __init__(self, server: str) -> None:
        self._server = server
        self.used: list[tuple[str, str]] = []
        """The name and value of each variable that was expanded."""

    def expanded(self, text: str, values: Mapping[str, str]) -> str:
        """A variable's own value is taken as it is, whatever it holds."""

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
            "Studio starts and start that again, or write the value in its place in Settings."
        )
