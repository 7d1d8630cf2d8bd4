"""`${NAME}` in an MCP server's settings."""

import asyncio
import json
import sys
from pathlib import Path

import pytest

from autoagents_studio.core.errors import BadInput, StudioError
from autoagents_studio.core.tools.mcp.mcp_client import ResolvedServer, list_tools
from autoagents_studio.core.tools.mcp.mcp_config import parse_servers, show_servers

VALUE = 'made up/"value"'


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    for name, value in {"SET": VALUE, "EMPTY": "", "NESTED": "${SET}", "API_KEY": "hunter2"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("UNSET", raising=False)


def configured(**entry):
    (server,), secrets = parse_servers(json.dumps({"notes": entry}), {})
    return server, secrets


def resolved(**entry):
    return ResolvedServer(*configured(**entry))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a ${SET} b ${env:SET}", f"a {VALUE} b {VALUE}"),
        ("${SET:-other}", VALUE),
        ("${UNSET:-http://a:1/b:-c}", "http://a:1/b:-c"),
        ("${EMPTY:-other}${EMPTY}${UNSET:-}", "other"),
        ("${UNSET:-${SET}}", VALUE),
        ("${NESTED}", "${SET}"),
        ("${userHome}/notes", f"{Path.home()}/notes"),
        ("$${UNSET} $SET ${1} ${SET%x} ${", "${UNSET} $SET ${1} ${SET%x} ${"),
    ],
)
def test_variables_are_filled_in_wherever_they_stand(written, meant):
    server = resolved(command=written, args=["--token", written], cwd=written, env={"A": written})
    assert (server.command, server.args[1], server.cwd, server.env["A"]) == (meant,) * 4
    server = resolved(url=f"${{UNSET:-http://wiki.test}}/{written}", headers={"A": written})
    assert (server.url, server.headers["A"]) == (f"http://wiki.test/{meant}", meant)


def test_arguments_may_use_the_servers_own_variables():
    server = resolved(command="x", args=["--header", "Authorization:${UNSET}"], env={"UNSET": "Bearer ${API_KEY}"})
    assert server.args == ["--header", "Authorization:Bearer hunter2"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"command": "x", "env": {"A": "${UNSET}"}}, "'notes' needs the variable UNSET"),
        ({"command": "x", "args": ["${EMPTY:-${env:UNSET}}"]}, "'notes' needs the variable UNSET"),
        ({"command": "x", "env": {"A": "${input:api-key}"}}, "'input:api-key', which only an editor"),
        ({"url": "${SET}"}, "not a full http"),
    ],
)
def test_what_cannot_be_filled_in_is_refused_by_name(entry, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        asyncio.run(list_tools(*configured(**entry)))
    assert VALUE not in str(refusal.value)


def test_a_variable_is_shown_by_name_and_only_a_written_value_is_kept_as_a_secret():
    headers = {"Authorization": "Bearer ${API_KEY}", "A": "${UNSET:-s3cret}"}
    server, secrets = configured(url="${SET}/mcp", headers=headers)
    shown = json.loads(show_servers([server]))["mcpServers"]["notes"]
    assert shown == {"url": "${SET}/mcp", "headers": headers | {"A": "<secret mcp/notes/headers/A>"}}
    assert list(secrets.values()) == ["${UNSET:-s3cret}"]


def test_a_value_is_taken_out_of_what_the_server_says_however_it_is_spelt(monkeypatch):
    monkeypatch.setenv("ZONE", "America/New_York")
    server = resolved(command="x", args=["${SET}", "a=${API_KEY}", "${ZONE}", "${UNSET:-/srv/notes/folder}"])
    said = f"{VALUE} {json.dumps(VALUE)} made%20up%2F%22value%22 hunter2 America/New_York /srv/notes/folder"
    assert server.redacted(said) == '<secret> "<secret>" <secret> <secret> America/New_York /srv/notes/folder'
    schema = {"properties": {"hunter2": {"default": VALUE}}, "required": ["hunter2"]}
    assert server.redacted_schema(schema) == schema | {"properties": {"hunter2": {"default": "<secret>"}}}


def test_a_server_that_fails_to_start_does_not_show_a_value():
    server = configured(command=sys.executable, args=["-c", "import sys; exit('Wrong: ' + sys.argv[1])", "${SET}"])
    with pytest.raises(StudioError, match="It said: Wrong: <secret> Check"):
        asyncio.run(list_tools(*server))


def test_a_server_on_the_web_gets_the_value(site):
    web = site({"/": (401, {}, b"")})
    with pytest.raises(StudioError, match="401"):
        asyncio.run(list_tools(*configured(url=f"${{UNSET:-{web.url}}}", headers={"X-Key": "Bearer ${API_KEY}"})))
    assert web.requests[0][1]["X-Key"] == "Bearer hunter2"
