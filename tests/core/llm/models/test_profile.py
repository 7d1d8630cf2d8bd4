import pytest

from autoagents_studio.core.design.settings import Settings
from autoagents_studio.core.llm.models.connections import Connections
from autoagents_studio.core.llm.models.endpoint import Connection, Endpoint
from autoagents_studio.core.llm.models.profile import Budgets, ModelProfile, ProfileNotes
from autoagents_studio.core.llm.protocols.model_listing import listed_profile

OLLAMA = "http://localhost:11434/v1"


def budgets(url, model, notes=None, **settings):
    endpoint = Endpoint(Connection(url=url, model=model), notes={model: notes} if notes else {})
    return Connections(endpoint).budgets(Settings(**settings))


def test_an_unknown_model_gets_the_usual_budgets():
    assert budgets(OLLAMA, "unheard-of") == Budgets(memory_tokens=8000, output_tokens=4000)


def test_a_hosted_model_with_a_long_context_gets_a_whole_contract():
    assert budgets("https://api.anthropic.com/v1", "claude-sonnet-4-5").memory_tokens > 80_000


@pytest.mark.parametrize("context", [2048, 4096, 8192, 32_768, 200_000])
@pytest.mark.parametrize("thinks", [False, True])
def test_attachments_memory_a_draft_and_a_reply_fit_the_context_together(context, thinks):
    given = Budgets.of([ModelProfile(context_tokens=context, thinks=thinks)], Settings())
    assert context / 2 < 2 * given.memory_tokens + 2 * given.output_tokens < context


def test_the_same_weights_get_the_same_budgets_behind_another_server():
    assert budgets("", "") == budgets(OLLAMA, "smollm3:3b") != budgets(OLLAMA, "llama3")


def test_budgets_that_the_user_has_set_stay():
    assert budgets("", "", memory_tokens=3000, output_tokens=500).but(prompt_tokens=None) == Budgets(
        memory_tokens=3000, output_tokens=500
    )
    assert budgets("", "", memory_tokens="8000").memory_tokens == 8000 != budgets("", "").memory_tokens


def test_several_models_get_budgets_that_suit_them_all():
    small = ModelProfile(context_tokens=4096)
    assert Budgets.of([ModelProfile(), small], Settings()) == Budgets.of([small], Settings())


def test_the_user_has_the_last_word_over_refusals_the_list_and_the_preset():
    notes = ProfileNotes(
        listed=ModelProfile(context_tokens=65_536, reply_tokens=9000, tools="native"),
        learnt=ModelProfile(tools="decisions", decisions="prompt"),
        corrected=ModelProfile(reply_tokens=2000, decisions="schema"),
    )
    assert Endpoint(Connection(url=OLLAMA), notes={"smollm3": notes}).profile("smollm3") == ModelProfile(
        context_tokens=65_536, reply_tokens=2000, tools="decisions", decisions="schema", thinks=False
    )


@pytest.mark.parametrize(
    ("entry", "facts"),
    [
        ({"max_model_len": 4096}, {"context_tokens": 4096}),
        ({"meta": {"n_ctx_train": 131_072, "n_ctx": 8192}}, {"context_tokens": 8192}),
        (
            {"context_length": 64_000, "top_provider": {"max_completion_tokens": 8000}, "supported_parameters": []},
            {"context_tokens": 64_000, "reply_tokens": 8000, "thinks": False, "tools": "decisions"}
            | {"takes_temperature": False, "takes_reasoning": False},
        ),
        ({"context_window": "many", "max_completion_tokens": 900, "meta": None}, {"reply_tokens": 900}),
    ],
)
def test_an_endpoints_list_is_read_in_its_own_words(entry, facts):
    assert listed_profile({"id": "any", **entry}) == ModelProfile(**facts)
