"""The `autoagents` command, in a process of its own with the test's environment."""

import atexit
import json
import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .app import COMMAND
from .teams import PATIENCE_SECONDS

# Importing takes longer than most commands, so they are forked from a process that has done it.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__, "autoagents_studio.cli.commands", "autoagents_studio.core.llm.protocols.chat"])


def _run_forked(arguments, environment, cwd, streams):
    from autoagents_studio.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    for number, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(streams / name, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["autoagents", *arguments]
    try:
        main()
    finally:
        atexit._run_exitfuncs()


def _forked(arguments, cwd="."):
    with TemporaryDirectory() as folder:
        streams = Path(folder)
        process = FORKS.Process(target=_run_forked, args=(arguments, dict(os.environ), Path(cwd).resolve(), streams))
        process.start()
        process.join(PATIENCE_SECONDS * 2)
        status = process.exitcode
        process.kill()
        texts = [(streams / name).read_text(encoding="utf-8") for name in ("stdout", "stderr")]
    return subprocess.CompletedProcess(arguments, status, *texts)


def autoagents(*arguments, status=0, cold=False, **options):
    """With `cold`, it starts a new interpreter as a user's shell would."""
    arguments = list(map(str, arguments))
    if cold or options.keys() - {"cwd"}:
        pipes = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL}
        done = subprocess.run([*COMMAND, *arguments], timeout=PATIENCE_SECONDS * 2, **pipes, **options)
    else:
        done = _forked(arguments, **options)
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stderr
    return done


def reported(*arguments, **options):
    return json.loads(autoagents(*arguments, "--json", **options).stdout)


@contextmanager
def started(*arguments, **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background shell ignores Ctrl-C
    with subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def team_file(folder, team):
    (file := folder / "team.json").write_text(json.dumps(team))
    return file
