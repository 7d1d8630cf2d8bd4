"""How long the built-in model keeps a person waiting, beside an earlier commit. Run it alone on the machine.

    python -m benchmarks.built_in [COMMIT]

Each job starts its own server. Where the app warms the model up at the first key, that gets `TYPING_SECONDS`.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .environment import with_only
from .markdown import machine, table

ROOT = Path(__file__).resolve().parent.parent
BASELINE = "546ca78"
TYPING_SECONDS = 30
GUIDE = "Write a guide for starting a community garden"
RIDERS = "Compare what riders complain about with what operations reports, and recommend two fixes. Under 200 words."
JOBS = {
    "to the first plan of a guide": f"studio.draft({GUIDE!r}, effort='quick')['steps']",
    "the riders' task, start to end": f"studio.run({RIDERS!r}, attach=[{str(ROOT / 'examples/report')!r}])['result']",
}
PROGRAM = """
import json, time
from autoagents_studio import Studio
with Studio() as studio:
    if warm_up := getattr(studio.actions().reviews, "warm_up", None):
        warm_up()
        time.sleep({typing})
    began = time.perf_counter()
    outcome = {job}
    print(json.dumps([time.perf_counter() - began, outcome]))
"""


def seconds(job: str, packages: str) -> float:
    """`packages`: the folder that holds `autoagents_studio`. The job's outcome goes to stderr, to be judged."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        variables = with_only(AUTOAGENTS_HOME=home, AUTOAGENTS_MODEL="", PYTHONPATH=packages)
        command = [sys.executable, "-c", PROGRAM.format(typing=TYPING_SECONDS, job=job)]
        taken, outcome = json.loads(subprocess.check_output(command, env=variables, cwd=home))
    print(f"{taken:.0f} s: {outcome}", file=sys.stderr)
    return taken


def main(commit: str = BASELINE) -> None:
    with TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", "--prefix=autoagents_studio/", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        times = {name: (seconds(job, ""), seconds(job, earlier)) for name, job in JOBS.items()}
    rows = ([name, f"{now:.0f} s", f"{then:.0f} s", f"{now / then:.2f}"] for name, (now, then) in times.items())
    print(table(["built-in model", "now", commit, "ratio"], rows), machine(), sep="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
