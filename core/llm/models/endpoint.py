"""One connection: its address, its key and its models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ...errors import BadInput
from ...values import Value
from ..messages import Role
from .catalogue import preset
from .profile import ModelProfile, ProfileNotes
from .providers import ApiProtocol

BUILT_IN = "built-in"
MAIN = "Main"
"""The name of the first connection, which is used wherever no other is named."""
_NO_NOTES = ProfileNotes()


class Price(Value):
    """US dollars for a million tokens."""

    prompt: float
    completion: float


class Connection(Value):
    """The stored settings of a connection. They never contain a key."""

    url: str = ""
    """Empty for the built-in model."""
    protocol: ApiProtocol = "chat"
    model: str = ""
    planner_model: str = ""
    observer_model: str = ""
    built_in: str = ""
    """A GGUF file or hub repository for the built-in server, in place of its default."""
    prices: dict[str, Price] = {}  # noqa: RUF012


@dataclass(frozen=True)
class Endpoint:
    """A connection as this process uses it, with its key."""

    connection: Connection
    key: str = field(default="", repr=False)
    notes: Mapping[str, ProfileNotes] = field(default_factory=dict)
    name: str = MAIN
    key_variable: str = ""
    """The environment variable that is set for its address, if there is one."""

    @property
    def is_main(self) -> bool:
        return self.name == MAIN

    @property
    def is_built_in(self) -> bool:
        return not self.connection.url

    @property
    def address(self) -> str:
        return self.connection.url or BUILT_IN

    @property
    def host(self) -> str:
        return urlsplit(self.connection.url).hostname or ""

    def model_for(self, role: Role, own: str | None = None) -> str:
        """The built-in server loads one model, which serves every role and agent."""
        chosen = self.connection
        if self.is_built_in:
            return f"{BUILT_IN} {chosen.built_in}".strip()
        by_role = {"planner": chosen.planner_model, "observer": chosen.observer_model, "agent": own}
        return by_role[role] or chosen.model

    def models(self) -> list[str]:
        """The models that serve a role."""
        return list(dict.fromkeys([self.model_for("agent"), self.model_for("planner"), self.model_for("observer")]))

    def profile(self, model: str) -> ModelProfile:
        return self.uncorrected_profile(model).overlaid(self.notes.get(model, _NO_NOTES).corrected)

    def uncorrected_profile(self, model: str) -> ModelProfile:
        notes = self.notes.get(model, _NO_NOTES)
        return preset(self.connection.url, model).overlaid(notes.listed, notes.learnt)

    def calls_at_once(self, wanted: int) -> int:
        return min(wanted, *(self.profile(model).calls_at_once or wanted for model in self.models()))


def clean_url(url: str) -> str:
    """Validates and normalises an address, because keys are stored under it."""
    url = url.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable or any(character.isspace() for character in url):
        raise BadInput("The endpoint's address should be a URL such as http://localhost:11434/v1. Correct it.")
    if parts.username or parts.password or parts.query:
        raise BadInput("The endpoint's address must not contain a password or a query. Give the key separately.")
    return parts._replace(netloc=parts.netloc.lower()).geturl()


def clean_key(key: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise BadInput("The API key contains an invalid character. Copy it again from your provider.")
    return key
