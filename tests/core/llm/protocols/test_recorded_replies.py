"""What real providers sent, replayed through the client. The recordings lie beside the checkout, not in it."""

import asyncio
import json
import os
from pathlib import Path

import pytest

from autoagents_studio.core.llm.client import Client
from autoagents_studio.core.llm.messages import Request, user
from autoagents_studio.core.llm.models.endpoint import Connection, Endpoint
from autoagents_studio.core.llm.protocols.faults import ModelError
from autoagents_studio.core.llm.purposes import Purpose
from support import paths
from support.endpoint import Fail
from support.protocols import PATHS, ProtocolEndpoint

DATA = Path(os.environ.get("TEST_DATA") or paths.ROOT.parent / "shared" / "data")
RECORDINGS = DATA / "provider_replies.jsonl"
REQUEST = Request(purpose=Purpose.DRAFT, model="recorded", messages=[user("Go.")], max_tokens=16_000)


async def read(client, server, row):
    server.answer = lambda _: Fail(row["status"], row["body"], {"content-type": row["content_type"]})
    try:
        reply = await client.send(REQUEST)
    except ModelError as fault:
        return "error" if row["expected"] == "error" else str(fault)
    return {
        "text": reply.text.strip(),
        "tool_calls": [call.name for call in reply.message.tool_calls],
        "prompt_tokens": reply.usage.prompt_tokens,
        "completion_tokens": reply.usage.completion_tokens,
        "cut": reply.finish == "length",
    }


def expected(row):
    return "error" if row["expected"] == "error" else row["expected"] | {"text": row["expected"]["text"].strip()}


@pytest.mark.skipif(not RECORDINGS.exists(), reason=f"{RECORDINGS} is missing. TEST_DATA names another folder.")
@pytest.mark.parametrize("protocol", PATHS)
def test_every_recorded_reply_is_read_as_its_provider_meant_it(protocol):
    rows = [row for row in map(json.loads, RECORDINGS.read_bytes().splitlines()) if row["protocol"] == protocol]

    async def replay(server):
        client = Client(Endpoint(Connection(url=server.url, protocol=protocol, model="recorded")))
        try:
            return {row["id"]: await read(client, server, row) for row in rows}
        finally:
            await client.close()

    with ProtocolEndpoint(protocol) as server:
        replies = asyncio.run(replay(server))

    assert len(server.requests) == len(rows) > 0
    assert {row["id"]: (replies[row["id"]], expected(row)) for row in rows if replies[row["id"]] != expected(row)} == {}
