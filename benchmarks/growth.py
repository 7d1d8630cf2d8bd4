"""What must not grow with the work: room on disk, a step's CPU beside a large file, and the time to a first request.

python -m benchmarks.growth [--tiny]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from autoagents_studio import Studio
from tests.support.endpoint import Say, ScriptedEndpoint

from .endpoint import Endpoint
from .environment import only_variables
from .markdown import against_targets, machine

LINE = "The café’s sales grew by a tenth, while its costs stayed level through the autumn.\n"


def chain(steps: int, **more: object) -> dict[str, object]:
    rows = [
        {"id": f"s{at}", "instruction": "Write.", "agents": ["Writer"], "needs": [f"s{at - 1}"] * bool(at)}
        for at in range(steps)
    ]
    agents = [{"name": "Writer", "tools": more.pop("tools", [])}]
    return {"task": "Write a report.", "agents": agents, "steps": rows, "settings": {"effort": "quick", **more}}


@contextmanager
def home_for(url: str) -> Iterator[Path]:
    with TemporaryDirectory() as home, only_variables(AUTOAGENTS_HOME=home, OPENAI_BASE_URL=url):
        Studio().close()
        yield Path(home)


def bytes_on_disk(turns: int) -> int:
    def answer(_: object) -> Say:
        call = ("write_file", {"path": f"{(turn := len(endpoint.requests))}.md", "content": f"{turn} {LINE * 20}"})
        return Say(tool_calls=[call]) if turn <= turns else Say("Done.")

    with ScriptedEndpoint(answer) as endpoint, home_for(endpoint.url) as home:
        empty = (home / "studio.db").stat().st_size
        with Studio() as studio:
            assert len(studio.run(team=chain(1, tools=["write_file"], tool_turns=100))["files"]) == turns
        return (home / "studio.db").stat().st_size - empty


def cpu_per_step(url: str, size: int, steps: int) -> float:
    """Without reading the file in, which is done once, before the first step."""
    with home_for(url) as home, Studio() as studio:
        (file := home / "sales.txt").write_text(LINE * (size // len(LINE.encode())), encoding="utf-8")
        run = studio.run(team=chain(steps + 2), attach=[file], max_calls=1)
        began = time.process_time()
        assert studio.resume(run["id"], max_calls=steps + 1)["usage"]["calls"] == steps + 1
        return (time.process_time() - began) / steps


def seconds_to_first_request(repeats: int) -> tuple[float, float]:
    """And those that Python takes to start and import the OpenAI SDK, which no request can do without."""

    def until_end(*command: object) -> float:
        began = time.perf_counter()
        subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True, env=os.environ)
        return began

    arrivals, times = [], []
    with (
        ScriptedEndpoint(lambda _: arrivals.append(time.perf_counter()) or "Done.") as endpoint,
        home_for(endpoint.url) as home,
    ):
        (team := home / "team.json").write_text(json.dumps(chain(1)))
        for _ in range(repeats):
            began = until_end("-m", "autoagents_studio.cli.main", "run", "--team", team)
            ours, began = arrivals[-1] - began, until_end("-c", "import openai, os; os._exit(0)")
            times.append((ours, time.perf_counter() - began))
    return median(ours for ours, _ in times), median(least for _, least in times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tiny", action="store_true", help="only check that it works: the figures mean nothing")
    turns, megabytes, steps, repeats = (3, 1, 2, 1) if parser.parse_args().tiny else (9, 40, 200, 5)
    with Endpoint() as endpoint:
        _, small, large = (cpu_per_step(endpoint.url, size, steps) for size in (2_000, 2_000, megabytes * 2**20))
    targets = [
        (
            f"room on disk for {10 * turns} tool turns, over {turns}",
            bytes_on_disk(10 * turns) / bytes_on_disk(turns),
            12,
        ),
        (f"CPU of a step with {megabytes} MB attached, over one with 2 kB", large / small, 1.5),
    ]
    ours, least = seconds_to_first_request(repeats)
    print(against_targets(targets))
    print(
        f"\n`autoagents run` sends its first request after {ours:.2f} s, {ours / least:.2f} × the OpenAI SDK's import."
    )
    print(f"{machine()}. A step took {small * 1000:.1f} ms with the small file.\n")


if __name__ == "__main__":
    main()
