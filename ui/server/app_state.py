"""What the app's process holds for all its visitors: the studio, the rules of access, and the guards."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from autoagents_studio.core.access import Access
from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.studio import Studio

from .clicks import ClicksFirst
from .guards import ContentPolicy, SameOrigin
from .http_api import api_routes
from .oidc import ReturnToLink, ask_for_missing_addresses


@cache
def studio() -> Studio:
    return Studio()


@cache
def access() -> Access:
    return Access.checked()


def app_options() -> dict[str, Any]:
    """For `st.App`. A server that would be open to strangers ends here."""
    try:
        access().refuse_exposure(st.get_option("server.address"))
        secrets = {"auth": _sign_in()} if access().signs_in else None
    except StudioError as error:
        sys.exit(str(error))
    middleware = [Middleware(SameOrigin), Middleware(ContentPolicy), Middleware(ClicksFirst)]
    if access().signs_in:
        ask_for_missing_addresses()
        middleware.append(Middleware(ReturnToLink, access().public_url))
    return {"secrets": secrets, "lifespan": _lifespan, "middleware": middleware, "routes": api_routes(studio, access())}


def _sign_in() -> dict[str, str]:
    """The settings that `st.login` reads."""
    issuer = access().oidc_issuer.removesuffix("/.well-known/openid-configuration").rstrip("/")
    return {
        "redirect_uri": f"{access().public_url.rstrip('/')}/oauth2callback",
        "server_metadata_url": f"{issuer}/.well-known/openid-configuration",
        "client_id": access().oidc_client_id,
        "client_secret": access().oidc_client_secret,
        "cookie_secret": studio().cookie_secret(),
    }


@asynccontextmanager
async def _lifespan(_: object) -> AsyncIterator[None]:
    with suppress(StudioError):  # every page then says what is wrong
        await asyncio.to_thread(lambda: studio().recover_jobs())
    yield
    with suppress(StudioError):
        await asyncio.to_thread(studio().close)
