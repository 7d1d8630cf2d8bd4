"""A server that cuts a long prompt without saying so, and providers that only count in their own way."""

import pytest

from support.endpoint import Say
from support.limits import counting
from support.model import prompt
from support.teams import asked, team

SENTENCE = "The tenant shall keep the garden tidy, and pay for the water. "


@pytest.fixture
def run(studio, tmp_path):
    def run(tokens, **settings):
        (tmp_path / "lease.txt").write_text(SENTENCE * (4 * tokens // len(SENTENCE)))
        return studio.run(team=team({"a": ""}, "standard", **settings), attach=[tmp_path / "lease.txt"])

    return run


def context_of(actions):
    return actions.configuration.endpoint().profile("scripted").context_tokens


@pytest.mark.parametrize(
    ("tokens", "context", "counted"),
    [(7500, 4096, 4096), (4300, 4096, 4095), (4300, 4096, 2050), (7500, 3000, 3000), (7500, 6000, 6000)],
    ids=["far too long", "a little too long", "cut to half", "an unusual context", "a round one"],
)
def test_a_reply_to_a_cut_prompt_is_never_used(run, actions, endpoint, model, tokens, context, counted):
    counting(endpoint, model, lambda size, _: counted if size > context else size)
    model.draft = lambda body: "From a cut prompt." if len(prompt(body)) // 4 > context else "From a whole prompt."

    report = run(tokens)

    assert (report["result"], report["verified"]) == ("From a whole prompt.", False)
    assert "read only part of the attachment 'lease.txt'" in report["warnings"][0]
    assert (context_of(actions), report["usage"]["calls"]) == (counted, len(endpoint.requests))
    endpoint.requests.clear()
    run(tokens)
    assert max(len(prompt(body)) // 4 for body in endpoint.requests) < context


@pytest.mark.parametrize(
    "pages",
    [
        {"/api/ps": {"models": [{"name": "scripted:latest", "context_length": 5000}]}},
        {
            "/api/v1/models": {
                "models": [{"loaded_instances": [{"id": "scripted", "config": {"context_length": 5000}}]}]
            }
        },
    ],
    ids=["Ollama", "LM Studio"],
)
def test_a_server_that_states_its_context_is_sent_no_prompt_that_it_would_cut(run, actions, endpoint, model, pages):
    endpoint.pages = pages
    counting(endpoint, model, lambda size, _: size)

    assert (run(7500)["verified"], context_of(actions)) == (False, 5000)
    assert max(len(prompt(body)) // 4 + body["max_tokens"] for body in endpoint.requests) <= 5000


def test_the_context_is_asked_for_again_once_the_model_is_loaded(run, actions, endpoint, model):
    def count(size, _):
        endpoint.pages = {"/api/ps": {"models": [{"name": "scripted", "context_length": 5000}]}}
        return min(size, 5000)

    endpoint.pages = {"/api/ps": {"models": []}}
    counting(endpoint, model, count)

    assert (run(5400)["verified"], context_of(actions)) == (False, 5000)


@pytest.mark.parametrize("loaded", [[], [{"name": "scripted", "context_length": 32_768}]], ids=["unloaded", "loaded"])
def test_a_context_that_was_raised_on_the_server_counts_from_the_next_run(run, endpoint, loaded):
    endpoint.pages = {"/api/ps": {"models": [{"name": "scripted", "context_length": 2048}]}}
    assert not run(5000)["verified"]
    endpoint.pages = {"/api/ps": {"models": loaded}}
    assert run(5000)["verified"]


def test_a_server_that_drops_the_oldest_message_is_noticed(studio, endpoint, model, tmp_path):
    def count(size, body):
        return size if size < 4500 else 90

    (tmp_path / "lease.txt").write_text(SENTENCE * 250)
    counting(endpoint, model, count)
    model.draft = lambda body: (
        Say(tool_calls=[("read_file", {"path": "lease.txt"})])
        if len(body["messages"]) == 2
        else f"Seen: {count(len(prompt(body)) // 4, body)}"
    )

    report = studio.run(team=team({"a": ""}, tools=["read_file"]), attach=[tmp_path / "lease.txt"])

    assert int(report["result"].removeprefix("Seen: ")) > 1000


@pytest.mark.parametrize(
    ("count", "probes"),
    [
        (lambda size, _: size * 3 // 4, 0),
        (lambda size, _: size // 3, 1),
        (lambda size, _: 0, 0),
        (lambda size, _: 10, 0),
        (lambda size, _: 1234, 2),
        (lambda size, body: 4096 if body.purpose == "draft" else size, 1),
    ],
    ids=["a better tokenizer", "a far better one", "no count", "a placeholder", "a large placeholder", "by chance"],
)
def test_a_provider_that_counts_in_its_own_way_raises_no_alarm(run, studio, actions, endpoint, model, count, probes):
    counting(endpoint, model, count)

    report = run(5000)

    assert (report["verified"], report["warnings"], context_of(actions)) == (True, [], None)
    assert [len(asked(endpoint, kind)) for kind in ("draft", "verdict", "single")] == [1, 1, probes]
    states = [call.state for call in actions.inspection.calls(report["id"])]
    assert states == ["saved", *["set aside"] * probes, "saved"]
