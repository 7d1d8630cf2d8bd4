"""Many runs at once against an endpoint that spoils a fifth of its replies."""

import multiprocessing
import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from multiprocessing.pool import ThreadPool
from random import Random
from tempfile import TemporaryDirectory

from autoagents_studio import Studio
from autoagents_studio.core.llm.caller import DECISION_TRIES
from tests.support.endpoint import Fail, Raw, Say, ScriptedEndpoint, chunk
from tests.support.model import prompt

from .script import Eventful, Json, outcome, question

SHARE_FAULTY = 0.2
AT_ONCE = 25
MOST_RESUMES = 5
PATIENCE_SECONDS = 600

Fault = Callable[[Say], Say | Fail | Raw]


def _half(reply: Say) -> str:
    return reply.text[: len(reply.text) // 2]


OF_ANY_REPLY: dict[str, Fault] = {
    "429": lambda _: Fail(429, headers={"retry-after": "1"}),
    "500": lambda _: Fail(500),
    "502 page": lambda _: Fail(502, "<html><h1>Bad gateway</h1></html>"),
    "200 with an error": lambda _: Fail(200, {"error": {"message": "The upstream model is busy."}}),
    "cut connection": lambda reply: Raw([chunk(content=_half(reply))], cut=True),
    "early end": lambda reply: Raw([chunk(content=_half(reply))]),
    "error in the stream": lambda reply: Raw(
        [chunk(content=_half(reply)), {"error": {"message": "Lost.", "code": 503}}]
    ),
    "garbled chunk": lambda reply: Raw([chunk(content=_half(reply)), '{"choices": [{"del']),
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
    replies: int = 0
    spoilt: Counter[str] = field(default_factory=Counter)
    resumed: int = 0
    gave_up: int = 0
    """Runs that went without a review, revision or change of plan, because every try at it was spoilt."""
    violations: list[str] = field(default_factory=list)


class Spoiler:
    """Whether a reply is spoilt depends on the seed, the question and how often it was asked, and not on timing."""

    def __init__(self, seed: int, found: Faults) -> None:
        self._seed = seed
        self._found = found
        self._model = Eventful()
        self._asked: Counter[str] = Counter()
        self._unusable: Counter[str] = Counter()
        self.requests: Counter[str] = Counter()
        self.hopeless: set[str] = set()

    def __call__(self, body: Json) -> Say | Fail | Raw:
        name, task, reply = question(body), re.search(r"Write note \d+\.", prompt(body))[0], self._model.say(body)
        self._asked[name] += 1
        self.requests[task] += 1
        self._found.replies += 1
        random = Random(f"{self._seed} {name} {self._asked[name]}")
        if random.random() >= SHARE_FAULTY:
            return reply
        continues = [message["role"] for message in body["messages"][-2:]] == ["assistant", "user"]
        more = OF_JSON if "response_format" in body else {} if continues or reply.tool_calls else OF_TEXT
        kind, fault = random.choice([*OF_ANY_REPLY.items(), *more.items()])
        self._found.spoilt[kind] += 1
        self._unusable[name] += kind in OF_JSON
        if self._unusable[name] == DECISION_TRIES:
            self.hopeless.add(task)
        return fault(reply)


def soak(runs: int, seed: int) -> Faults:
    found, tasks = Faults(), [f"Write note {number}." for number in range(runs)]
    spoiler = Spoiler(seed, found)
    for task, calm, rough in zip(tasks, _run_all(tasks, Eventful()), _run_all(tasks, spoiler), strict=True):
        if calm is None or rough is None:
            found.violations.append(f"'{task}' hung.")
            continue
        found.resumed += rough["resumes"] > 0
        if rough["status"] != "done" or calm["status"] != "done":
            found.violations.append(f"'{task}' did not finish: {rough['error'] or calm['error']}")
        elif rough["usage"]["calls"] != spoiler.requests[task]:
            found.violations.append(f"'{task}' counts {rough['usage']['calls']} of {spoiler.requests[task]} requests.")
        elif outcome(rough) != outcome(calm) and task in spoiler.hopeless:
            found.gave_up += 1
        elif outcome(rough) != outcome(calm):
            found.violations.append(f"'{task}' has another result than without faults.")
    return found


def _run_all(tasks: list[str], model: Callable[[Json], object]) -> list[Json | None]:
    """None for a run that hung. A `ThreadPool`'s threads do not keep the process from ending."""

    def run(task: str) -> Json:
        report, resumes = studio.run(task), 0
        while report["status"] != "done" and resumes < MOST_RESUMES:
            report, resumes = studio.resume(report["id"]), resumes + 1
        return report | {"resumes": resumes}

    with ScriptedEndpoint(model) as endpoint, TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith(("OPENAI_", "AUTOAGENTS_"))]:
            del os.environ[name]
        os.environ.update(OPENAI_BASE_URL=endpoint.url, AUTOAGENTS_MODEL="scripted")
        with Studio(home) as studio, ThreadPool(AT_ONCE) as threads:
            reports: list[Json | None] = []
            for pending in [threads.apply_async(run, (task,)) for task in tasks]:
                try:
                    reports.append(pending.get(PATIENCE_SECONDS))
                except multiprocessing.TimeoutError:
                    reports.append(None)
            return reports
