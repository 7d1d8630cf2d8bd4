import json
import re

import pytest

from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.batches.parent_plan import Case
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.evals.experiments import EXPERIMENTS
from autoagents_studio.core.evals.experiments.base import ScoredByCode
from autoagents_studio.core.evals.scoring.grades import TaskScore
from support.endpoint import Fail
from support.model import PLAN, finding, objecting, prompt
from support.teams import asked, team


def jsonl(name, *records):
    return name, "".join(json.dumps(record) + "\n" for record in records).encode()


QUESTIONS = jsonl("q.jsonl", *({"question_id": n, "turns": [f"Question {n}?", "Again."]} for n in range(3)))


def preferring(word):
    def judge(body):
        a, b = (word in re.search(f"<answer_{side}>(.*?)</", prompt(body), re.S)[1] for side in "ab")
        return {"reasons": "So it is.", "score_a": 4 + 4 * a, "score_b": 4 + 4 * b}

    return judge


def agentverse(body):
    text = prompt(body)
    if "Recruit the" in text:
        return {"experts": [{"name": name, "expertise": "Knows."} for name in ("Ann", "Bob", "Cy")]}
    if "Evaluate the answer" in text:
        return {"advice": "Add the gem.", "verdict": "pass" if "gem" in text else "revise"}
    if "Write the whole answer" in text:
        return "A gem." if "Add the gem." in text and "Bob said" in text else "A stone."
    return "A remark."


def test_each_ablation_removes_its_own_calls(actions, model, begin, ended):
    model.plan = {"steps": [step | {"agents": ["Researcher", "Writer"], "expected_output": "Text."} for step in PLAN]}
    results = ended(begin("ablations", limit=1))
    calls = {row.method: actions.inspection.calls(row.run) for row in results.rows}
    whole = len(calls.pop("autoagents"))
    assert {method: whole - len(made) for method, made in calls.items()} == {
        "no-observers": 2,  # two reviews
        "no-self-refinement": 12,  # a critique and a second draft, by two agents in three steps
        "no-dynamic-memory": 1,  # one step has inputs
        "no-collaboration": 12,  # the second agent's four calls in three steps
    }
    assert results.paper["AutoAgents"] == 90


def test_open_questions_are_judged_six_times_against_each_rival(actions, endpoint, model, begin, ended):
    model.single, model.judge = agentverse, preferring("gem")
    model.draft = lambda body: "A gem." if "Question 0" in prompt(body) else "Sand."
    results = ended(begin("open", [QUESTIONS], limit=2, effort="quick"))
    assert [(one.name, one.n, one.score, one.ties) for one in results.scores] == [
        ("against-standard", 2, 50, 1),
        ("against-agentverse", 2, 0, 1),
    ]
    assert [row.note for row in results.rows][::3] == ["Won, 8.0 to 4.0.", "Lost, 4.0 to 8.0."]
    assert len(asked(endpoint, "judge")) == 24
    speakers = [call.speaker for call in actions.inspection.calls(results.rows[1].rival_run)]
    assert speakers == ["Recruiter", "Ann", "Bob", "Solver", "Evaluator"] * 2
    won, _, lost, _ = results.rows
    actions.comparisons.vote(won.run, won.rival_run, won.run)
    actions.comparisons.vote(lost.run, lost.rival_run, "")
    assert [(one.name, one.n, one.score) for one in actions.evaluations.voted_scores(results)] == [
        ("against-standard-by-you", 2, 50)
    ]


def test_a_run_that_fails_loses_without_a_judge(endpoint, model, begin, ended):
    model.single = lambda body: Fail(403) if "Question 0" in prompt(body) else None
    model.team = lambda body: "No JSON." if "Question 1" in prompt(body) else None
    results = ended(begin("open", [QUESTIONS], methods=["standard"], limit=2, effort="quick"))
    assert results.job.status == "done"
    assert [(row.status, row.score) for row in results.rows] == [("failed", 100), ("failed", 0)]
    assert asked(endpoint, "judge") == []


def test_the_judge_is_set_beside_always_picking_the_commoner_answer(model, begin, ended):
    def answers(model_id, *texts):
        return jsonl("a.jsonl", *({"model_id": model_id, "question_id": n, "text": t} for n, t in enumerate(texts)))

    model.judge = preferring("gem")
    labels = "labels.txt", b"CHATGPT\r\nvicuna13b\r\nVICUNA13B\r\n"
    files = [answers("vicuna-13b", "x", "gem", "gem"), labels, QUESTIONS, answers("gpt-3.5", "gem", "x", "x")]
    assert [(one.name, one.n, round(one.score)) for one in ended(begin("judge", files)).scores] == [
        ("judge", 3, 100),
        ("commoner", 3, 67),
    ]
    with pytest.raises(BadInput, match="lacks these: labels"):
        begin("judge", [file for file in files if file is not labels])


def test_the_tetris_case_drafts_two_teams_and_runs_neither(actions, endpoint, model, begin, ended):
    model.team_review = lambda body: None if "sharp" in prompt(body) else objecting(finding("vague", "Writer", "Dull."))
    eval_id = ended(begin("tetris", [])).job.id
    assert {team.title: team.design.agents[1].goal for team in actions.evaluations.drafted(eval_id)} == {
        "AutoAgents": "Deliver a sharp text.",
        "Without observers": "Deliver a clear text.",
    }
    assert list(actions.evaluations.report(eval_id)["teams"]) == ["With observers", "Without observers"]
    results = actions.evaluations.results(eval_id)
    assert (results.ended, [row.score for row in results.rows], asked(endpoint, "draft")) == (2, [None, None], [])


def test_own_cases_run_on_saved_teams_and_a_single_call(actions, model, begin, ended):
    def single(body):
        if "Grade the answer" in prompt(body):
            return {"reasons": "Polite.", "score": 10 if "blue" in prompt(body) else 1}
        return "Red, but bored."

    model.single, model.draft = single, "Red and blue."
    actions.library.save_team(team_file.from_dict(team({"one": ""})), "Standard")
    cases = "cases.csv", b"task,words,rubric\n=Colours,red; blue,\nGreet,,Be polite.\nBoth,red,Be polite.\n"
    results = ended(begin("cases", [cases], teams=[actions.eval_orders.team(" standard")]))
    assert list(results.row_titles.values()) == ["Single call", "Standard (2)"]
    assert [row.score for row in results.rows] == [50, 100, 0, 100, 50, 100]
    assert b'"\'=Colours"' in actions.evaluations.csv(results.job.id)


class Length(ScoredByCode):
    name, title, about, methods = "length", "Length", "Longer is better.", ("standard", "cot")

    def cases(self, files):
        return [Case(title="Speak", task="Speak."), Case(title="Sing", task="Sing.")]

    def score(self, case, method, result):
        return TaskScore(score=len(result), note="Counted.")


def test_a_new_experiment_needs_only_its_own_object(actions, model, begin, ended, monkeypatch):
    monkeypatch.setitem(EXPERIMENTS, Length.name, Length())
    model.single = "Seven.."
    report = actions.evaluations.report(ended(begin("length", [])).job.id)
    assert (report["title"], report["experiment"]) == ("Length, 2 tasks", "length")
    assert [(one["name"], one["n"], one["score"]) for one in report["methods"]] == [("standard", 2, 7), ("cot", 2, 7)]


def test_the_estimate_brackets_what_is_spent(actions, trivia, begin, ended):
    study = actions.eval_orders.study(EvalOrder("trivia", [("t", trivia.read_bytes())], limit=2))
    estimate = actions.eval_orders.estimate(study)
    assert estimate.low.calls == 2 * (4 + 4 + 4)  # four baselines, drafting, and one step
    assert estimate.low.calls < ended(begin(limit=2)).job.spent.calls < estimate.high.calls


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ({"methods": ["autoagent"]}, "Did you mean 'autoagents'"),
        ({"limit": 0}, "at least 1"),
        ({"start": 6}, "6 tasks, counted from 0"),
        ({"files": [("empty.jsonl", b"\n")]}, "contains no task"),
        ({"files": [QUESTIONS]}, "q.jsonl, line 1 is not in the form of Trivia"),
        ({"experiment": "ablations", "effort": "quick"}, "would change nothing"),
        ({"experiment": "open", "methods": ["autoagents"]}, "judged against"),
    ],
)
def test_a_bad_order_starts_nothing(actions, begin, order, message):
    with pytest.raises(BadInput, match=message):
        begin(**order)
    assert actions.evaluations.listed() == ([], 0)
