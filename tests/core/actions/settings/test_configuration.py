import json
import logging
import sys

import pytest

from autoagents_studio import Studio
from autoagents_studio.core.actions.settings.configuration import Defaults
from autoagents_studio.core.design.settings import Settings
from autoagents_studio.core.errors import BadInput, StudioError
from autoagents_studio.core.llm.models.endpoint import Connection, Price
from autoagents_studio.core.llm.models.providers import OPENAI_URL
from autoagents_studio.core.llm.protocols.explain import explain
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.core.tools.mcp.mcp_config import show_servers
from autoagents_studio.core.tools.tool_settings import ToolSettings
from support import paths
from support.endpoint import Fail, ScriptedEndpoint
from support.model import kind
from support.teams import team

KEY, OTHER_KEY = "sk-typed-0123456789", "sk-shell-9876543210"
# Only ever compared, never called.
SAVED, GIVEN = "http://saved.invalid/v1", "http://given.invalid/v1"
NOTES = paths.NOTES_SERVER


@pytest.fixture
def started(monkeypatch):
    """Opens a studio under these variables."""
    studios = []

    def start(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        studios.append(Studio())
        return studios[-1]

    yield start
    for studio in studios:
        studio.close()


@pytest.fixture
def admin(started):
    return started().actions()


@pytest.fixture
def configuration(admin):
    return admin.configuration


@pytest.fixture
def server(model):
    with ScriptedEndpoint(model, models=("small", "large")) as server:
        yield server


def holders(home, secret):
    return sorted(file.name for file in home.rglob("*") if file.is_file() and secret.encode() in file.read_bytes())


@pytest.mark.parametrize(
    ("saved", "address", "model", "key", "expected"),
    [
        (False, "", "", "", ("built-in", "built-in", "")),
        (False, "", "", OTHER_KEY, ("built-in", "built-in", "")),
        (False, " ", " ", " ", ("built-in", "built-in", "")),
        (False, "", "m", OTHER_KEY, (OPENAI_URL, "m", OTHER_KEY)),
        (False, GIVEN, "m", "", (GIVEN, "m", "")),
        (False, GIVEN + "/", "m", OTHER_KEY, (GIVEN, "m", OTHER_KEY)),
        (True, "", "", "", (SAVED, "planning", KEY)),
        (True, "", "", OTHER_KEY, (SAVED, "planning", KEY)),
        (True, "", "m", "", (SAVED, "m", KEY)),
        (True, "", "m", OTHER_KEY, (SAVED, "m", KEY)),
        (True, GIVEN, "m", "", (GIVEN, "m", "")),
        (True, SAVED, "", "", (SAVED, "planning", KEY)),
        (True, SAVED, "", OTHER_KEY, (SAVED, "planning", OTHER_KEY)),
    ],
)
def test_the_environment_lies_over_what_is_saved(started, saved, address, model, key, expected):
    configuration = started(OPENAI_BASE_URL=address, AUTOAGENTS_MODEL=model, OPENAI_API_KEY=key).actions().configuration
    if saved:
        configuration.connect(Connection(url=SAVED, model="usual", planner_model="planning"), KEY)
    endpoint = configuration.endpoint()
    assert (endpoint.address, endpoint.model_for("planner"), endpoint.key) == expected


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"AUTOAGENTS_MODEL": "m"}, "nothing says where it runs"),
        ({"OPENAI_BASE_URL": GIVEN, "OPENAI_API_KEY": KEY}, "No model is chosen"),
        ({"OPENAI_BASE_URL": "localhost:11434", "AUTOAGENTS_MODEL": "m"}, "OPENAI_BASE_URL cannot be used"),
        ({"OPENAI_BASE_URL": f"http://me:{KEY}@given.invalid", "AUTOAGENTS_MODEL": "m"}, "must not contain a password"),
    ],
)
def test_a_half_set_environment_is_named(started, variables, message):
    with pytest.raises(BadInput, match=message) as refusal:
        started(**variables).actions().configuration.endpoint()
    assert KEY not in str(refusal.value)


def test_a_model_saved_for_one_address_is_not_asked_of_another(started):
    configuration = started(OPENAI_BASE_URL=GIVEN).actions().configuration
    configuration.connect(Connection(url=SAVED, model="usual"))
    with pytest.raises(BadInput, match="No model is chosen"):
        configuration.endpoint()


def test_the_variable_names_the_built_in_model_and_is_not_saved(started):
    configuration = started(AUTOAGENTS_BUILTIN_MODEL="SmolLM2-135M-Instruct").actions().configuration
    configuration.connect(Connection(built_in="SmolLM2-360M-Instruct"))
    assert configuration.endpoint().connection.built_in == "SmolLM2-135M-Instruct"
    assert configuration.connection().built_in == "SmolLM2-360M-Instruct"
    assert configuration.overrides() == ["AUTOAGENTS_BUILTIN_MODEL"]


def test_a_key_goes_only_to_the_address_it_was_given_for(started, server, model):
    studio = started(OPENAI_API_KEY=OTHER_KEY)
    configuration = studio.actions().configuration
    configuration.connect(Connection(url=server.url, model="small"), f" {KEY}\n")
    with ScriptedEndpoint(model) as second:
        for place in (second, server):
            studio.actions().connection_tests.check_connection(Connection(url=place.url, model="small"))
            configuration.connect(Connection(url=place.url, model="small"))
            assert studio.run(team=team({"a": ""}))["status"] == "done"
    assert [headers["authorization"] for headers in second.headers] == ["Bearer none"] * 2
    assert [headers["authorization"] for headers in server.headers] == [f"Bearer {KEY}"] * 2


@pytest.mark.parametrize("echo", [False, True])
def test_a_key_reaches_no_database_export_or_log(started, server, model, home, caplog, capfd, echo):
    caplog.set_level(logging.DEBUG)
    studio = started()
    actions = studio.actions()
    actions.configuration.connect(Connection(url=server.url, model="small"), KEY)
    actions.toolset.set_tools(ToolSettings(search="tavily"), f"{KEY}-tavily")
    model.draft = Fail(400, {"error": {"message": f"Bad header: Bearer {KEY}"}}) if echo else None
    report = studio.run(team=team({"a": ""}))

    assert report["status"] == ("failed" if echo else "done")
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    exports = (
        actions.exports.json(report["id"]),
        actions.exports.html(report["id"]),
        actions.exports.files(report["id"]),
    )
    assert KEY not in repr((report, exports, caplog.text, capfd.readouterr(), actions.configuration.endpoint()))
    assert holders(home, KEY) == ["secrets.json"]
    assert sys.platform == "win32" or (home / "secrets.json").stat().st_mode & 0o077 == 0


def test_a_forgotten_key_is_gone(configuration, home):
    configuration.connect(Connection(url=SAVED, model="m"), KEY)
    assert configuration.key_source("http://SAVED.invalid/v1/") == "saved"
    configuration.forget_key(SAVED)
    assert (configuration.endpoint().key, holders(home, KEY)) == ("", [])


def test_each_role_gets_its_own_model(started, server):
    studio = started()
    chosen = Connection(url=server.url, model=" small ", planner_model="large", observer_model="strict")
    studio.actions().configuration.connect(chosen)
    studio.run("Write a note.")
    used = {(kind(body), body["model"]) for body in server.requests}
    assert used >= {("team", "large"), ("plan_review", "strict"), ("draft", "small"), ("verdict", "strict")}


def test_trying_out_asks_each_model_once_and_saves_nothing(admin, configuration, server, home):
    trials = admin.connection_tests.check_connection(
        Connection(url=server.url, model="small", planner_model="large"), KEY
    )
    assert [trial.model for trial in trials] == [body["model"] for body in server.requests] == ["small", "large"]
    assert admin.connection_tests.list_models(Connection(url=server.url)) == ["large", "small"]
    assert (configuration.is_chosen(), holders(home, KEY)) == (False, [])


def test_a_wrong_key_and_an_empty_list_are_explained(admin, server):
    server.answer, server.models = lambda body: Fail(401), []
    with pytest.raises(StudioError, match="refused the API key"):
        admin.connection_tests.check_connection(Connection(url=server.url, model="small"), KEY)
    with pytest.raises(BadInput, match="lists no model"):
        admin.connection_tests.list_models(Connection(url=server.url))


@pytest.mark.parametrize(
    ("connection", "key", "message"),
    [
        (Connection(url=SAVED), KEY, "No model is chosen"),
        (Connection(url="saved.invalid", model="m"), KEY, "should be a URL"),
        (Connection(url="https://YOUR-RESOURCE.invalid/v1", model="m"), KEY, "still says YOUR-RESOURCE"),
        (Connection(url=SAVED, model="m"), f"{KEY}…", "an invalid character"),
        (Connection(built_in="/no/such/file.gguf"), "", "neither a file"),
        (Connection(built_in="~nobody-at-all/x.gguf"), "", "neither a file"),
    ],
)
def test_a_choice_that_cannot_work_saves_nothing(configuration, home, connection, key, message):
    with pytest.raises(BadInput, match=message):
        configuration.connect(connection, key)
    assert (configuration.is_chosen(), holders(home, KEY)) == (False, [])


def test_the_built_in_model_may_be_a_known_name_a_repository_or_a_file(configuration, tmp_path):
    (tmp_path / "own.gguf").touch()
    for choice in ("qwen3-4b", "owner/name", "owner/name/q4.gguf", str(tmp_path / "own.gguf")):
        configuration.connect(Connection(built_in=choice))
        assert configuration.endpoint().connection.built_in == choice


def test_an_own_price_gives_a_run_its_cost(studio, actions):
    assert actions.prices.in_use() == {"scripted": None}
    actions.prices.set_own([(" scripted ", "2", "$8,00"), ("", "", ""), ("scripted", " ", "")])
    assert actions.prices.in_use() == {"scripted": Price(prompt=2, completion=8)}
    usage = studio.run(team=team({"a": ""}))["usage"]
    assert usage["cost"] == pytest.approx((2 * usage["prompt_tokens"] + 8 * usage["completion_tokens"]) / 1e6)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("", "1", "1")], "A price has no model"),
        ([("m", "1", "")], "both input and output"),
        ([("m", "", "")], "both input and output"),
        ([("m", "-3", "1")], "The input price of 'm' cannot be '-3'"),
        ([("m", "1", "nan")], "The output price of 'm' cannot be 'nan'"),
        ([("m", "1", "1"), ("m ", "2", "2")], "two prices"),
    ],
)
def test_unusable_prices_are_refused(admin, rows, message):
    with pytest.raises(BadInput, match=message):
        admin.prices.set_own(rows)


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        (ToolSettings(search="tavily"), "needs a key"),
        (ToolSettings(search="searxng"), "SearXNG's address"),
        (ToolSettings(search="searxng", searxng_url="http://me:pass@search.invalid"), "no password"),
    ],
)
def test_a_search_provider_that_cannot_work_is_refused(admin, tools, message):
    with pytest.raises(BadInput, match=message):
        admin.toolset.set_tools(tools)
    assert admin.toolset.tools() == ToolSettings()


def test_a_server_keeps_its_secrets_through_an_edit_and_takes_them_when_it_goes(admin, configuration, home):
    configuration.connect(Connection(url=SAVED, model="m"), OTHER_KEY)
    notes = {"command": sys.executable, "args": [NOTES], "env": {"TOKEN": KEY, "COLOUR": ""}}
    admin.toolset.set_mcp_servers(json.dumps({"mcpServers": {"notes": notes}}))
    assert "notes__add" in admin.toolset.tools().offered()

    shown = json.loads(show_servers(admin.toolset.tools().servers))
    shown["mcpServers"]["notes"]["disabled"] = True
    admin.toolset.set_mcp_servers(json.dumps(shown))
    assert "notes__add" not in admin.toolset.tools().offered()
    assert holders(home, KEY) == ["secrets.json"]

    admin.toolset.permit("notes__add", "allow")
    admin.toolset.set_mcp_servers("")
    assert (holders(home, KEY), admin.toolset.tools().permissions, configuration.endpoint().key) == ([], {}, OTHER_KEY)


def test_a_server_that_does_not_start_saves_nothing(admin, home, tmp_path):
    with pytest.raises(StudioError, match="notes"):
        admin.toolset.set_mcp_servers(json.dumps({"notes": {"command": str(tmp_path / "none"), "env": {"T": KEY}}}))
    assert (admin.toolset.tools().servers, holders(home, KEY)) == ((), [])


def test_defaults_and_permissions_outlive_a_restart(started, admin, configuration):
    defaults = Defaults(settings=Settings(effort="quick", parallel=2), caps=Caps(calls=30))
    configuration.set_defaults(defaults)
    admin.toolset.permit("run_python", "ask")
    again = started().actions()
    assert (again.configuration.defaults(), again.toolset.tools().permission("run_python")) == (defaults, "ask")


def test_a_refused_key_is_traced_to_the_variable_that_holds_it(started):
    variables = {"OPENAI_BASE_URL": "https://openrouter.ai/api/v1", "OPENAI_API_KEY": KEY, "AUTOAGENTS_MODEL": "any"}
    configuration = started(**variables).actions().configuration
    in_use = configuration.endpoint()
    for endpoint in (in_use, configuration.typed_endpoint(in_use.connection, "")):
        assert "Settings or OPENAI_API_KEY." in str(explain(endpoint, "any", 401, {}, {}))
