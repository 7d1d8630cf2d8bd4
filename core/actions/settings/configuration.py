"""Model connections, the model for each role, and the defaults and limits."""

import os
import re
from dataclasses import dataclass
from typing import Literal

from ...disk import expanded
from ...errors import BadInput
from ...llm.builtin import known_models as built_in
from ...llm.models.connections import Connections, Roles, no_such_connection
from ...llm.models.endpoint import MAIN, Connection, Endpoint, clean_key, clean_url
from ...llm.models.providers import PROVIDERS, Provider, protocol_at
from ...store.job_store import Caps
from ...store.preferences import Defaults, Limits, key_name
from ...text.strings import fold, one_line, suggest
from ..action_context import ActionContext
from ..model_problems import refusing_unpriced_limits

CONNECTION_NAME = re.compile(r"\w[\w .-]{0,39}")
REPOSITORY = re.compile(r"\w[\w.-]*/[\w.-]+(/.+\.gguf)?")


@dataclass(frozen=True)
class Download:
    model: str
    size: str

    @property
    def notice(self) -> str:
        return f"The first use of {self.model} downloads it from Hugging Face, once: {self.size}."


class Configuration:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._preferences = context.store.preferences

    def endpoint(self) -> Endpoint:
        """The main connection, as a job started now would use it. Raises `BadInput` if the environment is half set."""
        return self._preferences.endpoint()

    def connections(self) -> Connections:
        return self._preferences.connections()

    def built_in_name(self) -> str:
        """Empty until the built-in model has first been started."""
        return self._context.runner.built_in.name(self.endpoint().connection.built_in)

    def is_chosen(self) -> bool:
        return not self.endpoint().is_built_in or self._preferences.get("connection", Connection) is not None

    def built_in_models(self) -> list[str]:
        return [model.name for model in built_in.KNOWN]

    def download_for(self, choice: str) -> Download | None:
        """Returns the download that this built-in model needs. None if it is on disk or unknown."""
        return _download(built_in.to_download(choice))

    def next_download(self) -> Download | None:
        """Returns the download that a job started now would trigger."""
        endpoint = self.endpoint()
        return self.download_for(endpoint.connection.built_in) if endpoint.is_built_in else None

    def better_built_in(self) -> Download | None:
        """The default model, where a weaker one is in use only because it was on disk already."""
        endpoint = self.endpoint()
        return _download(built_in.upgrade_for(endpoint.connection.built_in)) if endpoint.is_built_in else None

    def overrides(self) -> list[str]:
        """Returns the environment variables that override the saved settings."""
        env = self._preferences.environment
        given = {"OPENAI_BASE_URL": env.base_url, "AUTOAGENTS_MODEL": env.model}
        given["AUTOAGENTS_PROTOCOL"] = env.protocol if env.base_url or env.model else ""
        given["AUTOAGENTS_BUILTIN_MODEL"] = "" if env.base_url or env.model else env.builtin_model
        return [name for name, value in given.items() if value]

    def has_shared_database(self) -> bool:
        return bool(self._preferences.environment.database_url)

    def names(self) -> list[str]:
        return [MAIN, *self._preferences.other_connections().by_name]

    def connection(self, name: str = MAIN) -> Connection:
        """Returns the saved connection, without overrides from the environment."""
        if name == MAIN:
            return self._preferences.get("connection", Connection) or Connection()
        if saved := self._preferences.other_connections().by_name.get(name):
            return saved
        raise BadInput(no_such_connection(name, self.names()))

    def editable_connection(self, name: str = MAIN) -> Connection:
        """Returns the effective connection, even without a model, or the saved one if the environment is invalid."""
        try:
            return self._preferences.connection() if name == MAIN else self.connection(name)
        except BadInput:
            return self.connection(name)

    def at_address(self, connection: Connection, url: str) -> Connection:
        """Sets the URL and the protocol that goes with it. Raises `BadInput` if the URL is invalid."""
        url = clean_url(url)
        return connection if url == connection.url else connection.but(url=url, protocol=protocol_at(url))

    def typed_endpoint(self, connection: Connection, key: str, name: str = MAIN) -> Endpoint:
        """Builds an endpoint from cleaned form input, with the saved key unless another was typed."""
        url = clean_url(connection.url) if connection.url.strip() else ""
        if "your-resource" in url:  # someone may own that name, and would get the key
            raise BadInput("The address still says YOUR-RESOURCE. Put the name of your Azure resource there.")
        texts = {field: value.strip() for field, value in connection if isinstance(value, str)}
        key = clean_key(key) or self._preferences.key_for(name, url)
        return Endpoint(connection.but(**texts | {"url": url}), key, key_variable=self._preferences.key_variable(url))

    def key_source(self, url: str, name: str = MAIN) -> Literal["environment", "saved", ""]:
        if not (key := self._preferences.key_for(name, url := clean_url(url))):
            return ""
        return "environment" if key == self._preferences.key_in_environment(url) else "saved"

    def key_variable(self, url: str) -> str:
        return self._preferences.key_variable(clean_url(url))

    def providers_with_keys(self) -> list[Provider]:
        """Those whose usual variable holds a key."""
        return [provider for provider in PROVIDERS if provider.key_variable and self.key_variable(provider.url)]

    def provider_without_key(self) -> str:
        """The name of the provider in use, if it is a hosted one and has no key."""
        endpoint = self.endpoint()
        hosted = {provider.url: provider.name for provider in PROVIDERS if not provider.local}
        return "" if endpoint.key else hosted.get(endpoint.connection.url, "")

    def connect(self, connection: Connection, key: str = "", name: str = MAIN) -> None:
        """Saves the connection. Without a `key`, it keeps its existing key for this address."""
        self._context.require_admin()
        endpoint = self.typed_endpoint(connection, key, name)
        if endpoint.connection.url and not endpoint.connection.model:
            raise BadInput("No model is chosen. Type its name, or fetch the endpoint's list.")
        if endpoint.is_built_in:
            self._refuse_unusable_weights(endpoint.connection.built_in, name)
        with refusing_unpriced_limits(self._context.store):
            self._preferences.put_connection(name, endpoint.connection)
        if not endpoint.is_built_in:  # even without a key, so that the migration never takes it for an old connection
            self._preferences.secrets.change({key_name(name, endpoint.address): endpoint.key} if key.strip() else {})

    def add_connection(self, name: str, connection: Connection, key: str = "") -> None:
        if not CONNECTION_NAME.fullmatch(name := " ".join(name.split())):
            raise BadInput("Give the connection a name of up to 40 letters, digits and spaces, such as Local.")
        if fold(name) in map(fold, self.names()):
            raise BadInput(f"There is a connection '{name}' already. Choose another name.")
        self.connect(connection, key, name)

    def remove_connection(self, name: str) -> None:
        """Also deletes its keys."""
        self._context.require_admin()
        with self._context.store.transaction():
            self.connection(name)  # another tab may have removed it
            others = self._preferences.other_connections()
            if name == MAIN or name in (choice.connection for _, choice in others.roles):
                raise BadInput(f"'{name}' is in use. Under 'Who uses what', choose another connection first.")
            kept = {other: connection for other, connection in others.by_name.items() if other != name}
            self._preferences.put("connections", others.but(by_name=kept))
        self._preferences.forget_keys(name)

    def roles(self) -> Roles:
        return self._preferences.other_connections().roles

    def set_roles(self, roles: Roles) -> None:
        self._context.require_admin()
        with refusing_unpriced_limits(self._context.store):
            for _, choice in roles:
                self.connection(choice.connection or MAIN)  # another tab may have removed it
            self._preferences.put("connections", self._preferences.other_connections().but(roles=roles))

    def forget_key(self, url: str, name: str = MAIN) -> None:
        self._context.require_admin()
        self._preferences.secrets.change({key_name(name, clean_url(url)): None})

    def defaults(self) -> Defaults:
        return self._preferences.defaults()

    def with_default_caps(self, given: Caps) -> Caps:
        """Fills in the default for each cap that a command or a program left unset."""
        return self.defaults().caps.overridden(given)

    def set_defaults(self, defaults: Defaults) -> None:
        self._context.require_admin()
        with refusing_unpriced_limits(self._context.store):
            self._preferences.put("defaults", defaults)

    def calls_at_once(self) -> int | None:
        return self._preferences.limits().calls_at_once

    def set_calls_at_once(self, limit: int | None) -> None:
        self._context.require_admin()
        self._preferences.put("limits", Limits(calls_at_once=limit))

    def _refuse_unusable_weights(self, choice: str, name: str) -> None:
        for other in self.names():
            if other != name and not (theirs := self.editable_connection(other)).url and theirs.built_in != choice:
                raise BadInput(f"The built-in server holds one model, and '{other}' has another. Choose the same one.")
        known = self.built_in_models()
        if not (choice.lower() in ("", *map(str.lower, known)) or REPOSITORY.fullmatch(choice) or _is_file(choice)):
            raise BadInput(
                f"'{one_line(choice)}' is neither a file on this computer nor a repository such as owner/name. "
                + suggest(choice, known)
            )


def _download(model: built_in.Model | None) -> Download | None:
    return Download(model.name, built_in.download_size(model)) if model else None


def _is_file(path: str) -> bool:
    return os.path.isfile(expanded(path))  # noqa: PTH113 - pathlib raises on an invalid path
