"""`autoagents mcp` in a process of its own, called by the SDK's client."""

import asyncio
import os
import threading

import pytest
from mcp import Client, StdioServerParameters

from autoagents_studio.core.actions.configuration import Defaults
from autoagents_studio.core.design import team_file
from autoagents_studio.core.store.jobs import Caps
from support.app import COMMAND
from support.endpoint import Fail, Say, in_turn
from support.model import prompt
from support.teams import team, until


@pytest.fixture
def save(actions):
    return lambda name, **more: actions.library.save_team(team_file.from_dict(team({"a": "", "b": "a"}, **more)), name)


def talk(conversation):
    async def connected():
        async with Client(
            StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ))
        ) as client:
            await conversation(client)

    asyncio.run(connected())


def texts(result):
    return [part.text for part in result.content]


def test_each_saved_team_is_a_tool_that_returns_its_result(studio, save, endpoint, model):
    save("Launch notes!")
    twins, foreign = [save("Memo"), save("memo")], save("報告")

    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(tools) == {"launch_notes", f"team_{foreign}", *(f"memo_{id_}" for id_ in twins)}
        assert "Writer" in tools["launch_notes"].description
        progress = []

        async def heard(done, total, message):
            progress.append(total)

        result = await client.call_tool("launch_notes", {"task": "Announce the bakery."}, progress_callback=heard)
        assert (result.is_error, texts(result)) == (False, [studio.show(studio.runs()[0]["id"])["result"]])
        assert ["Announce the bakery." in prompt(body) for body in endpoint.requests] == [True, True]
        assert set(progress) == {2}

        save("Late", tools=["ask_user", "write_file"])
        calls = [("ask_user", {"question": "Which town?"}), ("write_file", {"path": "note.md", "content": "Hello"})]
        model.draft = in_turn(Say(tool_calls=calls), "Done without asking.")
        answer, files = texts(await client.call_tool("late", {"task": "Write."}))
        assert answer == "Done without asking."
        assert "The team wrote note.md" in files

    talk(conversation)


def test_whatever_is_less_than_a_good_result_is_said(studio, actions, save, model):
    save("Notes", effort="standard", step_rounds=1)

    async def conversation(client):
        async def refusal(name, **arguments):
            result = await client.call_tool(name, arguments)
            assert result.is_error
            return texts(result)[0]

        assert "Did you mean 'notes'?" in await refusal("note", task="Write.")
        assert "The task is empty" in await refusal("notes", task=" ")
        assert "the limit is 100,000" in await refusal("notes", task="x" * 100_001)
        assert "Give one argument" in await refusal("notes", task=3)
        assert studio.runs() == []

        model.verdict = {"verdict": "revise", "feedback": "It has no date.", "digest": "A note.", "plan": "keep"}
        result = await client.call_tool("notes", {"task": "Write."})
        assert not result.is_error
        assert "unverified" in texts(result)[-1]
        assert "It has no date." in texts(result)[-1]

        actions.configuration.set_defaults(Defaults(caps=Caps(calls=1)))
        assert "its cap of" in await refusal("notes", task="Write.")
        model.draft = Fail(401)
        assert "refused the API key" in await refusal("notes", task="Write.")

    talk(conversation)


def test_a_cancelled_call_and_a_client_that_leaves_cancel_their_runs(studio, save, endpoint, model):
    save("Notes")
    model.draft = Say("Never finished.", hold=threading.Event())

    async def conversation(client):
        call = asyncio.create_task(client.call_tool("notes", {"task": "First."}))
        await asyncio.to_thread(until, lambda: endpoint.at_once)
        call.cancel()
        await asyncio.to_thread(until, lambda: endpoint.dropped)
        assert [run["status"] for run in studio.runs()] == ["cancelled"]

        call = asyncio.create_task(client.call_tool("notes", {"task": "Second."}))
        call.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        await asyncio.to_thread(until, lambda: endpoint.at_once)

    talk(conversation)
    assert [run["status"] for run in studio.runs()] == ["cancelled", "cancelled"]
