"""One step's work: refinement, verdicts, the memories and changes of plan."""

import pytest

from support.endpoint import Fail, Say, in_turn
from support.model import kind, prompt
from support.teams import asked, for_step, outputs, statuses, team

CHAIN = {"a": "", "b": "a", "c": "b"}
REVISE = {"verdict": "revise", "feedback": "Name the price.", "digest": "No price yet."}
CHANGE = {"verdict": "pass", "digest": "A surprise.", "plan": "change"}
OVERFLOW = Fail(400, {"error": {"message": "This exceeds the context window.", "code": "context_length_exceeded"}})


def pair(**settings):
    design = team({"a": ""}, **settings)
    design["agents"].append({"name": "Critic"})
    design["steps"][0]["agents"].append("Critic")
    return design


def test_quick_is_one_call_a_step_and_claims_no_verification(studio, endpoint):
    report = studio.run(team=team(CHAIN))

    assert [kind(body) for body in endpoint.requests] == ["draft"] * 3
    assert (report["status"], report["verified"], report["result"]) == ("done", False, outputs(report)["c"])


def test_a_draft_that_is_sent_back_is_revised_with_the_feedback(studio, endpoint, model):
    model.draft, model.verdict = in_turn("First try.", "Second try."), in_turn(REVISE, None)

    report = studio.run(team=team({"a": ""}, "standard"))

    assert "First try." in prompt(asked(endpoint, "draft")[1])
    assert "Name the price." in prompt(asked(endpoint, "draft")[1])
    assert (report["result"], report["verified"]) == ("Second try.", True)


@pytest.mark.parametrize(("reply", "result"), [("<output>\nHello.\n</output>", "Hello."), ("<p>Hello.</p>",) * 2])
def test_only_a_tag_that_is_copied_from_the_prompts_is_taken_off_a_draft(studio, model, reply, result):
    model.draft = reply

    assert studio.run(team=team({"a": ""}))["result"] == result


def test_at_the_round_limit_the_run_goes_on_and_says_so(studio, endpoint, model, tmp_path):
    model.verdict = for_step("a", REVISE)

    report = studio.run(team=team({"a": "", "b": "a"}, "standard"), out=tmp_path / "out")

    assert len(asked(endpoint, "draft", "a")) == 3
    assert (report["status"], report["verified"]) == ("done", False)
    assert "Name the price." in report["warnings"][0]
    assert "unverified" in (tmp_path / "out" / "result.md").read_text()


def test_thorough_criticises_its_own_draft_and_extracts_for_steps_with_inputs(studio, endpoint):
    studio.run(team=team({"a": "", "b": "a"}, "thorough"))

    one_step = ["draft", "critique", "draft", "verdict"]
    assert [kind(body) for body in endpoint.requests] == [*one_step, "extract", *one_step]
    assert "It could be sharper." in prompt(endpoint.requests[2])
    assert "Extract for 'Do b.'" in prompt(asked(endpoint, "draft", "b")[0])
    assert "Output for 'Do a.'" not in prompt(asked(endpoint, "draft", "b")[0])


def test_collaborators_take_turns_until_the_verdict_finds_that_they_agree(studio, endpoint, model):
    model.draft, model.verdict = in_turn("W1", "C1", "W2", "C2"), in_turn(REVISE, None)

    report = studio.run(team=pair(effort="standard"))

    drafts = [prompt(body) for body in asked(endpoint, "draft")]
    assert ["You are Critic." in text for text in drafts] == [False, True, False, True]
    assert "W1" in drafts[1]
    assert all(text in prompt(asked(endpoint, "verdict")[1]) for text in ("W2", "C2", "objection"))
    assert report["result"] == "C2"


def test_without_collaboration_only_the_first_agent_works(studio, endpoint):
    studio.run(team=pair(collaborate=False))

    [draft] = endpoint.requests
    assert "Critic" not in prompt(draft)


@pytest.mark.parametrize(("effort", "digest"), [("quick", False), ("standard", True)])
def test_a_step_is_told_of_its_ancestors_and_of_nothing_else(studio, endpoint, effort, digest):
    report = studio.run(team=team({"a": "", "side": "", "b": "a", "c": "b", "end": "c side"}, effort))

    told = prompt(asked(endpoint, "draft", "c")[0])
    assert outputs(report)["b"] in told
    assert outputs(report)["a"] not in told
    assert ("Digest of 'Do a.'" in told) == digest
    assert "Do side." not in told
    assert "Do end." not in told


def test_agents_and_the_action_observer_know_where_they_stand(studio, endpoint):
    design = team({"a": "", "b": "a"}, "standard")
    design["steps"][1] |= {"title": "The memo", "inputs": "Only the prices."}

    studio.run(team=design)

    told = [prompt(body) for body in endpoint.requests]
    assert all("in the task's language" in text for text in told)
    assert ['"The memo", which takes: Only the prices.' in text for text in told] == [True, True, False, False]
    assert ["This is the last step" in text for text in told] == [False, False, True, True]


def test_inputs_past_the_budget_are_cut_visibly_at_quick(studio, endpoint, model):
    model.draft = for_step("a", "word " * 5000)

    studio.run(team=team({"a": "", "b": "a"}, memory_tokens=200))

    assert "[cut here" in prompt(asked(endpoint, "draft", "b")[0])
    assert len(prompt(asked(endpoint, "draft", "b")[0])) < 2000


def test_inputs_past_the_budget_are_extracted_at_standard_within_a_budget_too(studio, endpoint, model):
    model.draft = for_step("a", "word " * 5000)

    studio.run(team=team({"a": "", "b": "a"}, "standard", memory_tokens=200))

    assert len(prompt(asked(endpoint, "extract")[0])) < 5000
    assert "Extract for" in prompt(asked(endpoint, "draft", "b")[0])


def test_prompts_stop_growing_along_a_chain(studio, endpoint):
    studio.run(team=team({f"s{n}": f"s{n - 1}" if n > 10 else "" for n in range(10, 55)}, "standard"))

    sizes = [len(prompt(body)) for body in asked(endpoint, "draft")]
    assert sizes[-2] == sizes[-10]


def test_an_overflow_shrinks_the_memory_visibly(studio, actions, endpoint, model):
    model.draft = lambda body: OVERFLOW if len(prompt(body)) > 5000 else "word " * 4000

    report = studio.run(team=team({"a": "", "b": "a"}))

    trace = actions.inspection.step(report["id"], "b").trace
    assert report["status"] == "done"
    assert "did not fit" in trace.entries[0].text
    assert trace.memory[0].text in prompt(endpoint.requests[-1])
    assert "[cut here" in trace.memory[0].text


def test_a_prompt_that_never_fits_fails_with_the_way_out(studio, model):
    model.draft = OVERFLOW

    assert "longer context" in studio.run(team=team({"a": ""}))["error"]


@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_text_that_stays_cut_off_is_never_passed_as_whole(studio, model, effort):
    model.draft = Say("On and on ", finish="length")

    report = studio.run(team=team({"a": ""}, effort))

    assert not report["verified"]
    assert "cut off" in report["warnings"][0]


def test_the_plan_adapts_before_the_descendants_start(studio, endpoint, model):
    model.verdict = for_step("a", CHANGE)
    extra = {"id": "extra", "instruction": "Do extra.", "agents": ["Lawyer"], "needs": ["a"]}
    model.adaptation = {"agents": [{"name": "Lawyer"}], "steps": [extra, {"id": "b", "needs": ["a", "extra"]}]}

    report = studio.run(team=team({"a": "", "b": "a"}, "standard"))

    assert statuses(report) == {"a": "done", "extra": "done", "b": "done"}
    assert outputs(report)["extra"] in prompt(asked(endpoint, "draft", "b")[0])
    assert len(asked(endpoint, "draft", "b")) == 1


@pytest.mark.parametrize(
    "overreach",
    [
        {"steps": [{"id": "side", "instruction": "Meddled."}]},
        {"steps": [{"id": "a", "instruction": "Meddled."}]},
        {"steps": [{"id": "loose", "instruction": "Meddled.", "agents": ["Writer"]}]},
        {"agents": [{"name": "Writer", "goal": "Meddled."}]},
        {"remove_steps": ["b"]},
    ],
)
def test_an_adaptation_touches_only_descendants(studio, model, overreach):
    model.verdict, model.adaptation = for_step("a", CHANGE), overreach
    design = team({"a": "", "side": "", "b": "a side"}, "standard")

    report = studio.run(team=design)

    assert (report["status"], report["design"]) == ("done", studio.check(design))


def test_an_adaptation_that_fails_is_reported_as_failed(studio, actions, model):
    model.verdict, model.adaptation = for_step("a", CHANGE), "I would rather not."

    report = studio.run(team=team({"a": "", "b": "a"}, "standard"))

    notice = actions.inspection.step(report["id"], "a").trace.entries[-1].text
    assert notice.startswith("A change of plan was called for, and failed.")
    assert (report["status"], len(report["warnings"])) == ("done", 1)
    assert "change of plan" in report["warnings"][0]


def test_adaptations_stop_at_their_limit_and_a_step_taken_over_makes_none(studio, endpoint, model):
    model.verdict = CHANGE
    model.adaptation = lambda body: {"steps": [{"id": "e", "inputs": f"Changed {len(endpoint.requests)}"}]}

    first = studio.run(team=team({"a": "", "b": "a", "c": "b", "d": "c", "e": "d"}, "standard"))
    again = studio.run(from_run=first["id"])

    assert len(asked(endpoint, "adaptation")) == 2
    assert again["usage"]["calls"] == 0


def test_an_agent_gets_its_own_model(studio, endpoint):
    design = pair(effort="standard")
    design["agents"][1]["model"] = "large"

    studio.run(team=design)

    assert [body["model"] for body in endpoint.requests] == ["scripted", "large", "large", "scripted"]
