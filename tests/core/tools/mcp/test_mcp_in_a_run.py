"""What a server needs from the user: a sign-in, or the answer to a question."""

import json
import sys
from functools import partial

import httpx2
import mcp
import pytest

from autoagents_studio.core.errors import BadInput, StudioError
from autoagents_studio.core.store.job_kinds import RunSpec
from autoagents_studio.core.tools.arguments import without_root_options
from support import paths
from support.endpoint import Say
from support.model import prompt
from support.oauth_server import protected_server
from support.run_page import settled
from support.teams import team


def calling(model, tool, arguments=lambda body: {}):
    """The agent's output is what the tool gave."""

    def draft(body):
        last = body["messages"][-1]
        return last["content"] if last["role"] == "tool" else Say(tool_calls=[(tool, arguments(body))])

    model.draft = draft
    return team({"a": ""}, tools=[tool])


def approve(actions):
    (server,) = actions.toolset.tools().servers
    approval = actions.toolset.begin_sign_in(server, "http://127.0.0.1:1")
    return httpx2.get(approval, trust_env=False).headers["location"]


@pytest.fixture
def wiki(actions):
    with protected_server() as server:
        actions.toolset.set_mcp_servers(json.dumps({"wiki": {"url": server.url}}))
        yield server


def test_a_sign_in_serves_runs_is_refreshed_and_stays_among_the_secrets(studio, actions, model, wiki, home):
    (server,) = actions.toolset.tools().servers
    assert (server.signs_in, server.tools, actions.toolset.is_signed_in(server)) == (True, (), False)

    assert actions.toolset.finish_sign_in(approve(actions)) == "wiki"
    actions.toolset.set_mcp_servers(actions.toolset.mcp_servers())
    actions.toolset.permit("wiki__whoami", "allow")
    plan = calling(model, "wiki__whoami")
    wiki.valid.remove("access_token-1")

    assert studio.run(team=plan)["result"] == "You sent Bearer <secret>."
    assert wiki.grants == ["authorization_code", "refresh_token"]
    assert [file.name for file in home.glob("*.*") if b"_token-2" in file.read_bytes()] == ["secrets.json"]

    wiki.valid.clear()
    assert "'wiki' needs a sign-in. Press Sign in" in studio.run(team=plan)["result"]
    actions.toolset.set_mcp_servers("")
    assert "oauth" not in (home / "secrets.json").read_text()


def test_a_sign_in_that_was_denied_or_never_begun_says_so(actions, wiki):
    wiki.denies = True
    with pytest.raises(StudioError, match=r"sign-in to 'wiki' failed.*denied"):
        actions.toolset.finish_sign_in(callback := approve(actions))
    with pytest.raises(BadInput, match="has expired"):
        actions.toolset.finish_sign_in(callback.replace("state=", "state=other"))
    assert not wiki.grants


@pytest.mark.parametrize("header", ["Authorization", "X-API-Key"])
def test_a_server_that_refuses_its_own_key_points_to_that_key(actions, wiki, header):
    with pytest.raises(StudioError, match=r"401.*Check the key in its 'headers'"):
        actions.toolset.set_mcp_servers(json.dumps({"wiki": {"url": wiki.url, "headers": {header: "old"}}}))


@pytest.fixture
def notes(actions, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.test:8")
    actions.toolset.set_mcp_servers(json.dumps({"notes": {"command": sys.executable, "args": [paths.NOTES_SERVER]}}))
    for tool in ("publish", "proxy"):
        actions.toolset.permit(f"notes__{tool}", "allow")


def test_a_local_server_is_told_the_proxy_and_cannot_repeat_its_password(studio, model, notes, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://ann:made-up-word@proxy.test:8")
    assert studio.run(team=calling(model, "notes__proxy"))["result"].startswith("http://ann:<secret>@proxy.test:8 ")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_servers_question_waits_for_the_user_field_by_field(studio, model, endpoint, notes, monkeypatch, mode):
    monkeypatch.setattr(mcp, "Client", partial(mcp.Client, mode=mode))
    report, asked = studio.run(team=calling(model, "notes__publish", lambda _: {"title": "Emma"})), []
    for answer in ("green", "Blue", "2"):
        (question,) = report["waiting"]
        asked.append(question["text"])
        report = studio.resume(report["id"], answer=answer)

    assert asked[0] == "How shall I print Emma?\nColour\nChoose from: red, blue."
    assert asked[1].endswith("'green' does not fit. Answer again.")
    assert "Copies: How many" in asked[2]
    assert (report["result"], len(endpoint.requests)) == ("Printed 2 blue copies of Emma.", 2)


def test_questions_about_calls_at_the_same_time_each_reach_their_own_step(studio, model, notes):
    plan = calling(model, "notes__publish", lambda body: {"title": "Emma" if "Do a." in prompt(body) else "Kim"})
    report = studio.run(team=plan | {"steps": team({"a": "", "b": "", "c": "a b"})["steps"]})
    assert {one["step"]: one["text"].split("?")[0] for one in report["waiting"]} == {
        "a": "How shall I print Emma",
        "b": "How shall I print Kim",
    }


def test_where_nobody_attends_the_question_is_declined(actions, model, notes):
    plan = calling(model, "notes__publish", lambda _: {"title": "Emma"})
    report = actions.exports.report(settled(actions, plan, spec=RunSpec(person="absent")))
    assert (report["status"], "decline" in report["result"]) == ("done", True)


def test_options_at_the_root_of_a_tools_schema_are_put_together():
    text, number = {"type": "string"}, {"type": "integer"}
    schema = {
        "$defs": {"ById": {"properties": {"id": number, "kind": text}, "required": ["id", "kind"]}},
        "oneOf": [{"$ref": "#/$defs/ById"}, {"properties": {"id": text, "url": text}, "required": ["url", "kind"]}],
        "allOf": [{"properties": {"depth": number}, "required": ["depth"]}],
    }
    flat = without_root_options(schema)
    assert flat.keys() == {"$defs", "type", "properties", "required"}
    assert flat["properties"] == {"depth": number, "id": {"anyOf": [number, text]}, "kind": text, "url": text}
    assert flat["required"] == ["depth", "kind"]
