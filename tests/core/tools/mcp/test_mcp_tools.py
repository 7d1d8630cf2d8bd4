"""Whole runs whose agent uses a real MCP server."""

import json
import sys

import pytest
from jsonschema import validate

from support import paths
from support.endpoint import Fail, Say, in_turn
from support.model import prompt
from support.teams import asked, team

NOTES = {"command": sys.executable, "args": [paths.NOTES_SERVER]}
THREAD = {"note": {"text": "Tea?", "replies": [{"text": "Yes.", "replies": [{"text": "Good."}]}]}}


@pytest.fixture
def run_with(studio, actions):
    def run(server, *tools, **options):
        actions.toolset.set_mcp_servers(json.dumps({"mcpServers": server}))
        for tool in tools:
            actions.toolset.permit(tool, "allow")
        report = studio.run(team=team({"a": ""}, tools=tools), **options)
        assert report["status"] == "done", report["error"]
        return report

    return run


def test_definitions_reach_the_model_a_picture_the_result_and_a_variables_value_only_the_server(
    run_with, endpoint, model, monkeypatch, home, tmp_path
):
    monkeypatch.setenv("NOTES_TOKEN", token := "made-up-token")
    model.draft = in_turn(Say(tool_calls=[("notes__draw", THREAD), ("notes__about", {})]), "Done.")
    server = {"notes": NOTES | {"env": {"TOKEN": "${NOTES_TOKEN}", "COLOUR": "${NOTES_COLOUR:-red}"}}}

    (picture,) = run_with(server, "notes__draw", "notes__about", out=tmp_path / "out")["files"]

    first, second = endpoint.requests
    validate(THREAD, first["tools"][0]["function"]["parameters"])
    assert ((tmp_path / "out" / picture).read_bytes(), picture in prompt(second)) == (b"picture", True)
    assert " red <secret> " in prompt(second)
    assert [file for file in home.rglob("*") if file.is_file() and token.encode() in file.read_bytes()] == []


def test_definitions_reach_a_model_that_uses_tools_through_decisions(run_with, endpoint, model):
    model.draft = lambda body: Fail(400, {"error": {"message": "does not support tools"}}) if "tools" in body else None
    model.next_action, model.arguments = in_turn({"action": "notes__draw"}, None), THREAD

    run_with({"notes": NOTES}, "notes__draw")

    (request,) = asked(endpoint, "arguments")
    validate(THREAD, request["response_format"]["json_schema"]["schema"])
    assert '{"note": {"text": <string>, "replies": [' in prompt(request)
    assert "The first reply is: Yes." in prompt(endpoint.requests[-1])


def test_the_reference_time_server_answers_and_refuses(run_with, endpoint, model, monkeypatch):
    monkeypatch.setenv("LOCAL_ZONE", "Europe/Lisbon")
    noon = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    calls = [("time__convert_time", noon), ("time__convert_time", noon | {"target_timezone": "Middle/Earth"})]
    model.draft = in_turn(Say(tool_calls=calls), "Nine in the evening.")
    server = {"command": sys.executable, "args": ["-m", "mcp_server_time", "--local-timezone", "${LOCAL_ZONE}"]}

    run_with({"time": server}, "time__convert_time")

    first, second = endpoint.requests
    assert "Europe/Lisbon" in json.dumps(first["tools"])
    answer, refusal = (message["content"] for message in second["messages"] if message["role"] == "tool")
    assert (answer.count("T21:00:00+09:00"), "Middle/Earth" in refusal) == (1, True)
