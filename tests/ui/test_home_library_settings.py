"""The Home, Library and Settings pages, without a browser."""

from importlib.resources import files

import pytest
from streamlit.testing.v1 import AppTest

from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.actions.settings import model_options
from autoagents_studio.core.actions.settings.configuration import Defaults
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Agent, Design
from autoagents_studio.core.design.settings import Settings
from autoagents_studio.core.llm.builtin.known_models import DEFAULT, QWEN3, SMOLLM2, download_size
from autoagents_studio.core.llm.client import Client
from autoagents_studio.core.llm.models.endpoint import Connection
from autoagents_studio.core.llm.models.profile import ModelProfile
from autoagents_studio.core.llm.models.providers import OPENAI_URL, Provider
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.core.tools.sandbox import bubblewrap
from autoagents_studio.examples import EXAMPLES
from autoagents_studio.ui import routes
from autoagents_studio.ui.library.listing import PAGE_SIZE
from autoagents_studio.ui.server import app_state
from autoagents_studio.ui.session import actions as app_actions
from autoagents_studio.ui.settings import model_forms
from support.endpoint import Fail, ScriptedEndpoint
from support.teams import team
from support.weights import only_on_disk

DESIGN = team_file.from_dict(team({"a": "", "b": "a"}))
KEY = "sk-typed-0123456789"


@pytest.fixture(autouse=True)
def _nothing_is_downloaded(monkeypatch):
    only_on_disk(monkeypatch)


@pytest.fixture
def visit():
    """Opens a page. The app reads the environment when it is first used."""
    app_state.studio.cache_clear()

    def visit(name, **query):
        app = AppTest.from_file(str(files("autoagents_studio.ui") / "app_shell.py"), default_timeout=60)
        if name != "home":
            app.run().switch_page(f"../pages/{name}.py")
        app.query_params.update(query)
        assert not app.run().exception
        return app

    yield visit
    app_state.studio().close()
    app_state.studio.cache_clear()


@pytest.fixture
def opened(monkeypatch):
    """The designs that a page went on to."""
    designs = []
    monkeypatch.setattr(routes, "go", lambda name, id: designs.append(app_actions().designs.view(id)))
    return designs


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(app, label):
    assert not labelled(app.button, label).click().run().exception


def said(elements):
    return "\n".join(element.value for element in elements).replace("\\", "")


class TestHome:
    def test_a_task_goes_to_the_planner_with_its_files_effort_and_defaults(self, actions, visit, opened):
        actions.configuration.set_defaults(Defaults(settings=Settings(parallel=2)))
        app = visit("home")
        app.text_area[0].set_value("Write a guide.")
        app.file_uploader[0].upload("facts.txt", b"The garden opens at nine.")
        labelled(app.button_group, "Effort").set_value("quick")
        press(app, "Draft a team")

        (view,) = opened
        assert (view.design.task, view.design.settings) == ("Write a guide.", Settings(effort="quick", parallel=2))
        assert "opens at nine" in actions.designs.attachment_text(view.row.id, "facts.txt")
        assert actions.reviews.latest_job(view.row.id).spec.may_ask
        assert app.run().text_area[0].value == ""

    @pytest.mark.parametrize(
        ("task", "content", "message"),
        [(" ", b"Text.", "task is empty"), ("x" * 100_001, b"Text.", "limit is 100,000"), ("Write.", b" ", "no text")],
        ids=["empty", "too long", "bad attachment"],
    )
    def test_bad_input_gets_one_message_and_keeps_the_task(self, actions, visit, task, content, message):
        app = visit("home")
        app.text_area[0].set_value(task)
        app.file_uploader[0].upload("facts.txt", content)
        press(app, "Draft a team")
        assert (len(app.error), app.text_area[0].value, actions.library.designs()[1]) == (1, task, 0)
        assert message in said(app.error)

    def test_a_half_set_environment_is_explained_and_keeps_the_task(self, visit, monkeypatch):
        monkeypatch.setenv("AUTOAGENTS_MODEL", "lonely")
        app = visit("home")
        app.text_area[0].set_value("Write.")
        press(app, "Draft a team")
        assert said([*app.error, *app.warning]).count("nothing says where it runs") == 1
        assert (app.text_area[0].value, app_actions().library.designs()[1]) == ("Write.", 0)

    def test_a_first_visit_tells_of_the_built_in_model_and_only_offers_a_key(self, visit, monkeypatch):
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        app = visit("home")
        assert all(
            words in said(app.caption) for words in ("small and slow", download_size(DEFAULT), "connect a provider")
        )
        assert labelled(app.button, "Use OpenAI")
        assert not app.toggle[0].value
        press(app, "Keep the built-in model")
        assert "Model: **built-in**" in said(app.caption)
        assert app_actions().configuration.endpoint().is_built_in

    def test_one_click_connects_a_provider_whose_key_is_set_and_nothing_is_asked_before(self, visit, monkeypatch):
        asked = []

        async def models(client):
            asked.append((client.endpoint.address, client.endpoint.key))
            names = ("claude-haiku-9", "claude-sonnet-4-5-20250929", "claude-sonnet-4-6", "claude-sonnet-4-20250514")
            return dict.fromkeys(names, ModelProfile())

        monkeypatch.setattr(Client, "models", models)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        app = visit("home")
        assert (asked, [one.label for one in app.button if one.label.startswith("Use ")]) == ([], ["Use Anthropic"])
        press(app, "Use Anthropic")
        endpoint = app_actions().configuration.endpoint()
        assert asked == [(endpoint.address, KEY)] == [("https://api.anthropic.com/v1", endpoint.key)]
        assert (endpoint.connection.model, endpoint.connection.protocol) == ("claude-sonnet-4-6", "anthropic")
        assert app_actions().configuration.typed_endpoint(Connection(url=OPENAI_URL), "").key == ""

    def test_a_button_looks_for_local_servers_and_offers_their_models(self, visit, monkeypatch):
        with ScriptedEndpoint(models=()) as server:
            monkeypatch.setattr(model_options, "PROVIDERS", [Provider("Ollama", server.url, "")])
            app = visit("home")
            press(app, "Look for Ollama or LM Studio")
            assert "Neither answers" in said(app.caption)
            server.models = ["nomic-embed-text", "llama", "qwen"]
            press(app, "Look for Ollama or LM Studio")
            assert [one.label for one in app.button if " in " in one.label] == [
                "Use llama in Ollama",
                "Use qwen in Ollama",
            ]
            press(app, "Use qwen in Ollama")
        assert app_actions().configuration.connection() == Connection(url=server.url, model="qwen")

    def test_the_download_is_named_for_as_long_as_the_next_run_needs_it(self, visit, monkeypatch):
        app_actions().configuration.connect(Connection(built_in=QWEN3.name))
        app = visit("home")
        assert download_size(QWEN3) in said(app.caption)
        only_on_disk(monkeypatch, QWEN3)
        assert "GB" not in said(app.run().caption)

    def test_the_better_model_is_offered_to_who_has_the_old_one(self, visit, monkeypatch):
        only_on_disk(monkeypatch, SMOLLM2)
        app = visit("home")
        press(app, f"Use {DEFAULT.name}")
        assert app_actions().configuration.connection().built_in == DEFAULT.name
        assert download_size(DEFAULT) in said(app.caption)
        assert "better built-in" not in said(app.caption)

    def test_every_example_opens_ready_to_run(self, endpoint, visit, opened):
        app = visit("home")
        for example in EXAMPLES:
            app.button(f"example-{example.key}").click().run()
        assert [(view.row.title, view.can_run) for view in opened] == [(example.title, True) for example in EXAMPLES]

    def test_finished_runs_are_offered_first_only_to_a_newcomer(self, studio, actions, visit):
        press(visit("home"), "A table with its evidence")
        assert [(run.title, run.is_recorded) for run in actions.library.runs()[0]] == [("Five leases in a table", True)]
        assert "A report by three agents" in [button.label for button in visit("home").button]
        studio.run(team=team({"a": ""}))
        assert "A report by three agents" not in [button.label for button in visit("home").button]

    def test_a_saved_team_and_a_blank_design_call_no_model(self, actions, visit, opened):
        chosen = actions.library.save_team(DESIGN, "Writers")
        actions.library.save_team(DESIGN.but(steps=DESIGN.steps[:1]), "Writers")
        app = visit("home", team=chosen)
        app.text_area[0].set_value("A new task.")
        press(app, "Use this team")
        press(app.run(), "Start from a blank design")
        assert [(view.design.task, view.design.steps) for view in opened] == [("A new task.", DESIGN.steps), ("", ())]
        assert [actions.reviews.latest_job(view.row.id) for view in opened] == [None, None]


class TestLibrary:
    @pytest.mark.parametrize("tab", ["Designs", "Runs", "Teams", "Agents"])
    def test_an_empty_tab_says_how_to_fill_it(self, visit, tab):
        assert f"{tab.lower()[:-1]} yet." in said(visit("library", shelf=tab).caption)

    def test_a_page_that_lost_its_last_row_gives_way_to_the_one_before(self, actions, visit):
        ids = [actions.designs.create(Design(task=f"Task {number}"), "Typed") for number in range(PAGE_SIZE + 1)]
        app = visit("library")
        assert len(app.menu_button) == PAGE_SIZE
        app.pagination[0].set_value(2).run()
        assert [menu.key for menu in app.menu_button] == [f"menu-{ids[0]}"]
        actions.library.delete_design(ids[0])
        assert len(app.run().menu_button) == PAGE_SIZE

    def test_a_search_narrows_the_list_or_says_that_nothing_matches(self, actions, visit):
        for name in ("Lawyer", "Poet"):
            actions.library.save_agent(Agent(id="@a", name=name))
        app = visit("library", shelf="Agents")
        assert [menu.key for menu in app.text_input[0].set_value("poe").run().menu_button] == ["menu-Poet"]
        assert "No agent matches" in said(app.text_input[0].set_value("nurse").run().caption)


class TestSettings:
    @pytest.fixture
    def own(self):
        with ScriptedEndpoint(models=("small", "large")) as own:
            yield own

    def test_the_environment_is_said_to_override(self, endpoint, visit):
        assert "OPENAI_BASE_URL and AUTOAGENTS_MODEL, which overrides" in said(visit("settings").info)

    def test_an_address_without_a_model_is_completed_here(self, own, visit, monkeypatch):
        monkeypatch.setenv("OPENAI_BASE_URL", own.url)
        app = visit("settings")
        assert "No model is chosen" in said(app.warning)
        labelled(app.text_input, "Model").set_value("small")
        press(app, "Save")
        assert (said(app.warning), app_actions().configuration.endpoint().model_for("agent")) == ("", "small")

    def test_a_key_typed_for_one_provider_is_not_saved_for_the_next(self, own, visit):
        app = visit("settings")
        labelled(app.button_group, "Provider").set_value("Gemini").run()
        labelled(app.text_input, "API key").set_value(KEY).run()
        labelled(app.button_group, "Provider").set_value("Other").run()
        press(app, "Save")
        assert "should be a URL" in said(app.error)
        labelled(app.text_input, "Address").set_value(own.url)
        labelled(app.text_input, "Model").set_value("small")
        press(app, "Save")
        endpoint = app_actions().configuration.endpoint()
        assert (endpoint.address, endpoint.key) == (own.url, "")

    def test_a_failed_connection_test_never_shows_the_saved_key(self, own, visit):
        app_actions().configuration.connect(Connection(url=own.url, model="small"), KEY)
        own.answer = lambda body: Fail(403, {"error": {"message": f"{KEY} is blocked."}})
        app = visit("settings")
        press(app, "Test the connection")
        assert "[key] is blocked" in said(app.error)
        assert KEY not in "".join(str(getattr(node, "proto", "")) for node in app.main).replace("\\", "")

    def test_permissions_and_web_settings_are_saved(self, actions, visit):
        app = visit("settings", section="Tools")
        labelled(app.button_group, "`web_search`").set_value("ask").run()
        labelled(app.button_group, "Search provider").set_value("tavily").run()
        labelled(app.text_input, "Tavily key").set_value(KEY)
        app.text_area[0].set_value("wiki.corp, docs.corp:8080\n\n")
        press(app, "Save")
        tools = actions.toolset.tools()
        assert (tools.permission("web_search"), tools.search) == ("ask", "tavily")
        assert tools.allowed_hosts == ("wiki.corp", "docs.corp:8080")
        assert (actions.toolset.has_tavily_key(), labelled(app.text_input, "Tavily key").value) == (True, "")

    def test_without_a_sandbox_it_says_how_to_get_one(self, visit, monkeypatch):
        monkeypatch.setattr(bubblewrap, "missing", lambda: "Install bubblewrap.")
        assert "Install bubblewrap." in said(visit("settings", section="Tools").warning)
        home = said(visit("home").markdown)
        assert ("waits for your approval" in home, "Install bubblewrap." in home) == (True, True)

    def test_broken_server_json_is_kept_and_saved_secrets_are_masked(self, visit):
        app = visit("settings", section="MCP")
        typed = f'{{"notes": {{"command": "notes", "disabled": true, "env": {{"TOKEN": "{KEY}"}}}}}}'
        app.text_area[0].set_value(typed[:-1])
        press(app, "Connect and save")
        assert ("The JSON is broken" in said(app.error), app.text_area[0].value) == (True, typed[:-1])
        app.text_area[0].set_value(typed)
        press(app, "Connect and save")
        assert '"TOKEN": "<secret mcp/notes/env/TOKEN>"' in app.text_area[0].value

    def test_the_built_in_form_says_what_the_choice_would_download(self, visit, monkeypatch):
        only_on_disk(monkeypatch, SMOLLM2)
        app = visit("settings")
        assert "on this computer already" in said(app.caption)
        assert download_size(QWEN3) in said(labelled(app.selectbox, "Built-in model").select(QWEN3.name).run().caption)

    def test_a_profile_is_corrected_and_the_corrections_are_removed_again(self, actions, visit):
        app = visit("settings")
        assert "Context, in tokens: not known" in said(app.caption)
        labelled(app.text_input, "Context, in tokens").set_value("4000")
        labelled(app.selectbox, "Thinks before it replies").select(False)
        press(app, "Save the corrections")
        assert actions.profiles.of("scripted").notes.corrected == ModelProfile(context_tokens=4000, thinks=False)
        assert all(words in said(app.caption) for words in ("4,000 (corrected)", "800 for a reply"))

        labelled(app.text_input, "Context, in tokens").set_value("")
        press(app, "Save the corrections")
        assert actions.profiles.of("scripted").notes.corrected == ModelProfile(thinks=False)
        press(app, "Remove the corrections")
        assert actions.profiles.of("scripted").notes.corrected == ModelProfile()
        assert labelled(app.selectbox, "Thinks before it replies").value is None

    @pytest.mark.parametrize(
        ("field", "message"),
        [("Context, in tokens", "fixed at 8,192 tokens"), ("Longest reply, in tokens", "does not fit in a context")],
    )
    def test_a_profile_that_cannot_be_is_refused(self, visit, field, message):
        app = visit("settings")
        labelled(app.text_input, field).set_value("9000")
        press(app, "Save the corrections")
        assert message in said(app.error)
        assert app_actions().profiles.in_use()[0].notes.corrected == ModelProfile()

    def test_what_refusals_taught_a_profile_can_be_forgotten(self, endpoint, store, visit):
        lesson = ModelProfile(decisions="prompt")
        store.preferences.change_notes(endpoint.url, ["scripted"], lambda _, notes: notes.but(learnt=lesson))
        app = visit("settings")
        assert labelled(app.selectbox, "Gives JSON").placeholder == "Detected: as the prompt asks, with no schema"
        press(app, "Forget what refusals taught")
        assert "Gives JSON: not known" in said(app.caption)

    def test_who_is_no_administrator_only_reads_the_profile(self, visit, monkeypatch):
        for module in (model_forms, model_forms):
            monkeypatch.setattr(module, "is_admin", lambda: False)
        app = visit("settings")
        assert "Context, in tokens: 8,192" in said(app.caption)
        assert [field.key for field in app.text_input] == ["latest-request"]

    def test_a_default_budget_can_be_emptied_again(self, actions, visit):
        actions.configuration.set_defaults(Defaults(settings=Settings(output_tokens=500)))
        app = visit("settings", section="Defaults")
        field = labelled(app.text_input, "Tokens per reply")
        assert (field.value, field.placeholder) == ("500", "4,000, from the model")
        field.set_value("")
        press(app, "Save")
        assert actions.configuration.defaults() == Defaults()

    @pytest.mark.parametrize(
        ("section", "label", "button"),
        [
            ("Models", "Most requests at once to an endpoint, by all runs", "Save the limit"),
            ("Models", "Longest reply, in tokens", "Save the corrections"),
            ("Defaults", "Cap on tokens", "Save"),
            ("Defaults", "Tokens per reply", "Save"),
            ("People", "Tokens", "Save"),
        ],
    )
    def test_a_number_is_refused_and_kept_then_saved_then_cleared(self, actions, visit, section, label, button):
        actions.accounts.allow("ann@example.org", 5, None)
        app = visit("settings", section=section)
        for typed, shown, is_refused in (("-3", "-3", True), ("1.000", "1,000", False), ("", "", False)):
            labelled(app.text_input, label).set_value(typed)
            press(app, button)
            assert (labelled(app.text_input, label).value, bool(app.toast)) == (shown, not is_refused)
            assert ("cannot be '-3'" in said(app.error).replace(":gray[]", "")) == is_refused
        assert labelled(visit("settings", section=section).text_input, label).value == ""

    def test_calls_without_a_price_are_not_shown_as_free(self, studio, visit):
        ann = studio.actions("ann@example.org")
        ann.accounts.allow("ann@example.org", 1_000_000, None)
        ann.headless.wait(ann.runs.start(DESIGN, RunOptions()))
        row = visit("settings", section="People").dataframe[0].value.iloc[1]
        assert (row["Tokens used"] > 0, row.isna()["Known cost"]) == (True, True)

    def test_the_planners_model_is_picked_from_the_list_and_cleared_again(self, own, visit):
        app_actions().configuration.connect(Connection(url=own.url, model="small"))
        app = visit("settings")
        press(app, "List its models")
        labelled(app.selectbox, "Listed models, for Planner's model").select("large").run()
        press(app, "Save")
        assert app_actions().configuration.connection().planner_model == "large"
        labelled(app.text_input, "Planner's model").set_value("")
        press(app, "Save")
        assert app_actions().configuration.connection() == Connection(url=own.url, model="small")

    def test_saving_keeps_what_another_tab_saved_in_the_fields_that_were_not_touched(self, actions, visit):
        app = visit("settings", section="Defaults")
        actions.configuration.set_defaults(Defaults(caps=Caps(calls=7, tokens=7000)))
        labelled(app.text_input, "Cap on calls").set_value("9")
        press(app, "Save")
        assert actions.configuration.defaults().caps == Caps(calls=9, tokens=7000)

    def test_a_hosted_provider_without_a_key_is_pointed_out(self, visit):
        app_actions().configuration.connect(Connection(url=OPENAI_URL, model="any"))
        assert all("OpenAI needs an API key" in said(visit(name).warning) for name in ("home", "settings"))

    def test_a_tavily_key_is_forgotten_once_searches_do_without_it(self, actions, visit):
        actions.toolset.set_tools(actions.toolset.tools().but(search="tavily"), KEY)
        app = visit("settings", section="Tools")
        press(app, "Forget the Tavily key")
        assert "Searches use this key" in said(app.error)
        labelled(app.button_group, "Search provider").set_value("ddgs")
        press(app, "Save")
        press(app, "Forget the Tavily key")
        assert not actions.toolset.has_tavily_key()

    def test_defaults_are_saved(self, actions, visit):
        app = visit("settings", section="Defaults")
        labelled(app.button_group, "Effort").set_value("thorough")
        labelled(app.text_input, "Model calls at once").set_value("3")
        labelled(app.text_input, "Cap on calls").set_value("40")
        press(app, "Save")
        expected = Defaults(settings=Settings(effort="thorough", parallel=3), caps=Caps(calls=40))
        assert actions.configuration.defaults() == expected
