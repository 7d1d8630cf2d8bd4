"""What keeps a small model on course, in the team's work and in its plan."""

import pytest

from support.endpoint import Say, in_turn
from support.model import PLAN, TEAM, prompt
from support.teams import asked, for_step, team


def test_a_step_that_must_save_a_file_gets_the_tool(studio, model):
    model.plan = {"steps": [*PLAN[:-1], PLAN[-1] | {"checks": {"files": ["memo.md"]}}]}
    assert [agent["tools"] for agent in studio.draft("Write memo.md.")["agents"]] == [[], ["write_file"]]


def test_a_figure_that_failed_code_never_gave_sends_the_draft_back(studio, model):
    fails, works = (Say(tool_calls=[("run_python", {"code": code})]) for code in ("print(total)", "print(64265)"))
    model.draft = in_turn(fails, "It is 1234567.", works, "It is 64265.")
    report = studio.run(team=team({"a": ""}, "standard", tools=["run_python"]))
    assert (report["result"], report["verified"]) == ("It is 64265.", True)
    model.draft = in_turn(fails, "It is 1234567.")
    report = studio.run(team=team({"a": ""}, "standard", tools=["run_python"]))
    assert not report["verified"]
    assert "It gives 1234567, which nothing has worked out" in report["warnings"][0]


def test_on_a_table_it_is_offered_code_and_told_its_own_decision(small, studio, model, endpoint, tmp_path):
    (file := tmp_path / "a.csv").write_text("name,units\n" + "lamp,3\n" * 20_000)
    model.next_action = in_turn(*[{"thought": "Add them.", "action": "run_python"}] * 2, {"action": "answer"})
    model.code = in_turn("```python\nprint(total)\n```", "```python\nprint(1)\n```")
    plan = team({"a": "", "b": "a"}, tools=["run_python", "search_attachments"])
    plan["steps"][0] |= {"agents": ["Reader"]}
    plan["agents"].append({"name": "Reader"})
    model.next_action = for_step("b", model.next_action)
    studio.run(team=plan, attach=[file])
    assert "- search_attachments" not in prompt(asked(endpoint, "next_action", "b")[0])
    first, second = map(prompt, asked(endpoint, "code"))
    assert ["You have decided: Add them." in first, "code failed" in first, "code failed" in second] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("reply", "output"),
    [
        ("Notes: It is paid.\n\nOutput: None.", "None."),
        ("**Notes:** One.\n**Output:**\nNotes: One.\nOutput:\nAB-1", "AB-1"),
        ("Notes: Code.\nOutput: Run it.\nOutput: 3", "Run it.\nOutput: 3"),
        ("Notes: Two.\nOutput:\n* one\n* two", "* one\n* two"),
        ("Notes: One.\nOutput: **Acme** owes 5", "**Acme** owes 5"),
        ("It prints this.\nOutput: 3", "It prints this.\nOutput: 3"),
        ("Notes: nothing more.", "Notes: nothing more."),
    ],
)
def test_notes_on_an_attachment_stay_out_of_the_output(small, studio, model, endpoint, tmp_path, reply, output):
    (file := tmp_path / "a.txt").write_text("A text.")
    model.draft, reading = reply, team({"a": ""})
    reading["steps"][0]["for_each"] = "attachments"
    assert studio.run(team=reading, attach=[file])["steps"][0]["items"][0]["output"] == output
    assert 'Begin with "Notes:"' in prompt(endpoint.requests[-1])


def test_a_text_file_that_is_checked_is_asked_for_at_once(small, studio, endpoint):
    saving = team({"a": ""}, tools=["write_file"])
    saving["steps"][0]["checks"] = {"files": ["memo.md"]}
    assert studio.run(team=saving)["files"] == ["memo.md"]
    assert [body.purpose for body in endpoint.requests] == ["code", "next_action", "draft"]


def test_it_may_not_answer_before_it_has_tried_to_make_the_file_that_is_checked(small, studio, model, endpoint):
    model.next_action = in_turn({"action": "run_python"}, {"action": "answer"})
    model.code = "import docx; docx.Document().save('memo.docx')"
    saving = team({"a": ""}, tools=["write_file", "run_python"])
    saving["steps"][0]["checks"] = {"files": ["memo.docx"]}
    studio.run(team=saving)
    told = [("- answer:" in text, "Still to be saved" in text) for text in map(prompt, asked(endpoint, "next_action"))]
    assert told == [(False, True), (True, False)]


@pytest.mark.parametrize(
    ("checks", "advice"),
    [
        ({"min_words": 80, "max_words": 100}, "40 words longer"),
        ({"min_words": 100}, "70 words longer"),
        ({"max_words": 30}, "26 words shorter"),
        ({"max_words": 60, "excludes": ["word"]}, 'Wherever it has "word", put another word.'),
    ],
)
def test_the_next_draft_is_told_last_what_failed(studio, model, endpoint, checks, advice):
    model.draft, limited = "word " * 50, team({"a": ""}, step_rounds=2)
    limited["steps"][0]["checks"] = checks
    studio.run(team=limited)
    assert advice in prompt(asked(endpoint, "draft")[1]).splitlines()[-1]


def test_a_figure_that_is_misused_or_in_no_source_is_edited_out_of_its_sentence(
    small, studio, model, endpoint, tmp_path
):
    (file := tmp_path / "a.md").write_text(
        "| Area | Trips |\n| --- | --- |\n| Port | 84 |\n# Costs\nA workshop: 9,000."
    )
    model.draft = "Port had 84 trips. Open it for 9,000 trips. It is 84% of all."
    model.edit = lambda body: "Open it for 9,000." if "Open it" in prompt(body) else "It is most of all."

    report = studio.run(team=team({"a": ""}, "standard"), attach=[file])

    assert (report["result"], report["verified"]) == ("Port had 84 trips. Open it for 9,000. It is most of all.", True)
    model.edit = None
    report = studio.run(team=team({"a": ""}, "standard"), attach=[file])
    assert not report["verified"]
    assert (
        'It gives "9,000 trips", and the attachments have that figure only here: "A workshop: 9,000."'
        in report["warnings"][0]
    )


def test_code_ends_with_its_block(small, studio, model, endpoint):
    model.next_action, model.code = in_turn({"action": "run_python"}, None), "Here:\n```python\nprint(6 * 7)"
    studio.run(team=team({"a": ""}, tools=["run_python"]))
    assert (asked(endpoint, "code")[0]["stop"], "Result: 42" in prompt(asked(endpoint, "draft")[0])) == (
        "\n```\n",
        True,
    )


def test_each_criterion_is_judged_in_a_reply_of_its_own(small, studio, model, endpoint):
    def judge(body):
        form = body["response_format"]["json_schema"]["schema"]["properties"]
        (criterion,) = form["criteria"]["items"]["properties"]["criterion"]["enum"]
        state = "met" if "price" in criterion else "missing"
        return {"criteria": [{"criterion": criterion, "quote": "It costs ten.", "state": state}], "verdict": "pass"}

    plan = team({"a": ""}, "standard")
    plan["steps"][0]["criteria"] = ["It names a date.", "It gives the price."]
    model.draft, model.verdict = "It costs ten.", judge

    report = studio.run(team=plan, settings={"step_rounds": 1})

    assert ([one["met"] for one in report["steps"][0]["criteria"]], report["verified"]) == ([False, True], False)
    assert len(asked(endpoint, "verdict")) == 2


def test_an_edit_stops_before_the_model_s_second_thoughts(small, studio, model, endpoint):
    plan = team({"a": ""}, "standard")
    plan["steps"][0]["checks"] = {"excludes": ["very"]}
    model.draft, model.edit = "It is very late.", "It is late."
    assert studio.run(team=plan)["result"] == "It is late."
    assert asked(endpoint, "edit")[0]["stop"] in ("\n\n", ["\n\n"])


def test_an_edit_that_loses_most_words_is_refused(small, studio, model):
    plan = team({"a": ""}, "standard")
    plan["steps"][0]["checks"] = {"excludes": [","]}
    model.draft, model.edit = "As it fell, the cat ran.", in_turn("Asitfellthecatran.", "The cat ran as it fell.")
    assert studio.run(team=plan)["result"] == "The cat ran as it fell."


def test_work_is_not_redone_when_only_the_observer_s_quote_is_missing(small, studio, model, endpoint):
    plan = team({"a": ""}, "standard")
    plan["steps"][0]["criteria"] = ["It is polite."]
    model.verdict = {"criteria": [{"criterion": "It is polite.", "quote": "", "state": "met"}], "verdict": "pass"}

    report = studio.run(team=plan)

    assert (report["verified"], [body.purpose for body in endpoint.requests]) == (False, ["draft", "verdict"])
    assert "did not show where" in report["warnings"][0]


def test_figures_of_a_short_table_come_from_two_programs_that_are_told_how_to_load_it(
    small, studio, model, endpoint, tmp_path
):
    (file := tmp_path / "a.csv").write_text("Prices\n\nitem;price\ntea;1,50\nbun;2,25\n")
    model.team = {"agents": TEAM[:1], "only_step": {"title": "Sum", "instruction": "Add them."}}
    model.next_action, model.draft = {"action": "run_python"}, "It is 3.75."

    def code(body):
        loading = prompt(body).split("exactly this line: ")[1].splitlines()[0]
        return f"```python\nimport pandas as pd\n{loading}\nprint(df.price.sum())\n```"

    model.code = code

    assert studio.run("What do they cost together?", attach=[file])["verified"]
    assert len(asked(endpoint, "code")) == 2
    assert "3.75\nExit status 0." in prompt(asked(endpoint, "draft")[-1])


def test_programs_agree_though_one_prints_its_figure_twice(small, studio, model, endpoint, tmp_path):
    (file := tmp_path / "a.csv").write_text("name,units\n" + "lamp,3\n" * 20_000)
    total = "total = open('attachments/a.csv').read().count('3') * 3"
    model.code = in_turn(*(f"```python\n{total}\nprint({printed})\n```" for printed in ("total", "total, total")))
    model.draft = "It is 60000."
    report = studio.run(team=team({"a": ""}, "standard", tools=["run_python"]), attach=[file])
    assert (report["verified"], len(asked(endpoint, "code"))) == (True, 2)
