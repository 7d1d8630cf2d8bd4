"""Which addresses `fetch_page` may reach. Pure: the caller looks names up, and connects to what it had checked."""

from collections.abc import Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")
# Azure's host service. Unlike other clouds' internal services, it has an address in the public range.
CLOUD_HOST = ip_address("168.63.129.16")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # These forms only wrap an IPv4 address, and lead where it does.
        wrapped = ip.ipv4_mapped or ip.sixtofour or (IPv4Address(int(ip) % 2**32) if ip in NAT64 else None)
        return is_public(str(wrapped)) if wrapped else ip.is_global and ip in GLOBAL_UNICAST
    return ip.is_global and not ip.is_multicast and ip != CLOUD_HOST and ip not in ip_network("192.0.0.0/24")


def refusal(host: str, port: int, addresses: Iterable[str], allowed: Collection[str]) -> str:
    """Why a host that has these addresses may not be fetched. Empty if it may."""
    if all(map(is_public, addresses)) or any(_allows(entry, host, port) for entry in allowed):
        return ""
    return f"'{host}' is a private, loopback or link-local address. Only the user can allow it, in Settings."


def _allows(entry: str, host: str, port: int) -> bool:
    """People write a host, a host and port, or paste a whole address."""
    entry, host = entry.strip().lower(), host.lower().rstrip(".")
    try:
        parts = urlsplit(entry if "://" in entry else f"//{entry}")
        return entry == host or ((parts.hostname or "").rstrip(".") == host and parts.port in (None, port))
    except ValueError:
        return False
