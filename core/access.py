"""Access control for a shared server. It is set only in the environment, so signed-in users cannot change it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from .errors import BadInput
from .text.strings import one_line

ADDRESS = re.compile(r"[^@\s*]+@[^@\s*]+")
ENTRY = re.compile(r"[^@\s*]*@[^@\s*]+")
NAMED_ADDRESS = re.compile(r'(?:^|(?<=[\s,;]))(?:"[^"]{0,200}"\s?|[^,;\n<>@]{0,200})<([^<>]*)>')
REQUIRED = ("public_url", "oidc_issuer", "oidc_client_id", "oidc_client_secret", "admins")


class Refused(BadInput):
    pass


@dataclass(frozen=True)
class Visitor:
    email: str
    is_admin: bool


class Access(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AUTOAGENTS_", env_ignore_empty=True, str_strip_whitespace=True)

    public_url: str = ""
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: str = Field("", repr=False)
    admins: str = ""
    members: str = ""
    let_anyone_in: str = ""

    @classmethod
    def checked(cls) -> Self:
        """Load and validate the settings. Incomplete sign-in settings must stop the server, not leave it open."""
        access = cls()
        if not (access.members or any(getattr(access, name) for name in REQUIRED)):
            return access
        if missing := [_variable(name) for name in REQUIRED if not getattr(access, name)]:
            raise BadInput(f"Sign-in is only half set up. Set {', '.join(missing)} too; see docs/deployment.md.")
        for name in ("public_url", "oidc_issuer"):
            if not re.fullmatch(r"https?://[\w.:\[\]-]+(/\S*)?", getattr(access, name)):
                raise BadInput(f"{_variable(name)} should be a URL that begins with https://. Correct it.")
        for name in ("admins", "members"):
            if invalid := [entry for entry in entries(getattr(access, name)) if not ENTRY.fullmatch(entry)]:
                raise BadInput(
                    f"{_variable(name)} holds '{one_line(invalid[0])}'. It should list email addresses, "
                    "or whole domains such as @example.org, with commas between them."
                )
        return access

    @property
    def signs_in(self) -> bool:
        return bool(self.oidc_issuer)

    @property
    def public_host(self) -> str:
        return urlsplit(self.public_url).hostname or ""

    def refuse_exposure(self, address: str | None) -> None:
        """Refuse to listen beyond loopback without sign-in or `let_anyone_in`. `address=None` means every interface."""
        if not (self.signs_in or self.let_anyone_in.lower() in ("1", "true", "yes") or is_loopback(address)):
            raise BadInput(
                f"Listening on {address or 'every interface'} without sign-in would let anyone who can reach it read "
                "your work, spend on your keys and run programs here. Set up sign-in (docs/deployment.md), "
                "or accept that risk with `autoagents serve --let-anyone-in`."
            )

    def admits(self, email: str) -> bool:
        return _is_listed(self.admins, email) or _is_listed(self.members, email)

    def refuse_non_members(self, typed: Iterable[str]) -> None:
        """Refuse addresses that cannot sign in: in a share or an allowance, they are probably typos."""
        for address in map(email_address, typed):
            if not self.admits(address):
                raise BadInput(f"{address} cannot sign in here. Check the address, or ask an administrator.")

    def visitor(self, claims: Mapping[str, object]) -> Visitor:
        """The visitor named by an identity token's claims. Raises `Refused` if they may not sign in."""
        email = str(claims.get("email") or "").strip().lower()
        if not ADDRESS.fullmatch(email):
            raise Refused("Your account has no email address, which this server requires. Sign in with another.")
        if str(claims.get("email_verified")).lower() == "false":
            raise Refused(f"{email} is not verified yet. Verify it with your provider, and sign in again.")
        if not self.admits(email):
            raise Refused(f"{email} is not on this server's list. Ask an administrator, or use another account.")
        return Visitor(email, _is_listed(self.admins, email))


def email_address(typed: str) -> str:
    """Validate and normalise an email address."""
    if not ADDRESS.fullmatch(address := typed.strip().lower()):
        raise BadInput(f"'{one_line(address)}' is not an email address. Correct it.")
    return address


def typed_addresses(typed: str) -> list[str]:
    """Parse a typed or pasted list of addresses, such as `Ann Lee <ann@example.org>; bob@example.org`."""
    return [entry.removeprefix("mailto:") for entry in entries(NAMED_ADDRESS.sub(r" \1 ", typed))]


def entries(listing: str) -> list[str]:
    return re.findall(r"[^\s,;]+", listing.lower())


def is_loopback(address: str | None) -> bool:
    try:
        return address == "localhost" or ip_address(address or "").is_loopback
    except ValueError:
        return False


def _is_listed(listing: str, email: str) -> bool:
    return not {email, f"@{email.rpartition('@')[2]}"}.isdisjoint(entries(listing))


def _variable(name: str) -> str:
    return f"AUTOAGENTS_{name.upper()}"
