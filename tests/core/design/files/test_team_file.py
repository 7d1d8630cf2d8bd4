import json

import pytest

from autoagents_studio.core.design import rules
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.files.team_file import from_dict, loads
from autoagents_studio.core.design.settings import Settings
from autoagents_studio.core.errors import BadInput

SMALL = "task: Go\nagents: [{name: A}]\nsteps: [{id: s, instruction: Do, agents: A}]\n"


def test_only_a_few_fields_are_required():
    design = loads(SMALL.encode())
    assert (rules.errors(design), design.steps[0].agents, design.settings) == ([], ("@a",), Settings())


def test_names_match_in_any_case_and_with_stray_spaces(document, design):
    document["steps"][0]["agents"] = [" data  analyst", "DATA ANALYST"]
    document["steps"][1]["needs"] = " Facts"
    document["steps"][2]["Expected Output"] = document["steps"][2].pop("expected_output")
    document["agents"][0]["tools"] = ["Read_File ", "run_python"]
    assert from_dict(document | {"settings": {"Effort": " Standard", "parallel": None}}) == design


@pytest.mark.parametrize("id_", ["no", "1.10", "007", "2026-01-02", "1:30"])
def test_yaml_text_stays_as_typed(id_):
    assert loads(SMALL.replace("id: s", f"id: {id_}").encode()).steps[0].id == id_


def test_a_json_number_stays_as_typed(document):
    assert loads(json.dumps(document).replace('"facts"', "1.10").encode()).steps[1].needs == ("1.10",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_any_unicode_encoding_is_read(document, design, encoding):
    assert loads(json.dumps(document, ensure_ascii=False).encode(encoding)) == design


def test_a_file_copied_from_a_chat_is_read():
    assert loads(f"```yaml\n{SMALL}```\n".encode()) == loads(SMALL.encode())


def test_attachments_keep_their_order_and_a_step_may_name_more(document):
    document["steps"][0]["attachments"] = ["c", "B"]
    design = from_dict(document | {"attachments": ["a", "b"]})
    assert ([item.name for item in design.attachments], design.steps[0].attachments) == (["a", "b", "c"], ("c", "b"))


def test_an_effort_presets_what_is_not_chosen():
    quick = loads(f"{SMALL}settings: {{effort: quick, verify: yes}}".encode()).settings
    assert (quick.review_rounds, quick.chosen()) == (0, {"effort": "quick", "parallel": 8, "verify": True})
    assert Settings(parallel=2).overridden({"effort": "thorough"}) == Settings(effort="thorough", parallel=2)


REFUSED = {
    "": "not a team file",
    "[1, 2]": "not a team file",
    "\0\1\2": "not a team file",
    '{"task":\n oops}': "JSON is broken at line 2",
    '{"task": "a", "task": "b"}': "'task' is given twice",
    '{"task":' * 100_000: "not a team file",
    "task: a\nsteps: b: c": "YAML is broken at line 2",
    "task: " + "[" * 20 + "]" * 20: "nested more deeply",
    "task: " + "[" * 100_000: "nest",
    '// Our team\n{"task": "a"}': "allows no comments",
    "a: &a [x]\nb: [*a, *a]": "Line 2 uses a YAML alias",
    f"{SMALL}---\n{SMALL}": "several documents",
    f"{SMALL}Task: Again": "'task' is given twice",
    f"{SMALL}api_key: k": "unknown field 'api_key'",
    f"{SMALL}format: 2\nnovelty: 1": "has format 2",
    f"{SMALL}settings: {{paralel: 2}}": "no setting 'paralel'. Did you mean 'parallel'",
    f"{SMALL}settings: {{parallel: 0}}": "'parallel' is wrong: it should be at least 1, not '0'",
    SMALL.replace("name: A", "name: A, gaol: x"): "Agent 1 has the unknown field 'gaol'. Did you mean 'goal'",
    SMALL.replace("instruction: Do, ", ""): "Step 1 lacks the field 'instruction'",
    SMALL.replace("Do", "{a: b}"): "Step 1, field 'instruction': it should be text",
    SMALL.replace("{name: A}", "A"): "Agent 1 should be a set of fields",
    SMALL.replace("Go", "x" * 100_001): "100,001 characters, and the limit is 100,000",
    SMALL.replace("{name: A}", "x," * 101): "101 agents, and the limit is 100",
    SMALL.replace("steps: [", "steps: [" + "x," * 1000): "1,001 steps, and the limit is 1,000",
    f"{SMALL}attachments: {list(range(501))}": "501 attachments, and the limit is 500",
    "[" * 5_000_001: "limit of 5 MB",
}


@pytest.mark.parametrize(("text", "message"), REFUSED.items(), ids=list(REFUSED.values()))
def test_a_bad_file_is_refused_with_the_cause(text, message):
    with pytest.raises(BadInput, match=message):
        loads(text.encode())


def test_a_file_at_every_limit_is_read():
    agents = [{"name": f"A{number}"} for number in range(100)]
    steps = [{"id": n, "instruction": "Do", "agents": "A0", "needs": [n - 1] if n else []} for n in range(1000)]
    design = loads(json.dumps({"task": "x" * 100_000, "agents": agents, "steps": steps}).encode())
    assert (len(design.steps), rules.errors(design)) == (1000, [])


@pytest.mark.parametrize(
    ("lines", "lost"),
    [
        ("instruction: Fix issue #42 and report.", "#42 and report."),
        ("instruction: Count the # of rows", "# of rows"),
        ("instruction: Fix the ticket\n      #42 and report.", "#42 and report."),
        ("instruction: Do it.\n    title: #1 priority", "#1 priority"),
        ("instruction: Post it, with\n      #launch at the end", "#launch at the end"),
        ("instruction: !important Fix it", "!important"),
        ("instruction: Do it.\n    checks:\n      contains:\n        - Price\n        - Issue # 42", "# 42"),
        ('instruction: "Fix issue #42." # a note', None),
        ("instruction: Port it to C#.  # a note", None),
        ("instruction: Do it.\n    #title: Old\n    for_each: parts # of the text", None),
        ("instruction: |\n      Fix issue #42.", None),
    ],
)
def test_text_that_yaml_takes_for_a_comment_is_warned_of(lines, lost):
    text = f"task: Tidy é up.\nagents: [{{name: A}}]\nsteps:\n  - id: a\n    agents: [A]\n    {lines}\n"
    team_file.loads(text.encode())
    assert [warning.facts["text"] for warning in team_file.warnings(text.encode())] == [lost] * bool(lost)


def test_a_run_says_so_before_it_starts_and_in_its_report(studio, tmp_path, caplog):
    (file := tmp_path / "t.yaml").write_text(
        "task: Fix #42\nagents: [{name: A}]\nsteps: [{id: a, instruction: Go, agents: A}]"
    )
    (warning,) = studio.run(team=file)["warnings"]
    assert (warning.startswith("Line 1 of the team file"), caplog.messages) == (True, [warning])
