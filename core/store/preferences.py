"""What Settings stores, and how the environment overrides it. Secrets stay out of the database."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar, get_args

from filelock import FileLock
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import bindparam, select

from ..design.settings import Settings
from ..errors import BadInput, StudioError
from ..llm.models.connections import Connections, Roles
from ..llm.models.endpoint import BUILT_IN, MAIN, Connection, Endpoint, clean_key, clean_url
from ..llm.models.profile import ProfileNotes
from ..llm.models.providers import OPENAI_URL, PROVIDERS, ApiProtocol, protocol_at
from ..tools.tool_settings import TAVILY_KEY, ToolSettings
from ..values import Value
from .database import Database
from .job_store import Caps
from .sql_tables import preferences

Preference = TypeVar("Preference", bound=Value)

SECRETS_FORMAT = {"format": "2"}
_NAMED = select(preferences.c.value).where(preferences.c.name == bindparam("name"))
_ANY_NOTES = select(preferences.c.name).where(preferences.c.name.startswith("profiles ")).limit(1)


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AUTOAGENTS_", env_ignore_empty=True, str_strip_whitespace=True)

    home: Path | None = None
    database_url: str = Field("", repr=False)
    user: str = ""
    model: str = ""
    protocol: str = ""
    builtin_model: str = ""
    base_url: str = Field("", validation_alias="OPENAI_BASE_URL")
    api_key: str = Field("", validation_alias="OPENAI_API_KEY", repr=False)
    tavily_key: str = Field("", validation_alias=TAVILY_KEY, repr=False)
    anthropic_key: str = Field("", validation_alias="ANTHROPIC_API_KEY", repr=False)
    gemini_key: str = Field("", validation_alias="GEMINI_API_KEY", repr=False)
    openrouter_key: str = Field("", validation_alias="OPENROUTER_API_KEY", repr=False)

    @property
    def keys(self) -> dict[str, str]:
        """By the name of their variable."""
        fields = type(self).model_fields.items()
        return {str(field.validation_alias): getattr(self, name) for name, field in fields if name.endswith("_key")}


class Limits(Value):
    calls_at_once: int | None = Field(None, ge=1, le=10_000, title="Most requests at once")
    """The limit for each endpoint, shared by all jobs."""


class Defaults(Value):
    """The settings that a new design starts with in the app, and the caps of any job that is given none."""

    settings: Settings = Settings()
    caps: Caps = Caps()


class OtherConnections(Value):
    """Every connection except the main one, which is stored apart because the environment can override it."""

    by_name: dict[str, Connection] = {}  # noqa: RUF012
    roles: Roles = Roles()


class EndpointNotes(Value):
    models: dict[str, ProfileNotes] = {}  # noqa: RUF012


def key_name(connection: str, url: str) -> str:
    """A key's name among the secrets. It contains the address, so that a key never follows a change of address."""
    return url if connection == MAIN else f"{url} {connection}"


class Secrets:
    """A file that only its owner can read."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = FileLock(file.with_suffix(".lock"))

    def read(self) -> dict[str, str]:
        try:
            return TypeAdapter(dict[str, str]).validate_json(self._file.read_bytes()) if self._file.exists() else {}
        except ValidationError:
            raise StudioError(f"{self._file} is damaged. Delete it, and enter your keys again in Settings.") from None

    def change(self, changes: Mapping[str, str | None]) -> None:
        """None removes a secret."""
        with self._lock:
            merged = {**self.read(), **changes, **SECRETS_FORMAT}
            kept = {name: secret for name, secret in merged.items() if secret is not None}
            with NamedTemporaryFile("w", dir=self._file.parent, delete=False) as draft:  # made with mode 600
                json.dump(kept, draft)
            os.replace(draft.name, self._file)  # noqa: PTH105

    def update(self, changes_for: Callable[[dict[str, str]], Mapping[str, str | None]]) -> bool:
        """Reads and changes the secrets in one step. Returns whether there was a change."""
        with self._lock:
            if changes := changes_for(self.read()):
                self.change(changes)
            return bool(changes)


class Preferences:
    def __init__(self, database: Database, home: Path, environment: Environment) -> None:
        self._db = database
        self.environment = environment
        self.secrets = Secrets(home / "secrets.json")

    def get(self, name: str, form: type[Preference]) -> Preference | None:
        row = self._db.row(_NAMED, {"name": name})
        return form.model_validate(row.value) if row else None

    def put(self, name: str, value: Value) -> None:
        self._db.upsert(preferences, ["value"], name=name, value=value)

    def tools(self) -> ToolSettings:
        return self.get("tools", ToolSettings) or ToolSettings()

    def defaults(self) -> Defaults:
        return self.get("defaults", Defaults) or Defaults()

    def limits(self) -> Limits:
        return self.get("limits", Limits) or Limits()

    def tool_secrets(self) -> dict[str, str]:
        from_env = self.environment.tavily_key
        return self.secrets.read() | ({TAVILY_KEY: from_env} if from_env else {})

    def key_variable(self, url: str) -> str:
        """The variable that holds this address's key, if one is set.

        Each belongs to its provider's address and to no other, but OPENAI_BASE_URL takes the place of OpenAI's.
        """
        addresses = {one.key_variable: one.url for one in PROVIDERS if one.key_variable}
        addresses["OPENAI_API_KEY"] = self._url_from_env() or OPENAI_URL
        return next((name for name, own in addresses.items() if own == url and self.environment.keys[name]), "")

    def key_in_environment(self, url: str) -> str:
        return clean_key(self.environment.keys[name]) if (name := self.key_variable(url)) else ""

    def saved_key(self, name: str, url: str) -> str:
        return self.secrets.read().get(key_name(name, url), "")

    def key_for(self, name: str, url: str) -> str:
        """The variables override the main connection. Any other falls back on them only if it has no key."""
        from_env, saved = self.key_in_environment(url), self.saved_key(name, url)
        return from_env or saved if name == MAIN else saved or from_env

    def forget_keys(self, name: str) -> None:
        """Deletes the keys of a connection other than the main one, for every address that it has had."""
        own = [key for key in self.secrets.read() if "://" in key and key == key_name(name, key.partition(" ")[0])]
        self.secrets.change(dict.fromkeys(own))

    def connection(self) -> Connection:
        """The saved main connection, with the environment's overrides. It may lack an address or a model."""
        env, saved = self.environment, self.get("connection", Connection) or Connection()
        # A saved address comes before OpenAI, or a key left in the shell would take prompts meant for a local model.
        url = self._url_from_env() or saved.url or (OPENAI_URL if env.model and env.api_key else "")
        # The models that were chosen for one address mean nothing at another.
        chosen = saved if url == saved.url and not env.model else Connection(url=url, prices=saved.prices)
        return chosen.but(
            model=env.model or chosen.model,
            protocol=self._protocol_from_env() or (saved.protocol if url == saved.url else protocol_at(url)),
            built_in=env.builtin_model or saved.built_in,
        )

    def endpoint(self) -> Endpoint:
        """The main connection."""
        chosen = self.connection()
        if self.environment.model and not chosen.url:
            raise BadInput(
                f"AUTOAGENTS_MODEL names '{chosen.model}', but nothing says where it runs. Set OPENAI_BASE_URL, "
                "or OPENAI_API_KEY for OpenAI. To use the built-in model, unset AUTOAGENTS_MODEL."
            )
        if chosen.url and not chosen.model:
            raise BadInput(
                f"No model is chosen for the endpoint {chosen.url}. Set AUTOAGENTS_MODEL, or choose one in Settings."
            )
        return self._with_key(MAIN, chosen)

    def other_connections(self) -> OtherConnections:
        return self.get("connections", OtherConnections) or OtherConnections()

    def put_connection(self, name: str, connection: Connection) -> None:
        if name == MAIN:
            self.put("connection", connection)
        else:
            others = self.other_connections()
            self.put("connections", others.but(by_name=others.by_name | {name: connection}))

    def connections(self) -> Connections:
        others = self.other_connections()
        return Connections(self.endpoint(), [self._with_key(*named) for named in others.by_name.items()], others.roles)

    def notes(self, address: str) -> dict[str, ProfileNotes]:
        return (self.get(f"profiles {address}", EndpointNotes) or EndpointNotes()).models

    def has_notes(self) -> bool:
        return self._db.row(_ANY_NOTES) is not None

    def change_notes(
        self, address: str, models: Iterable[str], change: Callable[[str, ProfileNotes], ProfileNotes]
    ) -> None:
        with self._db.transaction():
            stored, empty = self.notes(address), ProfileNotes()
            stored |= {model: change(model, stored.get(model, empty)) for model in models}
            kept = {model: notes for model, notes in stored.items() if notes != empty}
            self.put(f"profiles {address}", EndpointNotes(models=kept))

    def _with_key(self, name: str, chosen: Connection) -> Endpoint:
        key = self.key_for(name, chosen.url) if chosen.url else ""
        return Endpoint(chosen, key, self.notes(chosen.url or BUILT_IN), name, self.key_variable(chosen.url))

    def _protocol_from_env(self) -> str:
        """AUTOAGENTS_PROTOCOL, which applies only to the endpoint that the environment names."""
        env = self.environment
        protocol = env.protocol.lower() if env.base_url or env.model else ""
        if protocol and protocol not in get_args(ApiProtocol):
            raise BadInput(
                f"AUTOAGENTS_PROTOCOL cannot be '{env.protocol}'. "
                "Set it to chat, responses, anthropic or gemini, or unset it."
            )
        return protocol

    def _url_from_env(self) -> str:
        try:
            return self.environment.base_url and clean_url(self.environment.base_url)
        except BadInput as error:
            raise BadInput(f"OPENAI_BASE_URL cannot be used. {error}") from None
