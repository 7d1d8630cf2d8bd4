import pytest

from autoagents_studio.core.design import edits, material, rules
from autoagents_studio.core.design.model import Attachment, Design
from autoagents_studio.core.errors import BadInput


def test_a_sound_design_has_no_problem(design):
    assert rules.check(design) == []


def test_a_blank_design_lacks_a_task_a_team_and_a_plan():
    assert [problem.message.split(".")[0] for problem in rules.errors(Design())] == [
        "The task is empty",
        "The team has no agents",
        "The plan has no steps",
    ]


@pytest.mark.parametrize(
    ("target", "fields", "words"),
    [
        ("@writer", {"name": " "}, "Agent 2 (Unnamed agent): its name is empty"),
        ("@writer", {"name": "data  ANALYST"}, "the same name"),
        ("@writer", {"tools": ["write_fil"]}, "no tool 'write_fil'. Did you mean 'write_file'?"),
        ("draft", {"instruction": "\n"}, "Step 2 (Draft): its instruction is empty"),
        ("draft", {"agents": []}, "it has no agents"),
        ("draft", {"agents": ["Editor"]}, "the team has no agent 'Editor'"),
        ("draft", {"needs": ["fact"]}, "no such step. Did you mean 'facts'?"),
        ("draft", {"attachments": ["a.md"]}, "no attachment 'a.md'"),
        ("draft", {"needs": ["draft"]}, "cycle Draft → Draft"),
        ("facts", {"needs": ["final"]}, "cycle Facts → Draft → Final → Facts"),
        ("final", {"id": "FACTS"}, "another step has the id 'FACTS'"),
        ("final", {"id": "@writer"}, "starts with '@'"),
    ],
)
def test_an_error_stands_at_its_row(design, target, fields, words):
    errors = rules.errors(edits.change(design, target, fields))
    assert fields.get("id", target) in [problem.target for problem in errors if words in str(problem)]


def test_idle_agents_unused_steps_and_empty_optional_fields_only_warn(design):
    loose = edits.change(edits.add_agent(design, {"name": "Idle"}), "draft", {"needs": [], "expected_output": ""})
    assert [problem.target for problem in rules.check(loose)] == ["@idle", "@idle", "facts", "draft"]
    assert rules.errors(loose) == []


def test_further_tools_can_be_allowed(design):
    assert not rules.errors(edits.change(design, "@writer", {"tools": ["mine"]}), ["mine", "read_file", "run_python"])


def test_only_attachments_without_a_file_are_unsupplied(design):
    (problem,) = rules.missing_inputs(
        material.attach(design, [Attachment(name="a"), Attachment(name="b", original="blob")])
    )
    assert "attachment 'a'" in problem.message


def test_a_flood_of_errors_is_summed_up(design):
    errors = rules.errors(edits.change(design, "draft", {"needs": [f"facts{number}" for number in range(5000)]}))
    assert sum("Did you mean" in problem.message for problem in errors) == rules.MAX_SUGGESTIONS
    with pytest.raises(BadInput, match="and 4992 more"):
        rules.refuse(errors)
