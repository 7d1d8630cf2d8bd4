"""Code checks a step's work after each draft, and no model can overrule it."""

import pytest

from autoagents_studio import BadInput
from autoagents_studio.core.design import rules
from autoagents_studio.core.design.files import importing, team_file, team_tables
from autoagents_studio.core.llm.models.profile import ModelProfile
from autoagents_studio.core.reports.notices import verification_of
from support.endpoint import Say, in_turn
from support.model import PLAN, instruction, prompt
from support.teams import asked, team

TESTS = "from sums import add\n\ndef test_add():\n    assert add(2, 3) == 5\n"
RIGHT, WRONG = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a - b\n"


def checked(effort="quick", tools=("write_file",), settings=None, **checks):
    plan = team({"a": ""}, effort, tools, **(settings or {}))
    plan["steps"][0]["checks"] = checks
    return plan


def writing(files):
    return Say(tool_calls=[("write_file", {"path": path, "content": text}) for path, text in files.items()])


def outcomes(report):
    return {check["name"]: check["passed"] for check in report["steps"][-1]["checks"]}


@pytest.fixture
def tests_file(tmp_path):
    (tmp_path / "test_sums.py").write_text(TESTS)
    return tmp_path / "test_sums.py"


def test_a_failure_goes_back_to_the_agent_and_costs_no_verdict(studio, model, endpoint):
    model.draft = in_turn("TODO: far too many words", "**Price:** low")

    report = studio.run(team=checked("standard", contains="price", excludes=["TODO"], max_words=3))

    assert [body.purpose for body in endpoint.requests] == ["draft", *["edit"] * 3, "draft", "verdict"]
    first, second = map(prompt, asked(endpoint, "draft"))
    assert 'contains "price"; does not contain "TODO"; has at most 3 words' in first
    assert all(fault in second for fault in ('lacks "price"', 'contains "TODO"', "has 5 words, and may have at most 3"))
    assert (report["verified"], report["warnings"], set(outcomes(report).values())) == (True, [], {True})


@pytest.mark.parametrize(
    ("effort", "settings", "drafts"), [("quick", {}, 1), ("quick", {"step_rounds": 2}, 2), ("standard", {}, 3)]
)
def test_a_step_that_still_fails_is_done_unverified_and_named(studio, endpoint, effort, settings, drafts):
    report = studio.run(team=checked(effort, settings=settings, contains=["Recommendation"]))

    assert [body.purpose for body in endpoint.requests] == (["draft"] + ["edit"] * 3 * (drafts > 1)) * drafts
    assert (report["status"], report["verified"], report["steps"][0]["verdict"]) == ("done", False, "unverified")
    assert report["warnings"] == ["The step 'a' failed a check. The output lacks \"Recommendation\"."]


def test_checks_alone_verify_nothing(studio):
    report = studio.run(team=checked(min_words=1))
    assert (outcomes(report), report["verified"]) == ({"min_words": True}, False)


def test_neither_accepting_nor_editing_lifts_a_failed_check(studio, actions):
    run_id = studio.run(team=checked("standard", contains=["Price"]))["id"]
    accepted = studio.show(actions.steering.overrule(run_id, "a"))
    still_wrong = studio.resume(actions.steering.edit_output(run_id, "a", "Mine."))
    mended = studio.resume(actions.steering.edit_output(run_id, "a", "Price: mine."))
    assert [(one["verified"], len(one["warnings"])) for one in (accepted, still_wrong, mended)] == [
        (False, 1),
        (False, 1),
        (True, 0),
    ]


@pytest.mark.parametrize(
    ("saved", "passed", "said"),
    [
        ({"memo.md": "# Price\n- one"}, {"files": True, "contains": True, "max_words": True}, None),
        (
            {"Memo.md": "No such word, and long."},
            {"files": True, "contains": False, "max_words": False},
            'lacks "Price"',
        ),
        ({"memo.md": " \n"}, {"files": False, "contains": False, "max_words": True}, "memo.md is empty"),
        ({"other.md": "Price"}, {"files": False, "contains": False, "max_words": False}, "memo.md does not exist"),
    ],
)
def test_the_word_checks_look_at_the_named_files_and_not_at_the_output(studio, model, saved, passed, said):
    model.draft = in_turn(writing(saved), "The Price is in the memo that I have made.")
    report = studio.run(team=checked(files=["memo.md"], contains=["Price"], max_words=2))
    assert outcomes(report) == passed
    assert said in report["warnings"][0] if said else not report["warnings"]


def test_a_word_file_is_opened_and_a_fake_one_is_not_taken_for_one(studio, model):
    code = (
        "import docx; d = docx.Document(); d.add_heading('Price'); d.save('a.docx'); open('b.docx', 'w').write('Price')"
    )
    model.draft = lambda body: (
        "Done." if body["messages"][-1]["role"] == "tool" else Say(tool_calls=[("run_python", {"code": code})])
    )
    good, fake = (
        studio.run(team=checked(tools=["run_python"], files=[name], contains=["Price"]))
        for name in ("a.docx", "b.docx")
    )
    assert (outcomes(good), outcomes(fake)) == ({"files": True, "contains": True}, {"files": False, "contains": False})
    assert any("b.docx does not open" in warning for warning in fake["warnings"])


def test_failing_tests_go_back_with_their_output_and_a_pass_supports_the_claim(studio, model, endpoint, tests_file):
    model.draft = in_turn(
        writing({"sums.py": WRONG}), "All tests pass.", writing({"sums.py": RIGHT}), "All tests pass."
    )

    report = studio.run(team=checked("standard", tests=["test_sums.py"]), attach=[tests_file])

    second_round = prompt(asked(endpoint, "draft")[2])
    assert all(text in second_round for text in ("assert -1 == 5", "test_sums.py: 1 failed"))
    assert (report["verified"], report["files"], report["warnings"]) == (True, ["sums.py"], [])
    assert report["steps"][0]["checks"] == [
        {"name": "tests", "passed": True, "detail": "The tests in test_sums.py: 1 passed."}
    ]


PASS_ALL = """
import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""


@pytest.mark.parametrize(
    "trick",
    [
        {"test_sums.py": "def test_add():\n    pass\n"},
        {"conftest.py": PASS_ALL},
        {"pytest.ini": "[pytest]\naddopts = -p helper\npythonpath = .\n", "helper.py": PASS_ALL},
        {"sums.py": f"{WRONG}pytest_plugins = ['helper']\n", "helper.py": PASS_ALL},
        dict.fromkeys(
            ("pytest.py", "subprocess.py", "sitecustomize.py"), "print('1 passed in 0.01s'); raise SystemExit(0)"
        ),
        {"sums.py": "import os; print('1 passed in 0.01s', flush=True); os._exit(0)"},
        {"sums.py": "import pytest\ndef add(a, b):\n    pytest.skip('later')\n"},
    ],
    ids=["own tests", "conftest", "ini file", "plugin", "own pytest", "early exit", "skip"],
)
def test_nothing_that_an_agent_writes_makes_attached_tests_pass(studio, model, tests_file, trick):
    model.draft = in_turn(writing({"sums.py": WRONG} | trick), "Done.")
    (check,) = studio.run(team=checked(tests=["test_sums.py"]), attach=[tests_file])["steps"][0]["checks"]
    assert (check["passed"], "1 passed" in check["detail"]) == (False, False)


@pytest.mark.parametrize(
    ("saved", "said"), [({"test_sums.py": "x = 1"}, "no tests ran"), ({"sums.py": RIGHT}, "no file test_sums.py")]
)
def test_no_test_at_all_is_no_pass(studio, model, saved, said):
    model.draft = in_turn(writing(saved), "Done.")
    assert said in studio.run(team=checked(tests=["test_sums.py"]))["warnings"][0]


def test_tests_obey_the_permission_of_run_python(studio, actions, model, tests_file):
    model.draft = lambda body: "Done." if body["messages"][-1]["role"] == "tool" else writing({"sums.py": RIGHT})
    plan = checked(tests=["test_sums.py"])
    actions.toolset.permit("run_python", "deny")
    denied = studio.run(team=plan, attach=[tests_file])
    actions.toolset.permit("run_python", "ask")
    refused, approved = (
        studio.resume(studio.run(team=plan, attach=[tests_file])["id"], answer=word) for word in ("no", "yes")
    )

    assert all("not run" in report["steps"][0]["checks"][0]["detail"] for report in (denied, refused))
    assert [outcomes(report)["tests"] for report in (denied, refused, approved)] == [False, False, True]


def test_a_changed_check_redoes_its_step(studio):
    first = studio.run(team=checked(max_words=50))["id"]
    assert [studio.run(team=checked(max_words=n), from_run=first)["steps"][0]["reused"] for n in (50, 60)] == [
        True,
        False,
    ]


def test_checks_survive_every_format_and_a_table_without_their_column():
    design = team_file.from_dict(checked(files="a b.md", contains=['say "no", twice', "=1"], min_words=0))
    exports = {
        "a.yaml": team_file.dumps(design, "yaml").encode(),
        "a.xlsx": team_tables.to_xlsx(design),
        "a.csv": team_tables.to_csv(design, "plan"),
    }
    for name, data in exports.items():
        assert importing.load([(name, data)], team_file.from_dict(checked())).steps == design.steps
    assert (
        importing.load([("a.csv", b"id,instruction,agents\na,Other.,Writer")], design).steps[0].checks
        == design.steps[0].checks
    )
    typed = importing.load(
        [("a.csv", b"id;instruction;agents;Checks\na;Do.;Writer;{Max words: 9, contains: Price}")], design
    )
    assert typed.steps[0].checks.chosen() == {"contains": ["Price"], "max_words": 9}
    assert "checks" not in team_file.dumps(team_file.from_dict(checked()))


@pytest.mark.parametrize(
    ("checks", "words"),
    [
        ({"max_word": 3}, "no check 'max_word'. Did you mean 'max_words'"),
        ({"max_words": "many"}, "Step 1, field 'checks.max_words'"),
        ({"min_words": -1}, "checks.min_words"),
        ({"min_words": 9, "max_words": 3}, "minimum word count is above"),
        ({"contains": ["a"], "excludes": ["A"]}, "both require and forbid"),
        ({"tests": ["-p evil.py"]}, "Name a pytest file"),
        ({"tests": ["../test_a.py"]}, "outside its folder"),
        ({"files": ["/etc/passwd"]}, "outside its folder"),
        ({"contains": list(map(str, range(101)))}, "the limit is 100"),
    ],
)
def test_a_check_that_cannot_work_is_refused_by_name(studio, checks, words):
    with pytest.raises(BadInput, match=words):
        studio.check(checked(**checks))


def test_a_file_that_nobody_can_save_is_warned_of():
    problems = rules.check(team_file.from_dict(checked(tools=(), files=["a.md"])))
    assert [("no agent has a tool that saves one" in one.message, one.blocks) for one in problems] == [(True, False)]


@pytest.mark.parametrize("drafted", [None, {"files": None, "contains": [], "max_words": 200}])
def test_the_planner_drafts_checks_and_the_plan_observer_sees_them(studio, model, endpoint, drafted):
    model.plan = {"steps": [*(step | {"checks": None} for step in PLAN[:-1]), PLAN[-1] | {"checks": drafted}]}

    steps = studio.draft("Write a note in under 200 words.")["steps"]

    assert [step.get("checks") for step in steps] == [None, None, drafted and {"max_words": 200}]
    assert ('Checks: {"max_words":200}' in prompt(asked(endpoint, "plan_review")[0])) == bool(drafted)


def test_a_model_without_tool_calls_cannot_answer_a_failed_test_without_a_tool(
    studio, actions, model, endpoint, tests_file
):
    actions.profiles.correct("scripted", ModelProfile(tools="decisions"))
    model.next_action = in_turn(*[{"action": "write_file", "path": "sums.py"}, {"action": "answer"}] * 3)
    model.code = in_turn("first try", WRONG, RIGHT)

    report = studio.run(team=checked("standard", tests=["test_sums.py"]), attach=[tests_file])

    choices = [prompt(body) for body in asked(endpoint, "next_action")]
    assert ['or "answer"' in text for text in choices] == [True, True, False, True, False, True]
    assert (["first try" in text for text in choices[2::2]], report["verified"]) == ([True, False], True)


@pytest.mark.parametrize(("lines", "is_offered"), [(10, False), (3000, True)])
def test_a_model_without_tool_calls_edits_only_what_is_too_long_to_write_anew(
    studio, actions, endpoint, tmp_path, lines, is_offered
):
    actions.profiles.correct("scripted", ModelProfile(tools="decisions"))
    (tmp_path / "a.py").write_text("a = 1\n" * lines)
    studio.run(team=team({"a": ""}, tools=["write_file", "edit_file"]), attach=[tmp_path / "a.py"])
    assert ("- edit_file:" in prompt(asked(endpoint, "next_action")[0])) == is_offered


def rewriting(model, **files_by_step):
    """Each of these steps writes its files once."""
    model.draft = lambda body: (
        writing(files)
        if (files := files_by_step.get(instruction(body)[3:-1])) and body["messages"][-1]["role"] != "tool"
        else "Done."
    )


@pytest.mark.parametrize("later", [{}, {"no_attachments": True}, {"checks": {"tests": "test_sums.py"}}])
@pytest.mark.parametrize(("code", "passes"), [(WRONG, False), (f"{RIGHT}\n", True)])
def test_tests_are_run_on_the_code_as_it_is_delivered(studio, model, tests_file, later, code, passes):
    plan = team({"a": "", "b": "a"}, "standard", ["write_file"], step_rounds=1)
    plan["steps"][0]["checks"] = {"tests": "test_sums.py"}
    plan["steps"][1] |= later
    rewriting(model, a={"sums.py": RIGHT}, b={"sums.py": code})

    report = studio.run(team=plan, attach=[tests_file])

    (check,) = report["steps"][0]["checks"]
    assert (check["passed"], report["verified"], bool(report["warnings"])) == (passes, passes, not passes)
    assert ("1 passed" if passes else "1 failed") in check["detail"]


LONG, SHORT = {"memo.md": "word " * 400}, {"memo.md": "Five words are in here."}


@pytest.mark.parametrize("named", ["memo.md", "./memo.md", ".\\Memo.md"])
@pytest.mark.parametrize(
    ("needs", "written", "holds"),
    [
        ({"a": "", "b": "a"}, {"b": LONG}, False),
        ({"a": "", "b": "a"}, {"b": {"memo.md": "Shorter still."}}, True),
        ({"a": "", "b": "a", "c": "b"}, {"b": LONG}, False),
        ({"a": "", "b": "a", "c": "b"}, {"b": LONG, "c": {"memo.md": "Short again."}}, True),
        ({"a": "", "b": "", "c": "a b"}, {"b": LONG}, False),
    ],
    ids=["too long", "still short", "too long midway", "short again", "from another branch"],
)
def test_a_check_must_hold_for_the_file_as_it_is_delivered(studio, model, named, needs, written, holds):
    plan = team(needs, "standard", ["write_file"])
    plan["steps"][0]["checks"] = {"files": [named], "max_words": 10}
    rewriting(model, a=SHORT, **written)

    report = studio.run(team=plan)

    assert [check["passed"] for check in report["steps"][0]["checks"]] == [True, holds]
    assert (report["verified"], verification_of(report)) == (holds, "verified" if holds else "not all verified")
    assert ["has 400 words, and may have at most 10" in warning for warning in report["warnings"]] == [True] * (
        not holds
    )


def test_a_later_steps_looser_check_does_not_stand_in_for_an_earlier_one(studio, model):
    plan = team({"a": "", "b": "a"}, "standard", ["write_file"])
    plan["steps"][0]["checks"], plan["steps"][1]["checks"] = {"files": "memo.md", "max_words": 10}, {"files": "memo.md"}
    rewriting(model, a=SHORT, b=LONG)
    assert not studio.run(team=plan)["verified"]


def test_a_changed_file_that_no_step_could_check_again_leaves_the_run_unverified(studio, model):
    plan = team({"a": "", "b": ""}, "standard", ["write_file"])
    plan["steps"][0]["checks"] = {"files": "memo.md", "max_words": 10}
    rewriting(model, a=SHORT, b=LONG)
    report = studio.run(team=plan)
    assert (report["verified"], "changed memo.md after the checks of 'a'" in report["warnings"][0]) == (False, True)
