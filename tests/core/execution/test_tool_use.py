"""The tool loop, with the real tools."""

import asyncio
import threading
from dataclasses import replace

import pytest

from autoagents_studio import BadInput, Studio
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.execution.verification.claims import made_up_transcript
from autoagents_studio.core.store.job_kinds import RunSpec
from autoagents_studio.core.tools.sandbox import bubblewrap
from autoagents_studio.core.tools.toolbox import Toolbox
from support.documents import pdf
from support.endpoint import Fail, Once, Say, in_turn
from support.model import instruction, prompt
from support.teams import asked, for_step, statuses, team, until

FILE_TOOLS = ["read_file", "write_file", "list_files"]


def call(name, **arguments):
    return Say(tool_calls=[(name, arguments)])


def results(endpoint):
    return [body["messages"][-1]["content"] for body in endpoint.requests if body["messages"][-1]["role"] == "tool"]


def by_step(**turns):
    scripts = {f"Do {step}.": in_turn(*replies, None) for step, replies in turns.items()}
    return lambda body: scripts.get(instruction(body), lambda _: None)(body)


def test_files_reach_descendants_only(studio, endpoint, model, tmp_path):
    model.draft = by_step(
        a=[call("write_file", path="docs/plan.md", content="The plan.")],
        b=[call("read_file", path="docs/plan.md")],
        side=[call("read_file", path="docs/plan.md")],
    )

    report = studio.run(
        team=team({"a": "", "side": "", "b": "a", "end": "b side"}, tools=FILE_TOOLS, parallel=1), out=tmp_path / "o"
    )

    assert ["The plan." in result for result in results(endpoint)[1:]] == [False, True]
    assert report["files"] == ["docs/plan.md"]
    assert (tmp_path / "o" / "docs" / "plan.md").read_text() == "The plan."


def test_of_two_parallel_writers_the_later_in_the_plan_wins_and_the_step_is_told(studio, endpoint, model, tmp_path):
    slow = replace(call("write_file", path="x.txt", content="first"), hold=Once(lambda: results(endpoint)))
    model.draft = by_step(a=[slow], b=[call("write_file", path="x.txt", content="second")])

    studio.run(team=team({"a": "", "b": "", "end": "b a"}, tools=FILE_TOOLS), out=tmp_path / "o")

    assert (tmp_path / "o" / "x.txt").read_text() == "second"
    assert "Both 'a' and 'b' wrote x.txt" in prompt(asked(endpoint, step="end")[0])


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        (call("run_python", code="1"), "no tool 'run_python'"),
        (call("teleport"), "no tool 'teleport'"),
        (Say(tool_calls=[("read_file", '{"path": ')]), "not a JSON object"),
        (call("write_file", path="../out.txt", content="x"), "folder"),
        (call("read_file"), "path"),
    ],
)
def test_a_bad_call_goes_back_to_the_agent_as_text(studio, endpoint, model, bad, complaint):
    model.draft = in_turn(bad, None)

    report = studio.run(team=team({"a": ""}, tools=FILE_TOOLS))

    assert complaint in results(endpoint)[0]
    assert (report["status"], report["files"]) == ("done", [])


def test_a_loop_of_identical_calls_is_stopped(studio, endpoint, model):
    model.draft = lambda body: call("list_files") if "tools" in body else "Enough."

    assert studio.run(team=team({"a": ""}, tools=FILE_TOOLS))["result"] == "Enough."
    assert len(endpoint.requests) == 4


def test_a_model_without_tool_calls_uses_tools_through_decisions(studio, model):
    model.draft = lambda body: Fail(400, {"error": {"message": "does not support tools"}}) if "tools" in body else None
    model.next_action = in_turn({"action": "write_file", "path": "a.txt"}, None)

    report = studio.run(team=team({"a": ""}, tools=FILE_TOOLS))

    assert (report["status"], report["files"]) == ("done", ["a.txt"])


def test_a_team_writes_a_program_fails_its_tests_fixes_it_and_delivers(studio, endpoint, model, tmp_path):
    tests = "from add import add\n\ndef test_add():\n    assert add(2, 3) == 5\n"
    run_tests = call("run_python", code="import pytest; raise SystemExit(pytest.main(['-q']))")
    model.draft = by_step(
        write=[
            call("write_file", path="add.py", content="def add(a, b):\n    return a - b\n"),
            call("write_file", path="test_add.py", content=tests),
        ],
        check=[
            run_tests,
            call("write_file", path="add.py", content="def add(a, b):\n    return a + b + 0\n"),
            run_tests,
            "I ran the tests, and all tests pass.",
        ],
    )

    report = studio.run(
        team=team({"write": "", "check": "write"}, "standard", [*FILE_TOOLS, "run_python"]), out=tmp_path / "o"
    )

    judged = prompt(asked(endpoint, "verdict", "check")[0])
    assert judged.index("1 failed") < judged.index("1 passed")
    assert (report["verified"], report["files"]) == (True, ["add.py", "test_add.py"])
    assert "a + b" in (tmp_path / "o" / "add.py").read_text()


def claiming(quote, says):
    return {"claims": [{"quote": quote, "says": says}], "verdict": "pass"}


@pytest.mark.parametrize(
    ("claim", "says"),
    [
        ("I ran the tests.", "ran_code"),
        ("Der Bericht liegt in `bericht.md`.", "saved_a_file"),
        ("全部通过。", "tests_pass"),
    ],
)
def test_a_claim_with_no_call_on_record_does_not_pass(studio, endpoint, model, claim, says):
    model.draft, model.verdict = claim, claiming(claim, says)

    report = studio.run(team=team({"a": ""}, "standard", ["write_file", "run_python"]))

    assert not report["verified"]
    assert "no tool call" in prompt(asked(endpoint, "draft")[1])


@pytest.mark.parametrize(
    ("draft", "verdict"),
    [
        ("Before a release:\n- All tests pass\n- I ran the tests", None),
        ("Nothing was run.", claiming("I ran the tests", "ran_code")),
        ("I wrote it to my notes.md.", claiming("I wrote it to my notes.md", "saved_a_file")),
    ],
)
def test_a_checklist_a_misquoted_claim_and_a_true_one_pass(studio, model, draft, verdict):
    model.draft, model.verdict = in_turn(call("write_file", path="docs/my notes.md", content="A."), draft), verdict
    assert studio.run(team=team({"a": ""}, "standard", ["write_file"]))["verified"]


@pytest.mark.parametrize(
    "transcript",
    [
        "Thought: I need the price.\nAction: web_search\nAction Input: price\nObservation: It is 12 pounds.",
        "**Action 1:** look it up. **Observation 1:** 12 pounds.",
        '<tool_call>{"name": "web_search"}</tool_call>\n<tool_response>12 pounds</tool_response>',
    ],
)
@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_tool_calls_that_are_acted_out_as_text_are_flagged(studio, model, transcript, effort):
    model.draft = transcript

    report = studio.run(team=team({"a": ""}, effort))

    assert not report["verified"]
    assert "made up" in report["warnings"][0]


@pytest.mark.parametrize(
    ("draft", "given"),
    [
        ("Observation: the roof leaks.\nAction: call the builder.", ""),
        ("Observation: the roof leaks. Action: call.\nObservation: the door sticks. Action: oil it.", ""),
        ("```\nAction: search\nObservation: found\n```", ""),
        ("Action: search\nObservation: found", "Show the format, with Action: and Observation: lines."),
    ],
)
def test_an_inspection_report_or_a_text_about_such_transcripts_is_not_flagged(draft, given):
    assert made_up_transcript(draft, given) == []


def test_old_tool_results_leave_the_prompt_and_the_newest_stay_whole(studio, endpoint, model):
    reads = [call("read_file", path=f"{number}.txt") for number in range(6)]
    writes = [("write_file", {"path": f"{number}.txt", "content": f"page{number} " * 300}) for number in range(6)]
    model.draft = in_turn(Say(tool_calls=writes), *reads, None)

    studio.run(team=team({"a": ""}, tools=FILE_TOOLS, memory_tokens=1000))

    before, last = ([m["content"] for m in body["messages"] if m["role"] == "tool"] for body in endpoint.requests[-2:])
    assert last[0].startswith("[9 earlier tool calls are left out")
    assert last[1:] == ["page4 " * 300, "page5 " * 300]
    assert before == last[:-1]


@pytest.mark.parametrize(("page", "verdict"), [(2, "passed_in_part"), (4, "unverified")])
def test_a_citation_must_match_what_an_ancestor_really_read(studio, model, tmp_path, page, verdict):
    filler = "\n".join(["Nothing of note happened."] * 40)
    (tmp_path / "report.pdf").write_bytes(pdf(filler, "The zebra budget is 4,200 euros.", filler, filler))
    model.draft = by_step(a=[call("search_attachments", query="zebra")], b=[f"It is 4,200 [report.pdf, p. {page}]."])
    design = team({"a": "", "b": "a"}, "standard", ["search_attachments"], memory_tokens=300, step_rounds=1)

    report = studio.run(team=design, attach=[tmp_path / "report.pdf"])

    assert report["steps"][1]["verdict"] == verdict
    assert ("matches nothing" in " ".join(report["warnings"])) == (verdict == "unverified")


def test_a_question_waits_as_a_row_while_other_branches_go_on(studio, endpoint, model):
    model.draft = by_step(a=[call("ask_user", question="Which colour?")])

    paused = studio.run(team=team({"a": "", "side": "", "end": "a side"}, tools=["ask_user"]))

    assert statuses(paused) == {"a": "waiting", "side": "done", "end": "pending"}
    assert [question["text"] for question in paused["waiting"]] == ["Which colour?"]
    assert studio.resume(paused["id"])["status"] == "paused"
    assert studio.resume(paused["id"], answer="Teal.")["status"] == "done"
    assert results(endpoint) == ["Teal."]


@pytest.mark.parametrize(("answer", "files"), [("Yes", ["a.txt"]), ("no, not there", [])])
def test_a_tool_that_is_set_to_ask_shows_its_arguments_and_waits(studio, actions, model, answer, files):
    actions.toolset.set_tools(actions.toolset.tools().permitting("write_file", "ask"))
    model.draft = in_turn(call("write_file", path="a.txt", content="A."), None)

    paused = studio.run(team=team({"a": ""}, tools=FILE_TOOLS))

    assert paused["waiting"][0]["detail"] == {"tool": "write_file", "arguments": {"path": "a.txt", "content": "A."}}
    with pytest.raises(BadInput, match="'yes' or 'no'"):
        studio.resume(paused["id"], answer="perhaps")
    assert studio.resume(paused["id"], answer=answer)["files"] == files


def test_a_tool_is_not_used_again_when_the_draft_after_it_fails(studio, actions, model):
    nothing = Say("", finish="length")
    model.draft = lambda body: nothing if len(body["messages"]) > 2 else call("write_file", path="a.txt", content="A.")
    failed = studio.run(team=team({"a": ""}, tools=FILE_TOOLS))
    assert "wrote nothing" in failed["error"]

    model.draft = lambda body: "Done." if len(body["messages"]) > 2 else call("write_file", path="a.txt", content="A.")
    assert studio.resume(failed["id"])["files"] == ["a.txt"]
    assert [made.state for made in actions.inspection.calls(failed["id"]) if not made.to_model] == ["saved"]


def test_a_name_that_starts_with_a_tilde_is_attached(studio, endpoint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~draft.md").write_text("Open on Sundays.")
    studio.run(team=team({"a": ""}), attach=["~draft.md"])
    assert "Open on Sundays." in prompt(endpoint.requests[0])


@pytest.mark.parametrize(("person", "status"), [("present", "paused"), ("reachable", "done")])
def test_without_a_sandbox_code_waits_for_approval_or_is_refused(studio, actions, model, monkeypatch, person, status):
    monkeypatch.setattr(bubblewrap, "missing", lambda: "Install bubblewrap.")
    model.draft = in_turn(call("run_python", code="open('ran.txt', 'w').write('x')"), None)

    run = actions.runs.start(
        team_file.from_dict(team({"a": ""}, tools=["run_python"])), RunOptions(spec=RunSpec(person=person))
    )
    actions.headless.wait(run)

    assert (studio.show(run)["status"], studio.show(run)["files"]) == (status, [])


def test_an_interrupted_call_with_outside_effects_is_not_repeated_without_asking(studio, actions, model, monkeypatch):
    started, usual = threading.Event(), Toolbox.tool

    async def hang(*_):
        started.set()
        await asyncio.Event().wait()

    monkeypatch.setattr(Toolbox, "tool", lambda box, name: replace(usual(box, name), run=hang, has_side_effects=True))
    model.draft = for_step("a", call("list_files"))
    run = actions.runs.start(team_file.from_dict(team({"a": ""}, tools=FILE_TOOLS)), RunOptions())
    until(started.is_set)
    studio.close()

    with Studio() as restarted:
        assert "was interrupted" in restarted.resume(run)["waiting"][0]["text"]
