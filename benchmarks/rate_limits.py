"""Runs against an endpoint with a rate limit, beside the least time that the limit allows.

python -m benchmarks.rate_limits [--tiny]
"""

import argparse
import json
import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

from autoagents_studio import Studio
from tests.support.endpoint import Fail, Say, ScriptedEndpoint
from tests.support.model import ScriptedModel
from tests.support.teams import team

from .markdown import machine, table

MOST = 1.25

Limit = Callable[[ScriptedEndpoint], Fail | None]


@dataclass(frozen=True)
class Trial:
    name: str
    limit: Limit
    steps: int
    effort: str
    least_seconds: float


def at_once(most: int, delay: float | None = None) -> Limit:
    headers = {"retry-after": f"{delay:g}"} if delay else {}
    return lambda endpoint: Fail(429, headers=headers) if endpoint.at_once > most else None


def in_a_window(most: int, seconds: float) -> Limit:
    served: list[float] = []

    def limit(_: ScriptedEndpoint) -> Fail | None:
        if len(served) >= most and (wait := served[-most] + seconds - time.monotonic()) > 0:
            return Fail(429, headers={"retry-after": str(math.ceil(wait))})
        served.append(time.monotonic())
        return None

    return limit


def trials(reply: float, minute: float) -> list[Trial]:
    """At `standard` a step is two calls, so the last of 40 cannot start before a minute has passed."""
    return [
        Trial("8 parallel steps, 2 calls at once", at_once(2), 8, "quick", 4 * reply),
        Trial("the same steps, with `Retry-After`", at_once(2, reply), 8, "quick", 4 * reply),
        Trial(
            "20 steps at `standard`, 30 calls a minute",
            in_a_window(30, minute),
            20,
            "standard",
            minute + reply,
        ),
    ]


def measured(trial: Trial, reply: float) -> list[str]:
    model = ScriptedModel()

    def answer(body: dict[str, Any]) -> Fail | Say:
        said = model(body)
        return trial.limit(endpoint) or Say(said if isinstance(said, str) else json.dumps(said), delay=reply)

    with ScriptedEndpoint(model) as endpoint, TemporaryDirectory() as home:
        os.environ.update(OPENAI_BASE_URL=endpoint.url, AUTOAGENTS_MODEL="scripted")
        with Studio(home) as studio:
            studio.run(team=team({"warm": ""}))  # which pays for the imports of a first call
            endpoint.answer, began = answer, time.perf_counter()
            report = studio.run(team=team({f"s{number}": "" for number in range(trial.steps)}, trial.effort))
            seconds = time.perf_counter() - began
    done, ratio = sum(step["status"] == "done" for step in report["steps"]), seconds / trial.least_seconds
    met = "yes" if done == trial.steps and ratio <= MOST else "**no**"
    figures = [str(report["usage"]["calls"]), f"{seconds:.1f} s", f"{trial.least_seconds:g} s", f"{ratio:.2f} ×"]
    return [trial.name, f"{done} of {trial.steps}", *figures, met]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tiny", action="store_true", help="only check that it works: the figures mean nothing")
    reply, minute = (0.05, 1) if parser.parse_args().tiny else (1, 60)
    head = ["work and limit", "steps done", "requests", "time", "least possible", "ratio", f"within {MOST} ×"]
    print(table(head, [measured(trial, reply) for trial in trials(reply, minute)]))
    print(f"\n{machine()}.\n")


if __name__ == "__main__":
    main()
