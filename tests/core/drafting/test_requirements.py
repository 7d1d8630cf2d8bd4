"""Checks and criteria come from the task, by quotation."""

import pytest

from support.model import PLAN, TEAM
from support.teams import asked

ONLY_STEP = {"title": "The text", "instruction": "Write it.", "expected_output": "The text."}


@pytest.fixture
def run(studio, model):
    def run(task, *requirements, **options):
        listed = [dict(zip(("quote", "kind", "value"), one, strict=False)) for one in requirements]
        model.team = {"agents": TEAM[1:], "requirements": listed, "only_step": ONLY_STEP}
        return studio.run(task, **{"effort": "quick"} | options)

    return run


def last_step(report):
    step = report["design"]["steps"][-1]
    return step.get("checks", {}), step.get("criteria", [])


@pytest.mark.parametrize(
    ("task", "requirements", "checks"),
    [
        ("Höchstens 1.200 Wörter.", [("Höchstens 1.200 Wörter", "max_words", "1200")], {"max_words": 1200}),
        ("Under 200 words.", [("under 200 words", "max_words", "199")], {"max_words": 199}),
        (
            "Zwischen 80 und 100 Wörter.",
            [("80 und 100 Wörter", "about_words", "80")],
            {"min_words": 80, "max_words": 100},
        ),
        ("Cut it from 500 to 200 words.", [("from 500 to 200 words", "max_words", "200")], {"max_words": 200}),
        ("A 500-word essay.", [("500-word", "about_words", "500")], {"min_words": 400, "max_words": 600}),
        (
            'Use "river". Do without any commas.',
            [("use river", "contains", '"river"'), ("no commas", "excludes", ",")],
            {"contains": ["river"], "excludes": [","]},
        ),
        ("Sag nie „billig“.", [("avoid billig", "excludes", "billig")], {"excludes": ["billig"]}),
        ("Save it as memo.md.", [("as memo.md", "file", "memo.md")], {"files": ["memo.md"]}),
    ],
)
def test_a_quoted_requirement_becomes_a_check_in_any_language(run, task, requirements, checks):
    assert last_step(run(task, *requirements)) == (checks, [])


def test_an_invented_quote_is_dropped_with_a_note(run):
    report = run(
        "No fewer than 500 words.",
        ("No fewer than 500 words", "min_words", "500"),
        ("No more than 500 words", "max_words", "500"),
        ("Be warm", "other"),
    )
    assert last_step(report) == ({"min_words": 500}, [])
    assert sum("which the task does not say" in warning for warning in report["warnings"]) == 2


@pytest.mark.parametrize(
    ("requirement", "criterion"),
    [
        (("Answer as @mean[value]", "contains", "@mean[value]"), "Answer as @mean[value]"),
        (('where "value" is a number', "contains", "value"), 'where "value" is a number'),
        (("Keep it short", "max_words", "50"), "Keep it short"),
        (("Keep it short", "other", "It is a single line."), "It is a single line."),
        (("Be sure to keep it short", "other"), "Keep it short."),
    ],
)
def test_what_code_cannot_confirm_as_a_check_is_a_criterion(run, requirement, criterion):
    task = 'Answer as @mean[value], where "value" is a number. Keep it short.'
    assert last_step(run(task, requirement)) == ({}, [criterion])


@pytest.mark.parametrize("more", [[], [("sums.py", "file", "sums.py"), ("the attached tests", "tests", "")]])
def test_a_module_is_checked_by_its_attached_tests(run, tmp_path, more):
    (tests := tmp_path / "test_sums.py").write_text("def test_a():\n    import sums\n")
    report = run("Write sums.py for the attached tests.", *more, attach=[tests])
    assert last_step(report) == ({"files": ["sums.py"], "tests": ["test_sums.py"]}, [])


def test_a_limit_that_the_plan_forgot_goes_to_the_last_step_and_an_invented_one_is_dropped(studio, model):
    model.team = {"agents": TEAM, "requirements": [{"quote": "at most 50 words", "kind": "max_words", "value": 50}]}
    model.plan = {"steps": [PLAN[0] | {"checks": {"max_words": 90, "contains": ["Risks", "tea"]}}, *PLAN[1:]]}

    report = studio.run("Write at most 50 words on tea.", effort="quick")

    assert [step.get("checks") for step in report["design"]["steps"]] == [
        {"contains": ["tea"]},
        None,
        {"max_words": 50},
    ]
    assert 'contains "Risks"; has at most 90 words, which nobody asked for' in report["warnings"][0]


def test_a_request_may_set_a_limit_of_its_own(studio, actions, model):
    design = actions.runs.reopen(studio.run("Write a note.", effort="quick")["id"])
    model.request = {"steps": [{"id": "text", "checks": {"max_words": 70, "min_words": 30}}]}

    actions.headless.wait(actions.reviews.request(design, "Keep it to 70 words."))

    assert actions.proposals.waiting(design).design.result_step.checks.chosen() == {"max_words": 70}


def test_a_small_task_is_drafted_in_one_call(run, endpoint):
    assert run("Write a note.", effort="standard")["verified"]
    assert [body.purpose for body in endpoint.requests] == ["team", "draft", "verdict"]


@pytest.mark.parametrize("options", [{"effort": "thorough"}, {"effort": "standard", "settings": {"review_rounds": 1}}])
def test_a_review_that_was_chosen_still_takes_place(run, endpoint, options):
    run("Write a note.", **options)
    assert len(asked(endpoint, "plan_review")) == 1


def test_two_experts_get_a_plan_of_their_own(studio, model):
    model.team = {"agents": TEAM, "only_step": ONLY_STEP}
    assert len(studio.draft("Write a note.")["steps"]) == len(PLAN)


@pytest.fixture
def run_small(small, studio, model):
    def run(task, **demands):
        model.team = {"agents": TEAM[1:], "demands": demands, "only_step": ONLY_STEP}
        return studio.run(task, effort="quick")

    return run


def length(quote, unit="words", bound="at most"):
    return {"length": [{"quote": quote, "unit": unit, "bound": bound}]}


def ban(quote, text):
    return {"must_not_use": [{"quote": quote, "text": text}]}


@pytest.mark.parametrize(
    ("task", "demands", "checks", "criteria"),
    [
        ("Write at most 3 sentences.", length("at most 3 sentences", "sentences"), {}, ["at most 3 sentences"]),
        ("Write 90 words or more.", length("90 words or more", bound="at least"), {"min_words": 90}, []),
        ("Sag ab. Höchstens 90 Wörter.", length("in 90 words"), {"max_words": 90}, []),
        (
            "Use the word tea, in a.md.",
            {"must_use": ["tea"], "files": ["a.md"]},
            {"contains": ["tea"], "files": ["a.md"]},
            [],
        ),
        (
            'Write Python. Sort a list. Say "done".',
            {"must_use": ["Python", "list", "done"]},
            {"contains": ["done"]},
            [],
        ),
        ("Greet Ann, and avoid colons.", ban("avoid colons", ":"), {"excludes": [":"]}, []),
        ("Praise tea. Avoid nice.", ban("nice", "nice"), {"excludes": ["nice"]}, []),
        ('Praise tea. Avoid "tea".', ban('Avoid "tea"', "tea"), {"excludes": ["tea"]}, []),
        ("Total the volume. Round the volume.", ban("Round the volume", "volume"), {}, ["Round the volume"]),
        ("1. Greet Ann. Be warm.", {"other": ["Greet Ann", "Be warm"]}, {}, ["Be warm"]),
    ],
)
def test_a_small_model_fills_in_a_list_for_each_kind(run_small, task, demands, checks, criteria):
    assert last_step(run_small(task, **demands)) == (checks, criteria)


def test_keywords_from_all_over_the_task_are_dropped_with_a_note(run_small):
    report = run_small("Use the word tea. Put milk in it too.", must_use=["tea", "milk"])

    assert last_step(report) == ({}, [])
    assert ['a check for "tea", "milk"' in warning for warning in report["warnings"]] == [True]


def test_what_it_copies_from_its_examples_is_dropped_without_a_note(run_small):
    copied = length("at least 300 words", bound="at least") | ban("without exclamation marks", "!")
    report = run_small("Thank our 300 guests.", other=['Start with "Yes" or "No"', "an invented demand"], **copied)

    assert last_step(report) == ({}, [])
    assert ["an invented demand" in warning for warning in report["warnings"]] == [True]
