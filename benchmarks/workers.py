"""Many runs queued on PostgreSQL at once, and two workers. TEST_POSTGRES_URL names a server to make a database on.

python -m benchmarks.workers [--tiny]
"""

import argparse
import subprocess
import sys
import time
from contextlib import ExitStack
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

from autoagents_studio import Studio
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.jobs.runners.queue_runner import JOBS_AT_ONCE
from autoagents_studio.core.store import Store
from tests.support.endpoint import Say, ScriptedEndpoint
from tests.support.postgres import NO_SERVER, SERVER, fresh_database

from .environment import only_variables
from .growth import chain
from .markdown import machine, table

WORKERS = 2
PATIENCE_SECONDS = 600


def cpu_seconds(process: int | str = "") -> float:
    """Of one process, or of the whole machine. Linux counts hundredths."""
    if process:
        return sum(map(int, Path(f"/proc/{process}/stat").read_text().split()[13:15])) / 100
    user, _, system, _, _, interrupts, soft = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + system + interrupts + soft) / 100


def measured(runs: int, reply_seconds: float) -> list[tuple[str, str]]:
    with ExitStack() as stack:
        url, home = stack.enter_context(fresh_database()), stack.enter_context(TemporaryDirectory())
        endpoint = stack.enter_context(ScriptedEndpoint(lambda _: Say("Done.", delay=reply_seconds)))
        stack.enter_context(
            only_variables(AUTOAGENTS_HOME=home, AUTOAGENTS_DATABASE_URL=url, OPENAI_BASE_URL=endpoint.url)
        )
        actions, workers = stack.enter_context(Studio()).actions(), []
        stack.callback((store := Store()).close)
        for _ in range(WORKERS):
            command = [sys.executable, "-m", "autoagents_studio.cli.main", "worker"]
            workers.append(stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE)))
            stack.callback(workers[-1].terminate)
            workers[-1].stderr.readline()
        team = actions.headless.checked(chain(1))
        cpu, began = [cpu_seconds(), *(cpu_seconds(worker.pid) for worker in workers)], time.perf_counter()
        ids = [actions.runs.start(team.but(task=f"Write report {number}."), RunOptions()) for number in range(runs)]
        queued = time.perf_counter() - began
        while store.jobs.where(limit=1, status="queued") or store.jobs.where(limit=1, status="running"):
            if time.perf_counter() - began > PATIENCE_SECONDS:
                break
            time.sleep(0.1)
        seconds = time.perf_counter() - began
        in_all, *of_workers = (
            now - then
            for now, then in zip([cpu_seconds(), *(cpu_seconds(worker.pid) for worker in workers)], cpu, strict=True)
        )
        done = {job.id for job in store.jobs.where(status="done")}
    least = ceil(runs / (WORKERS * JOBS_AT_ONCE)) * reply_seconds
    return [
        ("runs lost", f"{len(set(ids) - done)} of {runs}"),
        ("requests sent twice", str(len(endpoint.requests) - len(done))),
        ("most at once", f"{endpoint.most_at_once} of {WORKERS * JOBS_AT_ONCE}"),
        ("time, over the least possible", f"{seconds:.1f} s, {seconds / least:.2f} × {least:g} s"),
        ("of that, until the last was queued", f"{queued:.1f} s"),
        ("CPU of the workers, and of the whole machine", f"{sum(of_workers):.1f} s, {in_all:.1f} s"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tiny", action="store_true", help="only check that it works: the figures mean nothing")
    runs, seconds = (4, 0.05) if parser.parse_args().tiny else (500, 2)
    if not SERVER:
        print(f"The queue was not measured. {NO_SERVER}")
        return
    print(table([f"{runs} runs of one step, with replies of {seconds} s", "measured"], measured(runs, seconds)))
    print(f"\n{machine()}.\n")


if __name__ == "__main__":
    main()
