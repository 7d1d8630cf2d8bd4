"""One form of one engine, in that engine's environment. It reads trials as lines of JSON, and answers with times."""

import asyncio
import gc
import importlib
import json
import os
import resource
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from . import plans
from .engines.form import Form, Run


def confine(url: str) -> None:
    """End the process before it reaches for anything but the endpoint. An exception could be swallowed."""
    allowed = urlsplit(url)

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.getaddrinfo":
            host = arguments[0]
        elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
            host = arguments[1][0]
        else:
            return
        if os.fsdecode(host or "") != allowed.hostname:
            print(f"The engine tried to reach {host!r}, which is not the scripted endpoint.", file=sys.stderr)
            os._exit(1)

    sys.addaudithook(watch)


class Trials:
    def __init__(self, form: Form) -> None:
        self._form = form

    def uneven(self, pace: float, runs: int) -> list[Run]:
        return [self._form.prepare(plans.uneven(pace)) for _ in range(runs)]

    def chain(self, length: int) -> list[Run]:
        return [self._form.prepare(plans.chain(length))]

    def before_edit(self, step: str) -> list[Run]:
        plan = plans.uneven(pace=0)
        first, self._second = self._form.prepare_edit(plan, plan.edited(step))
        return [first]

    def after_edit(self) -> list[Run]:
        return [self._second]

    def items(self, count: int, seconds: float, parallel: int) -> list[Run]:
        return [self._form.prepare_items(plans.Items(count, seconds, parallel))]

    def batch(self, rows: int) -> list[Run]:
        return [self._form.prepare_batch(rows)]

    def task(self, text: str) -> list[Run]:
        return [self._form.prepare_task(text)]


async def main(engine: str, name: str, url: str) -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # what an engine prints must not pass for an answer
    confine(url)
    form: Form = getattr(importlib.import_module(f"benchmarks.engines.{engine}"), name)(url, Path.cwd())
    trials = Trials(form)
    try:
        for line in sys.stdin:
            trial, *arguments = json.loads(line)
            runs = getattr(trials, trial)(*arguments)
            gc.collect()
            wall, cpu = time.perf_counter(), time.process_time()
            await asyncio.gather(*(run() for run in runs))
            spent = time.perf_counter() - wall, time.process_time() - cpu
            print(json.dumps([*spent, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]), file=answers)
    finally:
        await form.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
