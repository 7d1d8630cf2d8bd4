"""OpenAI Responses, Anthropic Messages and Gemini, each through its real SDK."""

import json
import subprocess
import sys
from base64 import b64encode

import pytest

from autoagents_studio import Studio
from autoagents_studio.core.llm.messages import Picture, Request, Usage, system, tool_result, user
from autoagents_studio.core.llm.models.profile import ModelProfile
from autoagents_studio.core.llm.protocols.faults import ModelError
from autoagents_studio.core.llm.purposes import Purpose
from autoagents_studio.core.llm.sending import send
from autoagents_studio.core.store.exchanges import MessageLog
from support import protocols
from support.endpoint import Fail, Raw, ScriptedEndpoint, in_turn
from support.protocols import EVENTS, SIGNATURE, ProtocolEndpoint, Turn
from support.teams import team

MODELS = {"chat": "scripted", "responses": "gpt-5", "anthropic": "claude-sonnet-4-5", "gemini": "gemini-2.5-flash"}
READS = Turn(thoughts="Read it first.", call=("read_file", {"path": "a.txt"}))
every_protocol = pytest.mark.parametrize("talk", MODELS, indirect=True)


def only(*names):
    return pytest.mark.parametrize("talk", names, indirect=True)


natively = only(*EVENTS)
FAILED = {"id": "resp_1", "model": "scripted", "created_at": 1, "status": "failed", "output": []}


@pytest.fixture
def talk(talk, request):
    with ProtocolEndpoint(request.param) as server:
        talk = type(talk)(server)
        talk.connection = talk.connection.but(protocol=request.param, model=MODELS[request.param])
        yield talk


def hello(talk):
    return "Hi" if talk.server.protocol == "chat" else Turn("Hi")


def refusal(message, status=400, **headers):
    return Fail(status, {"error": {"message": message}}, headers)


def ask(talk, *answers, **fields):
    fields = {"purpose": Purpose.DRAFT, "messages": [user("Go.")], "max_tokens": 4000} | fields
    request = Request(model=talk.connection.model, **fields)
    return talk.run(lambda _: send(talk.client, talk.journal, 0, "Writer", request), *answers)


def through_the_journal(message):
    request = Request(purpose=Purpose.DRAFT, model="", messages=[message], max_tokens=1)
    return MessageLog().read_request(json.loads(json.dumps(MessageLog().pack_request(request)))).messages[0]


def after_a_tool_call(talk):
    said = through_the_journal(ask(talk, READS, tools=talk.tools).message)
    return {"messages": [user("Go."), said, tool_result(said.tool_calls[0], "It says yes.")], "tools": talk.tools}


@natively
def test_a_step_uses_a_tool_passes_its_verdict_and_keeps_its_thoughts(talk, monkeypatch):
    writes = Turn(thoughts="A file is wanted.", call=("write_file", {"path": "note.md", "content": "Hello."}))
    verdict = {"verdict": "pass", "feedback": "", "digest": "A note.", "plan": "keep"}
    talk.server.answer = in_turn(writes, Turn("Here it is."), Turn(json.dumps(verdict)))
    monkeypatch.setenv("OPENAI_BASE_URL", talk.server.url)
    monkeypatch.setenv("AUTOAGENTS_MODEL", talk.connection.model)
    monkeypatch.setenv("AUTOAGENTS_PROTOCOL", talk.server.protocol)

    with Studio() as studio:
        report = studio.run(team=team({"a": ""}, "standard", tools=["write_file"]))
        entries = studio.actions().inspection.step(report["id"], "a").trace.entries

    assert (report["result"], report["files"], report["verified"]) == ("Here it is.", ["note.md"], True)
    assert (report["usage"]["prompt_tokens"], report["usage"]["completion_tokens"]) == (3000, 150)
    assert [entry.text for entry in entries if entry.kind == "thought"] == ["A file is wanted."]
    assert [body.purpose for body in talk.requests] == ["draft", "draft", "verdict"]
    assert SIGNATURE in json.dumps(talk.requests[1])


@natively
@pytest.mark.parametrize("model", [None, "my-deployment"])
def test_signed_thoughts_go_back_with_the_tools_result_also_from_the_journal(talk, model):
    talk.connection = talk.connection.but(model=model or talk.connection.model)
    ask(talk, Turn("Yes."), **after_a_tool_call(talk))
    assert all(part in json.dumps(talk.requests[1]) for part in (SIGNATURE, "It says yes."))


@natively
def test_thoughts_that_the_provider_no_longer_takes_are_left_out(talk):
    ask(talk, refusal("Invalid `signature` in `thinking` block"), Turn("Yes."), **after_a_tool_call(talk))
    assert [SIGNATURE in json.dumps(body) for body in talk.requests] == [False, True, False]


@natively
@pytest.mark.parametrize("other", MODELS)
def test_a_tool_turn_goes_on_in_another_protocol_without_the_first_ones_signatures(talk, other):
    turn = after_a_tool_call(talk)
    is_same, talk.server.protocol = other == talk.server.protocol, other
    talk.connection = talk.connection.but(protocol=other, model=MODELS[other])
    assert ask(talk, hello(talk), **turn).text == "Hi"
    assert (SIGNATURE in json.dumps(talk.requests[1])) == is_same


@natively
def test_broken_arguments_can_be_sent_back(talk):
    turn = after_a_tool_call(talk)
    said = turn["messages"][1]
    turn["messages"][1] = said.but(parts=[*said.parts[:-1], said.parts[-1].but(arguments='{"pa')])
    assert ask(talk, Turn("Yes."), **turn).text == "Yes."


@natively
def test_cached_written_and_thinking_tokens_are_counted(talk):
    is_anthropic = talk.server.protocol == "anthropic"
    assert ask(talk, Turn("Hi")).usage == Usage(
        prompt_tokens=protocols.PROMPT,
        completion_tokens=protocols.OUTPUT,
        cached_tokens=protocols.CACHED,
        cache_write_tokens=protocols.WRITTEN if is_anthropic else 0,
        thinking_tokens=0 if is_anthropic else protocols.THINKING,
    )


@only("responses")
@pytest.mark.parametrize(("model", "reasons"), [("gpt-5", True), ("my-deployment", True), ("gpt-4o", False)])
def test_openai_is_told_to_store_nothing_and_to_hand_over_the_reasoning(talk, model, reasons):
    talk.connection = talk.connection.but(model=model)
    ask(talk, Turn("Hi"))
    assert talk.requests[0]["store"] is False
    assert ("reasoning.encrypted_content" in talk.requests[0].get("include", [])) == reasons


@only("responses")
@pytest.mark.parametrize(
    ("words", "gone"),
    [
        ("Your organization must be verified to generate reasoning summaries.", "summary"),
        ("Encrypted content is not supported with this model.", "encrypted_content"),
        ("Your organization must be verified to stream this model.", '"stream": true'),
    ],
)
def test_what_an_account_or_a_model_may_not_have_is_not_asked_for_again(talk, words, gone):
    message = {"type": "message", "id": "m", "content": [{"type": "output_text", "text": "Hi", "annotations": []}]}
    whole = {"id": "r", "model": "gpt-5", "created_at": 1, "status": "completed", "output": [message]}
    assert ask(talk, refusal(words), Fail(200, whole)).text == "Hi"
    assert [gone in json.dumps(body) for body in talk.requests] == [True, False]


@only("anthropic")
@pytest.mark.parametrize("with_tools", [True, False])
def test_anthropic_caches_the_instructions_and_the_messages_that_will_be_sent_again(talk, with_tools):
    ask(talk, Turn("Hi"), messages=[system("Be brief."), user("Go.")], tools=talk.tools if with_tools else ())
    assert "cache_control" in talk.requests[0]["system"][-1]
    assert ("cache_control" in talk.requests[0]["messages"][-1]["content"][-1]) == with_tools


@natively
def test_a_decision_is_sent_its_schema_until_that_is_refused(talk):
    assert talk.decide(refusal("This model does not support output format."), Turn('{"names": ["Ann"]}')).names == [
        "Ann"
    ]
    assert ['"required": ["names"]' in json.dumps(body) for body in talk.requests] == [True, False]


@every_protocol
def test_a_picture_is_sent_also_from_the_journal(talk):
    picture = Picture(media_type="image/png", data=b"\x89PNG\r\n")
    ask(talk, hello(talk), messages=[through_the_journal(user("What is this?", picture))])
    assert all(part in json.dumps(talk.requests[0]) for part in (b64encode(picture.data).decode(), "image/png"))


@pytest.mark.parametrize(
    ("talk", "model", "sent"),
    [
        ("chat", "scripted", '"reasoning_effort": "low"'),
        ("responses", "gpt-5", '"effort": "low"'),
        ("responses", "my-deployment", '"effort": "low"'),
        ("anthropic", "claude-sonnet-4-5", '"budget_tokens": 1024'),
        ("anthropic", "claude-opus-4-6", '"effort": "low"'),
        ("gemini", "gemini-2.5-flash", '"thinking_budget": 2048'),
        ("gemini", "gemini-3-flash-preview", '"thinking_level": "LOW"'),
    ],
    indirect=["talk"],
)
def test_reasoning_is_sent_in_each_protocols_way_until_it_is_refused(talk, model, sent):
    talk.connection = talk.connection.but(model=model)
    ask(talk, refusal("Thinking is not supported by this model."), hello(talk), reasoning="low")
    assert [sent in json.dumps(body) for body in talk.requests] == [True, False]
    assert talk.client.profile(model).takes_reasoning is False


@every_protocol
def test_a_temperature_is_sent_until_it_is_refused(talk):
    talk.connection = talk.connection.but(model="scripted")
    ask(talk, refusal("Unsupported parameter: 'temperature'"), hello(talk), temperature=0)
    assert ['"temperature": 0' in json.dumps(body) for body in talk.requests] == [True, False]
    assert talk.client.profile("scripted").takes_temperature is False


@only("responses")
@pytest.mark.filterwarnings("error:Sampling parameters")
def test_a_temperature_that_a_model_is_known_to_refuse_is_left_out(talk):
    ask(talk, Turn("Hi"), temperature=0.2)
    assert "temperature" not in talk.requests[0]
    assert talk.client.profile(talk.connection.model).takes_temperature is False


@natively
@pytest.mark.parametrize(
    "fault", [Fail(500), Fail(529), Fail(200, "<html>Hello</html>"), Raw(["{"]), Raw([], cut=True)]
)
def test_a_temporary_fault_is_retried_by_us_alone(talk, fault):
    assert ask(talk, fault, Turn("Hi")).text == "Hi"
    assert len(talk.requests) == len(talk.journal.calls) == 2


@natively
@pytest.mark.parametrize("cut", [True, False])
def test_a_stream_that_breaks_off_is_no_reply(talk, cut):
    assert ask(talk, Raw(EVENTS[talk.server.protocol](Turn("Half"))[:-1], cut=cut), Turn("Whole.")).text == "Whole."


@pytest.mark.parametrize(
    ("talk", "event"),
    [
        ("responses", {"type": "error", "code": "server_error", "message": "Out of cheese"}),
        (
            "responses",
            {
                "type": "response.failed",
                "response": FAILED | {"error": {"code": "server_error", "message": "Out of cheese"}},
            },
        ),
        ("anthropic", b'event: error\ndata: {"error": {"type": "overloaded_error", "message": "Out of cheese"}}\n\n'),
        ("gemini", {"error": {"code": 503, "message": "Out of cheese", "status": "UNAVAILABLE"}}),
    ],
    indirect=["talk"],
)
def test_an_error_inside_a_stream_is_given_in_the_providers_words(talk, event):
    assert ask(talk, Raw([*EVENTS[talk.server.protocol](Turn("Half"))[:-1], event]), Turn("Hi")).text == "Hi"
    assert "Out of cheese" in talk.journal.rows[0].error


@pytest.mark.parametrize(
    ("talk", "reason"),
    [("responses", "max_output_tokens"), ("anthropic", "max_tokens"), ("gemini", "MAX_TOKENS")],
    indirect=["talk"],
)
def test_a_cut_reply_is_continued(talk, reason):
    assert talk.write(Turn("One ", finish=reason), Turn("two.")).text == "One two."


@pytest.mark.parametrize(
    ("talk", "reason"),
    [
        ("responses", "content_filter"),
        ("anthropic", "refusal"),
        ("anthropic", "pause_turn"),
        ("gemini", "RECITATION"),
        ("gemini", "MALFORMED_FUNCTION_CALL"),
    ],
    indirect=["talk"],
)
def test_an_unusual_finish_reason_is_named(talk, reason):
    with pytest.raises(ModelError, match=reason):
        ask(talk, Turn("Half", finish=reason))


@natively
def test_a_rate_limit_keeps_its_delay(talk):
    request = Request(purpose=Purpose.DRAFT, model="scripted", messages=[user("Go.")], max_tokens=100)
    with pytest.raises(ModelError, match="Slow down") as caught:
        talk.run(lambda _: talk.client.send(request), refusal("Slow down", 429, **{"retry-after": "7"}))
    assert (caught.value.kind, caught.value.retry_after, len(talk.requests)) == ("rate_limit", 7, 1)


@pytest.mark.parametrize(
    ("talk", "ending"),
    [
        *(("anthropic", ending) for ending in ("", "/v1", "/v1/messages")),
        *(("gemini", ending) for ending in ("", "/v1beta", "/v1beta/openai")),
        *(("responses", ending) for ending in ("/v1", "/v1/responses")),
    ],
    indirect=["talk"],
)
def test_an_address_works_with_or_without_what_the_sdk_adds(talk, ending):
    talk.connection = talk.connection.but(url=talk.server.url.removesuffix("/v1") + ending)
    assert ask(talk, Turn("Hi")).text == "Hi"


@natively
@pytest.mark.parametrize("key", ["", "its-own-key"])
def test_the_environment_neither_adds_to_a_request_nor_takes_it_elsewhere(talk, monkeypatch, key):
    secrets = "OPENAI_API_KEY OPENAI_ORG_ID ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GOOGLE_API_KEY GEMINI_API_KEY"
    for name in secrets.split():
        monkeypatch.setenv(name, "private")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: private")
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    talk.key = key
    with ScriptedEndpoint() as elsewhere:
        for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "http_proxy"):
            monkeypatch.setenv(name, elsewhere.url)
        with pytest.raises(ModelError, match="redirects"):
            ask(talk, Fail(307, headers={"location": f"{elsewhere.url}/chat/completions"}))
    (headers,) = talk.server.headers
    assert not any(word in str(headers) for word in ("private", "stainless"))
    assert (headers.get("x-api-key") or headers.get("x-goog-api-key") or headers["authorization"]).endswith(
        key or "none"
    )
    assert elsewhere.requests == []


@only("anthropic")
def test_anthropics_list_is_read_to_its_last_page(talk):
    talk.server.pages = {
        "/v1/models": {"data": [{"id": "b"}], "has_more": True, "last_id": "b"},
        "/v1/models?after_id=b": {"data": [{"id": "a", "max_input_tokens": 200_000, "max_tokens": 64_000}]},
    }
    listed = talk.run(lambda _: talk.client.models())
    assert listed == {"a": ModelProfile(context_tokens=200_000, reply_tokens=64_000), "b": ModelProfile()}
    assert all("anthropic-version" in headers for headers in talk.server.headers)


@only("gemini")
def test_geminis_list_holds_the_models_that_write(talk):
    writer = {"name": "models/flash", "inputTokenLimit": 2048, "supportedGenerationMethods": ["generateContent"]}
    talk.server.pages = {
        "/v1beta/models": {"models": [{"name": "models/e", "supportedGenerationMethods": []}], "nextPageToken": "n"},
        "/v1beta/models?pageToken=n": {"models": [writer]},
    }
    assert talk.run(lambda _: talk.client.models()) == {"flash": ModelProfile(context_tokens=2048)}


@every_protocol
def test_a_missing_list_is_explained(talk):
    with pytest.raises(ModelError, match="no list of models"):
        talk.run(lambda _: talk.client.models())


@only("chat", "responses")
def test_azure_asks_for_the_deployments_name_in_place_of_a_list(talk):
    talk.pose_as("https://mine.openai.azure.com/openai/v1")
    with pytest.raises(ModelError, match="deployment's name"):
        talk.run(lambda _: talk.client.models())


@pytest.mark.usefixtures("endpoint")
def test_a_run_on_chat_completions_imports_no_other_sdk():
    program = (
        f"import sys; from autoagents_studio import Studio; report = Studio().run(team={team({'a': ''})!r}); "
        "print(report['status'], sys.modules.keys() & {'pydantic_ai', 'anthropic', 'google.genai'})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "done set()"
