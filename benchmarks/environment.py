"""Keeping the developer's own endpoint, key and database out of a measurement."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch


def with_only(**variables: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "AUTOAGENTS_"))}
    return inherited | {"AUTOAGENTS_MODEL": "scripted"} | variables


@contextmanager
def only_variables(**variables: str) -> Iterator[None]:
    with patch.dict(os.environ, with_only(**variables), clear=True):
        yield
