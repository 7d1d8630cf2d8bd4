"""Several named connections in one run, and what a role or an agent sets for its model."""

import json

import pytest

from autoagents_studio import BadInput, Studio
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.design.files import importing, team_file, team_tables
from autoagents_studio.core.llm.models.connections import RoleChoice, Roles
from autoagents_studio.core.llm.models.endpoint import Connection
from autoagents_studio.core.llm.models.profile import ModelProfile
from autoagents_studio.core.store.job_store import Caps
from support.endpoint import ScriptedEndpoint
from support.model import kind
from support.protocols import ProtocolEndpoint, Turn
from support.teams import asked, team

KEY = "sk-strong-0123456789"


@pytest.fixture
def local(actions, model):
    with ScriptedEndpoint(model) as server:
        actions.configuration.add_connection("Local", Connection(url=server.url, model="tiny"))
        yield server


@pytest.fixture
def strong(actions):
    with ProtocolEndpoint("anthropic") as server:
        server.answer = lambda _: Turn("The strong text.")
        chosen = Connection(url=server.url, protocol="anthropic", model="large")
        actions.configuration.add_connection("Strong", chosen, KEY)
        yield server


def with_writer(effort="quick", **row):
    """The main connection finds the facts, and the Writer has the last step."""
    plan = team({"facts": "", "text": "facts"}, effort)
    plan["agents"] = [{"name": "Finder"}, {"name": "Writer", **row}]
    plan["steps"][0]["agents"] = ["Finder"]
    return plan


def test_one_run_mixes_three_connections_and_a_key_goes_only_to_its_own(studio, actions, endpoint, local, strong):
    actions.configuration.set_roles(Roles(observer=RoleChoice(connection="Local")))

    report = studio.run(team=with_writer("standard", connection="strong"))

    assert (report["result"], report["verified"]) == ("The strong text.", True)
    assert [(kind(body), body["model"]) for body in endpoint.requests] == [("draft", "scripted")]
    assert [(kind(body), body["model"]) for body in local.requests] == [("verdict", "tiny")] * 2
    assert [(kind(body), body["model"]) for body in strong.requests] == [("draft", "large")]
    assert [KEY in str(server.headers) for server in (endpoint, local, strong)] == [False, False, True]
    assert KEY not in json.dumps(report)
    assert strong.url not in json.dumps(report["design"])


def test_the_planner_drafts_on_its_own_connection(studio, actions, endpoint, local):
    actions.configuration.set_roles(Roles(planner=RoleChoice(connection="Local")))
    studio.draft("Write a note.")
    assert {kind(body) for body in local.requests} == {"team", "plan"}
    assert {kind(body) for body in endpoint.requests} == {"team_review", "plan_review"}


def test_an_agents_row_comes_before_its_role_even_at_temperature_zero(studio, actions, endpoint):
    roles = Roles(agent=RoleChoice(temperature=0.7, reasoning="low"), observer=RoleChoice(reasoning="high"))
    actions.configuration.set_roles(roles)

    studio.run(team=with_writer("standard", temperature=0))

    sent = [(kind(body), body.get("temperature"), body["reasoning_effort"]) for body in endpoint.requests]
    assert sent == [("draft", 0.7, "low"), ("verdict", None, "high"), ("draft", 0, "low"), ("verdict", None, "high")]


def test_another_model_at_a_connection_redoes_only_the_steps_that_use_it(studio, actions, local):
    first = studio.run(team=with_writer(connection="Local"))
    actions.configuration.connect(Connection(url=local.url, model="better"), name="Local")
    assert [step["reused"] for step in studio.run(from_run=first["id"])["steps"]] == [True, False]


def test_each_connection_has_its_own_prices_and_budgets(studio, actions, endpoint, local):
    plan = with_writer(connection="Local", model="scripted")
    actions.prices.set_own([("scripted", "0", "0")])
    with pytest.raises(BadInput, match="'scripted at Local'"):
        actions.runs.start(team_file.from_dict(plan), RunOptions(caps=Caps(cost=1)))
    actions.prices.set_own([("scripted", "1000000", "0")], "Local")
    actions.profiles.correct("scripted", ModelProfile(reply_tokens=500), "Local")

    report = studio.run(team=plan)

    assert report["usage"]["cost"] == actions.inspection.calls(report["id"])[-1].prompt_tokens
    assert [body["max_tokens"] for body in (*endpoint.requests, *local.requests)] == [4000, 500]


def test_a_connection_that_takes_one_call_at_a_time_does_not_hold_the_others_back(actions, local):
    actions.profiles.correct("tiny", ModelProfile(calls_at_once=1), "Local")
    connections, agents = (
        actions.configuration.connections(),
        team_file.from_dict(with_writer(connection="Local")).agents,
    )
    assert (connections.steps_at_once(8, agents), connections.steps_at_once(8, agents[1:])) == (8, 1)


def test_an_unknown_connection_is_refused_before_any_call_but_the_file_is_valid(studio, endpoint, local):
    plan = with_writer(connection="Lokal")
    assert studio.check(plan)["agents"][1]["connection"] == "Lokal"
    with pytest.raises(BadInput, match=r"Agent 2 \(Writer\): .*no connection 'Lokal'. Did you mean 'Local'"):
        studio.run(team=plan)
    assert (endpoint.requests, studio.runs()) == ([], [])


def test_a_paused_run_names_a_connection_that_was_removed_and_goes_on_when_it_is_back(studio, actions, local):
    paused = studio.run(team=with_writer(connection="Local"), max_calls=1)
    actions.configuration.remove_connection("Local")
    assert "no connection 'Local'" in studio.resume(paused["id"], max_calls=9)["error"]

    actions.configuration.add_connection("Local", Connection(url=local.url, model="tiny"))
    assert studio.resume(paused["id"])["usage"]["calls"] == 2


def test_the_single_call_uses_what_wrote_the_result_and_not_todays_choice(studio, actions, local):
    run_id = studio.run(team=with_writer(connection="Local", temperature=0.3))["id"]
    actions.configuration.connect(Connection(url=local.url, model="newer"), name="Local")

    actions.headless.wait(single := actions.comparisons.start_baseline(run_id))

    assert [(body["model"], body["temperature"]) for body in asked(local)] == [("tiny", 0.3)] * 2
    assert {actions.comparisons.writer_of(actions.runs.find(id_)) for id_ in (run_id, single)} == {"tiny at Local"}


def test_a_choice_that_the_model_does_not_take_is_warned_of(actions):
    actions.profiles.correct("scripted", ModelProfile(takes_temperature=False))
    design_id = actions.designs.create(team_file.from_dict(with_writer(temperature=0)), "Typed")
    assert any("temperature is not sent" in problem.message for problem in actions.designs.view(design_id).problems)


@pytest.mark.parametrize(
    ("name", "words"), [(" local ", "already"), ("main", "already"), ("http://x", "a name"), ("", "a name")]
)
def test_a_name_that_is_taken_or_is_no_name_is_refused(actions, local, name, words):
    with pytest.raises(BadInput, match=words):
        actions.configuration.add_connection(name, Connection(url=local.url, model="other"))
    assert actions.configuration.connection("Local").model == "tiny"


def test_a_connection_goes_with_its_key_but_not_while_a_role_uses_it(actions, strong):
    actions.configuration.set_roles(Roles(planner=RoleChoice(connection="Strong")))
    with pytest.raises(BadInput, match="in use"):
        actions.configuration.remove_connection("Strong")
    actions.configuration.set_roles(Roles())
    actions.configuration.remove_connection("Strong")
    assert (actions.configuration.names(), actions.configuration.key_source(strong.url)) == (["Main"], "")


@pytest.mark.parametrize(("cells", "read"), [('Local;"0,7"; High', ("Local", 0.7, "high")), (";;", (None, None, None))])
def test_a_table_takes_the_choices_as_people_type_them(cells, read):
    table = f"name;connection;temperature;reasoning\nWriter;{cells}\n".encode()
    (agent,) = importing.read([("team.csv", table)], team_file.from_dict(team({"a": ""}))).design.agents
    assert (agent.connection, agent.temperature, agent.reasoning) == read


def test_only_a_team_that_uses_the_choices_exports_them():
    plain, tuned = (team_file.from_dict(with_writer(**row)) for row in ({}, {"temperature": 0}))
    assert [b"temperature" in team_tables.to_csv(design, "team") for design in (plain, tuned)] == [False, True]
    assert team_file.loads(team_file.dumps(tuned, "yaml").encode()) == tuned


@pytest.mark.parametrize(
    "row", [{"temperature": 3}, {"temperature": "warm"}, {"temperature": "nan"}, {"reasoning": "lots"}]
)
def test_a_choice_out_of_range_names_its_agent_and_field(row):
    with pytest.raises(BadInput, match=f"Agent 2, field '{next(iter(row))}'"):
        team_file.from_dict(with_writer(**row))


def test_two_connections_at_one_address_each_send_their_own_key(home, model):
    plan = team({"a": "", "b": "a"})
    plan["agents"].append({"name": "Other", "connection": "Second"})
    plan["steps"][1]["agents"] = ["Other"]
    with ScriptedEndpoint(model) as endpoint, Studio() as studio:
        configuration, connection = studio.actions().configuration, Connection(url=endpoint.url, model="scripted")
        configuration.connect(connection, "key-of-main")
        configuration.add_connection("Second", connection, "key-of-second")
        studio.run(team=plan)
        assert [one["authorization"] for one in endpoint.headers] == ["Bearer key-of-main", "Bearer key-of-second"]

        configuration.connect(connection.but(url="http://127.0.0.1:9/v1"), name="Second")
        assert [one.key for one in configuration.connections().all()] == ["key-of-main", ""]
        configuration.remove_connection("Second")
        assert ("key-of-second" in (home / "secrets.json").read_text(), configuration.endpoint().key) == (
            False,
            "key-of-main",
        )
