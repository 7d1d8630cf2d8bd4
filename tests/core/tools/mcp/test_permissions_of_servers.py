from autoagents_studio.core.tools.tool_settings import McpServer, McpTool, ToolSettings

TOOLS = (McpTool(name="add"), McpTool(name="wipe"))
NOTES, WIKI = (McpServer(name=name, command=name, tools=TOOLS) for name in ("notes", "wiki"))
OTHERS = {"run_python": "ask", "wiki__add": "allow"}
CHOSEN = ToolSettings(servers=(NOTES, WIKI), permissions={"notes__add": "allow", "notes__wipe": "deny", **OTHERS})


def test_a_removed_server_loses_its_permissions_and_asks_when_it_is_added_again():
    assert CHOSEN.with_servers([WIKI]).permissions == OTHERS
    assert CHOSEN.with_servers([WIKI]).with_servers([NOTES, WIKI]).permission("notes__add") == "ask"


def test_what_an_earlier_release_left_of_a_removed_server_does_not_reach_a_new_one():
    assert CHOSEN.but(servers=[WIKI]).with_servers([NOTES, WIKI]).permissions == OTHERS


def test_another_program_under_the_same_name_is_not_allowed_what_the_first_was():
    replaced = CHOSEN.with_servers([NOTES.but(command="other"), WIKI])
    assert replaced.permissions == {"notes__wipe": "deny", **OTHERS}


def test_a_server_that_is_switched_off_or_gets_a_new_variable_keeps_its_permissions():
    assert CHOSEN.with_servers([NOTES.but(disabled=True), WIKI.but(env={"A": "b"})]).permissions == CHOSEN.permissions
