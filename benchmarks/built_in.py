"""How long the built-in model keeps a person waiting, beside an earlier commit. Run it alone on the machine.

    python -m benchmarks.built_in [COMMIT]

Each job starts its own server. Where the app warms the model up at the first key, that gets `TYPING_SECONDS`. The jobs
share a home folder, in which the first leaves the Planner's opening as read.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from .environment import with_only
from .markdown import machine, table

ROOT = Path(__file__).resolve().parent.parent
BASELINE = "546ca78"
TYPING_SECONDS = 30
SERVER_END_SECONDS = 3
GUIDE = "Write a guide for starting a community garden"
RIDERS = "Compare what riders complain about with what operations reports, and recommend two fixes. Under 200 words."
PLAN = f"studio.draft({GUIDE!r}, effort='quick')['steps']"
JOBS = {
    "to the first plan of a guide, at the first use ever": PLAN,
    "to the first plan of a guide": PLAN,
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


def seconds(job: str, home: str, packages: str) -> float:
    """`packages`: the folder that holds `autoagents_studio`. The job's outcome goes to stderr, to be judged."""
    variables = with_only(AUTOAGENTS_HOME=home, AUTOAGENTS_MODEL="", PYTHONPATH=packages)
    command = [sys.executable, "-c", PROGRAM.format(typing=TYPING_SECONDS, job=job)]
    taken, outcome = json.loads(subprocess.check_output(command, env=variables, cwd=home))
    time.sleep(SERVER_END_SECONDS)
    print(f"{taken:.0f} s: {outcome}", file=sys.stderr)
    return taken


def main(commit: str = BASELINE) -> None:
    with TemporaryDirectory() as earlier, TemporaryDirectory() as home, TemporaryDirectory() as earlier_home:
        archive = subprocess.check_output(["git", "archive", "--prefix=autoagents_studio/", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        ours = {name: seconds(job, home, "") for name, job in JOBS.items()}
        theirs = {job: seconds(job, earlier_home, earlier) for job in dict.fromkeys(JOBS.values())}
    times = {name: (ours[name], theirs[job]) for name, job in JOBS.items()}
    rows = ([name, f"{now:.0f} s", f"{then:.0f} s", f"{now / then:.2f}"] for name, (now, then) in times.items())
    print(table(["built-in model", "now", commit, "ratio"], rows), machine(), sep="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
