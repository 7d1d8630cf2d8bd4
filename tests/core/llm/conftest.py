import asyncio

import pytest
from pydantic import BaseModel

from autoagents_studio.core.llm import sending
from autoagents_studio.core.llm.caller import Caller
from autoagents_studio.core.llm.client import Client, Clients
from autoagents_studio.core.llm.messages import Speaker, ToolDefinition, user
from autoagents_studio.core.llm.models.connections import Connections
from autoagents_studio.core.llm.models.endpoint import Connection, Endpoint
from autoagents_studio.core.llm.purposes import Purpose
from autoagents_studio.core.llm.schema import schema_of
from support.endpoint import ScriptedEndpoint, in_turn
from support.journal import MemoryJournal


class Roster(BaseModel):
    names: list[str]


class Talk:
    """Calls to a scripted endpoint. Each method is a new process's try at one attempt, over the same journal."""

    speaker = Speaker("planner", "Planner", Purpose.TEAM)
    tools = (ToolDefinition(name="read_file", parameters={"type": "object"}),)

    def __init__(self, server):
        self.server = server
        self.requests = server.requests
        self.journal = MemoryJournal()
        self.connection = Connection(url=server.url, model="scripted")
        self.key = ""
        self.parallel = 1
        self.notes = {}
        self.output_tokens = 100
        self._locate = None

    def pose_as(self, url):
        """The client believes that it talks to this provider, yet its requests go to the scripted endpoint."""

        async def locate():
            return self.server.url, self.key

        self.connection, self._locate = self.connection.but(url=url), locate

    def run(self, work, *answers):
        async def attempt():
            self.client = Client(Endpoint(self.connection, self.key, self.notes), self.parallel, self._locate)
            self.clients = Clients(Connections(self.client.endpoint), lambda _: self.client)
            try:
                with Caller(self.clients, self.journal, self.output_tokens).attempt() as calls:
                    return await work(calls)
            finally:
                await self.client.close()

        if answers:
            self.server.answer = in_turn(*answers)
        return asyncio.run(attempt())

    def write(self, *answers, prompt="Go.", tools=False):
        offered = self.tools if tools else ()
        return self.run(lambda calls: calls.write(self.speaker, [user(prompt)], offered), *answers)

    def decide(self, *answers, prompt="Go.", form=Roster, use=lambda decision: decision):
        return self.run(lambda calls: calls.decide(self.speaker, [user(prompt)], form, schema_of(form), use), *answers)


@pytest.fixture
def waits(monkeypatch):
    """The seconds that each retry would have waited."""
    asked, wait = [], sending._wait
    monkeypatch.setattr(sending, "_wait", lambda state: asked.append(wait(state)) or 0)
    return asked


@pytest.fixture
def talk(waits):
    with ScriptedEndpoint() as server:
        yield Talk(server)
