"""The tasks of each public set: which are taken, what a method is given, and when its answer is right."""

import ast
import asyncio
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from autoagents_studio.core.evals.work.programs import extract_code
from autoagents_studio.core.store import Store
from autoagents_studio.core.tools.sandbox.pytest_check import run_tests
from autoagents_studio.core.tools.sandbox.run_python import run_python
from autoagents_studio.core.tools.tool import ToolContext

from . import ifeval

Row = dict[str, Any]
TUNED_ON = {"dabench": {"9"}}


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    is_right: Callable[[str], bool]
    files: dict[str, bytes] = field(default_factory=dict)
    module: str = ""
    """The file that is the answer, where a method saved it."""


def chosen(name: str, folder: Path) -> list[Task]:
    """In the order of their ids' SHA-256, without those that the prompts were tuned on."""
    tasks = (task for task in SETS[name](folder) if task.id not in TUNED_ON.get(name, ()))
    return sorted(tasks, key=lambda task: sha256(task.id.encode()).digest())


def _rows(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def _ifeval(folder: Path) -> Iterator[Task]:
    for row in _rows(folder / "ifeval.jsonl"):
        if set(ifeval.kinds(row)) <= ifeval.SCORERS.keys():
            yield Task(str(row["key"]), row["prompt"], partial(ifeval.follows_all, row))


def _humaneval(folder: Path) -> Iterator[Task]:
    for row in _rows(folder / "humaneval.jsonl"):
        name, module = row["entry_point"], f"{row['entry_point']}.py"
        tests = "".join(
            f"\n\ndef test_{number}():\n    assert {example}\n"
            for number, example in enumerate(examples(row["prompt"], name), 1)
        )
        files = {f"test_{module}": f"from {name} import {name}\n{tests}".encode()} if tests else {}
        text = f"Write the Python module {module}, with this function completed."
        text += " It must pass the attached tests." * bool(tests) + f"\n\n```python\n{row['prompt'].strip()}\n```"
        yield Task(row["task_id"], text, partial(_passes, row), files, module)


def examples(prompt: str, name: str) -> Iterator[str]:
    """As comparisons, the docstring's calls with literal arguments that are followed by a literal result."""
    for call, result in re.findall(
        rf"({name}\(.*?\))(?:[ \t]*(?:[#=>➞-]+|(?:should )?returns?)[ \t]*)*\s+(.+)", prompt
    ):
        with suppress(SyntaxError, ValueError, AttributeError):
            list(map(ast.literal_eval, ast.parse(call, mode="eval").body.args))
            yield f"{call} == {ast.literal_eval(result)!r}"


def _passes(row: Row, answer: str) -> bool:
    """In the sandbox. The code follows the set's prompt, which has its imports and helpers."""
    name, answer = row["entry_point"], answer.replace("</code>", "\n")  # smolagents puts it on a closing fence
    solution = f"{row['prompt']}\n{extract_code(answer, name)}"
    tests = f"from solution import *\n{row['test']}\n\ndef test_it():\n    check({name})\n"
    with TemporaryDirectory() as home:
        blobs = (store := Store(Path(home))).blobs
        files = {"solution.py": blobs.hold(solution.encode()), "test_hidden.py": blobs.hold(tests.encode())}
        outcome = asyncio.run(run_tests(run_python()).run({"files": ["test_hidden.py"]}, ToolContext(files, (), blobs)))
        store.close()
    return outcome.ok


def _dabench(folder: Path) -> Iterator[Task]:
    for row in _rows(folder / "dabench/questions.jsonl"):
        text = f"{row['question']}\n\n{row['constraints']}\n\nAnswer in this form: {row['format']}"
        files = {row["file_name"]: (folder / "dabench" / row["file_name"]).read_bytes()}
        yield Task(str(row["id"]), text, partial(gives_all, row["answers"]), files)


def gives_all(answers: list[list[str]], reply: str) -> bool:
    """Each is given as `@name[value]`, with the same text or number. Of several for one name, the last counts."""
    given = dict(re.findall(r"@(\w+)\[(.*?)\]", reply))

    def is_same(value: str, wanted: str) -> bool:
        with suppress(ValueError):
            return abs(float(value) - float(wanted)) < 1e-6
        return value == wanted

    return all(name in given and is_same(given[name], wanted) for name, wanted in answers)


SETS = {"ifeval": _ifeval, "humaneval": _humaneval, "dabench": _dabench}
