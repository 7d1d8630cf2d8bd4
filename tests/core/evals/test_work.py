"""The generated tasks, their scoring, and the three methods that do them."""

import csv
import io
import re

import pandas as pd
import pytest

from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.batches.parent_plan import Recipe
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.evals.work import FAMILIES, task_for
from autoagents_studio.core.evals.work.programs import extract_code
from autoagents_studio.core.tools.sandbox import bubblewrap
from autoagents_studio.core.values import fingerprint
from autoagents_studio.core.warnings import WarningCode
from support.command import autoagents, reported
from support.endpoint import Say
from support.model import prompt
from support.teams import asked


def made(family, number=0, seed=0, size=1):
    return task_for(Recipe(family=family, number=number, seed=seed, size=size))


def test_a_seed_gives_the_tasks_that_the_published_figures_are_of():
    tasks = [made(family, number) for family in FAMILIES for number in range(6)]
    assert fingerprint([(task.text, task.files()) for task in tasks]) == "0b19f71e7bb66bdb573ebe6afdb049c0"
    assert all(
        made(family).text + str(made(family).files()) != made(family, seed=1).text + str(made(family, seed=1).files())
        for family in FAMILIES
    )


@pytest.mark.parametrize("family", ["documents", "tables", "limits"])
def test_an_empty_or_echoed_reply_scores_0(family):
    for task in (made(family, number, seed) for number in range(6) for seed in range(3)):
        echoes = ["", task.text, "\n".join([task.text, *task.files().values()])]
        assert [task.score(echo).score for echo in echoes] == [0, 0, 0]


def test_documents_outgrow_the_context_and_invented_facts_count_against_found_ones():
    task = made("documents")
    first, *others = sorted(task.wanted)
    text = "".join(task.files().values())
    assert (len(text) > 5 * 4096, [text.count(reference) for reference in task.wanted]) == (True, [1] * 6)
    assert task.score(f"**{first.lower()}**, {' '.join(others)}".replace("-", "\N{NON-BREAKING HYPHEN}")).score == 100
    assert task.score(f"{' '.join(others)} QQ-1234 QQ-1235").score == 50
    assert len("".join(made("documents", size=20).files().values())) > 100 * 4096


def test_a_tables_answers_are_those_that_pandas_gives():
    for task in (made("tables", number) for number in range(4)):
        rows = pd.read_csv(io.StringIO(task.files()["orders.csv"]))
        assert len(rows) == 2000
        rows = rows[rows.status == "delivered"].assign(value=lambda rows: rows.units * rows.unit_price)
        for column, named in re.findall(r"the (product|region) (lamp|desk|chair|shelf|rug|[A-Z]\w+)", task.title):
            rows = rows[rows[column] == named]
        if month := re.search(r"month (\d+) or later", task.title):
            answer = rows[rows.month >= int(month[1])].groupby("customer").value.sum().nlargest(3).sum()
        elif "exceed" in task.title:
            answer = (totals := rows.groupby("region").value.sum()).max() - totals.min()
        else:
            answer = rows.groupby("month").value.sum().max() if "In the month" in task.title else rows.value.sum()
        assert task.answer == answer


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("**Answer**: ${:,}.00, from 12 rows", 100),
        ("It is {}.", 100),
        ("{} or so. Answer: 7", 0),
        ("Answer: 7 or {}", 0),
        ("Answer: -{}", 0),
    ],
)
def test_only_one_number_of_a_reply_counts(reply, score):
    assert made("tables").score(reply.format(made("tables").answer)).score == score


@pytest.mark.parametrize("separator", [",", " ", "\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}", "{,}"])
def test_a_number_counts_however_its_thousands_are_set_apart(separator):
    task = made("tables")
    assert task.answer > 999
    assert task.score(f"Answer: {task.answer:,}".replace(",", separator)).score == 100


@pytest.mark.parametrize("form", ["_{}-{}_", "{}\\-{}", "{} {}, in 2026", "`{}{}`"])
def test_a_reference_counts_however_it_is_marked_and_a_year_is_none(form):
    task = made("documents")
    assert task.score("\n".join(form.format(*one.split("-")) for one in task.wanted)).score == 100


def test_every_limit_has_to_be_met():
    task = made("limits")
    good = f"{' and '.join(task.required)} {'word ' * task.fewest}"
    spoilt = [good + task.forbidden[0].upper(), good + "word " * 20, good.replace(task.required[0], "a b")]
    assert [task.score(text).score for text in (good, *spoilt)] == [100, 0, 0, 0]


@pytest.mark.parametrize("number", range(6))
def test_hidden_tests_are_others_than_those_shown_and_no_constant_passes_them(number):
    task = made("programs", number)
    shown, hidden = (
        set(re.findall("assert (.*) == (.*)", text)) for text in (*task.files().values(), task.hidden_tests())
    )
    assert (len(shown), len(hidden) >= 20, shown & hidden) == (3, True, set())
    assert len({value for _, value in hidden}) > 2


def test_a_replys_module_is_its_last_block_that_defines_the_function():
    reply = "```python\ndef f(): 1\n```\nBetter:\n```\ndef f(): 2\n```\nRun:\n```sh\npytest\n```"
    assert (extract_code(reply, "f.py"), extract_code("def f(): 3", "f.py")) == ("def f(): 2\n", "def f(): 3")


@pytest.mark.parametrize(
    "reply",
    [
        "1. Save it:\n\n   ```python\n   def f():\n       2\n   ```",
        "~~~\ndef f():\n    2\n~~~",
        "```\ndef f():\n    2```",
    ],
)
def test_a_block_of_code_is_found_in_any_form_that_markdown_has(reply):
    assert extract_code(reply, "f.py") == "def f():\n    2\n"


def lookup(tests):
    """A module that passes just these."""
    cases = re.findall(r"assert (\w+)\((.*)\) == (.*)", tests)
    table = ", ".join(f"repr(({arguments},)): {value}" for _, arguments, value in cases)
    return f"def {cases[0][0]}(*given):\n    return {{{table}}}[repr(given)]\n"


@pytest.mark.parametrize("folder", ["", "src/"])
def test_hidden_tests_run_on_the_saved_file_or_else_on_the_reply(actions, model, endpoint, begin, ended, folder):
    task = made("programs")
    right, overfitted = lookup(task.hidden_tests()), lookup(*task.files().values())
    model.single = f"Here:\n```python\n{right}```"

    def draft(body):
        if "You are One agent" not in prompt(body):
            return f"```python\n{overfitted}```"
        is_saved = body["messages"][-1]["role"] == "tool"
        saving = ("write_file", {"path": folder + task.module, "content": right})
        return "Saved." if is_saved else Say(tool_calls=[saving])

    model.draft = draft
    results = ended(begin("work", [], start=2, limit=1))

    assert {row.method: row.score for row in results.rows} == {"standard": 100, "agent": 100, "autoagents": 0}
    assert (results.rows[0].note, results.warnings) == ("The hidden tests: 30 passed.", [])
    secret = re.findall("assert .*", task.hidden_tests())
    assert not any(line in prompt(body) for body in endpoint.requests for line in secret)


def test_without_a_sandbox_no_program_runs_and_its_task_counts_for_no_method(actions, begin, ended, monkeypatch):
    monkeypatch.setattr(bubblewrap, "missing", lambda: "Install it.")
    order = EvalOrder("work", methods=["single-call"], start=2, limit=2)
    assert actions.eval_orders.warnings(order, actions.eval_orders.study(order))[0].code is WarningCode.NO_SANDBOX
    results = ended(begin("work", [], methods=["single-call"], start=2, limit=2))
    assert ([row.status for row in results.rows], results.scores[0].n) == (["unjudged", "done"], 1)
    assert results.warnings[0].code is WarningCode.NO_SANDBOX


def test_the_estimate_of_a_single_call_counts_the_sheet_that_it_is_sent(actions, begin, ended, endpoint):
    order = EvalOrder("work", methods=["single-call"], start=1, limit=1)
    estimate = actions.eval_orders.estimate(actions.eval_orders.study(order))
    ended(begin("work", [], methods=["single-call"], start=1, limit=1))
    assert estimate.high.tokens > len(prompt(endpoint.requests[0])) / 4 > 5000


def test_the_command_gives_each_family_apart_and_no_prompt_names_one(endpoint, model, tmp_path):
    answers = " ".join(made("documents", seed=5).wanted) + f" Answer: {made('tables', seed=5).answer}"
    model.draft = lambda body: None if "You are One agent" in prompt(body) else answers

    report = reported("eval", "work", "--seed", 5, "--limit", 2, "--csv", tmp_path / "rows.csv")

    assert {one["name"]: one["score"] for one in report["methods"]} == {"standard": 0, "agent": 0, "autoagents": 100}
    assert {title: [one["n"] for one in scores] for title, scores in report["breakdown"].items()} == {
        "against one agent": [2, 2],
        "documents": [1, 1, 1],
        "tables": [1, 1, 1],
    }
    alone = [body for body in asked(endpoint, "draft") if "You are One agent" in prompt(body)]
    assert ["run_python" in [tool["function"]["name"] for tool in body["tools"]] for body in alone] == [True, True]
    assert not any(re.search(r"\b(documents|tables): ", prompt(body)) for body in endpoint.requests)
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig") as rows:
        assert [row["title"].partition(":")[0] for row in csv.DictReader(rows)] == ["documents"] * 3 + ["tables"] * 3
    assert "Against one agent" in autoagents("eval", "show", report["id"]).stdout


@pytest.mark.parametrize(
    ("order", "words"), [({"size": 0}, "from 1 to 100"), ({"size": 101}, "from 1 to 100"), ({"limit": 10**9}, "1,000")]
)
def test_an_order_past_a_limit_is_refused(actions, order, words):
    with pytest.raises(BadInput, match=words):
        actions.eval_orders.study(EvalOrder("work", **order))
