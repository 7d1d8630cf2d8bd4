"""The `autoagents` command, in a process of its own with the test's environment."""

import json
import signal
import subprocess
from contextlib import contextmanager

from .app import COMMAND
from .teams import PATIENCE_SECONDS


def autoagents(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        timeout=PATIENCE_SECONDS * 2,
        **options,
    )
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stderr
    return done


def reported(*arguments, status=0):
    return json.loads(autoagents(*arguments, "--json", status=status).stdout)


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
