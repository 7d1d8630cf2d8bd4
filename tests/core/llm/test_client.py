import pytest
from pydantic import BaseModel, Field

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.llm.messages import Usage, user
from autoagents_studio.core.llm.models import connections
from autoagents_studio.core.llm.models.endpoint import Connection, Endpoint, Price, clean_key, clean_url
from autoagents_studio.core.llm.models.profile import ModelProfile, ProfileNotes
from autoagents_studio.core.llm.models.providers import OPENAI_URL
from autoagents_studio.core.llm.protocols.faults import ModelError
from support.endpoint import Fail, ScriptedEndpoint

NAMES = {"names": ["Ann"]}


class Short(BaseModel):
    names: list[str] = Field(max_length=3)


def refusal(message, status=400):
    return Fail(status, {"error": {"message": message}})


def test_a_request_holds_nothing_that_some_provider_rejects(talk):
    talk.write("Hi", tools=True)
    assert talk.requests[0].keys() == {"model", "messages", "max_tokens", "stream", "stream_options", "tools"}


@pytest.mark.parametrize("url", [OPENAI_URL, "https://mine.openai.azure.com/openai/v1"])
def test_openai_and_azure_get_their_name_for_the_limit(talk, url):
    talk.pose_as(url)
    talk.write("Hi")
    assert talk.requests[0]["max_completion_tokens"] == 100
    assert "max_tokens" not in talk.requests[0]


@pytest.mark.parametrize(
    ("message", "gone", "added"),
    [
        ("'max_tokens' is not supported. Use 'max_completion_tokens'.", {"max_tokens"}, {"max_completion_tokens"}),
        ("Unknown field: stream_options", {"stream_options"}, set()),
        ("You must be verified to stream this model.", {"stream", "stream_options"}, set()),
        ("Function tools with reasoning_effort are not supported.", set(), {"reasoning_effort"}),
    ],
)
def test_a_refused_field_is_worked_around_and_remembered(talk, message, gone, added):
    async def twice(calls):
        return [(await calls.write(talk.speaker, [user("Go.")], list(talk.tools))).text for _ in range(2)]

    assert talk.run(twice, refusal(message), "Hi") == ["Hi", "Hi"]
    first, second, third = talk.requests
    assert (first.keys() - second.keys(), second.keys() - first.keys(), third) == (gone, added, second)


@pytest.mark.parametrize(
    "refused",
    [
        refusal('"auto" tool choice requires --enable-auto-tool-choice'),
        refusal("No endpoints found that support tool use.", 404),
        refusal("tools param requires --jinja flag", 500),
    ],
)
def test_an_endpoint_without_tools_says_so_again_on_replay(talk, refused):
    assert talk.write(refused, tools=True).finish == talk.write("Hi", tools=True).finish == "no_tools"
    assert len(talk.requests) == 1


def test_the_endpoints_address_is_not_mistaken_for_its_complaint(talk):
    talk.pose_as("https://functions.example/tools/v1")
    with pytest.raises(ModelError, match="Bad role"):
        talk.write(refusal("Bad role"), tools=True)


def test_a_decision_is_asked_for_with_a_strict_schema_that_has_no_limits(talk):
    assert talk.decide({"names": list("abcd")}, NAMES, form=Short).names == ["Ann"]
    form = talk.requests[0]["response_format"]
    assert (form["type"], form["json_schema"]["strict"]) == ("json_schema", True)
    assert form["json_schema"]["schema"]["properties"] == {"names": {"type": "array", "items": {"type": "string"}}}
    assert '{"names": [<string>, ...]}' in talk.requests[0]["messages"][-1]["content"]


def test_a_server_that_keeps_to_a_grammar_gets_the_limits(talk):
    talk.notes["scripted"] = ProfileNotes(corrected=ModelProfile(decisions="grammar"))
    talk.decide(NAMES, form=Short)
    assert talk.requests[0]["response_format"]["json_schema"]["schema"]["properties"]["names"]["maxItems"] == 3


def test_a_refused_schema_falls_back_to_the_prompt_alone(talk):
    assert talk.decide(refusal("Invalid request"), NAMES).names == ["Ann"]
    assert "response_format" not in talk.requests[1]
    assert talk.requests[1]["messages"] == talk.requests[0]["messages"]


def test_openrouter_is_asked_for_a_backend_that_honours_the_schema_if_it_has_one(talk):
    talk.pose_as("https://openrouter.ai/api/v1")
    talk.decide(refusal("No endpoints found that can handle the requested parameters.", 404), NAMES)
    assert [body.get("provider") for body in talk.requests] == [{"require_parameters": True}, None]


@pytest.fixture
def environment(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: private-header\nAuthorization: Bearer private-token")


@pytest.mark.usefixtures("environment")
@pytest.mark.parametrize(("key", "sent"), [("", "Bearer none"), ("its-own-key", "Bearer its-own-key")])
def test_an_endpoint_gets_its_own_key_and_nothing_from_the_environment(talk, key, sent):
    talk.key = key
    talk.write("Hi")
    assert talk.server.headers[0]["authorization"] == sent
    assert "private" not in str(talk.server.headers)
    assert "its-own-key" not in str(talk.journal.rows)


@pytest.mark.usefixtures("environment")
def test_openai_itself_gets_the_organisation(talk):
    talk.pose_as(OPENAI_URL)
    talk.write("Hi")
    assert talk.server.headers[0]["openai-organization"] == "private-ORG_ID"


@pytest.mark.parametrize("key", ["sk-a-long-secret", "sk-ab"])
@pytest.mark.parametrize("status", [200, 400, 401, 403, 404, 500])
def test_a_key_that_the_endpoint_echoes_is_in_no_message(talk, status, key):
    talk.key = key
    with pytest.raises(ModelError) as caught:
        talk.write(refusal(f"You sent Bearer {key}.", status))
    assert key not in f"{caught.value} {vars(caught.value)} {talk.journal.rows} {talk.client.endpoint}"


def test_neither_the_environment_nor_a_redirect_takes_a_request_elsewhere(talk, monkeypatch):
    with ScriptedEndpoint() as elsewhere:
        monkeypatch.setenv("OPENAI_BASE_URL", elsewhere.url)
        monkeypatch.setenv("http_proxy", elsewhere.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(ModelError, match="redirects"):
            talk.write(Fail(307, headers={"location": f"{elsewhere.url}/chat/completions"}))
    assert (len(talk.requests), elsewhere.requests) == (1, [])


def test_models_are_listed_or_their_absence_explained(talk):
    talk.server.models = ["b", "a"]
    assert list(talk.run(lambda _: talk.client.models())) == ["a", "b"]
    talk.connection = talk.connection.but(url=talk.server.url.removesuffix("/v1"))
    with pytest.raises(ModelError, match="no list of models"):
        talk.run(lambda _: talk.client.models())


def test_each_role_has_its_model():
    endpoint = Endpoint(Connection(url=OPENAI_URL, model="usual", planner_model="big"))
    chosen = [endpoint.model_for("planner"), endpoint.model_for("observer"), endpoint.model_for("agent", "own")]
    assert chosen == ["big", "usual", "own"]


def test_an_address_and_a_key_have_one_spelling():
    assert clean_url(" HTTP://LocalHost:1234/v1/chat/completions/ ") == "http://localhost:1234/v1"
    assert clean_key(" sk-1\n") == "sk-1"
    with pytest.raises(BadInput, match="Copy it again"):
        clean_key("sk-…")


@pytest.mark.parametrize("url", ["localhost:1234", "ftp://a", "http://a:port", "http://a b", "http://me:pw@a", ""])
def test_an_unusable_address_is_refused(url):
    with pytest.raises(BadInput, match="address"):
        clean_url(url)


def test_a_price_is_the_users_or_the_providers_or_unknown():
    def cost(url, model, **fields):
        usage = Usage(prompt_tokens=1_000_000, completion_tokens=500_000)
        return connections.cost(Endpoint(Connection(url=url, **fields)), model, usage)

    assert cost(OPENAI_URL, "gpt-4o", prices={"gpt-4o": Price(prompt=1, completion=4)}) == 3
    assert cost(OPENAI_URL, "gpt-4o") > 0
    assert cost(OPENAI_URL, "models/gemini-2.5-pro") == cost(OPENAI_URL, "gemini-2.5-pro") > 0
    assert cost(OPENAI_URL, "unheard-of") is cost("http://localhost:11434/v1", "gpt-4o") is cost("", "gpt-4o") is None
