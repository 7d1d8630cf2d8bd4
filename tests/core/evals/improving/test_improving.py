import json
from itertools import count
from threading import Event

import pytest

from autoagents_studio import Studio
from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.actions.designs.editing import Clash
from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.evals.improving.candidates import Candidate
from autoagents_studio.core.evals.improving.tried_changes import _split_points
from autoagents_studio.core.store.job_store import Caps
from support.command import autoagents, reported, team_file
from support.endpoint import Fail, Once, Say, in_turn
from support.hidden_rule import CASES, RULE, SENDERS, TEAM, follow_hidden_rule, rewrite
from support.model import instruction, prompt
from support.teams import asked, until


@pytest.fixture(autouse=True)
def _hidden_rule(model):
    follow_hidden_rule(model)


@pytest.fixture
def team_id(actions):
    return actions.library.save_team(actions.headless.checked(TEAM), "Letters")


@pytest.fixture
def plan(actions, team_id):
    def plan(cases=CASES, tries=3, **order):
        team = actions.eval_orders.team(team_id)
        return actions.improvements.plan(
            EvalOrder("cases", [("cases.csv", cases.encode())], teams=[team], **order), tries
        )

    return plan


@pytest.fixture
def improved(actions, plan):
    def improved(caps=None, **order):
        actions.headless.wait(id_ := actions.improvements.start(plan(**order), Caps(**caps or {})))
        return actions.improvements.results(id_)

    return improved


def sender_in(body):
    return next(sender for sender in SENDERS if sender in prompt(body))


def held_out(plan):
    return {SENDERS[number] for number in plan().spec.held_out}


def test_it_finds_the_rule_without_seeing_the_cases_that_score_it(either_database, improved, plan, endpoint):
    results = improved()
    report = results.report()
    assert (report["status"], report["before"], report["after"], report["ended_by"]) == ("done", 0, 100, "perfect")
    assert [change["evidence"] for change in report["changes"]] == ["Fixes 6 cases, breaks none"]
    assert results.team.result_step.instruction == f"Write the reply. {RULE}"
    (suggesting,) = asked(endpoint, "suggestion")
    assert len(held_out(plan)) == 4
    assert not any(sender in prompt(suggesting) for sender in held_out(plan))
    assert "Thank you." in prompt(suggesting)


def test_a_candidate_redoes_only_the_steps_that_it_changed(improved, endpoint, actions, plan):
    estimate = actions.improvements.estimate(plan())
    results = improved()
    drafts = [instruction(body) for body in asked(endpoint, "draft")]
    assert (drafts.count("Take notes."), len(drafts)) == (10, 30)
    assert estimate.low.calls <= results.job.spent.calls == 31 <= estimate.high.calls


def test_a_finding_is_accepted_as_the_very_change_that_was_tried(improved, actions, team_id, endpoint):
    improved()
    (finding,) = actions.reviews.findings(team_id)
    assert actions.designs.view(team_id).version.number == 1
    moved = finding.evidence.moved[0]
    assert [actions.exports.report(run)["result"] for run in (moved.run_before, moved.run_after)] == [
        "Thank you.",
        "Thank you. Kind regards",
    ]
    endpoint.requests.clear()
    for _ in range(2):
        actions.findings.decide(team_id, finding, "accepted")
    view = actions.designs.view(team_id)
    assert (view.version.number, view.design.result_step.instruction) == (2, f"Write the reply. {RULE}")
    assert (actions.reviews.findings(team_id)[0].state, endpoint.requests) == ("applied", [])
    actions.designs.undo(team_id, 2)
    assert actions.reviews.findings(team_id)[0].state == "open"


def test_accepting_never_replaces_what_the_person_has_written_since(improved, actions, team_id):
    improved()
    (finding,) = actions.reviews.findings(team_id)
    actions.designs.edit(team_id, 1, editing.change([("reply", {"instruction": "Mine."})]))
    actions.findings.accept_all(team_id, [finding])
    with pytest.raises(Clash) as clash:
        actions.findings.decide(team_id, finding, "accepted")
    assert actions.designs.view(team_id).design.result_step.instruction == "Mine."
    assert actions.reviews.findings(team_id)[0].state == "open"
    actions.findings.decide(team_id, finding, "accepted", overwrite=clash.value.changes)
    assert RULE in actions.designs.view(team_id).design.result_step.instruction


def test_the_evidence_counts_what_a_change_breaks(improved, plan, model):
    odd_one = next(sender for sender in SENDERS if sender not in held_out(plan))
    model.draft = lambda body: "Kind regards" if (RULE in instruction(body)) != (sender_in(body) == odd_one) else "No."
    assert [finding.evidence.summary for finding in improved(tries=1).findings] == ["Fixes 5 cases, breaks 1"]


def test_without_a_change_that_helps_it_proposes_nothing(improved, actions, team_id, model, endpoint):
    numbers = count()
    model.suggestion = lambda _: rewrite(f"Try harder {next(numbers)}.")
    results = improved()
    assert [results.report()[key] for key in ("before", "after", "changes", "tries")] == [0, 0, [], 3]
    assert "No change helped, so nothing is proposed." in results.verdict
    assert (results.team, actions.reviews.findings(team_id)) == (actions.designs.view(team_id).design, [])
    assert "Try harder 1." in prompt(asked(endpoint, "suggestion")[-1])


def test_a_gain_only_on_the_cases_that_it_tuned_on_is_not_proposed(improved, plan, model, actions, team_id):
    unseen = held_out(plan)
    model.draft = lambda body: "Kind regards" if (RULE in instruction(body)) != (sender_in(body) in unseen) else "No."
    results = improved()
    assert [results.report()[key] for key in ("before", "after", "changes")] == [100, 100, []]
    assert "100% as it was, and 0% with the changes. That is no gain" in results.verdict
    assert actions.reviews.findings(team_id) == []


def test_changes_to_two_texts_are_two_findings(improved, model, actions, team_id):
    model.draft = lambda body: "Dear" * ("Be warm." in prompt(body)) + " Kind regards" * (RULE in prompt(body)) + "."
    model.suggestion = in_turn(rewrite(RULE), rewrite("Be warm.", "constraints of the agent Writer", "It is cold."))
    results = improved(cases=CASES.replace("kind regards", "kind regards; dear"))
    assert [(one.table, one.evidence.summary, one.evidence.follows_others) for one in results.findings] == [
        ("plan", "Improves 6 cases, breaks none", False),
        ("team", "Fixes 6 cases, breaks none", True),
    ]
    actions.findings.accept_all(team_id, actions.reviews.findings(team_id))
    assert actions.designs.view(team_id).design == results.team


@pytest.mark.parametrize(
    ("changed", "totals", "cuts"),
    [
        ([{"a": "1"}, {"a": "2"}], [0, 1, 2], [0, 2]),
        ([{"a": "1"}, {"a": "1", "b": "1"}], [1, 0, 2], [0, 2]),
        ([{"a": "1"}, {"a": "1", "b": "1"}, {"a": "2", "b": "1"}], [0, 1, 2, 3], [0, 3]),
        ([{"a": "1"}, {"a": "2"}, {"a": "2", "b": "1"}], [0, 1, 2, 3], [0, 2, 3]),
    ],
)
def test_each_finding_can_be_accepted_alone_and_has_helped(changed, totals, cuts):
    assert _split_points([Candidate(changed=one) for one in [{}, *changed]], totals) == cuts


def test_it_can_add_a_check(improved, model):
    model.draft = lambda body: "Kind regards" if "A check by code failed" in prompt(body) else "No."
    model.suggestion = rewrite("{contains: [Kind regards]}", "checks of the step reply")
    assert improved(settings={"step_rounds": 2}).team.result_step.checks.contains == ("Kind regards",)


@pytest.mark.parametrize(
    ("unusable", "complaint"),
    [
        (rewrite("Write the reply."), "the text as it is"),
        (rewrite("{max_word: 3}", "checks of the step reply"), "no check 'max_word'"),
        (rewrite("{tests: [../a.py]}", "checks of the step reply"), "outside its folder"),
        (rewrite(" ".join(f"Answer the letter from {sender}." for sender in SENDERS)), "copies one case's task"),
        (rewrite("run_python", "tools of the agent Writer"), "must be one of"),
    ],
)
def test_a_suggestion_that_cannot_be_used_costs_one_try(improved, model, endpoint, unusable, complaint):
    model.suggestion = in_turn(*[unusable] * 3, rewrite(RULE))
    results = improved()
    assert complaint in prompt(asked(endpoint, "suggestion")[1])
    assert (results.report()["after"], len(results.tried)) == (100, 2)


@pytest.mark.parametrize(("calls", "after"), [(8, 0), (20, 0), (30, 0), (42, 100)])
def test_a_cap_ends_the_search_and_it_still_reports(improved, endpoint, calls, after):
    report = improved({"calls": calls}).report()
    assert (report["status"], report["before"], report["after"]) == ("done", 0, after)
    assert report["ended_by"] == ("perfect" if after else "cap")
    assert len(endpoint.requests) <= calls


def test_a_candidate_that_is_dearer_than_foreseen_cannot_use_what_is_kept_back(improved, model, endpoint):
    model.suggestion = rewrite("{contains: [Never]}", "checks of the step reply")
    results = improved({"calls": 45}, settings={"step_rounds": 20})
    assert (results.job.status, results.search.ended_by) == ("done", "cap")
    assert 21 < len(endpoint.requests) <= 45 - 8


def test_a_cap_on_tokens_is_kept_too(improved):
    results = improved({"tokens": 9_000})
    assert (results.job.status, results.search.ended_by) == ("done", "cap")
    assert results.job.spent.tokens <= 9_000


def test_it_goes_on_after_a_pause_and_a_restart_without_repeating_a_call(actions, plan, model, endpoint, team_id):
    suggest, started = model.suggestion, []
    is_pausing = Once(lambda: started and actions.control.progress(started[0]).pausing)
    model.suggestion = lambda body: Say(json.dumps(suggest(body)), hold=is_pausing)
    started.append(id_ := actions.improvements.start(plan(), Caps()))
    until(lambda: asked(endpoint, "suggestion"))
    actions.control.pause(id_)
    actions.headless.wait(id_)
    assert (actions.improvements.find(id_).status, len(endpoint.requests)) == ("paused", 21)
    with Studio() as other:
        for _ in range(2):
            assert other.resume(id_)["after"] == 100
    assert (len(endpoint.requests), len(actions.reviews.findings(team_id))) == (31, 1)


def test_a_run_that_the_person_cancels_is_done_again_and_none_can_be_deleted(actions, plan, model, endpoint, store):
    model.draft = in_turn(Say("Never sent.", hold=Event()), "Kind regards")
    id_ = actions.improvements.start(plan(settings={"parallel": 1}), Caps())
    until(lambda: endpoint.requests)
    actions.control.cancel(store.jobs.where(parent_id=id_)[0].id)
    actions.headless.wait(id_)
    results = actions.improvements.results(id_)
    assert (results.report()["before"], results.findings) == (100, [])
    with pytest.raises(BadInput, match="scores depend on this run"):
        actions.library.delete_run(results.before[0].run)


def test_a_higher_cap_reaches_the_runs_that_have_begun(actions, improved, model):
    draft = model.draft
    model.draft = lambda body: Fail(401) if RULE in instruction(body) else draft(body)
    job = improved({"calls": 42}).job
    for is_mended in (False, False, False, True):
        model.draft = draft if is_mended else model.draft
        actions.improvements.resume(job.id, Caps(calls=1000))
        actions.headless.wait(job.id)
    assert actions.improvements.report(job.id)["after"] == 100


def test_an_outage_is_no_score(actions, improved, model):
    draft = model.draft
    model.draft = lambda body: Fail(401) if sender_in(body) == SENDERS[3] else draft(body)
    job = improved().job
    assert (job.status, "no fair score" in job.error) == ("failed", True)
    model.draft = draft
    actions.improvements.resume(job.id)
    actions.headless.wait(job.id)
    assert actions.improvements.report(job.id)["after"] == 100


def test_an_empty_reply_is_no_outage_and_the_verdict_tells_of_it(improved, plan, model):
    draft, silent = model.draft, min(held_out(plan))
    model.draft = lambda body: Say("") if sender_in(body) == silent else draft(body)
    results = improved()
    assert (results.job.status, results.report()["after"]) == ("done", 75)
    assert "A run that fails scores 0, and 2 of the 8 runs on those cases did." in results.verdict


def test_a_search_without_a_usable_suggestion_does_not_say_that_none_helped(improved, model):
    model.suggestion = rewrite("Write the reply.")
    results = improved(tries=2)
    assert results.verdict.startswith("No change was tried")
    assert "tried 0 changes, on 6 other cases. The model gave no usable one 2 times." in results.about_search


@pytest.mark.parametrize(
    ("cases", "tries", "words"),
    [
        (CASES.rsplit("Sender", 1)[0], 3, "You gave 9 cases, and it takes at least 10"),
        (CASES.replace("Sender09", " SENDER08"), 3, "9 different cases"),
        (CASES, 0, "1 to 100 changes"),
    ],
)
def test_what_cannot_work_is_refused_at_once(plan, cases, tries, words):
    with pytest.raises(BadInput, match=words):
        plan(cases, tries)


def test_deleting_it_leaves_its_findings(improved, actions, team_id):
    actions.improvements.delete(improved().job.id)
    assert (actions.improvements.listed(), len(actions.reviews.findings(team_id))) == ([], 1)


def test_the_command_writes_the_better_team_and_goes_on_after_a_cap(endpoint, tmp_path):
    (cases := tmp_path / "cases.csv").write_text(CASES)
    team, out = team_file(tmp_path, TEAM), tmp_path / "better.yaml"
    assert "overwrite" in autoagents("improve", team, cases, "--out", team, status=2).stderr
    paused = reported("improve", team, cases, "--out", out, "--max-calls", 3, status=3)
    assert (paused["before"], paused["changes"], out.exists()) == (None, [], False)
    assert "overwrite cases.csv" in autoagents("resume", paused["id"], "--out", cases, status=2).stderr
    report = reported("resume", paused["id"], "--max-calls", 100, "--out", out)
    assert (report["before"], report["after"], len(report["changes"])) == (0, 100, 1)
    assert "Fixes 6 cases, breaks none" in autoagents("show", paused["id"]).stdout
    assert reported("run", "--team", out, "--param", "sender=Ann")["result"] == "Thank you. Kind regards"
