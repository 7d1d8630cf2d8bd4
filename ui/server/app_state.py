"""Process-wide state shared by all visitors: the studio, the access rules and the middleware."""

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

from ..components import scripts
from . import mcp_callback
from .guards import ContentPolicy, SameOrigin
from .http_api import api_routes
from .oidc import ReturnToLink, enable_userinfo_fallback


@cache
def studio() -> Studio:
    return Studio()


@cache
def access() -> Access:
    return Access.checked()


def app_options() -> dict[str, Any]:
    """The arguments for `st.App`. Exits if the server would be exposed without sign-in."""
    try:
        access().refuse_exposure(st.get_option("server.address"))
        secrets = {"auth": _auth_secrets()} if access().signs_in else None
    except StudioError as error:
        sys.exit(str(error))
    middleware = [Middleware(SameOrigin), Middleware(ContentPolicy)]
    if access().signs_in:
        enable_userinfo_fallback()
        middleware.append(Middleware(ReturnToLink, access().public_url))
    routes = [*api_routes(studio, access()), scripts.ROUTE, mcp_callback.ROUTE]
    return {"secrets": secrets, "lifespan": _lifespan, "middleware": middleware, "routes": routes}


def _auth_secrets() -> dict[str, Any]:
    """The settings that `st.login` reads."""
    issuer = access().oidc_issuer.removesuffix("/.well-known/openid-configuration").rstrip("/")
    return {
        "redirect_uri": f"{access().public_url.rstrip('/')}/oauth2callback",
        "server_metadata_url": f"{issuer}/.well-known/openid-configuration",
        "client_id": access().oidc_client_id,
        "client_secret": access().oidc_client_secret,
        # Auth0 ignores Streamlit's `select_account`, so nobody could change accounts. Google documents no `login`.
        "client_kwargs": {"prompt": "select_account" if issuer.endswith("//accounts.google.com") else "login"},
        "cookie_secret": studio().cookie_secret(),
    }


@asynccontextmanager
async def _lifespan(_: object) -> AsyncIterator[None]:
    with suppress(StudioError):  # every page then shows the error
        await asyncio.to_thread(lambda: studio().recover_jobs())
    yield
    with suppress(StudioError):
        await asyncio.to_thread(studio().close)
