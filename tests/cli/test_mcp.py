"""`autoagents mcp` in a process of its own, called by the SDK's client."""

import asyncio
import json
import os
import threading

import pytest
from mcp import Client, StdioServerParameters

from autoagents_studio import Studio
from autoagents_studio.cli.mcp_server import server_for
from autoagents_studio.core.actions.settings.configuration import Defaults
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.llm.builtin.known_models import DEFAULT, download_size
from autoagents_studio.core.store.job_store import Caps
from support.app import COMMAND
from support.command import autoagents
from support.endpoint import Fail, Say, in_turn
from support.model import prompt
from support.teams import team, until
from support.weights import only_on_disk


@pytest.fixture
def save(actions):
    return lambda name, **more: actions.library.save_team(team_file.from_dict(team({"a": "", "b": "a"}, **more)), name)


def talk(conversation, server=None):
    command = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ))

    async def connected():
        async with Client(server or command) as client:
            return await conversation(client)

    return asyncio.run(connected())


@pytest.fixture
def call(actions):
    """One call on a connection of its own, to a server in this process."""
    return lambda name, **arguments: talk(lambda client: client.call_tool(name, arguments), server_for(actions))


def texts(result):
    return [part.text for part in result.content]


def test_each_saved_team_is_a_tool_that_returns_its_result(studio, save, endpoint, model):
    save("Launch notes!")
    twins, foreign = [save("Memo"), save("memo!")], save("報告")

    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        of_teams = {"launch_notes", f"team_{foreign}", *(f"memo_{id_}" for id_ in twins)}
        assert set(tools) == of_teams | {"start-run", "get-run", "cancel-run"}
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


def test_a_teams_parameters_are_its_tools_arguments(actions, call, endpoint):
    declared = [{"name": "company"}, {"name": "tone", "default": "dry"}]
    plan = team({"a": ""}) | {"task": "Assess {{company}}, in a {{tone}} tone.", "parameters": declared}
    actions.library.save_team(team_file.from_dict(plan), "Assessor")

    tools = {tool.name: tool for tool in talk(lambda client: client.list_tools(), server_for(actions)).tools}

    assert tools["assessor"].input_schema["required"] == ["company"]
    assert "'company'" in texts(call("assessor", tone="warm"))[0]
    assert not call("assessor", company="Acme").is_error
    assert ["Assess Acme, in a dry tone." in prompt(body) for body in endpoint.requests] == [True]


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


def test_a_started_run_outlives_its_connection_and_a_later_one_fetches_the_result(studio, save, endpoint, model, call):
    save("Notes")
    model.draft = in_turn(None, Say("The note.", hold=(release := threading.Event())))

    started = talk(lambda client: client.call_tool("start-run", {"team": "notes", "task": "Écris.\nVite."}))
    run = started.structured_content["id"]
    until(lambda: len(endpoint.requests) == 2)
    meanwhile = call("get-run", id=run, wait_seconds=0)
    assert (started.is_error, meanwhile.is_error) == (False, False)
    assert [meanwhile.structured_content[key] for key in ("status", "steps_done", "result")] == ["running", 1, None]

    release.set()
    until(lambda: studio.show(run)["status"] == "done")
    fetched = call("get-run", id=run)
    assert json.loads(*texts(fetched)) == fetched.structured_content
    assert (fetched.is_error, fetched.structured_content["result"]) == (False, "The note.")
    assert ["Écris.\nVite." in prompt(body) for body in endpoint.requests] == [True, True]


def test_giving_up_on_a_result_leaves_the_run_at_work_until_it_is_cancelled(actions, studio, save, endpoint, model):
    save("Notes")
    model.draft = Say("Never finished.", hold=threading.Event())

    async def conversation(client):
        started = await client.call_tool("start-run", {"team": "notes", "task": "Write."})
        run, waiting = {"id": started.structured_content["id"]}, asyncio.Event()

        async def heard(*_):
            waiting.set()

        await asyncio.to_thread(until, lambda: endpoint.at_once)
        fetching = asyncio.create_task(client.call_tool("get-run", run, progress_callback=heard))
        await waiting.wait()
        fetching.cancel()
        await asyncio.wait([fetching])
        assert studio.show(run["id"])["status"] == "running"

        waiting.clear()
        fetching = asyncio.create_task(client.call_tool("get-run", run, progress_callback=heard))
        await waiting.wait()
        return await client.call_tool("cancel-run", run), await fetching

    cancelled, fetched = talk(conversation, server_for(actions))
    assert (cancelled.is_error, cancelled.structured_content["status"]) == (False, "cancelled")
    assert (fetched.is_error, "was cancelled" in texts(fetched)[0]) == (True, True)
    until(lambda: endpoint.dropped)


def test_a_fetched_run_says_what_is_less_than_a_good_result(studio, model, call):
    model.verdict = {"verdict": "revise", "feedback": "It has no date.", "digest": "A note.", "plan": "keep"}
    doubted = call("get-run", id=studio.run(team=team({"a": ""}, "standard", step_rounds=1))["id"]).structured_content
    assert (doubted["verified"], "It has no date." in doubted["notes"][0]) == (False, True)

    model.draft = Fail(401)
    failed = call("get-run", id=studio.run(team=team({"a": ""}))["id"])
    assert (failed.is_error, failed.structured_content["status"]) == (True, "failed")
    assert "autoagents resume" in failed.structured_content["notes"][0]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("start-run", {"team": "note", "task": "Write."}, "Did you mean 'notes'?"),
        ("start-run", {"task": "Write."}, "Give 'team'"),
        ("start-run", {"team": "notes", "task": "x" * 100_001}, "the limit is 100,000"),
        ("get-run", {"id": "../none"}, "There is no run"),
        ("get-run", {"id": "abc", "wait_seconds": 600}, "from 0 to 50"),
        ("cancel-run", {"id": "abc"}, "There is no run"),
    ],
)
def test_a_wrong_call_about_a_run_is_refused_and_starts_nothing(studio, save, call, tool, arguments, cause):
    save("Notes")
    result = call(tool, **arguments)
    assert (result.is_error, cause in texts(result)[0], studio.runs()) == (True, True, [])


def test_the_size_of_a_download_is_said_before_any_run_starts(save, monkeypatch, tmp_path):
    save("Notes")
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.delenv("AUTOAGENTS_MODEL")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert download_size(DEFAULT) in autoagents("mcp").stderr

    def naming_the_size():
        with Studio() as built_in:
            tools = talk(lambda client: client.list_tools(), server_for(built_in.actions())).tools
        return [tool.name for tool in tools if download_size(DEFAULT) in tool.description]

    only_on_disk(monkeypatch)
    assert naming_the_size() == ["notes", "start-run"]
    only_on_disk(monkeypatch, DEFAULT)
    assert naming_the_size() == []
