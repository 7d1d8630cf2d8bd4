"""What the client needs of a protocol, and the adapter that speaks each."""

from collections.abc import Callable
from importlib import import_module
from typing import Protocol

from .endpoint import Endpoint
from .messages import Reply, Request
from .profile import ModelProfile

PURPOSE_HEADER = "X-AutoAgents-Purpose"
"""Lets a gateway's log tell a plan from a draft or a verdict."""

OnProgress = Callable[[Callable[[], str]], None]
"""Called as a reply grows, with a function that gives its text so far."""


class Adapter(Protocol):
    async def send(self, request: Request, on_progress: OnProgress) -> Reply:
        """Sends one request, once. Raises `ModelFault`."""

    async def models(self) -> dict[str, ModelProfile]:
        """Each model that the endpoint lists, with what the list says about it."""

    async def close(self) -> None: ...


def open_adapter(endpoint: Endpoint, url: str, key: str) -> Adapter:
    """Importing one SDK takes as long as all else that a command needs, so only the one in use is imported."""
    if endpoint.is_built_in or endpoint.connection.protocol == "chat":
        from .chat.adapter import ChatAdapter

        return ChatAdapter(endpoint, url, key)
    from .native.adapter import NativeAdapter

    module = import_module(f".native.{endpoint.connection.protocol}", __package__)
    return NativeAdapter(module.PROTOCOL, endpoint, url, key)
