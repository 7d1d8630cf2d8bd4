"""What the client needs of a protocol, and the adapter that speaks each."""

from collections.abc import Callable
from typing import Protocol

from .endpoint import Endpoint
from .messages import Reply, Request
from .profile import ModelProfile

OnProgress = Callable[[Callable[[], str]], None]
"""Called as a reply grows, with a function that gives its text so far."""


class Adapter(Protocol):
    async def send(self, request: Request, on_progress: OnProgress) -> Reply:
        """Sends one request, once. Raises `ModelFault`."""

    async def models(self) -> dict[str, ModelProfile]:
        """Each model that the endpoint lists, with what the list says about it."""

    async def close(self) -> None: ...


def open_adapter(endpoint: Endpoint, url: str, key: str) -> Adapter:
    from .chat.adapter import ChatAdapter  # importing an SDK takes as long as all else that a command needs

    return ChatAdapter(endpoint, url, key)
