"""Fields with questions: each value has a quote that code has found."""

import re

import pytest

from autoagents_studio import BadInput
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.design.files import importing, team_file, team_tables
from autoagents_studio.core.llm.models.profile import ModelProfile
from support.contracts import CONTRACTS, FIELDS, asked_for, reader, reviewing, shown, written
from support.documents import pdf
from support.endpoint import in_turn
from support.model import prompt
from support.teams import asked, statuses, team

KIND = {"kind": {"type": "text", "question": "What kind of agreement is it?"}}
FILLER = "Each party keeps its own tools.\n" * 300


@pytest.fixture
def run(studio, model, tmp_path):
    model.fields = reader()
    return lambda plan=None, texts=CONTRACTS, **more: studio.run(
        team=plan or reviewing(), attach=written(tmp_path, texts), **more
    )


def twice(first, second):
    return lambda body: (second if body["messages"][2:] else first)(body)


def evidence(report, name):
    return [row[name] for row in report["steps"][0]["evidence"]]


def test_a_document_costs_one_call_and_each_value_has_its_place(run, endpoint):
    report = run()

    assert [body.purpose for body in endpoint.requests] == ["fields"] * 2
    assert list(asked_for(endpoint.requests[0])["law"]["properties"]) == ["quote", "value"]
    assert report["data"] == [{"law": "Ohio", "fee": 1200}, {"law": "Spain", "fee": None}]
    assert evidence(report, "fee") == [
        {"quote": "fee is $1,200", "attachment": "acme.txt", "page": None, "state": "found"},
        {"quote": None, "attachment": "birch.txt", "page": None, "state": "not_stated"},
    ]
    assert report["steps"][0]["items"][1]["evidence"]["law"]["quote"] == "laws of Spain"
    assert (report["verified"], report["warnings"]) == (True, [])


def test_later_steps_get_the_table_and_its_file(run, actions, endpoint):
    report = run(reviewing(memo=True))
    assert "| acme.txt | Ohio | 1200 |\n| birch.txt | Spain | not stated |" in prompt(asked(endpoint, "draft")[0])
    assert '"acme.txt","Ohio","1200"' in actions.exports.files(report["id"])["terms.csv"].decode()


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("law", {"quote": "governed by the laws of France"}),
        ("law", {"quote": None}),
        ("fee", {"quote": "The fee is $1,700"}),
        ("fee", {"value": 1700}),
        ("fee", {"value": "a lot"}),
    ],
)
def test_a_value_without_proof_is_asked_for_once_more_and_then_marked(run, model, endpoint, field, change):
    model.fields = reader(**{field: change})

    report = run(texts={"acme.txt": CONTRACTS["acme.txt"]})

    assert (report["status"], report["verified"], len(endpoint.requests)) == ("done", False, 2)
    assert evidence(report, field)[0]["state"] == "not_found"
    (warning,) = report["warnings"]
    assert re.search(f"acme.txt.*'{field}'", warning)


def test_a_second_reply_mends_one_answer_and_cannot_spoil_another(run, model):
    model.fields = twice(reader(law={"quote": "laws of Iowa"}), reader(fee={"quote": "invented"}))
    assert run(texts={"acme.txt": CONTRACTS["acme.txt"]})["verified"]


def test_a_quote_may_run_over_a_page_and_has_the_page_where_it_begins(studio, model, tmp_path):
    (file := tmp_path / "a.pdf").write_bytes(pdf("Terms.", "It is governed by the", "laws of Ohio."))
    model.fields = reader(law={"quote": "governed by the laws of Ohio"})
    (law,) = evidence(studio.run(team=reviewing(), attach=[file]), "law")
    assert (law["quote"], law["page"], law["state"]) == ("governed by the laws of Ohio", 2, "found")


@pytest.mark.parametrize(("ending", "is_verified"), [("laws of Ohio", True), ("laws of Iowa", False)])
def test_a_long_document_is_read_in_parts_and_parts_that_disagree_are_a_conflict(
    run, actions, endpoint, ending, is_verified
):
    actions.profiles.correct("scripted", ModelProfile(context_tokens=4096))

    report = run(texts={"long.txt": f"The laws of Ohio.\n{FILLER}The fee is $70.\n{FILLER}The {ending}.\n"})

    assert len(endpoint.requests) > 2
    assert (report["data"], report["verified"]) == ([{"law": "Ohio", "fee": 70}], is_verified)
    assert ("disagree: Ohio; Iowa" in str(report["warnings"])) != is_verified


def test_not_stated_is_said_only_of_a_document_that_was_read_whole(run):
    report = run(texts={"a.html": "<p>The laws of Ohio.</p><p>(not read: page)</p>"})
    assert (evidence(report, "fee")[0]["state"], report["verified"]) == ("not_found", False)


def test_another_column_asks_only_for_that_column(run, endpoint):
    first = run()
    endpoint.requests.clear()

    report = run(reviewing(FIELDS | KIND), from_run=first["id"])

    assert [list(asked_for(body)) for body in endpoint.requests] == [["kind"]] * 2
    assert report["data"][0] == {"law": "Ohio", "fee": 1200, "kind": "Supply"}


def test_a_changed_document_is_asked_again_whole(run, endpoint):
    first = run()
    endpoint.requests.clear()
    run(texts=CONTRACTS | {"birch.txt": "The laws of Peru."}, from_run=first["id"])
    assert [(shown(body), list(asked_for(body))) for body in endpoint.requests] == [
        ("The laws of Peru.", ["law", "fee"])
    ]


def test_a_step_with_a_plain_field_too_drafts_from_its_answers(run, model, endpoint):
    model.fields = lambda body: {"risky": True} if "risky" in asked_for(body) else reader()(body)

    report = run(reviewing(FIELDS | {"risky": "yes_no"}, for_each=""), texts={"acme.txt": CONTRACTS["acme.txt"]})

    assert "| Ohio | 1200 |" in prompt(asked(endpoint, "draft")[0])
    assert report["data"] == {"law": "Ohio", "fee": 1200, "risky": True}
    assert list(report["steps"][0]["evidence"]) == ["law", "fee"]


INVOICES = {
    "reference": {"type": "text", "question": "What is its reference?"},
    "status": {"type": "choice", "choices": ["paid", "unpaid"], "question": "What is its status?"},
}
LEDGER = {"a.txt": "AB-101 is paid.\nAB-102 is unpaid.\n", "b.txt": "CD-201 is lost.\n", "c.txt": "Nothing new.\n"}


def invoices(body):
    def row(line, reference, status):
        stated = status != "lost"
        cells = {"reference": {"quote": line, "value": reference}, "amount": {"quote": None, "value": None}}
        cells["status"] = {"quote": line if stated else None, "value": status.upper() if stated else None}
        return {name: cells[name] for name in asked_for(body)["rows"]["items"]["properties"]}

    limit = int(found[1]) if (found := re.search(r"Stop after (\d+) rows", prompt(body))) else None
    return {"rows": [row(*found) for found in re.findall(r"((\w+-\d+) is (\w+))", shown(body))][:limit]}


def test_rows_are_joined_and_filtered_by_code_and_an_undecided_one_is_warned_of(run, model, endpoint):
    model.fields = invoices

    report = run(reviewing(INVOICES, True, rows="each invoice", keep={"status": "unpaid"}), LEDGER)

    assert re.findall(r"[A-Z]+-\d+", prompt(asked(endpoint, "draft")[0])) == ["AB-102"]
    assert [tuple(row.values()) for row in report["steps"][0]["data"]] == [
        ("AB-101", "paid"),
        ("AB-102", "unpaid"),
        ("CD-201", None),
    ]
    assert len(report["steps"][0]["evidence"]) == 3
    assert report["warnings"] == [
        "The step 'terms: b.txt': a row (CD-201) was not passed on, since its 'status' has no proven value."
    ]


def test_another_filter_or_column_leaves_the_rows_as_they_were_read(run, model, endpoint):
    model.fields = invoices
    first = run(reviewing(INVOICES, rows="each invoice", keep={"status": "unpaid"}), LEDGER)
    paid = run(reviewing(INVOICES, rows="each invoice", keep={"status": "paid"}), LEDGER, from_run=first["id"])
    assert (paid["usage"]["calls"], re.findall(r"\w\w-\d+", paid["result"])) == (0, ["AB-101"])

    endpoint.requests.clear()
    amount = {"amount": {"type": "number", "question": "What is due?"}}
    run(reviewing(INVOICES | amount, rows="each invoice"), LEDGER, from_run=paid["id"])
    asked_of = {shown(body)[:2]: list(asked_for(body)["rows"]["items"]["properties"]) for body in endpoint.requests}
    assert (len(endpoint.requests), asked_of["AB"], asked_of["CD"]) == (3, ["amount"], ["amount"])


def test_a_reference_of_the_same_shape_that_has_no_row_is_asked_about(run, model, endpoint):
    model.fields = lambda body: {"rows": invoices(body)["rows"][:1]}

    report = run(reviewing(INVOICES, rows="each invoice"), {"a.txt": LEDGER["a.txt"]})

    assert shown(endpoint.requests[1]).strip() == "AB-102 is unpaid."
    assert ([row["reference"] for row in report["data"]], report["verified"]) == (["AB-101", "AB-102"], True)


def test_more_rows_than_a_reply_can_hold_are_read_in_smaller_parts(run, model):
    model.fields, lines = invoices, (f"AB-{number} is paid. {'It came by post. ' * 12}\n" for number in range(100, 130))
    plan = reviewing(INVOICES, rows="each invoice") | {"settings": {"output_tokens": 700}}
    report = run(plan, {"a.txt": "".join(lines)})
    assert ([row["reference"] for row in report["data"]], report["verified"]) == (
        [f"AB-{n}" for n in range(100, 130)],
        True,
    )


def test_a_trial_pauses_after_three_items(studio, actions, model, tmp_path, run):
    texts = {f"{number}.txt": f"The laws of Ohio. {number}" for number in range(5)}
    design = actions.inspection.view(run(reviewing(memo=True), texts)["id"]).design

    actions.headless.wait(run_id := actions.runs.start(design, RunOptions(is_trial=True)))

    trial = actions.exports.report(run_id)
    assert (trial["status"], [item["status"] for item in trial["steps"][0]["items"]]) == (
        "paused",
        ["done"] * 3 + ["pending"] * 2,
    )
    assert studio.resume(run_id)["usage"]["calls"] == 5 + 2


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"for_each": "", "no_attachments": True}, "answered from attachments, and it gets none"),
        ({"keep": {"lwa": "Ohio"}}, "Did you mean 'law'"),
        ({"keep": {"fee": "high"}}, "It should be a number"),
        ({"fields": {"law": "choice"}}, "is a choice, and has none"),
        ({"fields": {"law": {"qestion": "Which?"}}}, "Did you mean 'question'"),
        ({"fields": FIELDS | {"risky": "yes_no"}, "rows": "each clause"}, "all or none of them have a question"),
    ],
)
def test_a_table_that_cannot_work_is_refused_before_any_call(run, endpoint, step, message):
    with pytest.raises(BadInput, match=message):
        run(reviewing(**step))
    assert not endpoint.requests


def test_questions_without_any_attachment_are_refused(studio):
    with pytest.raises(BadInput, match="gets none"):
        studio.run(team=reviewing(for_each=""))


def test_a_table_survives_every_kind_of_team_file():
    design = team_file.from_dict(reviewing(INVOICES | {"note": "text"}, keep={"status": "unpaid"}, rows="each invoice"))
    files = [("a.xlsx", team_tables.to_xlsx(design)), ("a.yaml", team_file.dumps(design, "yaml").encode())]
    assert [importing.read([file], None).design.steps for file in files] == [design.steps] * 2
    assert team_file.to_dict(design)["steps"][0]["fields"] == INVOICES | {"note": "text"}


def test_the_planner_drafts_a_table_whose_agent_needs_no_tool(studio, model, tmp_path):
    fields = [{"name": name, **field} for name, field in INVOICES.items()]
    step = {"id": "find", "instruction": "Find.", "agents": ["Writer"], "for_each": "attachments", "fields": fields}
    last = {
        "id": "list",
        "instruction": "List.",
        "agents": ["Writer"],
        "needs": ["find"],
        "fields": fields,
        "rows": "each",
    }
    model.plan = {"steps": [step | {"rows": "each invoice", "keep": {"field": "status", "value": "unpaid"}}, last]}

    drafted = studio.draft("List them.", attach=written(tmp_path, dict.fromkeys(LEDGER, FILLER * 2)), effort="quick")

    find, listing = drafted["steps"]
    assert (find["fields"], find["keep"], drafted["agents"][0]["tools"]) == (INVOICES, {"status": "unpaid"}, [])
    assert not listing.keys() & {"fields", "rows"}


@pytest.mark.parametrize(("then", "steps"), [(None, ["table"]), ("Write a reminder.", ["table", "result"])])
def test_a_small_model_plans_a_table_by_a_short_form(small, studio, model, endpoint, tmp_path, then, steps):
    model.team = {
        "agents": [{"name": "Clerk", "tools": ["search_attachments"]}],
        "requirements": [{"quote": "List them", "kind": "other"}],
    }
    columns = [{"name": "reference", "question": "What is its reference?"}]
    model.table = {
        "table": {
            "kind": "list",
            "thing": "invoice",
            "only": {"wanted": "unpaid", "others": "paid"},
            "columns": columns,
            "then": then,
        }
    }
    model.fields = lambda body: (
        {"rows": [{"reference": one} for one in re.findall(r"\w+-\d+", shown(body))]}
        if "rows" in asked_for(body)
        else {"status": next(iter(re.findall(r"\w*paid", shown(body))), None)}
    )

    report = studio.run("List them.", attach=written(tmp_path, LEDGER), effort="quick")

    assert [step["id"] for step in report["steps"]] == steps
    assert [body.purpose for body in endpoint.requests] == ["team", "table", *["fields"] * 7, *["draft"] * bool(then)]
    assert re.findall(r"[A-Z]+-\d+", report["steps"][0]["output"]) == ["AB-102"]


@pytest.mark.parametrize(
    ("type_", "text", "replies", "value"),
    [
        ("number", "Der Kaufpreis beträgt 12.500 €, die Gebühr 1.234,56 €.", [12.5, 12500], 12500),
        ("number", "Der Kaufpreis beträgt 12.500 €.", ["12.500", 12500], 12500),
        ("number", "It weighs 12.500 kg.", [12.5, 12.5], 12.5),
        ("number", "It is 1.234,56 €.", ["1.234,56 €"], 1234.56),
        ("number", "It states no total.", [None], None),
        ("date", "Due 03/04/2026, signed 25/01/2026.", ["2026-03-04", "2026-04-03"], "2026-04-03"),
        ("date", "Due 3 April 2026.", ["3 April 2026"], "2026-04-03"),
        ("date", "Payable le 3 avril 2026.", ["3 avril 2026", "2026-04-03"], "2026-04-03"),
    ],
)
def test_a_number_or_date_in_any_locale_is_read_rightly_or_asked_for_again(
    studio, model, endpoint, type_, text, replies, value
):
    plan = team({"a": ""})
    plan["steps"][0]["fields"], model.draft = {"it": type_}, text
    model.fields = in_turn(*({"it": reply} for reply in replies))
    assert (studio.run(team=plan)["data"], len(asked(endpoint, "fields"))) == ({"it": value}, len(replies))


def test_a_null_skips_a_step_either_way_with_a_warning_and_a_null_list_is_empty(studio, model):
    plan = team({"a": "", "yes": "a", "no": "a", "each": "a", "end": "yes no each"})
    changes = [
        {"fields": {"legal": "yes_no", "risks": "list"}},
        {"when": "a.legal"},
        {"when": "not a.legal"},
        {"for_each": "a.risks"},
        {},
    ]
    plan["steps"] = [step | change for step, change in zip(plan["steps"], changes, strict=True)]
    model.fields = {"legal": None, "risks": None}

    report = studio.run(team=plan)

    assert list(statuses(report).values()) == ["done", "skipped", "skipped", "done", "done"]
    assert report["warnings"] == [f"The step '{id_}' was skipped, since 'legal' has no value." for id_ in ("yes", "no")]


@pytest.mark.parametrize(
    ("draft", "is_verified"),
    [
        ("It is “governed by the laws of Ohio” [acme.txt].", True),
        ('It is "governed by … Ohio", as it says. [acme.txt]', True),
        ('We call it "the big one". The fee is $1,200 [acme.txt].', True),
        ('It is "governed by the laws of France" [acme.txt].', False),
        ("It is “governed by the laws of Spain” [acme.txt].", False),
    ],
)
def test_a_quotation_before_a_citation_is_looked_for_in_that_file(studio, model, tmp_path, draft, is_verified):
    model.draft = draft
    report = studio.run(team=team({"a": ""}, "standard", step_rounds=1), attach=written(tmp_path))
    assert (report["verified"], "is not in acme.txt" in str(report["warnings"])) == (is_verified, not is_verified)


@pytest.mark.parametrize("rows", ["", "each invoice"])
def test_a_page_that_could_not_be_read_is_never_passed_over(studio, model, tmp_path, rows):
    (file := tmp_path / "a.pdf").write_bytes(pdf("AB-101 is paid.", None))
    model.fields = invoices if rows else {name: {"quote": None, "value": None} for name in INVOICES}
    report = studio.run(team=reviewing(INVOICES, rows=rows), attach=[file])
    assert not report["verified"]
    assert any("Some of the document could not be read" in warning for warning in report["warnings"])
