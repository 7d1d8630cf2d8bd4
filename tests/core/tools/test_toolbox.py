import re
import subprocess
import sys

import pytest

from autoagents_studio.core.design.model import PREDEFINED_TOOLS
from autoagents_studio.core.tools.tool_settings import McpServer, McpTool, ToolSettings
from autoagents_studio.core.tools.toolbox import Toolbox

NOTES = McpServer(name="notes", command="notes", tools=(McpTool(name="find", description="Find a note."),))


def test_web_tools_are_known_but_off_until_switched_on():
    settings = ToolSettings()
    assert set(settings.known()) - set(settings.offered()) == {"web_search", "fetch_page"}
    assert Toolbox(settings, {}).tool("web_search") is None
    toolbox = Toolbox(settings.permitting("web_search", "allow").permitting("fetch_page", "ask"), {})
    assert [toolbox.tool(name).name for name in PREDEFINED_TOOLS] == list(PREDEFINED_TOOLS)
    assert [name for name in PREDEFINED_TOOLS if toolbox.tool(name).asks] == ["fetch_page"]
    assert toolbox.tool("fly") is None


def test_mcp_tools_ask_by_default_and_leave_with_their_server():
    settings = ToolSettings.model_validate_json(ToolSettings(servers=(NOTES,)).model_dump_json())
    assert settings.offered()["notes__find"] == "Find a note."
    assert Toolbox(settings, {}).tool("notes__find").asks
    off = settings.but(servers=(NOTES.but(disabled=True),))
    assert "notes__find" in off.known()
    assert Toolbox(off, {}).tool("notes__find") is None


def test_mcp_tool_names_suit_providers_and_stay_apart():
    tools = tuple(McpTool(name=name) for name in ("a.b", "a/b", "a_b", "x" * 80 + "1", "x" * 80 + "2"))
    names = ToolSettings(servers=(NOTES.but(tools=tools),)).mcp_tools()
    assert len(names) == 5
    assert all(re.fullmatch(r"[\w-]{1,64}", name) for name in names)


def test_unattended_a_question_is_answered_by_an_assumption(folder):
    assert "best assumption" in folder.call("ask_user", question="Which year?").text


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ({}, "'path' is missing"),
        ({"file": "a"}, "no argument 'file'"),
        ({"path": ["a"]}, "'path' must be a string"),
        ({"path": "a", "part": "last"}, "'part' must be a whole number"),
    ],
)
def test_bad_arguments_come_back_as_text(folder, arguments, fault):
    outcome = folder.call("read_file", **arguments)
    assert not outcome.ok
    assert fault in outcome.text


def test_numbers_and_text_stand_in_for_each_other_and_a_null_counts_as_left_out(folder):
    assert folder.call("write_file", path=7, content="half a pair: \ud83d").ok
    assert folder.call("read_file", path="7", part="1").text == "half a pair: ?"
    assert folder.call("read_file", path=7, part=None).ok


def test_a_tools_schema_follows_from_its_function():
    assert Toolbox(ToolSettings(), {}).tool("read_file").parameters == {
        "type": "object",
        "properties": {"path": {"type": "string"}, "part": {"type": "integer"}},
        "required": ["path"],
    }


def test_importing_the_tools_loads_no_heavy_library():
    heavy = {"rapidocr", "mcp", "ddgs", "pandas", "openpyxl", "pypdfium2", "bs4"}
    code = f"import sys; from autoagents_studio.core.tools import toolbox; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
