import json

import pytest

from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.ui import session
from autoagents_studio.ui.evaluate import data_choice
from support.run_page import opened, press, words
from support.teams import asked, team


def jsonl(record):
    return "data.jsonl", json.dumps(record).encode()


QUESTION = jsonl({"question_id": 1, "turns": ["Why?"]})
STORY = jsonl({"topic": "Tea", "questions": ["Where?"], "answers": [["China"]]})
ANSWERS = [jsonl({"question_id": 1, "model_id": name, "text": "So."}) for name in ("gpt-3.5", "vicuna-13b")]
FILES = {
    "work": [],
    "trivia": [STORY],
    "ablations": [STORY],
    "open": [QUESTION],
    "judge": [QUESTION, *ANSWERS, ("labels.txt", b"TIE")],
    "tetris": [],
    "cases": [jsonl({"task": "Greet.", "words": "hello"})],
}


@pytest.fixture(autouse=True)
def _app_has_the_studio(studio, monkeypatch):
    monkeypatch.setattr(session, "studio", lambda: studio)


@pytest.mark.parametrize(
    ("name", "choice", "has_range"),
    [
        ("work", "Methods", True),
        ("trivia", "Methods", True),
        ("ablations", "Methods", True),
        ("open", "AutoAgents against", True),
        ("judge", None, True),
        ("tetris", "Methods", False),
        ("cases", None, True),
    ],
)
def test_each_experiment_asks_only_for_what_it_takes(monkeypatch, name, choice, has_range):
    monkeypatch.setattr(data_choice, "_uploaded", lambda *_: FILES[name])
    app = opened("evaluate")
    app.session_state["eval experiment"] = name
    app.run()
    choices = [group.label for group in app.get("button_group") if group.key == f"eval methods {name}"]
    assert choices == ([choice] if choice else [])
    assert ("First task" in [field.label for field in app.number_input]) == has_range
    assert ("Seed" in [field.label for field in app.number_input]) == (name == "work")
    assert "Start" in [button.label for button in app.button]


@pytest.mark.parametrize(
    ("name", "methods", "tabs", "sentence"),
    [
        ("trivia", ["standard", "cot"], ["Scores", "Tasks"], "The change is against Single call"),
        ("open", ["standard"], ["Scores", "Tasks", "Judge blind"], "A tie is no win"),
        ("judge", [], ["Scores", "Tasks"], "the commoner answer"),
        ("tetris", ["no-observers"], [], "Deliver a clear text"),
    ],
)
def test_each_experiment_shows_its_results_in_its_own_way(actions, name, methods, tabs, sentence):
    eval_id = actions.evaluations.start(actions.eval_orders.study(EvalOrder(name, FILES[name], methods)), Caps())
    actions.headless.wait(eval_id)
    app = opened("evaluate", id=eval_id)
    assert [tab.label for tab in app.tabs] == tabs
    assert sentence in words(app)


def test_work_shows_each_family_apart(actions):
    order = EvalOrder("work", methods=["standard"], limit=2)
    actions.headless.wait(eval_id := actions.evaluations.start(actions.eval_orders.study(order), Caps()))
    scores = opened("evaluate", id=eval_id).tabs[0]
    assert [title.value for title in scores.subheader] == ["Score against tokens", "Documents", "Tables"]
    assert len(scores.dataframe) == 3


def test_start_pressed_twice_starts_one_evaluation(actions):
    for app in [opened("evaluate", {"eval experiment": "tetris"}) for _ in range(2)]:
        press(app, "Start")
    assert actions.evaluations.listed()[1] == 1


def test_of_two_teams_with_one_name_the_chosen_one_is_evaluated(actions, endpoint, monkeypatch):
    monkeypatch.setattr(data_choice, "_uploaded", lambda *_: FILES["cases"])
    for step in "ab":
        actions.designs.create(team_file.from_dict(team({step: ""})), "Saved", "Writers", "team")
    app = opened("evaluate", {"eval experiment": "cases"})
    app.multiselect[0].set_value([actions.library.designs("team")[0][1].id]).run()
    assert app.multiselect[0].options == ["Writers (with b)", "Writers (with a)"]
    press(app, "Start")
    actions.headless.wait(actions.evaluations.listed()[0][0].id)
    assert (len(asked(endpoint, step="a")), asked(endpoint, step="b")) == (1, [])
