"""A model without native tool calls writes code as fenced text, and gets fresh tries at tests."""

import pytest

from autoagents_studio.core.llm.models.profile import ModelProfile
from support.endpoint import Say, in_turn
from support.model import prompt
from support.teams import asked, team

TESTS = (
    "from sums import add\n\ndef test_one():\n    assert add(2, 3) == 5\n\ndef test_two():\n    assert add(2, 0) == 2\n"
)
RIGHT, HALF_RIGHT, WRONG, CRASHING = (
    f"def add(a, b):\n    return {one}\n" for one in ("a + b", "a - b", "77", "a + c")
)


@pytest.fixture(autouse=True)
def without_native_tools(actions):
    actions.profiles.correct("scripted", ModelProfile(tools="decisions"))


@pytest.fixture
def run(studio, model, tmp_path):
    def run(*tries, rounds=2):
        (tests := tmp_path / "test_sums.py").write_text(TESTS)
        plan = team({"a": ""}, "standard", ["write_file"], step_rounds=rounds)
        plan["steps"][0]["checks"] = {"files": ["sums.py"], "tests": ["test_sums.py"]}
        model.code = in_turn(*(f"- It adds.\n\n```python\n{code}```\nUse it so:\n```\nadd(1)\n```" for code in tries))
        return studio.run(team=plan, attach=[tests])

    return run


def test_a_tested_module_takes_one_call_and_no_json(run, actions, endpoint):
    report = run(RIGHT)
    assert [body.purpose for body in endpoint.requests] == ["code", "draft", "verdict"]
    assert (report["verified"], actions.exports.files(report["id"])["sums.py"]) == (True, RIGHT.encode())
    assert "response_format" not in endpoint.requests[0]


def test_a_crash_is_fixed_from_its_error_and_a_wrong_result_starts_afresh(run, endpoint):
    assert run(CRASHING, WRONG, RIGHT)["verified"]

    first, fixing, fresh = asked(endpoint, "code")
    assert all(text in prompt(fixing) for text in ("a + c", "NameError"))
    assert prompt(fresh) == prompt(first)
    assert [body.get("temperature") for body in (first, fixing, fresh)] == [None, None, 0.9]
    assert "return 77" not in prompt(asked(endpoint, "draft")[0])


def test_the_same_crash_twice_starts_afresh(run, endpoint):
    run(CRASHING, f"{CRASHING}\n\n", RIGHT)
    assert ["NameError" in prompt(body) for body in asked(endpoint, "code")] == [False, True, False]


def test_the_try_with_the_fewest_failures_stands(run, actions):
    report = run(WRONG, HALF_RIGHT, f"{WRONG}# 2\n", f"{WRONG}# 3\n", f"{WRONG}# 4\n", f"{WRONG}# 5\n")
    assert (report["verified"], actions.exports.files(report["id"])["sums.py"]) == (False, HALF_RIGHT.encode())
    assert "1 failed, 1 passed" in report["warnings"][0]


@pytest.mark.parametrize(
    ("path", "reply", "saved"),
    [
        ("a.md", "```markdown\n# Use\n```sh\nrun\n```\nDone.\n```", "# Use\n```sh\nrun\n```\nDone.\n"),
        ("a.md", "# Use\n```sh\nrun\n```\nDone.", "# Use\n```sh\nrun\n```\nDone.\n"),
        ("a.txt", 'It says "a\\n".', 'It says "a\\n".\n'),
        ("a.py", "1. Here:\n   ```python\n   if a:\n       b()\n   ```", "if a:\n    b()\n"),
    ],
)
def test_a_file_is_saved_as_it_was_written(studio, actions, model, path, reply, saved):
    model.next_action, model.code = in_turn({"action": "write_file", "path": path}, None), reply
    assert actions.exports.files(studio.run(team=team({"a": ""}, tools=["write_file"]))["id"])[path] == saved.encode()


def test_a_file_that_stays_cut_off_is_not_saved_and_the_agent_is_told(studio, model, endpoint):
    model.next_action, model.code = {"action": "write_file", "path": "a.py"}, Say("```python\nx = ", finish="length")
    report = studio.run(team=team({"a": ""}, tools=["write_file"]))
    assert (report["status"], report["files"]) == ("done", [])
    assert "a.py was cut off" in prompt(asked(endpoint, "draft")[0])


@pytest.fixture
def compute(studio, model, tmp_path):
    def compute(*programs, rounds=2):
        (orders := tmp_path / "orders.csv").write_text("state,units\n" + "sent,3\nlost,4\n" * 10_000)
        model.code = in_turn(*(f"```python\nopen('attachments/orders.csv').read()\n{code}\n```" for code in programs))
        return studio.run(team=team({"a": ""}, "standard", ["run_python"], step_rounds=rounds), attach=[orders])

    return compute


def test_programs_on_a_table_are_written_afresh_until_two_print_the_same(compute, endpoint):
    report = compute("print(1234.567)", "print(total)", "print(777)", "print('Total: 1,234.57')")

    first, fresh, mending, last = asked(endpoint, "code")
    assert 'state (text, such as "lost", "sent")' in prompt(first)
    assert prompt(first) == prompt(fresh) == prompt(last)
    assert "NameError" in prompt(mending)
    assert [body.get("temperature") for body in (first, fresh, mending, last)] == [None, 0.9, None, 0.9]
    told = prompt(asked(endpoint, "draft")[0])
    assert ("1,234.57" in told, "777" in told, report["verified"]) == (True, False, True)
    assert not asked(endpoint, "next_action")


def test_where_no_two_agree_the_first_stands_and_is_not_verified(compute, endpoint):
    report = compute(*(f"print({number})" for number in (911, 922, 933, 944, 955, 966)))

    (draft,) = asked(endpoint, "draft")
    assert ("911" in prompt(draft), "944" in prompt(draft), report["verified"]) == (True, False, False)
    assert "the first stands unconfirmed: 911; 922; 933; 944; 955; 966." in report["warnings"][0]


def test_with_one_round_the_first_program_that_runs_stands(compute, endpoint):
    assert compute("print(911)", rounds=1)["verified"]
    assert len(asked(endpoint, "code")) == 1
