"""Migrates `secrets.json`. Each home folder has its own, so the database's revision says nothing about it."""

from contextlib import suppress

from ...errors import StudioError
from ...llm.models.endpoint import Connection
from ..preferences import SECRETS_FORMAT, Preferences, key_name


def migrate_secrets(preferences: Preferences) -> None:
    """Converts a file with no format marker, which has one key per address, to one key per connection."""
    with suppress(StudioError):  # a damaged file or a bad variable is reported where it is needed
        secrets = preferences.secrets.read()
        if SECRETS_FORMAT.keys() <= secrets.keys() or not secrets:
            return
        others = {name: one.url for name, one in preferences.other_connections().by_name.items() if one.url in secrets}
        main_urls = (preferences.connection().url, (preferences.get("connection", Connection) or Connection()).url)
        if others:
            moved = dict.fromkeys(url for url in others.values() if url not in main_urls)
            preferences.secrets.change(moved | {key_name(name, url): secrets[url] for name, url in others.items()})
