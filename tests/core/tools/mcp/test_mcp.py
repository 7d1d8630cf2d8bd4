import asyncio
import json
import os
import subprocess
import sys

import pytest

from autoagents_studio.core.errors import BadInput, StudioError
from autoagents_studio.core.tools.mcp.mcp_client import list_tools
from autoagents_studio.core.tools.mcp.mcp_config import parse_servers, reveal, show_servers
from autoagents_studio.core.tools.tool_settings import McpTool, ToolSettings
from autoagents_studio.core.tools.toolbox import Toolbox
from support import paths

SERVER = paths.NOTES_SERVER
CONFIG = {
    "db": {"command": "db", "args": ["-y", "--api-key", "s3cret1", "pg://me:s3cret2@db/x"], "env": {"K": "s3cret3"}},
    "wiki": {"type": "http", "url": "https://wiki.test/mcp?key=s3cret4", "headers": {"Authorization": "s3cret5"}},
}


def configured(**entry):
    (server,), secrets = parse_servers(json.dumps({"mcpServers": {"notes": entry}}), {})
    return server, secrets


async def toolbox_of(server, secrets):
    return Toolbox(ToolSettings(servers=(server.but(tools=await list_tools(server, secrets)),)), secrets)


def test_secrets_are_neither_stored_nor_shown_and_survive_editing():
    servers, secrets = parse_servers(json.dumps({"mcpServers": CONFIG}), {"other": "kept", "mcp/old/url": "gone"})
    assert "s3cret" not in ToolSettings(servers=servers).model_dump_json() + show_servers(servers)
    assert (len(secrets), secrets["other"]) == (6, "kept")
    listed = [server.but(tools=(McpTool(name="find"),)) for server in servers]
    assert parse_servers(show_servers(listed), secrets, listed) == (tuple(listed), secrets)

    edited = json.loads(show_servers(servers))["mcpServers"]["db"]
    del edited["args"][0]
    (renamed,), secrets = parse_servers(json.dumps({"sql": edited}), secrets)
    assert [reveal(word, secrets) for word in renamed.args] == CONFIG["db"]["args"][1:]
    assert len(secrets) == 4


@pytest.mark.parametrize(
    "text", ['{"servers": {"a": {"command": "x"}}}', '"a": {"command": "x", "autoApprove": [], "env": null}']
)
def test_other_programs_ways_to_write_it_are_read(text):
    assert [(server.name, server.command) for server in parse_servers(text, {})[0]] == [("a", "x")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": \n{', "line 2"),
        ("[]", "needs a name"),
        ('{"command": "x"}', "needs a name"),
        ('{"a": {}}', "either a 'command'"),
        ('{"a": {"comand": "x"}}', "Did you mean 'command'"),
        ('{"a": {"command": "x", "args": "-y"}}', "wrong 'args'"),
        ('{"a": {"url": "wiki.test"}}', "http://"),
        ('{"a": {"type": "sse", "url": "http://wiki.test"}}', "SSE"),
        ('{"a": {"command": "x"}, "a": {"command": "y"}}', "twice"),
        ('{"a": {"command": "x", "env": {"K": "<secret mcp/a/env/K>"}}}', "Enter its value again"),
    ],
)
def test_a_wrong_configuration_is_refused_with_its_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_servers(text, {})


def test_a_stdio_server_serves_many_tasks_restarts_after_a_crash_and_is_closed(folder, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    server, secrets = configured(command=sys.executable, args=[SERVER], env={"COLOUR": "red", "TOKEN": "t" * 20})

    async def use():
        toolbox = await toolbox_of(server, secrets)

        def call(name, **arguments):
            return asyncio.create_task(toolbox.tool(f"notes__{name}").run(arguments, folder.workspace))

        try:
            assert toolbox.tool("notes__add").parameters["required"] == ["a", "b"]
            first, total, second = await asyncio.gather(call("about"), call("add", a=2, b=3), call("about"))
            assert (total.text, first.text) == ("5", second.text)
            assert first.text.split()[1:] == ["red", "<secret>", "None"]
            assert not (await call("add", a="two")).ok
            assert "'notes' failed" in (await call("crash")).text
            return int((await call("about")).text.split()[0])
        finally:
            await toolbox.close()

    process = asyncio.run(use())
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


def test_an_http_server_gets_its_headers_and_its_loss_is_told(folder):
    async def use(process, port):
        toolbox = await toolbox_of(*configured(url=f"http://127.0.0.1:{port}/mcp", headers={"X-Team": "blue"}))
        before = await toolbox.tool("notes__header").run({}, folder.workspace)
        process.kill()
        process.wait()
        after = await toolbox.tool("notes__header").run({}, folder.workspace)
        await toolbox.close()
        return before, after

    with subprocess.Popen([sys.executable, SERVER, "http"], stdout=subprocess.PIPE) as process:
        try:
            before, after = asyncio.run(use(process, int(process.stdout.readline())))
        finally:
            process.kill()
    assert (before.text, after.ok) == ("blue", False)
    assert "'notes' failed" in after.text


def test_a_server_that_does_not_start_says_why(tmp_path, site):
    for entry, cause in [
        ({"command": str(tmp_path / "absent")}, "No such file"),
        ({"command": sys.executable, "args": ["-c", "exit('Set a folder')"]}, "It said: Set a folder"),
        ({"url": site({"/": (401, {}, b"")}).url}, "401"),
    ]:
        with pytest.raises(StudioError, match=f"'notes' did not start.*{cause}"):
            asyncio.run(list_tools(*configured(**entry)))
