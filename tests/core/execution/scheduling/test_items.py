"""Fields, steps that run for each item, and steps that run only when a field says so."""

import re

import pytest

from autoagents_studio import BadInput
from autoagents_studio.core.design.files import importing, team_file, team_tables
from support.documents import pdf
from support.endpoint import Fail, Say, in_turn
from support.model import PLAN, instruction, prompt
from support.run_page import settled
from support.teams import asked, for_step, statuses, team


def supplier(effort="quick", tools=(), **settings):
    plan = team({"scope": "", "study": "scope", "counsel": "scope", "memo": "study counsel"}, effort, tools, **settings)
    scope, study, counsel, _ = plan["steps"]
    scope["fields"], study["for_each"], counsel["when"] = (
        {"risks": "list", "legal": "yes_no"},
        "scope.risks",
        "scope.legal",
    )
    return plan


def over(source, effort="quick", **settings):
    plan = team({"read": "", "join": "read"}, effort, **settings)
    plan["steps"][0]["for_each"] = source
    return plan


def item_of(body):
    found = re.search(r"<item>\n(.*)\n</item>", prompt(body))
    return found and found[1]


def items(report, step=1):
    return report["steps"][step]["items"]


def documents(folder, **texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text)
    return [folder]


@pytest.fixture
def listing(model):
    def set_to(*risks, legal=True):
        model.fields = {"risks": list(risks), "legal": legal}

    set_to("fire", "flood", "theft")
    model.draft = lambda body: item_of(body) and f"On {item_of(body)}."
    return set_to


def test_each_item_sees_only_itself_and_the_next_step_gets_all_in_order(studio, endpoint, listing):
    listing("fire", "flood", "fire", " ")

    report = studio.run(team=supplier("standard"))

    assert [(one["item"], one["status"], one["output"]) for one in items(report)] == [
        ("fire", "done", "On fire."),
        ("flood", "done", "On flood."),
    ]
    assert sorted(("fire" in prompt(body), "flood" in prompt(body)) for body in asked(endpoint, "draft", "study")) == [
        (False, True),
        (True, False),
    ]
    assert "## fire\n\nOn fire.\n\n## flood\n\nOn flood." in prompt(asked(endpoint, "draft", "memo")[0])
    assert (report["verified"], report["data"], report["steps"][0]["data"]["legal"]) == (True, None, True)
    assert list(asked(endpoint, "fields")[0]["response_format"]["json_schema"]["schema"]["properties"]) == [
        "risks",
        "legal",
    ]


@pytest.mark.parametrize(
    ("when", "legal", "status"),
    [("scope.legal", False, "skipped"), ("NOT Scope.Legal", False, "done"), ("not scope.legal", True, "skipped")],
)
def test_a_step_is_skipped_with_what_hangs_on_it_alone_and_the_rest_is_told(
    studio, endpoint, listing, when, legal, status
):
    listing(legal=legal)
    plan = supplier("standard")
    plan["steps"][2]["when"] = when
    plan["steps"].insert(3, {"id": "letter", "instruction": "Do letter.", "agents": ["Writer"], "needs": ["counsel"]})

    report = studio.run(team=plan)

    assert statuses(report) == {"scope": "done", "study": "done", "counsel": status, "letter": status, "memo": "done"}
    told = prompt(asked(endpoint, "draft", "memo")[0])
    assert ('"counsel" was skipped' in told, "There were no items" in told, report["verified"]) == (
        status == "skipped",
        True,
        True,
    )


def test_one_new_file_among_many_costs_one_item_and_what_follows(studio, endpoint, tmp_path):
    first = studio.run(team=over("attachments"), attach=documents(tmp_path / "d", b="Bravo.", c="Charlie."))
    endpoint.requests.clear()

    second = studio.run(team=over("attachments"), attach=documents(tmp_path / "d", a="Alpha."), from_run=first["id"])

    assert [(one["item"], one["reused"]) for one in items(second, 0)] == [
        ("a.txt", False),
        ("b.txt", True),
        ("c.txt", True),
    ]
    assert [(instruction(body), prompt(body).count("<attachment>")) for body in endpoint.requests] == [
        ("Do read.", 1),
        ("Do join.", 0),
    ]


def test_items_that_stay_in_a_list_that_is_written_anew_are_kept(studio, actions, endpoint, listing):
    first = studio.run(team=supplier())
    listing("theft", "storm", "fire")
    endpoint.requests.clear()

    second = studio.resume(actions.steering.edit_output(first["id"], "scope", "Theft, storm and fire."))

    assert "Theft, storm and fire." in prompt(asked(endpoint, "fields")[0])
    assert [item_of(body) for body in asked(endpoint, "draft", "study")] == ["storm"]
    assert [(one["item"], one["reused"]) for one in items(second)] == [
        ("theft", True),
        ("storm", False),
        ("fire", True),
    ]


def test_editing_one_item_redoes_only_what_follows_and_discarding_that_costs_nothing(
    studio, actions, endpoint, listing
):
    first = studio.run(team=supplier())
    endpoint.requests.clear()

    second = studio.resume(actions.steering.edit_output(first["id"], flood := items(first)[1]["id"], "Mine."))
    third = studio.show(actions.steering.discard_edits(second["id"], flood))

    assert [(instruction(body), "## flood\n\nMine." in prompt(body)) for body in endpoint.requests] == [
        ("Do memo.", True)
    ]
    assert (third["status"], third["result"]) == ("done", first["result"])
    assert actions.inspection.step(second["id"], flood).output == "Mine."
    with pytest.raises(BadInput, match="put together from its items"):
        actions.steering.edit_output(first["id"], "study", "Mine.")


@pytest.mark.parametrize("is_retried", [True, False])
def test_a_failed_item_blocks_until_it_is_retried_or_left_out(studio, actions, model, endpoint, listing, is_retried):
    model.draft = lambda body: Fail(401) if item_of(body) == "flood" else None
    failed = studio.run(team=supplier("standard"))
    assert statuses(failed) == {"scope": "done", "study": "failed", "counsel": "done", "memo": "blocked"}
    assert "'study: flood' failed" in failed["error"]
    model.draft = None
    endpoint.requests.clear()

    report = studio.resume(
        failed["id"] if is_retried else actions.steering.leave_out(failed["id"], [items(failed)[1]["id"]])
    )

    assert [item_of(body) for body in asked(endpoint, "draft")] == [*["flood"] * is_retried, None]
    assert (report["status"], report["verified"]) == ("done", is_retried)
    assert report["warnings"] == (
        [] if is_retried else ["The item 'study: flood' was left out, as you chose, so the result lacks it."]
    )


def test_the_cap_holds_and_the_estimate_counts_items(studio, actions, endpoint, tmp_path):
    paused = studio.run(
        team=over("attachments"),
        attach=documents(tmp_path / "d", **{f"n{n}": f"Text {n}." for n in range(12)}),
        max_calls=5,
    )
    assert (paused["status"], len(endpoint.requests), actions.inspection.remaining(paused["id"]).low.calls) == (
        "paused",
        5,
        8,
    )
    assert actions.runs.forecast(actions.inspection.view(paused["id"]).design).estimate.low.calls == 13
    assert studio.resume(paused["id"], max_calls=99, settings={"output_tokens": 900})["usage"]["calls"] == 13


def test_checks_fields_and_files_belong_to_each_item_even_in_the_last_step(studio, model, listing):
    def draft(body):
        if item_of(body) and body["messages"][-1]["role"] != "tool":
            return Say(tool_calls=[("write_file", {"path": "note.md", "content": item_of(body)})])
        return None

    model.draft = draft
    model.fields = for_step("scope", {"risks": ["a/b", "A/B", ".."], "legal": False})
    plan = supplier(tools=["write_file"])
    plan["steps"] = [
        plan["steps"][0],
        plan["steps"][1] | {"fields": {"cost": "number"}, "checks": {"files": "note.md", "contains": "a/b"}},
    ]

    report = studio.run(team=plan)

    assert report["files"] == ["study/A_B-2/note.md", "study/a_b/note.md", "study/item/note.md"]
    assert (report["data"], [one["checks"][1]["passed"] for one in items(report)]) == (
        [{"cost": 1}] * 3,
        [True, True, False],
    )
    assert report["warnings"] == ["The step 'study: ..' failed a check. note.md lacks \"a/b\"."]
    assert [check["passed"] for check in report["steps"][1]["checks"]] == [True, False]


def test_parts_cover_all_of_a_long_document_and_know_their_page(studio, endpoint, tmp_path):
    pages = [
        "\n".join(f"Page {page} line {line} of the report goes on." for line in range(40)) for page in range(1, 31)
    ]
    (tmp_path / "long.pdf").write_bytes(pdf(*pages))
    (tmp_path / "line.txt").write_text("語" * 9000)

    report = studio.run(team=over("parts", "standard"), attach=[tmp_path / "long.pdf", tmp_path / "line.txt"])

    parts = [
        re.search(r"<attachment>\n(.*)\n</attachment>", prompt(body), re.S)[1]
        for body in asked(endpoint, "draft", "read")
    ]
    assert len(re.findall(r"Page \d+ line \d+", "".join(parts))) == 1200
    assert all(part.startswith(("[long.pdf, p. ", "語")) and len(part.encode()) <= 6100 for part in parts)
    assert (report["verified"], report["warnings"]) == (True, [])


@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_a_fact_in_any_one_of_500_items_reaches_the_last_step(studio, model, endpoint, listing, effort):
    listing(*map(str, range(500)), legal=False)
    model.draft = lambda body: item_of(body) and f"{'Nothing of note. ' * 30}FACT-{item_of(body)}"

    report = studio.run(team=supplier(effort, verify=False, memory_tokens=4000, parallel=32))

    assert re.findall(r"FACT-(\d+)", prompt(asked(endpoint, "draft", "memo")[0])) == list(map(str, range(500)))
    assert report["warnings"] == [
        "The step 'memo' got the outputs of 'study' condensed, since they did not fit, so details may be lost."
    ]


def test_merging_goes_up_a_tree_and_learns_from_a_short_context(studio, model, endpoint, listing):
    listing(*map(str, range(40)), legal=False)
    model.draft = lambda body: item_of(body) and f"{'Nothing of note. ' * 50}FACT-{item_of(body)}"

    def merge(body):
        text = prompt(body)
        return (
            Fail(400, {"error": "context window"})
            if len(text) > 3000
            else " ".join(["Words. " * 40, *re.findall(r"FACT-\d+", text)])
        )

    model.merge = merge
    studio.run(team=supplier(memory_tokens=800))
    assert len(set(re.findall(r"FACT-\d+", prompt(asked(endpoint, "draft", "memo")[0])))) == 40
    assert any("Words." in prompt(body) for body in asked(endpoint, "merge"))
    assert len({prompt(body) for body in asked(endpoint, "merge") if len(prompt(body)) > 3000}) == 1


def test_a_list_over_the_limit_fails_its_step_by_name_before_any_item(studio, endpoint, listing):
    listing(*map(str, range(1001)))
    report = studio.run(team=supplier())
    assert (
        "'scope.risks' has 1,001 items, and the limit is 1,000" in report["error"],
        asked(endpoint, step="study"),
    ) == (True, [])


def test_a_field_of_the_wrong_type_goes_back_to_the_model(studio, model, endpoint):
    model.fields = in_turn({"price": True, "json": 7}, {"Price": "12.5", "json": 7})
    plan = team({"a": ""})
    plan["steps"][0]["fields"] = {"price": "number", "json": "text"}
    assert studio.run(team=plan)["data"] == {"price": 12.5, "json": "7"}
    assert "It should be a number" in prompt(asked(endpoint, "fields")[1])


def test_a_breakpoint_holds_items_and_one_resume_lets_all_go(studio, actions, endpoint, listing):
    run_id = settled(actions, supplier(), breakpoints={"study"})
    assert (statuses(studio.show(run_id))["study"], asked(endpoint, step="study")) == ("waiting", [])
    assert studio.resume(run_id)["status"] == "done"


def test_a_revision_reaches_each_item(studio, actions, model, endpoint, listing):
    first = studio.run(team=supplier())
    model.revision_scope = {"touched": ["study"]}
    endpoint.requests.clear()
    actions.headless.wait(actions.steering.revise_result(first["id"], "Add odds."))
    assert [("Add odds." in prompt(body), instruction(body)) for body in asked(endpoint, "draft")] == [
        *[(True, "Do study.")] * 3,
        (True, "Do memo."),
    ]


@pytest.mark.parametrize(
    ("at", "change", "words"),
    [
        (1, {"for_each": "risks"}, "Write a step's id and one of its fields"),
        (1, {"for_each": "scope.risk"}, "no field 'risk'. Did you mean 'risks'"),
        (1, {"for_each": "scope.legal"}, "type is yes_no. It must be list"),
        (1, {"for_each": "counsel.risks"}, "'counsel' is not among the steps that it needs"),
        (2, {"when": "scope.risks"}, "It must be yes_no"),
        (3, {"for_each": "study.more"}, "'study' itself runs for each item"),
        (3, {"when": "scope.legal"}, "the last step always runs"),
        (0, {"fields": {"risks": "table"}}, "cannot have the type 'table'"),
        (0, {"fields": {"a.b": "text"}}, "cannot be called 'a.b'"),
        (0, {"no_attachments": True, "for_each": "parts"}, "Remove one of the two"),
    ],
)
def test_a_bad_reference_or_type_is_refused_by_name(studio, endpoint, at, change, words):
    plan = supplier()
    plan["steps"][at] |= change
    with pytest.raises(BadInput, match=f"Step {at + 1}.*{re.escape(words)}"):
        studio.run(team=plan)
    assert not endpoint.requests


def test_all_of_it_survives_every_format():
    plan = supplier() | {
        "task": "Assess {{firm}}.",
        "parameters": [{"name": "firm", "description": "A, B", "default": ""}],
    }
    plan["steps"][3]["no_attachments"] = True
    design = team_file.from_dict(plan)
    for name, data in {
        "a.yaml": team_file.dumps(design, "yaml").encode(),
        "a.xlsx": team_tables.to_xlsx(design),
    }.items():
        assert importing.load([(name, data)]) == design
    assert importing.load([("a.csv", team_tables.to_csv(design, "plan"))], design.but(steps=())) == design


def test_the_planner_drafts_them(studio, model):
    scope = {
        "id": "Scope it",
        "instruction": "List.",
        "agents": ["Writer"],
        "fields": [{"name": "risks", "type": "list"}],
        "when": None,
    }
    study = {"id": "study", "instruction": "Study.", "agents": ["Writer"], "for_each": "Scope it.risks", "fields": None}
    model.plan = {"steps": [scope, study]}
    steps = studio.draft("Assess it.", effort="quick")["steps"]
    assert (steps[0]["fields"], steps[1]["for_each"], steps[1]["needs"]) == (
        {"risks": "list"},
        "scope-it.risks",
        ["scope-it"],
    )


@pytest.mark.parametrize("source", ["attachments", "parts"])
def test_a_step_over_no_attachments_is_refused_before_any_call(studio, endpoint, source):
    with pytest.raises(BadInput, match="goes through the attachments, and gets none"):
        studio.run(team=over(source))
    assert (endpoint.requests, studio.runs()) == ([], [])


def test_a_drafted_step_over_no_attachments_leaves_the_run_unverified(studio, model):
    model.plan = {"steps": [PLAN[0] | {"for_each": "attachments"}, PLAN[2] | {"needs": ["facts"]}]}
    report = studio.run("Write a note.")
    assert (report["status"], report["verified"]) == ("done", False)
    assert report["warnings"][-1:] == ["The step 'Gather facts' goes through the attachments, and there were none."]


def test_an_edited_item_is_called_written_by_the_person_everywhere(studio, actions, listing):
    first = studio.run(team=supplier("standard"))

    second = studio.resume(actions.steering.edit_output(first["id"], items(first)[1]["id"], "Mine."))

    assert second["steps"][1]["verdict"] == "edited"
    assert "1 output written by you" in actions.exports.html(second["id"])
    assert actions.runs.labels([actions.runs.find(second["id"])]) == {
        second["id"]: "Run 2: your output for an item of 'study'"
    }


def test_leaving_an_item_out_keeps_the_marks_on_the_figures_of_the_others(studio, actions, model, tmp_path):
    plan = team({"read": ""})
    plan["steps"][0]["for_each"], model.draft = "attachments", "It costs 4321."
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"Offer {name}.")
    first = studio.run(team=plan, attach=[tmp_path / "a.txt", tmp_path / "b.txt"])

    second = studio.resume(actions.steering.leave_out(first["id"], [items(first, 0)[0]["id"]]))

    assert first["figures_to_check"] == second["figures_to_check"] == ["4321"]
    assert actions.runs.labels([actions.runs.find(second["id"])]) == {second["id"]: "Run 2: an item of 'read' left out"}


def test_a_step_is_told_the_fields_of_an_input_that_comes_after_many_without_any(studio, model, endpoint):
    plan = team(dict.fromkeys("abcdefghi", "") | {"last": " ".join("abcdefghi")})
    plan["steps"][8]["fields"], model.fields = {"total": "number"}, {"total": 77}
    studio.run(team=plan)
    assert '{"total": 77' in prompt(asked(endpoint, "draft", "last")[0])
