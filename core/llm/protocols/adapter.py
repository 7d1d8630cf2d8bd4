"""The interface that every protocol implements, their shared HTTP client, and messages for connection errors."""

import ssl
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Protocol
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2
from socksio import SOCKSError

from ...text.strings import one_line
from ..messages import Reply, Request
from ..models.endpoint import Endpoint
from ..models.profile import ModelProfile
from ..models.providers import is_loopback
from .explain import endpoint_label
from .faults import ModelError

PURPOSE_HEADER = "X-AutoAgents-Purpose"
"""Lets a gateway's log tell a plan from a draft or a verdict."""

OnProgress = Callable[[Callable[[], str]], None]
"""Called as a reply grows, with a function that gives its text so far."""
CONNECT_SECONDS = 10
SILENCE_SECONDS = 300
# A local model may read a long prompt for many minutes before it writes a word.
LOCAL_SILENCE_SECONDS = 900
CONNECTION_ERRORS = (httpx2.TransportError, SOCKSError, ssl.SSLError)
PROXY_VARIABLES = "HTTPS_PROXY, HTTP_PROXY and ALL_PROXY"
# Cached: loading certificates takes as long as ten steps, and blocks every other job meanwhile.
_certificates = cache(httpx2.create_ssl_context)


class Adapter(Protocol):
    async def send(self, request: Request, on_progress: OnProgress) -> Reply:
        """Sends one request, once. Raises `ModelError`."""

    async def models(self) -> dict[str, ModelProfile]:
        """The endpoint's models, each with the profile that its listing gives."""

    async def close(self) -> None: ...


def http_client(url: str, **options: Any) -> httpx2.AsyncClient:
    local = is_loopback(url)
    read_timeout = LOCAL_SILENCE_SECONDS if local else SILENCE_SECONDS
    try:
        return httpx2.AsyncClient(
            timeout=httpx2.Timeout(read_timeout, connect=CONNECT_SECONDS, pool=None),
            limits=httpx2.Limits(max_connections=1000, max_keepalive_connections=100),
            verify=_certificates(),
            # A redirect, or HTTP_PROXY in front of a local server, would take the prompt somewhere else.
            follow_redirects=False,
            trust_env=not local,
            **options,
        )
    except OSError as error:
        advice = "Correct SSL_CERT_FILE or SSL_CERT_DIR, or unset it."
        raise ModelError(f"The trusted certificates cannot be read: {error.strerror}. {advice}") from None
    except (ValueError, httpx2.InvalidURL):
        advice = f"Check {PROXY_VARIABLES}: each must start with http://, https:// or socks5://."
        raise ModelError(f"The proxy's address cannot be used. {advice}") from None


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and those that led to it. Each SDK wraps them in errors of its own."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def connection_error(error: BaseException, endpoint: Endpoint, url: str) -> ModelError | None:
    """Explains a connection error. None for any other kind of error."""
    label, proxy = endpoint_label(endpoint), _proxy_for(url)
    for cause in reversed(list(causes(error))):
        if isinstance(cause, ssl.SSLCertVerificationError):
            advice = (
                "If a company's proxy or your own authority signed it, name that authority's file in SSL_CERT_FILE."
            )
            reason = one_line(getattr(cause, "verify_message", "") or str(cause)).rstrip(".")
            return ModelError(f"{label} has a certificate that is not trusted: {reason}. {advice}")
        if isinstance(cause, ssl.SSLError) and getattr(cause, "reason", "") == "WRONG_VERSION_NUMBER":
            return ModelError(f"{label} does not speak HTTPS. If it is your own server, use http:// in its address.")
        if isinstance(cause, httpx2.ProxyError | SOCKSError):
            message = f"{label} could not be reached, because the proxy {proxy} refused: {one_line(str(cause))}"
            return ModelError(f"{message.rstrip('.')}. Check {PROXY_VARIABLES}, and the password there.", "temporary")
    failure = next((cause for cause in causes(error) if isinstance(cause, CONNECTION_ERRORS)), None)
    if failure is None:
        return None
    if proxy and isinstance(failure, httpx2.ConnectError | httpx2.ConnectTimeout):
        advice = f"Check {PROXY_VARIABLES}, or name the endpoint's host in NO_PROXY."
        return ModelError(f"{label} could not be reached through the proxy {proxy}. {advice}", "temporary")
    if isinstance(failure, httpx2.TimeoutException):
        return ModelError(f"{label} did not answer in time. Check that it is not overloaded.", "temporary")
    advice = "Check that it is running, and that its address is right in Settings or OPENAI_BASE_URL."
    return ModelError(f"{label} could not be reached, or dropped the connection. {advice}", "temporary")


def _proxy_for(url: str) -> str:
    """The proxy's host and port, without any password. Empty if there is no proxy."""
    parts, proxies = urlsplit(url), getproxies()
    if is_loopback(url) or proxy_bypass(parts.netloc):
        return ""
    return (proxies.get(parts.scheme) or proxies.get("all", "")).rpartition("@")[2].rpartition("//")[2].rstrip("/")
