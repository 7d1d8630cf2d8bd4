"""Cases with parameters, attachments and fields, from a file or saved from a run."""

import io
from zipfile import ZipFile

import openpyxl
import pytest

from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder, Team
from autoagents_studio.core.actions.evaluations.saved_cases import Correction
from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.design.parameters import filled
from autoagents_studio.core.documents.attachments import Upload
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.evals.datasets import own_cases
from autoagents_studio.core.evals.scoring.expectations import score_fields
from autoagents_studio.core.execution.memory.long_term import Result
from autoagents_studio.core.store import blobs
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.core.warnings import WarningCode
from support.model import prompt
from support.teams import asked

FIELDS = {"total": "number", "late": "yes_no"}
TEAM = {
    "task": "Read the invoice of {{firm}}.",
    "parameters": [{"name": "firm"}],
    "agents": [{"name": "Clerk"}],
    "steps": [{"id": "read", "instruction": "Read it.", "agents": ["Clerk"], "fields": FIELDS}],
    "settings": {"effort": "quick"},
}


@pytest.fixture
def teams(actions):
    return [Team("Clerks", actions.headless.checked(TEAM))]


@pytest.fixture
def cases(actions, teams):
    def cases(text, *names):
        attachments = actions.eval_orders.attachments([Upload(name, f"Text of {name}".encode()) for name in names])
        order = EvalOrder("cases", [("cases", text.encode())], teams=teams, attachments=attachments)
        return actions.eval_orders.study(order).cases

    return cases


@pytest.mark.parametrize(
    "text",
    [
        "firm,attachments,total,late\nAcme,a.txt,1,yes\n",
        "Invoices\n\nFIRM*;Attachment;Expected total;Late\nAcme;A.TXT;1;yes\n",
        '{"firm": "Acme", "attachments": ["a.txt"], "total": 1, "late": true}',
        '{"parameters": {"firm": "Acme"}, "attachments": "in/a.txt", "fields": {"Total": 1, "late": true}}',
    ],
)
def test_a_case_gives_values_and_files_and_expects_fields(cases, text):
    (case,) = cases(text, "a.txt", "guide.txt")
    assert (case.task, case.fields) == ("Read the invoice of Acme.", {"total": "1", "late": "yes"})
    assert [item.name for item in case.attachments] == ["guide.txt", "a.txt"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("firm,attachments,total\nAcme,d.txt,1", "names the file 'd.txt', which is not attached"),
        ("firm,late\nAcme,perhaps", "row 2: 'late' is 'perhaps', and should be yes or no"),
        ("firm,total\nAcme,much", "should be one number"),
        ("firm,total\nAcme,3-5", "should be one number"),
        ("firm,Firm*,total\nAcme,Bolt,1", "could be the parameter firm"),
        ("firm,attachments,total\nAcme,2024/b.txt,1", "'2024/b.txt', which is not attached"),
        ("task,total\nRead it.,1", "no value for the team's parameter 'firm'"),
        ("firm,sum\nAcme,1", "or one of the fields total, late"),
    ],
)
def test_a_case_that_cannot_be_run_or_scored_is_refused(cases, text, words):
    with pytest.raises(BadInput, match=words):
        cases(text, "a.txt", "2023/b.txt", "2022/c.txt")


@pytest.mark.parametrize(
    ("wanted", "value", "score"),
    [
        ("$1,500.00", 1500, 100),
        ("15", 5, 0),
        ("-5", 5, 0),
        ("\N{EN DASH}5", -5, 100),
        ("(1,500)", -1500, 100),
        ("$2.5 million", 2_500_000, 100),
        ("2.250", 2.25, 100),
        ("1e-05", 0.00001, 100),
        ("-1 500 kg|7", -1500, 100),
        ("1,200; 3,400", ["1,400", "3,200"], 0),
        ("red|crimson; blue", ["red", "blue"], 100),
        ("Smith, John", ["Smith, John"], 100),
        ("none", [], 100),
        ("a", [], 0),
        ("No", False, 100),
        ("yes", False, 0),
        ("Billing|invoices", "billing.", 100),
        ("billing", "not billing", 0),
        ("b; a", ["A", "b"], 100),
        ("a", ["a", "b"], 50),
    ],
)
def test_a_field_is_compared_as_its_type(wanted, value, score):
    assert score_fields({"x": wanted}, Result(output="", data={"X": value})).score == score


@pytest.mark.parametrize("wanted", ["red, green", "red; green", "red\ngreen"])
def test_a_method_without_the_field_is_held_to_the_same_entries_of_a_list(wanted):
    texts = ("They are green and red.", "Only red.")
    assert [score_fields({"x": wanted}, Result(output=text)).score for text in texts] == [100, 50]


def test_each_run_gets_only_its_own_files_and_is_scored_by_its_fields(actions, teams, begin, ended, endpoint):
    attachments = actions.eval_orders.attachments([Upload(f"{name}.txt", f"Text {name}".encode()) for name in "AB"])
    text = b"firm,attachments,total,late\nAcme,a.txt,1,yes\nBolt,b.txt,2,yes"
    results = ended(begin("cases", [("cases.csv", text)], teams=teams, attachments=attachments))
    assert [(row.score, row.note) for row in results.rows if row.method == "Clerks"] == [
        (100, "Every field is right."),
        (50, "The field 'total' is '1', and should be '2'."),
    ]
    working = [body for body in endpoint.requests if body.purpose != "fields"]
    seen = {("Acme" in prompt(body), "Text A" in prompt(body), "Text B" in prompt(body)) for body in working}
    assert seen == {(True, True, False), (False, False, True)}


def test_equal_answers_score_alike_whether_or_not_the_method_has_fields(teams, begin, ended, model):
    model.draft = model.single = "Yes, it was late, and came to twelve dollars."
    model.fields = lambda body: {"total": 12, "late": True} if "came to twelve dollars" in prompt(body) else None

    results = ended(begin("cases", [("cases.csv", b"firm,total,late\nAcme,12,TRUE\nBolt,12,FALSE")], teams=teams))

    assert [(row.method, row.score) for row in results.rows] == [
        ("standard", 100),
        ("Clerks", 100),
        ("standard", 50),
        ("Clerks", 50),
    ]
    assert [row.calls for row in results.rows if row.method == "standard"] == [1, 1]


def test_a_hidden_case_is_left_out_with_a_warning(actions, teams):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["firm", "total"], ["Acme", 1], ["Bolt", 2]):
        sheet.append(row)
    sheet.row_dimensions[2].hidden = True
    book.save(saved := io.BytesIO())

    study = actions.eval_orders.study(EvalOrder("cases", [("cases.xlsx", saved.getvalue())], teams=teams))

    assert [case.title for case in study.cases] == ["Bolt"]
    assert study.warnings[0] == WarningCode.HIDDEN_ROWS.of(sheet="Sheet", rows="1 row", numbers="2").but(
        file="cases.xlsx"
    )


def test_a_team_that_goes_through_attachments_is_refused_a_case_without_any(actions):
    plan = TEAM | {"steps": [TEAM["steps"][0] | {"for_each": "attachments"}]}
    order = EvalOrder(
        "cases", [("c.csv", b"firm,total\nAcme,1")], teams=[Team("Clerks", actions.headless.checked(plan))]
    )
    with pytest.raises(BadInput, match="goes through the attachments, and gets none"):
        actions.eval_orders.study(order)


def test_a_corrected_run_becomes_a_case_that_outlives_it(
    either_database, actions, teams, begin, ended, endpoint, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(blobs, "LEASE_SECONDS", 0)
    (file := tmp_path / "a.txt").write_text("It comes to 7.")
    run_id = actions.headless.start_run(Order(team=TEAM, parameters={"firm": "Acme"}, attach=[file]), Caps())
    actions.headless.wait(run_id)
    saved = actions.saved_cases
    assert saved.uncorrected(run_id).fields == {"total": "1", "late": "yes"}
    with pytest.raises(BadInput, match="could not be scored"):
        saved.save(run_id, "Invoices", Correction(" ", {"total": ""}))
    saved.save(run_id, "Invoices", Correction("", {"total": "6"}))
    saved.save(run_id, "INVOICES", Correction("Seven in all.", {"total": "7", "late": ""}))
    actions.library.delete_run(run_id)
    assert saved.collections() == {"Invoices": 1}

    model.single = lambda body: {"reasons": "Same.", "score": 10} if "<rubric>" in prompt(body) else None
    results = ended(begin("cases", [], teams=teams, saved_cases=list(saved.cases("Invoices").values())))
    assert (results.rows[-1].score, results.rows[-1].title) == (50, "Acme")
    assert "It comes to 7." in prompt(asked(endpoint, "draft")[-1])
    assert any("Seven in all." in prompt(body) for body in asked(endpoint, "single"))

    ZipFile(io.BytesIO(saved.zip("Invoices"))).extractall(folder := tmp_path / "out")
    orders = actions.eval_orders
    files, attachments = orders.read([folder / "cases.jsonl"], ()), orders.attachments_at([folder / "attachments"])
    ((again,), (case,)) = (
        orders.study(EvalOrder("cases", files, teams=teams, attachments=attachments)).cases,
        results.study.cases,
    )
    assert again.but(attachments=(), title="") == case.but(attachments=(), title="")
    assert [item.original for item in again.attachments] == [item.original for item in case.attachments]


def test_nobody_else_sees_a_persons_cases(studio):
    ann, bob = studio.actions("ann@example.org"), studio.actions("bob@example.org")
    ann.headless.wait(run_id := ann.headless.start_run(Order(team=TEAM, parameters={"firm": "Acme"}), Caps()))
    ann.saved_cases.save(run_id, "Mine", Correction("Right.", {}))
    bob.saved_cases.delete("Mine", run_id)
    assert (bob.saved_cases.collections(), bob.saved_cases.cases("Mine")) == ({}, {})
    assert ann.saved_cases.collections() == {"Mine": 1}


def test_a_field_takes_no_column_that_means_something_else(actions):
    team = actions.headless.checked(
        TEAM | {"steps": [TEAM["steps"][0] | {"fields": {"question": "text", "words": "number"}}]}
    )
    (case,) = own_cases.read("cases", b"question,words,expected words,attachments\nWhy?,because,7,none", [team])
    assert (case.task, case.expected, case.fields, case.attachments) == ("Why?", (("because",),), {"words": "7"}, ())


def test_without_a_task_column_each_team_does_its_own(actions, teams):
    other = Team("Payers", teams[0].design.but(task="Pay {{firm}}."))
    study = actions.eval_orders.study(EvalOrder("cases", [("cases", b"firm,words\nAcme,paid")], teams=[*teams, other]))
    tasks = [filled(study.design_for(study.cases[0], arm)).task for arm in study.arms]
    assert tasks == ["Read the invoice of Acme.", "Read the invoice of Acme.", "Pay Acme."]


def test_a_value_that_only_a_step_has_reaches_the_baseline_too(actions, begin, ended, endpoint):
    step = TEAM["steps"][0] | {"instruction": "Read it in {{language}}."}
    team = actions.headless.checked(TEAM | {"parameters": [{"name": "firm"}, {"name": "language"}], "steps": [step]})
    ended(begin("cases", [("cases.csv", b"firm,language,words\nAcme,Welsh,paid")], teams=[Team("Clerks", team)]))
    (single,) = asked(endpoint, "single")
    assert "Read the invoice of Acme.\n\nlanguage: Welsh" in prompt(single)
    assert "language: Welsh" not in prompt(asked(endpoint, "draft")[0])


def test_a_workbook_of_cases_is_read_as_it_is_shown(teams):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["firm", "words"], [1234, 0.15]):
        sheet.append(row)
    sheet["A2"].number_format, sheet["B2"].number_format = "00000", "0%"
    book.save(saved := io.BytesIO())
    (case,) = own_cases.read("cases.xlsx", saved.getvalue(), [teams[0].design])
    assert (case.values, case.expected) == ({"firm": "01234"}, (("15%",),))
