"""A score is the method's own, and the person can tell which method and which evaluation it belongs to."""

import pytest

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.actions.evaluations.evaluations import about
from autoagents_studio.core.design import edits
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.documents.gaps import Gap, not_read
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.evals.experiments import EXPERIMENTS
from autoagents_studio.core.evals.scoring.judge import Answer, Material, fit_material, unread_notice
from autoagents_studio.core.llm.models.profile import Budgets
from autoagents_studio.core.warnings import WarningCode
from support.endpoint import Fail, Say, in_turn
from support.model import prompt
from support.teams import team

CASES = "cases.csv", b"task,rubric\nGreet Ann.,Polite.\nGreet Bob.,Polite.\n"
ONE_CASE = "cases.csv", b"task,words\nGreet.,hello\n"
TEAM = team_file.from_dict(team({"a": ""}, tools=["write_file"]))
WRITE = Say(tool_calls=[("write_file", {"path": "note.md", "content": "Dear Ann"})])


def saved(actions, design=TEAM):
    return actions.eval_orders.team(actions.library.save_team(design, "Writers"))


def grading(reply):
    return lambda body: reply(prompt(body)) if body.purpose == "grade" else "Hello."


@pytest.mark.parametrize("failure", ["No JSON.", Fail(403)], ids=["unusable", "no reply"])
def test_a_task_on_which_the_judge_failed_counts_for_no_method_until_it_is_judged(
    actions, model, begin, ended, failure
):
    top = {"reasons": "Polite.", "score": 10}
    model.single = grading(lambda told: failure if "Bob" in told and "Output for" in told else top)
    results = ended(begin("cases", [CASES], teams=[saved(actions)]))
    assert [(one.n, one.score, one.failed) for one in results.scores] == [(1, 100, 0)] * 2
    assert (results.job.status, results.ended, results.rows[3].status) == ("done", 4, "unjudged")
    assert (results.warnings[0].code, results.warnings[0].facts["tasks"]) == (WarningCode.JUDGE_FAILED, "1 task")
    model.single = grading(lambda _: top)
    actions.evaluations.resume(results.job.id)
    results = ended(results.job.id)
    assert ([(one.n, one.score) for one in results.scores], results.warnings) == ([(2, 100)] * 2, [])


def test_an_open_question_on_which_the_judge_failed_is_no_loss(model, begin, ended):
    model.judge = "No JSON."
    results = ended(begin("open", [("q.jsonl", b'{"turns": ["Why?"]}')], methods=["standard"], effort="quick"))
    assert [(one.n, one.score) for one in results.scores] == [(0, None)]


def test_a_rubric_is_applied_to_the_files_too(actions, model, begin, ended):
    model.draft = in_turn(WRITE, "See the file.")
    model.single = grading(lambda told: {"reasons": "So.", "score": 10 if "Dear Ann" in told else 1})
    assert [row.score for row in ended(begin("cases", [CASES], teams=[saved(actions)], limit=1)).rows] == [0, 100]


@pytest.mark.usefixtures("either_database")
@pytest.mark.parametrize(("permission", "told"), [("ask", 1), ("allow", 0)])
def test_a_tool_that_asks_is_named_before_and_after(actions, store, model, begin, ended, permission, told):
    store.preferences.put("tools", store.preferences.tools().permitting("write_file", permission))
    model.draft = in_turn(WRITE, "Hello.")
    order = EvalOrder("cases", [ONE_CASE], teams=[saved(actions)])
    before = actions.eval_orders.warnings(order, actions.eval_orders.study(order))
    results = ended(begin("cases", order.files, teams=order.teams))
    assert [(one.code, one.facts["tools"]) for one in before] == [
        (WarningCode.TOOLS_WILL_BE_REFUSED, "write_file")
    ] * told
    assert [(one.code, one.facts["runs"], one.facts["tools"]) for one in results.warnings] == [
        (WarningCode.TOOLS_REFUSED, "1 run", "write_file")
    ] * told
    assert ["were refused" in row.note for row in results.rows] == [False, told]


@pytest.mark.parametrize(
    ("other", "labels"),
    [
        (edits.continue_plan(TEAM, {"title": "More"}), ["1 step", "2 steps"]),
        (edits.change(TEAM, "@writer", {"goal": "Be brief."}), ["goal: Write well.", "goal: Be brief."]),
        (edits.change(TEAM, "@writer", {"tools": []}), ["tools: write_file", "tools: none"]),
        (edits.change(TEAM, "a", {"id": "b"}), ["with a", "with b"]),
        (TEAM, ["number 1", "number 2"]),
    ],
    ids=["size", "text", "emptied", "another step", "nothing"],
)
def test_teams_of_one_name_show_what_differs_and_are_chosen_by_id(actions, other, labels):
    ids = [actions.designs.create(design, "Saved", "Writers", "team") for design in (TEAM, other)]
    with pytest.raises(BadInput, match="Choose one by its id") as refusal:
        actions.eval_orders.team("writers")
    for id_, label, design in zip(ids, labels, (TEAM, other), strict=True):
        chosen = actions.eval_orders.team(id_)
        assert (chosen.title, chosen.design) == (f"Writers ({label})", design)
        assert f"{id_}    {chosen.title}" in str(refusal.value)


def test_long_texts_that_begin_alike_are_shown_from_where_they_part(actions):
    for ending in ("French.", "German."):
        actions.designs.create(
            TEAM.but(task=f"{'Write a long note. ' * 5}Do it in {ending}"), "Saved", "Writers", "team"
        )
    labels = actions.library.labels(actions.library.designs("team")[0])
    assert sorted(labels.values()) == ["Writers (task: …it in French.)", "Writers (task: …it in German.)"]


def test_evaluations_of_one_team_name_its_version_and_their_settings(actions, begin, ended):
    id_ = actions.library.save_team(TEAM, "Writers")
    ended(begin("cases", [ONE_CASE], teams=[actions.eval_orders.team(id_)]))
    actions.designs.edit(id_, 1, editing.change([("a", {"instruction": "Do it well."})]))
    ended(begin("cases", [ONE_CASE], teams=[actions.eval_orders.team(id_)], settings={"step_rounds": 2}))
    assert list(map(about, actions.evaluations.listed()[0])) == [
        "Single call · Writers, version 2 · quick effort · step_rounds=2 · cases.csv",
        "Single call · Writers, version 1 · quick effort · cases.csv",
    ]


@pytest.mark.parametrize("experiment", EXPERIMENTS.values(), ids=EXPERIMENTS)
def test_a_method_is_chosen_by_the_name_that_is_shown_and_by_the_one_in_json(experiment):
    names = experiment.methods + experiment.optional_methods
    assert experiment.chosen_methods(experiment.typed_methods()) == experiment.chosen_methods(names) == list(names)


def test_a_judge_does_not_claim_to_have_seen_a_picture():
    answer = Answer("See the deck.", {"deck.docx": f"Sales rose. {not_read(Gap.PICTURE)}", "empty.txt": ""})
    unread = fit_material(Material("Report.", [answer]), Budgets(memory_tokens=500, output_tokens=500)).unread
    assert unread_notice(unread) == "The judge read only the text that could be extracted from the file 'deck.docx'."


def test_where_not_all_files_fit_the_judge_sees_as_many_of_each_answer():
    answer = Answer("See the files.", {f"{number}.md": "word " * 200 for number in range(30)})
    shown = fit_material(Material("Report.", [answer, answer]), Budgets(memory_tokens=800, output_tokens=500))
    assert [sum(text is not None for text in one.files.values()) for one in shown.answers] == [10, 10]
    assert unread_notice(shown.unread).endswith("; and not all of 54 more.")
