"""Where a sign-in ends. Streamlit's routes lead to the home page, and say nothing of a failure."""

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
    """Only these travel in the address, so no link can make the page say something else."""

    UNREACHABLE = "unreachable"
    DENIED = "denied"
    BAD_REQUEST = "bad_request"
    EXPIRED = "expired"
    UNCONFIRMED = "unconfirmed"


class ReturnToLink(BaseHTTPMiddleware):
    """Leads back to the page on which Sign in was pressed, with the cause if the sign-in failed."""

    def __init__(self, app: ASGIApp, public_url: str) -> None:
        super().__init__(app)
        self._public_url = public_url.rstrip("/")

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = await call_next(request)
        if request.url.path.endswith("/auth/login"):
            return self._begin(request, response)
        # A provider also leads here after a sign-out, with neither a code nor an error.
        if request.url.path.endswith("/oauth2callback") and {"code", "error"} & request.query_params.keys():
            link = request.cookies.get(LINK_COOKIE, "")
            response.headers["location"] = self._address(link, _failure(request, response))
            response.delete_cookie(LINK_COOKIE)
        return response

    def _begin(self, request: Request, response: Response) -> Response:
        link = request.headers.get("referer", "")
        if "location" not in response.headers:
            return RedirectResponse(self._address(link, Failure.UNREACHABLE), 302)
        response.set_cookie(LINK_COOKIE, self._address(link), LINK_SECONDS, httponly=True)
        browser = browser_id(request.cookies.get(BROWSER_COOKIE))
        response.set_cookie(BROWSER_COOKIE, browser, BROWSER_SECONDS, httponly=True)
        return response

    def _address(self, link: str, failure: Failure | None = None) -> str:
        """Only the page's name and the query are taken from the link, so that it can lead nowhere but to this app."""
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


# MERGED: Signing in with a provider that gives the email address only at its userinfo endpoint.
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
