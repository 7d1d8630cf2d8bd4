"""Additions to Streamlit's OIDC sign-in: return to the original page, report failures, and fetch missing emails."""

from contextlib import suppress
from enum import StrEnum
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlencode

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp

from ..access.sign_out import BROWSER_COOKIE, browser_id
from ..routes import PAGES

FAILURE_PARAMETER = "sign_in"
LINK_COOKIE = "autoagents_link"
IDENTITY_COOKIE = "_streamlit_user"
LINK_SECONDS = 3600
BROWSER_SECONDS = 400 * 86400


class Failure(StrEnum):
    """Failure codes for the URL. It carries no free text, so a crafted link cannot put its own message on the page."""

    UNREACHABLE = "unreachable"
    DENIED = "denied"
    BAD_REQUEST = "bad_request"
    EXPIRED = "expired"
    UNCONFIRMED = "unconfirmed"


class ReturnToLink(BaseHTTPMiddleware):
    """Redirects to the page where Sign in was pressed, with a failure code if the sign-in failed."""

    def __init__(self, app: ASGIApp, public_url: str) -> None:
        super().__init__(app)
        self._public_url = public_url.rstrip("/")

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = await call_next(request)
        if request.url.path.endswith("/auth/login"):
            return self._begin(request, response)
        # A provider also redirects here after a sign-out, with neither a code nor an error.
        if request.url.path.endswith("/oauth2callback") and {"code", "error"} & request.query_params.keys():
            link = request.cookies.get(LINK_COOKIE, "")
            response.headers["location"] = self._return_url(link, _failure(request, response))
            response.delete_cookie(LINK_COOKIE)
        return response

    def _begin(self, request: Request, response: Response) -> Response:
        link = request.headers.get("referer", "")
        if "location" not in response.headers:
            return RedirectResponse(self._return_url(link, Failure.UNREACHABLE), 302)
        response.set_cookie(LINK_COOKIE, self._return_url(link), LINK_SECONDS, httponly=True)
        browser = browser_id(request.cookies.get(BROWSER_COOKIE))
        response.set_cookie(BROWSER_COOKIE, browser, BROWSER_SECONDS, httponly=True)
        return response

    def _return_url(self, link: str, failure: Failure | None = None) -> str:
        """Builds the return URL from only the link's page name and query, which prevents open redirects."""
        path, _, query = link.partition("?")
        page = path.rpartition("/")[2]
        kept = [(name, value) for name, value in parse_qsl(query) if name != FAILURE_PARAMETER]
        query = urlencode([*kept, (FAILURE_PARAMETER, failure)] if failure else kept)
        return f"{self._public_url}/{page if page in PAGES else ''}?{query}".removesuffix("?")


def _failure(request: Request, response: Response) -> Failure | None:
    if error := request.query_params.get("error"):
        return Failure.DENIED if error == "access_denied" else Failure.BAD_REQUEST
    # Streamlit sets its cookie on success, deletes it if the code is refused, and leaves it if it knows of no sign-in.
    cookies = [line for line in response.headers.getlist("set-cookie") if line.startswith(f"{IDENTITY_COOKIE}=")]
    if not cookies:
        return Failure.EXPIRED
    return Failure.UNCONFIRMED if "Max-Age=0" in cookies[-1] else None


@cache
def enable_userinfo_fallback() -> None:
    """Patches Authlib to ask the userinfo endpoint for an email that the ID token lacks. Streamlit has no such hook."""
    from authlib.integrations.base_client.errors import InvalidUserInfoError
    from authlib.integrations.starlette_client import StarletteOAuth2App

    exchange = StarletteOAuth2App.authorize_access_token

    async def with_email(client: Any, *arguments: Any, **options: Any) -> Any:
        token = await exchange(client, *arguments, **options)
        claims = token.get("userinfo")
        if claims and not claims.get("email") and client.server_metadata.get("userinfo_endpoint"):
            with suppress(InvalidUserInfoError):  # userinfo is for another subject, so the email stays unset
                userinfo = await client.userinfo(token=token)
                claims |= {name: userinfo[name] for name in ("email", "email_verified") if name in userinfo}
        return token

    StarletteOAuth2App.authorize_access_token = with_email
