"""Signing in with a provider that gives the email address only at its userinfo endpoint."""

from contextlib import suppress
from functools import cache
from typing import Any


@cache
def ask_for_missing_addresses() -> None:
    """Streamlit takes the ID token's claims and has no hook to add to them, so its library's exchange is wrapped."""
    from authlib.integrations.base_client.errors import InvalidUserInfoError
    from authlib.integrations.starlette_client import StarletteOAuth2App

    exchange = StarletteOAuth2App.authorize_access_token

    async def with_address(client: Any, *arguments: Any, **options: Any) -> Any:
        token = await exchange(client, *arguments, **options)
        claims = token.get("userinfo")
        if claims and not claims.get("email") and client.server_metadata.get("userinfo_endpoint"):
            with suppress(InvalidUserInfoError):  # it is about someone else, so the account stays without an address
                more = await client.userinfo(token=token)
                claims |= {name: more[name] for name in ("email", "email_verified") if name in more}
        return token

    StarletteOAuth2App.authorize_access_token = with_address
