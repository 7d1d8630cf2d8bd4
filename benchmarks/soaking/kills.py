"""Killing real `autoagents` processes at random moments, and resuming each job until it ends."""

import json
import multiprocessing
import os
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import count
from multiprocessing.process import BaseProcess
from pathlib import Path
from random import Random

from autoagents_studio import Studio
from autoagents_studio.cli.main import main
from tests.support.endpoint import Say
from tests.support.model import instruction, kind

from .kept import Kept, kept_in
from .script import TEAM_OF_BATCH, Eventful, Json, attachments, outcome, question, task
from .setting import AnyProtocolEndpoint, Setting

PATIENCE_SECONDS = 300
# About as long as the engine works between two calls, so that as many kills meet a write as meet a wait.
REPLY_SECONDS = 0.005
LATEST_KILL_SECONDS = 0.03
MAX_REQUESTS_IN_A_LIFE = 8
SHARE_AT_START, START_SECONDS = 0.1, 0.4
# Each process is forked from one that has imported these. A thousand starts from nothing would take an hour.
IMPORTED = ["alembic.command", "genai_prices.data", "psycopg", __name__] + [
    f"autoagents_studio.{module}"
    for module in (
        "cli.commands",
        "core.jobs.runners.queue_runner",
        *(f"core.llm.protocols.{protocol}" for protocol in ("chat", "anthropic", "gemini", "responses")),
    )
]
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(IMPORTED)


@dataclass
class Kills:
    moments: Counter[str] = field(default_factory=Counter)
    settings: Counter[Setting] = field(default_factory=Counter)
    jobs: int = 0
    repeated_in_flight: int = 0
    violations: list[str] = field(default_factory=list)


class Killer:
    """For one job."""

    def __init__(self, setting: Setting, random: Random, found: Kills) -> None:
        self._setting, self._random, self._found = setting, random, found
        self._model = Eventful()
        self._endpoint = AnyProtocolEndpoint(setting.protocol, self._answer)
        self._due = threading.Event()
        self._kill_at = 0

    def ended(self, kills: int, undisturbed: list[Json] | None = None) -> list[Json] | None:
        """The outcomes of its runs. It is killed for as long as the soak has had fewer than so many kills."""
        asked, found, kept = self._endpoint.asked, self._found, Kept()
        with self._endpoint, self._setting.variables(self._endpoint) as variables:
            for life in count(1):
                first, process = len(asked), self._start(variables, kept.job_id, found.moments.total() < kills)
                killed = found.moments.total() < kills and self._kill(process, first)
                outcomes = None if killed else self._finish(process, variables)
                before, kept = kept, kept_in(variables)
                checks = {
                    "a saved call was repeated": before.answered.isdisjoint(map(question, asked[first:])),
                    "something saved was lost": before.rows <= kept.rows,
                    "a request was sent and not recorded": kept.requests >= len(asked),
                    "a reply was used before it was saved": _used(asked) <= kept.answered,
                    "the database is damaged": kept.sound,
                    "the job hung, crashed or failed": killed or outcomes is not None,
                    "the result differs from an undisturbed one": None in (outcomes, undisturbed)
                    or outcomes == undisturbed,
                }
                found.violations += [
                    f"In process {life} of {self._setting}, {it}." for it, ok in checks.items() if not ok
                ]
                if not killed:
                    break
        found.jobs += life > 1
        found.repeated_in_flight += len(asked) - len(set(map(question, asked)))
        return outcomes

    def _start(self, variables: dict[str, str], job_id: str, is_doomed: bool) -> BaseProcess:
        home = Path(variables["AUTOAGENTS_HOME"])
        (home / "team.json").write_text(json.dumps(TEAM_OF_BATCH))
        (home / "rows.csv").write_text("number\n1\n2\n")
        batch = ["batch", f"{home}/team.json", f"{home}/rows.csv", "--out", f"{home}/out.csv"]
        start = batch if self._setting.is_batch else ["run", task(1)]
        arguments = ["resume", job_id] if job_id else [*start, *(f"--attach={one}" for one in attachments(home))]
        self._due.clear()
        self._kill_at = is_doomed and len(self._endpoint.asked) + self._random.randint(1, MAX_REQUESTS_IN_A_LIFE)
        (process := PROCESSES.Process(target=_command, args=([*arguments, "--json"], variables))).start()
        return process

    def _kill(self, process: BaseProcess, first: int) -> bool:
        """A moment after one of the requests to come, or as it starts. False if it ended first."""
        if self._random.random() < SHARE_AT_START:
            time.sleep(self._random.uniform(0, START_SECONDS))
        else:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not self._due.wait(0.05):
                if not process.is_alive() or time.monotonic() > deadline:
                    return False
            time.sleep(self._random.uniform(0, LATEST_KILL_SECONDS))
        process.kill()
        process.join()
        if process.exitcode >= 0:
            return False
        time.sleep(LATEST_KILL_SECONDS)  # for the endpoint to read what was on its way
        asked = self._endpoint.asked
        self._found.moments["starting" if len(asked) == first else _phase(asked[-1])] += 1
        self._found.settings[self._setting] += 1
        return True

    def _finish(self, process: BaseProcess, variables: dict[str, str]) -> list[Json] | None:
        process.join(PATIENCE_SECONDS)
        home = Path(variables["AUTOAGENTS_HOME"])
        if process.exitcode != 0:
            process.kill()
            print((home / "errors").read_text()[-2000:], file=sys.stderr)
            return None
        return list(map(outcome, json.loads((home / "reports").read_text())))

    def _answer(self, body: Json) -> Say:
        if len(self._endpoint.asked) == self._kill_at:
            self._due.set()
        return replace(self._model.say(body), delay=REPLY_SECONDS)


def _command(arguments: list[str], variables: dict[str, str]) -> None:
    """In the process that is killed. If the command ends well, the reports of its runs are written down."""
    os.environ.clear()
    os.environ.update(variables)
    home, sys.argv = Path(variables["AUTOAGENTS_HOME"]), ["autoagents", *arguments]
    for number, name in ((1, "report"), (2, "errors")):
        os.dup2(os.open(home / name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
    try:
        main()
    except SystemExit as ending:
        if ending.code:
            raise
    sys.stdout.flush()
    report = json.loads((home / "report").read_text())
    with Studio() as studio:
        reports = [studio.show(row["run"]) for row in report["rows"]] if "rows" in report else [report]
    (home / "reports").write_text(json.dumps(reports))


def _phase(body: Json) -> str:
    return "running" if instruction(body) or kind(body) in ("adaptation", "edit") else "drafting"


def _used(requests: list[Json]) -> set[str]:
    """The questions whose replies, which name them, turn up in a prompt."""
    told = json.dumps(requests)
    return {name for name in map(question, requests) if name in told}
