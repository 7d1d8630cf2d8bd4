"""A for-each step after another: each item gets its own counterpart, and what all need is merged once."""

import pytest

from autoagents_studio.core.execution.scheduling.build import Build
from support.contracts import CONTRACTS, reader, reviewing, shown, written
from support.endpoint import Say
from support.model import instruction, prompt
from support.teams import asked, for_step, team

TEXTS = {"a.txt": "Alder.", "b.txt": "Birch.", "c.txt": "Cedar."}


def twice(second="attachments", **more):
    plan = team({"read": "", "sum": "read"}, **more)
    plan["steps"][0]["for_each"], plan["steps"][1]["for_each"] = "attachments", second
    return plan


def test_an_item_gets_the_output_and_the_files_of_its_counterpart_alone(studio, model, endpoint, tmp_path):
    def read(body):
        saving = Say(tool_calls=[("write_file", {"path": f"{shown(body)[:-1]}.md", "content": "Notes."})])
        return f"About {shown(body)}" if body["messages"][-1]["role"] == "tool" else saving

    model.draft = for_step("read", read)
    studio.run(team=twice(tools=["write_file"]), attach=written(tmp_path, TEXTS))
    requests = asked(endpoint, "draft", "sum")
    assert len(requests) == 3
    for body in requests:
        assert (prompt(body).count("About "), f"About {shown(body)}" in prompt(body)) == (1, True)
        assert f"Files from earlier steps: {shown(body)[:-1]}.md\n" in prompt(body)


def test_a_changed_file_costs_its_own_two_items(studio, actions, tmp_path):
    first = studio.run(team=twice(), attach=written(tmp_path, TEXTS))
    second = studio.update(first["id"], attach=written(tmp_path, TEXTS | {"b.txt": "Beech."}))
    assert [item["reused"] for step in second["steps"] for item in step["items"]] == [True, False, True] * 2
    assert second["usage"]["calls"] == 2


def test_items_that_were_made_from_all_of_the_earlier_step_stay_finished(studio, endpoint, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(Build, "counterparts", lambda *_: {})
        paused = studio.run(team=twice(parallel=1), attach=written(tmp_path, TEXTS), max_calls=5)
    assert (studio.resume(paused["id"], max_calls=9)["status"], len(endpoint.requests)) == ("done", 6)


def test_a_counterpart_passes_on_only_the_rows_that_are_kept(studio, model, endpoint, tmp_path):
    model.fields, plan = reader(), reviewing(memo=True, keep={"law": "Ohio"})
    plan["steps"][1]["for_each"] = "attachments"
    studio.run(team=plan, attach=written(tmp_path, CONTRACTS), effort="quick")
    assert sorted(("| Ohio" in prompt(body), "| Spain" in prompt(body)) for body in asked(endpoint, "draft")) == [
        (False, False),
        (True, False),
    ]


@pytest.mark.parametrize("pause_after", [None, 7, 10])
def test_other_items_share_one_merge_even_across_a_pause(studio, model, endpoint, tmp_path, pause_after):
    model.draft = for_step("read", lambda body: f"FACT-{shown(body)} {'word ' * 80}")
    files = written(tmp_path, {f"{number}.txt": str(number) for number in range(6)})
    report = studio.run(team=twice("parts", memory_tokens=300), attach=files, max_calls=pause_after)
    report = studio.resume(report["id"], max_calls=99) if pause_after else report
    assert (report["status"], len(asked(endpoint, "merge")), report["usage"]["calls"]) == ("done", 3, 15)
    assert all(f"FACT-{number}" in prompt(body) for body in asked(endpoint, "draft", "sum") for number in range(6))


def test_items_share_a_merge_whatever_the_length_of_their_own_counterparts(studio, model, endpoint, tmp_path):
    drafts = {"Do parts.": lambda _: "word " * 80, "Do each.": lambda body: "x " * (5 + 4 * int(shown(body)))}
    model.draft = lambda body: drafts.get(instruction(body), lambda _: None)(body)
    plan = team({"parts": "", "each": "", "sum": "parts each"}, memory_tokens=300)
    for step, source in zip(plan["steps"], ("parts", "attachments", "attachments"), strict=True):
        step["for_each"] = source
    studio.run(team=plan, attach=written(tmp_path, {f"{number}.txt": str(number) for number in range(8)}))
    assert 0 < len(asked(endpoint, "merge")) < 8
