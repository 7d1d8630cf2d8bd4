"""`fetch_page`: a page's main text, from public addresses only."""

import asyncio
import socket
import zlib
from collections.abc import Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import PurePosixPath
from urllib.parse import urlsplit

import httpx2

from ...documents.reader_process import Reader
from ...documents.readers.formats import is_text
from ...documents.sections import part_of
from ...errors import BadInput, StudioError
from ...text.strings import decode, one_line
from ..tool import Outcome, Tool, ToolContext, define

MAX_BYTES = 10 * 2**20
MAX_REDIRECTS = 5
SECONDS = 30
HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; AutoAgents Studio)", "Accept-Encoding": "gzip"}
NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")
# Azure's host service. Unlike other clouds' internal services, it has an address in the public range.
CLOUD_HOST = ip_address("168.63.129.16")


def fetch_page(allowed_hosts: Collection[str]) -> Tool:
    async def run(context: ToolContext, url: str, part: int = 1) -> Outcome:
        url = url.strip() if "://" in url else f"https://{url.strip()}"
        try:
            async with asyncio.timeout(SECONDS):
                final, response, data = await _follow(httpx2.URL(url), allowed_hosts)
        except httpx2.InvalidURL as error:
            raise BadInput(f"'{one_line(url)}' is not a web address: {error}") from None
        except (TimeoutError, httpx2.TimeoutException):
            raise StudioError(f"{url} did not answer within {SECONDS} seconds. The network may be down.") from None
        except (OSError, httpx2.HTTPError, zlib.error) as error:
            raise StudioError(f"{url} could not be reached ({error}). The site or the network may be down.") from None
        text = await asyncio.to_thread(_text_of, final, response, data)
        if not text.strip():
            raise StudioError(f"{final} has no text. It may need a browser to show any.")
        start, end, notice = part_of(text, part, context.part_characters)
        return Outcome(text=f"{final}\n{notice}{text[start:end]}", sources=tuple(dict.fromkeys([str(final), url])))

    description = "Read a web page's text. A long one comes in parts."
    return define("fetch_page", description, run)


async def resolve(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


async def _follow(url: httpx2.URL, allowed: Collection[str]) -> tuple[httpx2.URL, httpx2.Response, bytes]:
    for _ in range(MAX_REDIRECTS + 1):
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            raise BadInput("Only http and https addresses, without a user name or password, can be fetched.")
        host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        addresses = await resolve(host, port)
        if reason := why_refused(host, port, addresses, allowed):
            raise BadInput(reason)
        response, data = await _get(url, addresses)
        if response.has_redirect_location:
            url = url.join(response.headers["location"])
        elif response.is_success:
            return url, response, data
        else:
            raise StudioError(f"{url} answered {response.status_code} {response.reason_phrase}.")
    raise StudioError(f"The page redirects more than {MAX_REDIRECTS} times.")


async def _get(url: httpx2.URL, addresses: list[str]) -> tuple[httpx2.Response, bytes]:
    """Connects to an address that was checked, since a second look-up, or a proxy's, could give another."""
    try:
        async with (
            httpx2.AsyncClient(trust_env=False, timeout=httpx2.Timeout(SECONDS, connect=8)) as client,
            client.stream(
                "GET",
                url.copy_with(host=addresses[0]),
                headers=HEADERS | {"Host": url.netloc.decode()},
                extensions={"sni_hostname": url.raw_host.decode()},
            ) as response,
        ):
            return response, await _body(response) if response.is_success else b""
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        if len(addresses) == 1:
            raise
        return await _get(url, addresses[1:])


async def _body(response: httpx2.Response) -> bytes:
    data = bytearray()
    async for chunk in response.aiter_raw():
        data += chunk
        if len(data) > MAX_BYTES:
            break
    # httpx would decompress without a limit, so that a small response could fill the memory.
    if len(data) <= MAX_BYTES and response.headers.get("content-encoding", "").lower() == "gzip":
        data = bytearray(zlib.decompressobj(wbits=31).decompress(data, MAX_BYTES + 1))
    if len(data) > MAX_BYTES:
        raise StudioError(f"The page is larger than the limit of {MAX_BYTES // 2**20} MB.")
    return bytes(data)


def _text_of(url: httpx2.URL, response: httpx2.Response, data: bytes) -> str:
    kind = response.headers.get("content-type", "text/html").lower()
    if data.startswith(b"%PDF-"):
        with Reader() as reader:
            name = f"{PurePosixPath(url.path).stem or 'page'}.pdf"
            # The address is what is cited, so the page marks must not look like citations of an attachment.
            return reader.text_of(name, data).replace(f"[{name}, p. ", "[page ")
    if "html" in kind:
        from ...documents.readers.html import main_text

        return main_text(data, response.charset_encoding, str(url))
    if not is_text(data[:4096]):
        raise StudioError(f"{url} is not a page or a PDF, but {one_line(kind)}.")
    return decode(data).replace("\0", "")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # These forms only wrap an IPv4 address, and lead where it does.
        wrapped = ip.ipv4_mapped or ip.sixtofour or (IPv4Address(int(ip) % 2**32) if ip in NAT64 else None)
        return is_public(str(wrapped)) if wrapped else ip.is_global and ip in GLOBAL_UNICAST
    return ip.is_global and not ip.is_multicast and ip != CLOUD_HOST and ip not in ip_network("192.0.0.0/24")


def why_refused(host: str, port: int, addresses: Iterable[str], allowed: Collection[str]) -> str:
    """Why this host may not be fetched. Empty if it may. The caller must connect only to these `addresses`."""
    if all(map(is_public, addresses)) or any(_allows(entry, host, port) for entry in allowed):
        return ""
    return f"'{host}' is a private, loopback or link-local address. Only the user can allow it, in Settings."


def _allows(entry: str, host: str, port: int) -> bool:
    """Whether an allow-list entry matches. An entry is a host, a host and port, or a full URL."""
    entry, host = entry.strip().lower(), host.lower().rstrip(".")
    try:
        parts = urlsplit(entry if "://" in entry else f"//{entry}")
        return entry == host or ((parts.hostname or "").rstrip(".") == host and parts.port in (None, port))
    except ValueError:
        return False
