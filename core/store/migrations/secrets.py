"""Migrating `secrets.json`. Each home folder has its own, so the database's revision says nothing about it."""

from contextlib import suppress

from ...errors import StudioError
from ...llm.models.endpoint import Connection
from ..preferences import SECRETS_FORMAT, Preferences, key_name


def give_keys_to_connections(preferences: Preferences) -> None:
    """Without a format, the file has one key for each address. Each connection at that address gets it as its own."""
    with suppress(StudioError):  # a damaged file or a bad variable is reported where it is needed
        secrets = preferences.secrets.read()
        if SECRETS_FORMAT.keys() <= secrets.keys() or not secrets:
            return
        others = {name: one.url for name, one in preferences.other_connections().by_name.items() if one.url in secrets}
        of_main = (preferences.connection().url, (preferences.get("connection", Connection) or Connection()).url)
        if others:
            moved = dict.fromkeys(url for url in others.values() if url not in of_main)
            preferences.secrets.change(moved | {key_name(name, url): secrets[url] for name, url in others.items()})
