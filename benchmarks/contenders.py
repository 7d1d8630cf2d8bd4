"""Each engine's environment, and the process in which one of its forms is tried."""

import json
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .endpoint import Endpoint

HERE = Path(__file__).resolve().parent
NO_TELEMETRY = {
    "ANONYMIZED_TELEMETRY": "false",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_TRACKING": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
}


@dataclass(frozen=True)
class Measure:
    seconds: float
    cpu: float
    megabytes: float
    """The most that the process has held so far, on Linux."""
    calls: int
    characters: int


@dataclass(frozen=True)
class Contender:
    label: str
    engine: str
    form: str
    long_chain: bool = True
    """False where the long chain would take minutes."""

    @contextmanager
    def started(self, endpoint: Endpoint) -> Iterator["Session"]:
        command = [python_of(self.engine), "-m", "benchmarks.trials", self.engine, self.form, endpoint.url]
        with TemporaryDirectory() as folder:
            # Nothing of the user's reaches an engine: no key, no proxy, no saved login.
            env = {"PATH": os.defpath, "HOME": folder, "PYTHONPATH": str(HERE.parent), **NO_TELEMETRY}
            pipe = subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=folder, env=env) as process:
                yield Session(self.label, process, endpoint)


@dataclass(frozen=True)
class Session:
    label: str
    process: subprocess.Popen[str]
    endpoint: Endpoint

    def measure(self, *trial: object, calls: int | None = None) -> Measure:
        """`trial` is a method of `Trials`, and its arguments. `calls` is how many the work takes, if that is fixed."""
        print(json.dumps(trial), file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()):
            sys.exit(f"{self.label} stopped in the trial {trial}. Its error is above.")
        tally = self.endpoint.tally()
        if tally.starved or calls not in (None, tally.calls):
            sys.exit(f"{self.label} did not do the work of the trial {trial}: {tally}.")
        return Measure(*json.loads(answer), tally.calls, tally.characters)


@dataclass(frozen=True)
class Turns:
    """Contenders take turns at a trial, so that a machine whose speed drifts slows them all alike."""

    sessions: dict[Contender, Session]
    repeats: int

    def measure(self, *trial: object, calls: int | None = None) -> dict[Contender, list[Measure]]:
        print("Measuring", *trial, file=sys.stderr)
        measures: dict[Contender, list[Measure]] = {contender: [] for contender in self.sessions}
        for _ in range(self.repeats):
            for contender, session in self.sessions.items():
                measures[contender].append(session.measure(*trial, calls=calls))
        return measures


@contextmanager
def all_started(contenders: Iterable[Contender], endpoint: Endpoint) -> Iterator[dict[Contender, Session]]:
    with ExitStack() as stack:
        yield {contender: stack.enter_context(contender.started(endpoint)) for contender in contenders}


def pins(engine: str) -> Path:
    return HERE / "engines" / f"{engine}.txt"


def python_of(engine: str) -> str:
    """A peer's environment is made on first use, and again when its pins change."""
    if not pins(engine).exists():
        return sys.executable
    folder = HERE / ".envs" / engine
    python, installed = str(folder / "bin" / "python"), folder / "installed.txt"
    if not installed.exists() or installed.read_bytes() != pins(engine).read_bytes():
        print(f"Installing {engine} in {folder}", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        install = [python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "-r", pins(engine)]
        if subprocess.run(install, stdout=sys.stderr).returncode:
            sys.exit(f"pip could not install {pins(engine)}. To measure this engine without its peers, add --alone.")
        shutil.copy(pins(engine), installed)
    return python
