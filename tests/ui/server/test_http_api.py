"""The HTTP API, called as another program would."""

import tracemalloc
from base64 import b64encode

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from autoagents_studio.core.access import Access
from autoagents_studio.core.design.files import team_file
from autoagents_studio.ui.server.http_api import api_routes
from support.endpoint import Say, in_turn
from support.model import prompt
from support.teams import team, until

ANN, BOB = "ann@example.org", "bob@example.org"
TEAM = team({"a": ""}, tools=["write_file", "ask_user"]) | {
    "task": "Assess {{firm}}.",
    "parameters": [{"name": "firm"}],
}
ORDER = {"team": TEAM, "parameters": {"firm": "Acme"}}


@pytest.fixture
def client_of(studio):
    def make(user, members=f"{ANN},{BOB}"):
        routes = api_routes(lambda: studio, Access(oidc_issuer="https://id.invalid", members=members))
        token = studio.actions(user).api_tokens.make(f"for {members}")
        return TestClient(Starlette(routes=routes), headers={"Authorization": f"Bearer {token}"})

    return make


@pytest.fixture
def ann(client_of):
    return client_of(ANN)


def stopped(client, response):
    assert response.status_code == 202, response.text
    url = f"/api/runs/{response.json()['id']}"
    return until(lambda: (report := client.get(url).json())["status"] not in ("queued", "running") and report)


def test_a_run_is_started_answered_and_its_file_downloaded_by_its_owner_alone(ann, client_of, model, endpoint):
    calls = [("ask_user", {"question": "When?"})], [("write_file", {"path": "out/ü.html", "content": "<script>"})]
    model.draft = in_turn(*(Say(tool_calls=call) for call in calls), "Done.")
    sent = [{"name": "../../notes.txt", "base64": b64encode(b"The notes.").decode()}]

    paused = stopped(ann, ann.post("/api/runs", json=ORDER | {"attachments": sent}))
    done = stopped(ann, ann.post(f"/api/runs/{paused['id']}/resume", json={"answer": "In May."}))

    assert (paused["waiting"][0]["text"], done["result"]) == ("When?", "Done.")
    assert all(
        text in prompt(endpoint.requests[-1]) for text in ("Assess Acme.", '"notes.txt"', "The notes.", "In May.")
    )
    file, bob = ann.get(f"/api/runs/{done['id']}/files/out/ü.html"), client_of(BOB)
    assert (file.text, file.headers["x-content-type-options"], file.headers["content-security-policy"]) == (
        "<script>",
        "nosniff",
        "sandbox",
    )
    assert file.headers["content-disposition"].startswith("attachment")
    others = [bob.get(f"/api/runs/{done['id']}{path}") for path in ("", "/files/out/ü.html")]
    others += [bob.post(f"/api/runs/{done['id']}/{verb}") for verb in ("resume", "cancel")]
    assert {response.status_code for response in (*others, ann.get(f"/api/runs/{done['id']}/files/none"))} == {404}


def test_a_cap_pauses_and_a_cancel_ends(ann):
    paused = stopped(ann, ann.post("/api/runs", json={"task": "Write a note.", "effort": "quick", "max_calls": 1}))
    assert (paused["status"], ann.post(f"/api/runs/{paused['id']}/cancel").json()["status"]) == ("paused", "cancelled")


def test_an_idempotency_key_starts_one_run_for_each_owner_and_one_body(ann, client_of, studio):
    studio.actions(ANN).library.save_team(team_file.from_dict(TEAM), "Assessor")
    key, order = {"Idempotency-Key": "k"}, ORDER | {"team": "assessor"}
    first, again = (
        ann.post("/api/runs", json=body, headers=key).json()["id"] for body in (order, dict(reversed(order.items())))
    )

    assert first == again != client_of(BOB).post("/api/runs", json=ORDER, headers=key).json()["id"]
    assert ann.post("/api/runs", json=order | {"parameters": {"firm": "Other"}}, headers=key).status_code == 409
    studio.actions(ANN).library.save_team(team_file.from_dict(TEAM | {"task": "Rate {{firm}}."}), "assessor")
    assert ann.post("/api/runs", json=order, headers=key).json()["id"] == first
    assert studio.actions(ANN).library.runs()[1] == 1


def test_a_token_is_stored_hashed_and_stops_when_withdrawn_or_its_owner_is_barred(ann, client_of, studio, home):
    token = ann.headers["authorization"].removeprefix("Bearer ")
    assert ann.get("/api/openapi.json").json()["paths"]["/api/runs"]["post"]["requestBody"]
    assert not any(token.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())
    refused = [
        client_of(ANN, members=BOB).get("/api/runs/x"),
        *(ann.get("/api/runs/x", headers={"Authorization": text}) for text in ("", "Bearer no", token)),
    ]
    studio.actions(ANN).api_tokens.withdraw(f"FOR {ANN},{BOB}")
    assert [response.status_code for response in (*refused, ann.post("/api/runs", json=ORDER))] == [401] * 5


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, "nothing to run"),
        ({"team": TEAM}, "'firm' has no value"),
        ({"team": "/etc/team.yaml"}, "no saved team"),
        (ORDER | {"parameters": {"firm": {"a": 1}}}, "a text or a number"),
        (ORDER | {"attachments": [{"name": "a.txt", "base64": "not base64!"}]}, "attachments.0.base64"),
        (ORDER | {"attachments": [{"name": "a.txt", "path": "/etc/passwd"}]}, "attachments.0.path"),
        (ORDER | {"settings": {"paralel": 2}}, "no setting 'paralel'"),
        (ORDER | {"max_calls": -1}, "-1"),
        ([1], "The body"),
        (b"{", "not JSON"),
        (b'{"task": "\\ud800"}', "no character|task"),
    ],
)
def test_bad_input_is_400_with_its_cause(ann, endpoint, body, words):
    response = ann.post("/api/runs", **{"content" if isinstance(body, bytes) else "json": body})
    assert (response.status_code, endpoint.requests) == (400, [])
    assert any(word in response.json()["error"] for word in words.split("|"))


def test_too_large_a_body_is_refused_by_its_stated_length(ann):
    assert ann.post("/api/runs", content=b"{}", headers={"Content-Length": str(2**30)}).status_code == 413


@pytest.mark.parametrize("value", ["", "  "])
def test_an_empty_required_parameter_is_refused(ann, endpoint, value):
    response = ann.post("/api/runs", json=ORDER | {"parameters": {"firm": value}})
    assert (response.status_code, endpoint.requests) == (400, [])
    assert "'firm' has no value" in response.json()["error"]


@pytest.mark.parametrize("place", ['"attachments": [%s]', '"team": {"parameters": [%s]}', '"settings": {"x": [%s]}'])
def test_a_body_of_a_million_tiny_values_is_refused_before_it_takes_memory(ann, place):
    body = "{" + place % ",".join(["{}"] * 10**6) + "}"
    tracemalloc.start()
    response = ann.post("/api/runs", content=body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert (response.status_code, "more than 100,000 values" in response.json()["error"]) == (400, True)
    assert peak < 10 * len(body)


def test_a_long_text_counts_as_one_value(ann):
    assert ann.post("/api/runs", json=ORDER | {"parameters": {"firm": '{"a", 1}, ' * 9_000}}).status_code == 202
