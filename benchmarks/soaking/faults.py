"""Many runs at once against an endpoint that spoils a third of its replies."""

import json
import multiprocessing
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from random import Random
from unittest.mock import patch

from autoagents_studio import Studio
from autoagents_studio.core.llm.caller import DECISION_TRIES
from tests.support.endpoint import Fail, Raw, Say, chunk
from tests.support.model import prompt
from tests.support.protocols import EVENTS

from .script import TASK, TEAM_OF_BATCH, Eventful, Json, attachments, outcome, question, task
from .setting import AnyProtocolEndpoint, Setting, as_turn

SHARE_FAULTY = 1 / 3
AT_ONCE = 50
MAX_RESUMES = 8
PATIENCE_SECONDS = 900
TEXTS = ("draft", "critique", "edit")
"""The purposes whose replies are no JSON."""

Fault = Callable[[Say], Say | Fail | Raw]


def _half(reply: Say) -> str:
    return reply.text[: len(reply.text) // 2]


def _broken_stream(protocol: str, reply: Say, *ending: object, cut: bool = False) -> Raw:
    half = Say(_half(reply))
    begun = [chunk(content=half.text)] if protocol == "chat" else EVENTS[protocol](as_turn(protocol, half))[:-1]
    return Raw([*begun, *ending], cut=cut)


def _of_any_reply(protocol: str) -> dict[str, Fault]:
    broken, error = partial(_broken_stream, protocol), {"error": {"message": "Lost.", "code": 503}}
    return {
        "429": lambda _: Fail(429, headers={"retry-after": "0.05"}),
        "500": lambda _: Fail(500),
        "502 page": lambda _: Fail(502, "<html><h1>Bad gateway</h1></html>"),
        "200 with an error": lambda _: Fail(200, {"error": {"message": "The upstream model is busy."}}),
        "cut connection": partial(broken, cut=True),
        "early end": broken,
        "error in the stream": lambda reply: broken(reply, error),
        "garbled chunk": lambda reply: broken(reply, '{"choices": [{"del'),
        "empty reply": lambda _: Say(""),
    }


OF_JSON: dict[str, Fault] = {
    "broken JSON": lambda reply: Say(_half(reply)),
    "JSON cut at the limit": lambda reply: Say(_half(reply), finish="length"),
    "prose for JSON": lambda _: Say("Certainly! Let me think about that."),
}
OF_TEXT: dict[str, Fault] = {"text cut at the limit": lambda reply: replace(reply, text=_half(reply), finish="length")}


@dataclass
class Faults:
    runs: Counter[Setting] = field(default_factory=Counter)
    replies: int = 0
    spoilt: Counter[str] = field(default_factory=Counter)
    resumed: int = 0
    gave_up: int = 0
    """Runs that went without a review, revision or change of plan, because every try at it was spoilt."""
    violations: list[str] = field(default_factory=list)


class Spoiler:
    """Whether a reply is spoilt depends on the seed, the question and how often it was asked, and not on timing."""

    def __init__(self, seed: int, protocol: str, found: Faults) -> None:
        self._faults = _of_any_reply(protocol)
        self._seed = seed
        self._found = found
        self._model = Eventful(_in_any_run)
        self._asked: Counter[str] = Counter()
        self._unusable: Counter[str] = Counter()
        self.requests: Counter[str] = Counter()
        self.hopeless: set[str] = set()

    def __call__(self, body: Json) -> Say | Fail | Raw:
        name, run, reply = question(body), TASK.search(prompt(body))[0], self._model.say(body)
        self._asked[name] += 1
        self.requests[run] += 1
        self._found.replies += 1
        random = Random(f"{self._seed} {name} {self._asked[name]}")
        if random.random() >= SHARE_FAULTY:
            return reply
        continues = [message["role"] for message in body["messages"][-2:]] == ["assistant", "user"]
        more = OF_JSON if body.purpose not in TEXTS else {} if continues or reply.tool_calls else OF_TEXT
        kind, fault = random.choice([*self._faults.items(), *more.items()])
        self._found.spoilt[kind] += 1
        self._unusable[name] += kind in OF_JSON
        if self._unusable[name] == DECISION_TRIES:
            self.hopeless.add(run)
        return fault(reply)


def soak(setting: Setting, runs: int, seed: int, found: Faults) -> None:
    first = found.runs.total() + 1
    numbers, spoiler = range(first, first + runs), Spoiler(seed, setting.protocol, found)
    (calm,) = _run_all(replace(setting, on_postgres=False), range(1), Eventful(_in_any_run).say)
    found.runs[setting] += runs
    for number, rough in zip(numbers, _run_all(setting, numbers, spoiler), strict=True):
        run, violation = task(number), ""
        found.resumed += bool(rough and rough["resumes"])
        if calm is None or rough is None:
            violation = "hung"
        elif rough["status"] != "done" or calm["status"] != "done":
            violation = f"did not finish: {rough['error'] or calm['error']}"
        elif rough["usage"]["calls"] != spoiler.requests[run]:
            violation = f"counts {rough['usage']['calls']} of {spoiler.requests[run]} requests"
        elif _without_number(outcome(rough)) != _without_number(outcome(calm)):
            found.gave_up += run in spoiler.hopeless
            violation = "" if run in spoiler.hopeless else "has another result than without faults"
        found.violations += [f"'{run}' {violation}, in {setting}."] if violation else []


def _without_number(value: object) -> object:
    return json.loads(TASK.sub(task(0), json.dumps(value)))


def _in_any_run(body: Json) -> str:
    """So that one undisturbed run stands for all."""
    return question(_without_number(body))


def _run_all(setting: Setting, numbers: range, model: Callable[[Json], object]) -> list[Json | None]:
    """None for a run that hung. A `ThreadPool`'s threads do not keep the process from ending."""

    def to_the_end(report: Json) -> Json:
        resumes = 0
        while {report["status"], *(row["status"] for row in report.get("rows", ()))} != {
            "done"
        } and resumes < MAX_RESUMES:
            report, resumes = studio.resume(report["id"]), resumes + 1
        return report | {"resumes": resumes}

    def batch() -> list[Json]:
        (table := home / "rows.csv").write_text("\n".join(["number", *map(str, numbers)]))
        first = studio.batch(TEAM_OF_BATCH, table, out=home / "out.csv", attach=files, settings={"parallel": AT_ONCE})
        to_the_end(first)
        rows = zip(first["rows"], studio.show(first["id"])["rows"], strict=True)
        return [studio.show(row["run"]) | {"resumes": at_first["status"] != "done"} for at_first, row in rows]

    def run(number: int) -> list[Json]:
        return [to_the_end(studio.run(task(number), attach=files))]

    with AnyProtocolEndpoint(setting.protocol, model) as endpoint, setting.variables(endpoint) as variables:
        files = attachments(home := Path(variables["AUTOAGENTS_HOME"]))
        with patch.dict(os.environ, variables, clear=True), Studio() as studio, ThreadPool(AT_ONCE) as threads:
            work = (
                [threads.apply_async(batch)] if setting.is_batch else [threads.apply_async(run, (n,)) for n in numbers]
            )
            try:
                return [report for pending in work for report in pending.get(PATIENCE_SECONDS)]
            except multiprocessing.TimeoutError:
                return [None] * len(numbers)
