"""A table over non-disclosure agreements, beside one plain call for each, scored against the Kleister NDA labels.

    python -m benchmarks.agreements FOLDER [FIRST [COUNT]]

FOLDER has the PDF files, and a `labels.jsonl` with a line for each: its `file`, and a list of values under each of the
four keys. It uses the model that the environment names, or else the built-in one. Both methods get the same task,
document, questions and types.
"""

import asyncio
import json
import sys
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, NamedTuple

from autoagents_studio import Studio
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.documents.attachments import collect_uploads, extracted_text, ingest
from autoagents_studio.core.execution.evidence.grounding import LIMITS
from autoagents_studio.core.execution.field_values import reply_schema, value_schema
from autoagents_studio.core.llm.builtin.launcher import BuiltInModel
from autoagents_studio.core.llm.client import Client
from autoagents_studio.core.llm.messages import Reply, Request, extended, system, user
from autoagents_studio.core.llm.purposes import Purpose
from autoagents_studio.core.llm.schema import json_objects, outline
from autoagents_studio.core.store import Store
from autoagents_studio.prompts import render

from .markdown import table

TASK = "Compare these non-disclosure agreements by their effective date, governing law, parties and term."
FIELDS = {
    "effective_date": ("date", "On what date does the agreement take effect?"),
    "jurisdiction": ("text", "Which state's or country's law governs it? Give the name alone."),
    "party": ("list", "What are the names of the parties?"),
    "term": ("text", "For how long does the agreement stay in force? Give a number and a unit, such as 3 years."),
}
STEP = {
    "id": "terms",
    "instruction": "Read this agreement.",
    "agents": ["Lawyer"],
    "for_each": "attachments",
    "fields": {name: {"type": kind, "question": question} for name, (kind, question) in FIELDS.items()},
}
TEAM = {"task": TASK, "agents": [{"name": "Lawyer"}], "steps": [STEP]}
REPLY_TOKENS = 400


class Answers(NamedTuple):
    rows: list[dict[str, Any]]
    marked: set[tuple[int, str]]
    """The cells that the method tells a person to look at."""
    tokens: int


def values(cell: object) -> set[str]:
    """In upper case and without commas, which the labels leave out."""
    given = cell if isinstance(cell, list) else [cell]
    return {" ".join(str(one).upper().replace(",", "").split()) for one in given if one} - {"NULL"}


def scores(answers: Answers, labels: list[dict[str, Any]]) -> list[str]:
    cells = {
        (at, name): (values(row.get(name)), values(label[name]))
        for at, (row, label) in enumerate(zip(answers.rows, labels, strict=True))
        for name in FIELDS
    }

    def f1(*names: str) -> str:
        pairs = [pair for (_, name), pair in cells.items() if name in names]
        total = sum(len(given) + len(wanted) for given, wanted in pairs)
        return f"{200 * sum(len(given & wanted) for given, wanted in pairs) / total:.1f}" if total else "none"

    wrong = {cell for cell, (given, wanted) in cells.items() if given != wanted}
    marks = (f"{len(some & answers.marked)} of {len(some)}" for some in (wrong, cells.keys() - wrong))
    return [f1(*FIELDS), *map(f1, FIELDS), *marks, f"{answers.tokens // len(labels):,}"]


def by_table(home: Path, files: list[Path]) -> Answers:
    with Studio(home) as studio:
        report = studio.run(team=TEAM, attach=files)
    (step,), usage = report["steps"], report["usage"]
    marked = {
        (at, name)
        for at, row in enumerate(step["evidence"])
        for name, cell in row.items()
        if cell["state"] == "not_found"
    }
    return Answers(step["data"], marked, usage["prompt_tokens"] + usage["completion_tokens"])


async def by_plain_calls(home: Path, files: list[Path]) -> Answers:
    store, built_in = Store(home), BuiltInModel(home)
    endpoint = store.preferences.connections().main
    locate = partial(built_in.locate, "", print) if endpoint.is_built_in else None
    schema = reply_schema(
        {one.name: value_schema(one) | LIMITS.get(one.type, {}) for one in team_file.from_dict(TEAM).steps[0].fields},
        None,
    )
    questions = "".join(f"- {name}: {question}\n" for name, (_, question) in FIELDS.items())
    ask = f"Answer from the attachment alone:\n{questions}Where it does not say, give null."
    opening = system(render("execution/task", task=TASK, context=SimpleNamespace(today=date.today())))
    replies: list[Reply] = []
    for item in ingest(collect_uploads(files), store.blobs):
        text = render("evals/single", task=ask, documents={item.name: extracted_text(item, store.blobs)})
        request = Request(
            purpose=Purpose.FIELDS,
            model=endpoint.model_for("agent"),
            messages=(opening, extended(user(text), render("reply/json", outline=outline(schema)))),
            max_tokens=REPLY_TOKENS,
            json_schema=schema,
        )
        client = Client(endpoint, locate=locate)  # a new connection, since nothing retries a dropped one here
        replies.append(await client.send(request))
        await client.close()
    rows = [next((one for one in json_objects(reply.text) if isinstance(one, dict)), {}) for reply in replies]
    usages = [reply.usage for reply in replies if reply.usage]
    return Answers(rows, set(), sum(usage.prompt_tokens + usage.completion_tokens for usage in usages))


def compare(home: Path, folder: Path, first: int = 0, count: int = sys.maxsize) -> None:
    lines = (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    labels = sorted(map(json.loads, lines), key=lambda label: label["file"])[first:][:count]
    files = [folder / label["file"] for label in labels]
    methods = {"table": by_table(home, files), "one plain call": asyncio.run(by_plain_calls(home, files))}
    for name, answers in methods.items():
        print(name, json.dumps([answers.rows, sorted(answers.marked)]), file=sys.stderr)
    header = ["method", "F1", *FIELDS, "wrong cells marked", "right cells marked", "tokens a document"]
    print(table(header, [[name, *scores(answers, labels)] for name, answers in methods.items()]))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        compare(Path(temporary), Path(sys.argv[1]), *map(int, sys.argv[2:]))
