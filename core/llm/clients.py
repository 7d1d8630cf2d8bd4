"""One job's clients: one for each connection that it uses, opened when it is first needed."""

from collections.abc import Callable

from .client import Client
from .connections import ChosenModel, Connections
from .endpoint import Endpoint


class Clients:
    def __init__(self, connections: Connections, open_client: Callable[[Endpoint], Client]) -> None:
        self.connections = connections
        self._open_client = open_client
        self._opened: dict[str, Client] = {}

    def of(self, model: ChosenModel) -> Client:
        if (name := model.endpoint.name) not in self._opened:
            self._opened[name] = self._open_client(model.endpoint)
        return self._opened[name]

    async def close(self) -> None:
        for client in self._opened.values():
            await client.close()
