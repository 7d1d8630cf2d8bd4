import html
import io
import json
import threading

import pytest
from PIL import Image

from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.store.job_kinds import RunSpec
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.ui import session
from support.endpoint import Fail, Say, in_turn
from support.model import PLAN, finding, instruction, objecting
from support.run_page import AWKWARD, canvas, opened, press, propose_change, settled, started, words
from support.teams import asked, for_step, statuses, team, until

CHAIN = {"a": "", "b": "a", "c": "b"}


@pytest.fixture(autouse=True)
def _app_has_the_studio(studio, monkeypatch):
    monkeypatch.setattr(session, "studio", lambda: studio)


def at_tab(run_id, tab):
    return opened("run", {f"run {run_id} tab": tab, f"run {run_id} tab was done": True}, id=run_id)


def at_step(run_id, step, part="Output", **state):
    return opened("run", {f"run {run_id} part": part, **state}, id=run_id, step=step)


def primary(app):
    return [button.label for button in app.button if button.proto.type == "primary"]


def writes(path, content):
    return in_turn(Say(tool_calls=[("write_file", {"path": path, "content": content})]), "Written.")


def test_without_a_run_the_page_says_how_to_get_one():
    assert primary(opened("run")) == ["Start with a task"]
    assert "There is no run 'gone'" in words(opened("run", id="gone"))


def test_each_memory_shows_what_it_holds_and_where_it_came_from(actions, model):
    model.draft = for_step("c", in_turn("A red door.", "A green door."))
    objection = {"verdict": "revise", "feedback": "Paint it.", "digest": "", "plan": "keep"}
    model.verdict = for_step("c", in_turn(objection, None))
    run_id = settled(actions, team(CHAIN, "standard"))

    dynamic = words(at_step(run_id, "c", "Was given"))
    assert all(text in dynamic for text in ("A digest of 'a'", "The output of 'b'", "Output for 'Do b.'"))
    assert "Digest of 'Do b.'" in words(at_step(run_id, "c", "Passed on"))
    short = words(at_step(run_id, "c", "Did", **{f"run {run_id} step c diff 2": True}))
    assert all(text in short for text in ("sends it back", "Paint it.", "red </del>", "green </ins>", "passes it"))


def test_a_call_shows_the_very_messages_that_were_sent(actions, endpoint):
    run_id = settled(actions, team({"a": ""}) | {"task": AWKWARD})
    (call,) = actions.inspection.calls(run_id)
    app = at_step(run_id, "a", "Calls", **{f"run {run_id} step a call {call.id}": True})
    sent = [message["content"].strip() for message in endpoint.requests[0]["messages"]]
    assert [code.value for code in app.code][:2] == sent


def test_a_failed_branch_names_its_cause_and_trying_again_redoes_only_that(studio, actions, model, endpoint):
    model.draft = for_step("b", in_turn(Fail(401), None))
    run_id = settled(actions, team({"a": "", "b": "", "c": "a b"}))
    app = opened("run", id=run_id)
    assert "refused the API key" in words(app)
    assert "Blocked by" in str(canvas(app)["picture"]["nodes"][2])
    assert primary(app) == ["Try again"]
    press(app, "Try again")
    until(lambda: studio.show(run_id)["status"] == "done")
    assert len(asked(endpoint, step="a")) == 1


def test_at_a_stop_the_output_just_made_is_shown(actions):
    run_id = settled(actions, team({"a": "", "b": "a", "c": "b"}), breakpoints={"c"})
    shown = words(opened("run", id=run_id))
    assert ("Do b." in shown, "Do a." in shown) == (True, False)


def test_a_run_that_lost_its_process_can_be_resumed(studio, actions):
    run_id = settled(actions, team(CHAIN), breakpoints={"b"})
    studio._store.jobs.change(run_id, status="running")
    app = opened("run", id=run_id)
    assert "It stopped when its process ended" in words(app)
    press(app, "Resume")
    until(lambda: studio.show(run_id)["status"] == "done")


def test_a_breakpoint_set_while_it_runs_stops_it_there(studio, actions, model):
    hold = threading.Event()
    model.draft = for_step("a", Say("A.", hold=hold))
    run_id = started(actions, team(CHAIN))
    at_step(run_id, "c").toggle[0].set_value(True).run()
    until(lambda: actions.inspection.view(run_id).steps["a"].status == "running")
    hold.set()
    actions.headless.wait(run_id)
    assert statuses(studio.show(run_id)) == {"a": "done", "b": "done", "c": "waiting"}


@pytest.mark.parametrize(("button", "files"), [("Allow this call", ["x.py"]), ("Refuse", [])])
def test_an_approval_shows_the_exact_arguments(studio, actions, model, button, files):
    actions.toolset.set_tools(actions.toolset.tools().but(permissions={"write_file": "ask"}))
    model.draft = writes("x.py", f"one\n  {AWKWARD}")
    run_id = settled(actions, team({"a": ""}, tools=["write_file"]))
    app = opened("run", id=run_id)
    assert [code.value for code in app.code] == ["x.py", f"one\n  {AWKWARD}"]
    assert primary(app) == ["Allow this call"]
    press(app, button)
    actions.headless.wait(run_id)
    assert (studio.show(run_id)["status"], studio.show(run_id)["files"]) == ("done", files)


def test_an_empty_answer_is_not_sent(actions, model):
    model.draft = in_turn(Say(tool_calls=[("ask_user", {"question": "When?"})]), None)
    run_id = settled(actions, team({"a": ""}, tools=["ask_user"]))
    app = opened("run", id=run_id)
    press(app, "Send answer")
    assert "Type an answer" in words(app)
    assert len(actions.control.progress(run_id).questions) == 1


def test_an_overridden_change_of_plan_leaves_the_plan(actions, model, endpoint):
    propose_change(model)
    run_id = settled(actions, team({"a": "", "b": "a"}, "standard"), spec=RunSpec(plan_changes_wait=True))
    press(opened("run", id=run_id), "Keep the plan")
    actions.headless.wait(run_id)
    assert [instruction(body) for body in asked(endpoint, "draft")] == ["Do a.", "Do b."]


def test_a_false_citation_is_flagged_until_the_person_accepts_it(actions, model):
    model.draft = for_step("a", "See [plan.pdf, p. 2].")
    run_id = settled(actions, team(CHAIN))
    assert "matches nothing that was read" in words(opened("run", id=run_id))
    app = at_step(run_id, "a")
    assert "Flagged" in words(app)
    press(app, "Accept as it is")
    assert "Accepted by you" in words(app)
    assert not opened("run", id=run_id).warning


def test_feedback_on_the_result_revises_it_in_a_new_run(studio, actions, endpoint):
    run_id = settled(actions, team(CHAIN))
    app = opened("run", id=run_id)
    press(app, "Revise the result")
    assert "say what should change" in words(app)
    app.text_area[0].set_value("Shorter.")
    press(app, "Revise the result")
    revision = studio.runs()[0]["id"]
    actions.headless.wait(revision)
    assert [step["reused"] for step in studio.show(revision)["steps"]] == [True, True, False]


def test_run_again_takes_nothing_over(studio, actions, endpoint):
    press(opened("run", id=settled(actions, team(CHAIN))), "Run again")
    actions.headless.wait(studio.runs()[0]["id"])
    assert len(endpoint.requests) == 6


def test_discarding_an_edit_is_offered_with_it(actions):
    fork = actions.steering.edit_output(settled(actions, team(CHAIN)), "b", "Mine.")
    app = at_step(fork, "b")
    assert all(text in words(app) for text in ("b: you edited its output", "Mine.", "rest: 1 call"))
    press(app, "Discard")
    assert actions.inspection.step(fork, "b").steering is None


@pytest.mark.parametrize("caps", [Caps(calls=0), Caps(calls=1), Caps(tokens=10)])
def test_the_cap_that_is_offered_lets_the_run_finish(studio, actions, caps):
    run_id = settled(actions, team(CHAIN), caps=caps)
    app = opened("run", id=run_id)
    assert primary(app) == ["Raise the cap and resume"]
    press(app, "Raise the cap and resume")
    actions.headless.wait(run_id)
    assert studio.show(run_id)["status"] == "done"


def test_a_step_shows_what_it_changed_in_a_file(actions, model):
    steps = {"Do a.": writes("x.txt", "old line"), "Do b.": writes("x.txt", "new line")}
    model.draft = lambda body: steps[instruction(body)](body)
    run_id = settled(actions, team({"a": "", "b": "a"}, tools=["write_file"]))
    assert at_step(run_id, "a", "Files").selectbox[0].options == ["x.txt (new)"]
    assert all(text in words(at_step(run_id, "b", "Files")) for text in ("old </del>", "new </ins>"))


def test_files_are_previewed_by_their_kind(actions, model):
    def previewed(path, data):
        code = f"open({path!r}, 'wb').write({data})"
        model.draft = in_turn(Say(tool_calls=[("run_python", {"code": code})]), "Saved.")
        return opened("run", id=settled(actions, team({"a": ""}, tools=["run_python"])))

    picture = io.BytesIO()
    Image.new("RGB", (4, 4)).save(picture, "PNG")
    assert previewed("chart.PNG", picture.getvalue()).image
    assert previewed("chart.svg", b"<svg xmlns='http://www.w3.org/2000/svg'/>").image
    assert "broken" in words(previewed("chart.png", b"no picture"))
    assert "no preview" in words(previewed("book.bin", b"PK\3\4\0\0" + bytes(range(256))))
    assert "does not open" in words(previewed("book.xlsx", b"PK\3\4\0\0" + bytes(range(256))))
    assert "only the start" in words(previewed("log.txt", "b'line ' * 50_000"))


def test_a_run_from_a_bare_task_shows_its_drafting_and_open_findings(actions, model):
    hold = threading.Event()
    model.team_review = objecting(finding("unfit", "Writer", "The goal is vague."))
    model.plan = Say(json.dumps({"steps": PLAN}), hold=hold)
    run_id = actions.headless.start_run(Order("Write a note."), Caps())
    until(lambda: len(actions.inspection.calls(run_id)) == 2)
    assert "The Planner is drafting" in words(opened("run", id=run_id))
    hold.set()
    actions.headless.wait(run_id)
    assert all(text in words(at_tab(run_id, "Task and team")) for text in ("The goal is vague.", "was drafted"))


def test_spend_is_split_by_step_and_agent_and_an_unknown_cost_is_not_zero(actions):
    app = at_tab(settled(actions, team(CHAIN, "standard")), "Spend")
    by_step, by_agent = (table.value for table in app.dataframe)
    assert by_step["Calls"].tolist() == [2, 2, 2]
    assert dict(zip(by_agent["Agent"], by_agent["Calls"], strict=True)) == {"Writer": 3, "Action Observer": 3}
    assert by_agent["Cost"].isna().all()
    assert app.metric[2].value == "unknown"


def test_a_single_call_cannot_be_steered(actions):
    single = actions.comparisons.start_baseline(settled(actions, team(CHAIN)))
    actions.headless.wait(single)
    app = at_step(single, "answer")
    assert "A single call's answer" in html.unescape(words(app))
    assert not {"Send back", "Edit memory", "Edit and rerun"} & {button.label for button in app.button}


def test_a_run_that_drafted_its_team_shows_the_repairs_of_its_plan(actions, model):
    model.plan = {"steps": [*PLAN[:2], PLAN[2] | {"needs": ["facts"]}]}
    run_id = actions.headless.start_run(Order("Write a note.", effort="quick"), Caps())
    actions.headless.wait(run_id)
    assert "'Write the text' now gets it." in words(at_tab(run_id, "Task and team"))


def test_a_step_whose_change_of_plan_failed_says_so(actions, model):
    propose_change(model)
    model.adaptation = Say("No JSON here.")
    shown = words(opened("run", id=settled(actions, team(CHAIN, effort="standard")), step="a"))
    assert "Change of plan failed" in shown
    assert "The plan went on as it was." in shown


def test_an_edge_shows_what_was_handed_over(actions, model):
    model.draft = for_step("a", "One two three.")
    edges = canvas(at_step(settled(actions, team(CHAIN), breakpoints={"b"}), "a"))["picture"]["edges"]
    assert [(edge.get("label"), edge.get("opening")) for edge in edges] == [("3 words", "One two three."), (None, None)]


def test_a_revision_whose_call_failed_does_not_show_the_old_result_as_its_own(actions, model):
    old = settled(actions, team(CHAIN, "standard"))
    model.revision_scope = Fail(401)
    actions.headless.wait(run_id := actions.steering.revise_result(old, "Shorter."))
    assert "Not revised yet" in words(at_step(run_id, "c"))
    app = at_tab(run_id, "Result")
    assert ("no revised result yet" in words(app), "Output for 'Do c.'" in words(app), len(app.expander)) == (
        True,
        False,
        0,
    )


def test_sending_a_step_back_says_that_it_replaces_a_text_written_by_hand(actions):
    run_id = actions.steering.edit_output(settled(actions, team(CHAIN)), "c", "Mine.")
    press(app := at_step(run_id, "a"), "Send back")
    assert "This replaces the text that you wrote for 'c'." in words(app)


def test_the_trust_panel_is_one_line_that_names_its_grounds(actions):
    plan = team({"a": ""}, "standard")
    plan["steps"][0]["checks"] = {"max_words": 200, "min_words": 1}
    line = opened("run", id=settled(actions, plan)).tabs[0].expander[0]
    assert line.label.replace("\\", "").endswith("2 checks passed, 1 step passed in a model's judgement")
    assert not line.proto.expanded
