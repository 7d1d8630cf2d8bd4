"""Killing real `autoagents` processes at random moments, and resuming each run until it ends."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from autoagents_studio.core.llm.chat.wire import wire_request
from autoagents_studio.core.store.message_log import MessageLog
from tests.support.endpoint import Say, ScriptedEndpoint
from tests.support.model import instruction, kind

from .script import Eventful, Json, outcome, question

COMMAND = Path(sys.executable).with_name("autoagents")
TASK = "Write a note."
PATIENCE_SECONDS = 300
# About as long as the engine works between two calls, so that as many kills meet a write as meet a wait.
REPLY_SECONDS = 0.005
LATEST_KILL_SECONDS = 0.03
SHARE_AT_START = 0.1


@dataclass(frozen=True)
class Kept:
    """What a database holds."""

    run_id: str = ""
    sound: bool = True
    requests: int = 0
    answered: frozenset[str] = frozenset()
    rows: frozenset[tuple[object, ...]] = frozenset()
    """Saved replies, finished steps and versions of the design."""


@dataclass
class Kills:
    moments: Counter[str] = field(default_factory=Counter)
    runs: int = 0
    calls_per_run: int = 0
    repeated_in_flight: int = 0
    violations: list[str] = field(default_factory=list)


class Killer:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._model = Eventful()
        self._endpoint = ScriptedEndpoint(self._answer)
        self._due = threading.Event()
        self._kill_at = 0
        self._start_seconds = 0.0
        self._first_request = 0.0
        self._found = Kills()

    def soak(self, kills: int) -> Kills:
        found = self._found
        with self._endpoint:
            with TemporaryDirectory() as home:
                began = time.monotonic()
                undisturbed = self._finish(self._start(Path(home), ""))
                self._start_seconds = self._first_request - began
            questions = Counter(map(question, self._endpoint.requests))
            if undisturbed is None or undisturbed["status"] != "done" or max(questions.values()) > 1:
                sys.exit(f"The undisturbed run failed, or asked something twice: {undisturbed}")
            found.calls_per_run = len(questions)
            while found.moments.total() < kills:
                found.runs += 1
                with TemporaryDirectory() as home:
                    faults = self._disturbed(Path(home), undisturbed, kills)
                found.violations += [f"Killed run {found.runs}: {fault}" for fault in faults]
        return found

    def _disturbed(self, home: Path, undisturbed: Json, kills: int) -> list[str]:
        requests, kept, faults = self._endpoint.requests, Kept(), []
        requests.clear()
        for life in count(1):
            first, killing = len(requests), self._found.moments.total() < kills
            process = self._start(home, kept.run_id)
            killed = killing and self._kill(process)
            report = None if killed else self._finish(process)
            before, kept = kept, _kept(home)
            checks = {
                "a saved call was repeated": before.answered.isdisjoint(map(question, requests[first:])),
                "something saved was lost": before.rows <= kept.rows,
                "a request was sent and not recorded": kept.requests >= len(requests),
                "a reply was used before it was saved": _used(requests) <= kept.answered,
                "the database is damaged": kept.sound,
                "the run hung or crashed": killed or report is not None,
                "the result differs from an undisturbed run's": not report or outcome(report) == outcome(undisturbed),
            }
            faults += [f"in process {life}, {fault}" for fault, holds in checks.items() if not holds]
            if not killed:
                break
        self._found.repeated_in_flight += len(requests) - len(set(map(question, requests)))
        return faults

    def _start(self, home: Path, run_id: str) -> subprocess.Popen[bytes]:
        env = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "AUTOAGENTS_"))}
        env |= {"AUTOAGENTS_HOME": str(home), "OPENAI_BASE_URL": self._endpoint.url, "AUTOAGENTS_MODEL": "scripted"}
        command = [COMMAND, *(("resume", run_id) if run_id else ("run", TASK)), "--json"]
        self._due.clear()
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe)

    def _kill(self, process: subprocess.Popen[bytes]) -> bool:
        """A moment after one of the requests to come, or late in its start. False if it ended first."""
        requests, first = self._endpoint.requests, len(self._endpoint.requests)
        if self._random.random() < SHARE_AT_START:
            time.sleep(self._start_seconds * self._random.uniform(0.6, 1))
        else:
            self._kill_at = first + self._random.randint(1, self._found.calls_per_run // 2)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not self._due.wait(0.05):
                if process.poll() is not None or time.monotonic() > deadline:
                    return False
            time.sleep(self._random.uniform(0, LATEST_KILL_SECONDS))
        process.kill()
        if process.wait() >= 0:
            return False
        process.communicate()
        self._found.moments["starting" if len(requests) == first else _phase(requests[-1])] += 1
        return True

    def _finish(self, process: subprocess.Popen[bytes]) -> Json | None:
        self._kill_at = 0
        try:
            report, errors = process.communicate(timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            report, errors = b"", process.communicate()[1]
        if process.returncode:
            print(errors.decode()[-2000:], file=sys.stderr)
        return json.loads(report) if report else None

    def _answer(self, body: Json) -> Say:
        self._first_request = self._first_request or time.monotonic()
        if len(self._endpoint.requests) == self._kill_at:
            self._due.set()
        return replace(self._model.say(body), delay=REPLY_SECONDS)


def _phase(body: Json) -> str:
    return "running" if instruction(body) or kind(body) == "adaptation" else "drafting"


def _used(requests: list[Json]) -> set[str]:
    """The questions whose replies, which name them, turn up in a prompt."""
    told = json.dumps(requests)
    return {name for name in map(question, requests) if name in told}


def _answered_requests(db: sqlite3.Connection) -> Iterator[Json]:
    logs = defaultdict[tuple[int, str], MessageLog](MessageLog)
    rows = db.execute("SELECT attempt_id, lane, state, request, reply FROM calls WHERE to_model ORDER BY id")
    for attempt, lane, state, stored, reply in rows:
        request = logs[attempt, lane].read_request(json.loads(stored))
        if reply:
            logs[attempt, lane].read_reply(json.loads(reply))
        if state == "saved":
            yield wire_request(request)


def _kept(home: Path) -> Kept:
    """Reads a copy, so that the next process finds the files just as the killed one left them."""
    with TemporaryDirectory() as copy:
        for file in home.glob("studio.db*"):
            shutil.copy(file, copy)
        with closing(sqlite3.connect(Path(copy, "studio.db"))) as db:
            sound = db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'calls'").fetchall():
                return Kept(sound=sound)
            saved = db.execute("SELECT request, reply FROM calls WHERE state = 'saved'").fetchall()
            finished = db.execute("SELECT step, result FROM attempts WHERE status = 'done'").fetchall()
            return Kept(
                run_id=db.execute("SELECT coalesce(max(id), '') FROM jobs").fetchone()[0],
                sound=sound,
                requests=db.execute("SELECT count(*) FROM calls WHERE to_model").fetchone()[0],
                answered=frozenset(map(question, _answered_requests(db))),
                rows=frozenset([*saved, *finished, *db.execute("SELECT number, design FROM versions")]),
            )
