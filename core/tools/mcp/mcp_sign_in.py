"""OAuth sign-in to remote MCP servers. The SDK runs the flow and refreshes the tokens, which are kept as keys are."""

import json
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Protocol

from ...errors import BadInput, StudioError
from ...text.strings import one_line
from ...values import fingerprint
from ..tool_settings import McpServer

if TYPE_CHECKING:
    from mcp.client.oauth import StoreKey, UserAuth

CLIENT_NAME = "AutoAgents Studio"
CALLBACK_PATH = "/oauth/{issuer_hash}/callback"
PREFIX = "oauth/"
OWNER = "studio"
"""Like a key, a sign-in serves everyone who uses this home folder."""


class SecretFile(Protocol):
    def read(self) -> dict[str, str]: ...

    def update(self, changes_for: Callable[[dict[str, str]], Mapping[str, str | None]]) -> bool: ...


class SignInNeeded(StudioError):
    def __init__(self, server: McpServer) -> None:
        super().__init__(f"The MCP server '{server.name}' needs a sign-in. Press Sign in under Settings › MCP.")


def prefix_of(server: McpServer) -> str:
    """How the names of a server's tokens begin among the secrets."""
    return f"{PREFIX}{fingerprint(server.name, server.url)}/"


class _Store:
    """The SDK's `OAuthStore`. A secret is the JSON of a value and the time at which it expires."""

    def __init__(self, secrets: SecretFile, prefix: str) -> None:
        self._secrets = secrets
        self._prefix = prefix

    async def get(self, key: "StoreKey", /) -> str | None:
        return _unexpired(self._secrets.read().get(f"{self._prefix}{key}"))

    async def compare_and_set(
        self, key: "StoreKey", expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        def changes_for(secrets: dict[str, str]) -> dict[str, str | None]:
            if _unexpired(secrets.get(name := f"{self._prefix}{key}")) != expected:
                return {}
            expired = [one for one in secrets if one.startswith(self._prefix) and _unexpired(secrets[one]) is None]
            return dict.fromkeys(expired) | {name: value and json.dumps([value, ttl and time.time() + ttl])}

        return self._secrets.update(changes_for)


def _unexpired(secret: str | None) -> str | None:
    value, expires = json.loads(secret) if secret else (None, None)
    return None if expires and expires < time.time() else value


class SignIn:
    def __init__(self, server: McpServer, url: str, secrets: SecretFile) -> None:
        """`url`: the server's address, with its variables filled in."""
        from mcp.client.oauth import OAuthApp

        self._server = server
        self._app: OAuthApp = OAuthApp(CLIENT_NAME, store=_Store(secrets, prefix_of(server)))
        self.auth: UserAuth = self._app.auth(url, user_id=OWNER)

    async def is_done(self) -> bool:
        return (await self.auth.status()).state == "authorized"

    async def begin(self, app_url: str, user: str) -> str:
        """The address at which the user approves. The provider then sends their browser to `CALLBACK_PATH`."""
        from mcp.client.oauth import OAuthError, PreRegistrationRequiredError

        try:
            back = app_url.rstrip("/") + CALLBACK_PATH
            return (await self.auth.start_authorization(session_id=f"user {user}", redirect_uri=back)).url
        except PreRegistrationRequiredError:
            advice = 'Make a token there, and give it in its \'headers\' as "Authorization": "Bearer …".'
            raise BadInput(f"'{self._server.name}' signs in only apps that it knows already. {advice}") from None
        except OAuthError as error:
            raise self._failure(error) from None

    async def finish(self, callback_url: str, user: str) -> bool:
        """False if the callback is not for a sign-in to this server."""
        from mcp.client.oauth import OAuthError

        try:
            await self._app.finish_authorization(callback_url, user_id=OWNER, session_id=f"user {user}")
        except OAuthError as error:
            if error.reason == "unknown_state":
                return False
            raise self._failure(error) from None
        return True

    def _failure(self, error: Exception) -> StudioError:
        cause = one_line(str(error), 300).rstrip(".")
        advice = "Sign in again, or give a token in its 'headers'."
        return StudioError(f"The sign-in to '{self._server.name}' failed: {cause}. {advice}")
