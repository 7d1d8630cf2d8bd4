"""The interface that every protocol implements."""

from collections.abc import Callable
from typing import Protocol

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
