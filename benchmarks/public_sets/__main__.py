"""A single call, a drafted team and smolagents' CodeAgent, on IFEval, HumanEval and DABench.

    python -m benchmarks.public_sets FOLDER

FOLDER has `ifeval.jsonl`, `humaneval.jsonl` and `dabench/questions.jsonl` with its CSV files. It uses the model that
the environment names, or else the built-in one. Answers are kept in `--home`, so a stopped pass can go on.
A run that fails counts as a wrong answer.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from autoagents_studio import Studio
from autoagents_studio.core.evals.scoring.scores import Row, mean_score, wilson_interval
from autoagents_studio.core.llm.builtin.launcher import BuiltInModel
from autoagents_studio.core.llm.models.endpoint import Endpoint
from autoagents_studio.core.values import fingerprint

from ..contenders import HERE, python_of
from ..markdown import table
from .tasks import SETS, Task, chosen

SINGLE_CALL, TEAM, PEER = "single call", "team", "smolagents"
Answer = dict[str, Any]
"""Its `text` and `tokens`, and for a team's its `run` and whether it was `verified`."""


@dataclass
class Methods:
    studio: Studio
    home: Path
    settings: dict[str, str]
    with_peer: bool

    @cached_property
    def endpoint(self) -> Endpoint:
        return self.studio.actions().configuration.endpoint()

    @property
    def kept(self) -> Path:
        """The folder of the answers of this model, with these settings."""
        return (
            self.home
            / f"answers-{fingerprint(self.endpoint.address, self.endpoint.model_for('agent'), self.settings)[:8]}"
        )

    def answers(self, name: str, task: Task) -> dict[str, Answer]:
        with TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for file, data in task.files.items():
                (folder / file).write_bytes(data)
            ways = {
                TEAM: lambda: self._by_team(task, folder),
                SINGLE_CALL: lambda: self._by_single_call(task, answers[TEAM]["run"]),
            }
            if self.with_peer and name != "ifeval":
                ways[PEER] = lambda: self._by_peer(task, folder)
            answers: dict[str, Answer] = {}
            for method, way in ways.items():
                kept = self.kept / f"{name} {task.id.rpartition('/')[2]} {method}.json"
                if not kept.exists():
                    self.kept.mkdir(exist_ok=True)
                    kept.write_text(json.dumps(way()))
                answers[method] = answer = json.loads(kept.read_text())
                answer["is_right"] = task.is_right(answer["text"])
                print(kept.stem, "is right" if answer["is_right"] else "is wrong", answer["tokens"], file=sys.stderr)
        return answers

    def _by_team(self, task: Task, folder: Path) -> Answer:
        report = self.studio.run(task.text, attach=sorted(folder.iterdir()), settings=self.settings)
        return self._answer(task, report) | {"run": report["id"], "verified": report["verified"]}

    def _by_single_call(self, task: Task, team_run: str) -> Answer:
        actions = self.studio.actions()
        actions.headless.wait(run := actions.comparisons.start_baseline(team_run))
        return self._answer(task, self.studio.show(run))

    def _answer(self, task: Task, report: dict[str, Any]) -> Answer:
        saved, usage = self.studio.actions().exports.files(report["id"]).get(task.module), report["usage"]
        text = saved.decode() if saved else report["result"] or ""
        return {"text": text, "tokens": usage["prompt_tokens"] + usage["completion_tokens"]}

    def _by_peer(self, task: Task, folder: Path) -> Answer:
        endpoint, built_in = self.endpoint, BuiltInModel(self.home)
        url, key = (
            asyncio.run(built_in.locate(endpoint.connection.built_in, len))
            if endpoint.is_built_in
            else (endpoint.connection.url, endpoint.key)
        )
        order = {"url": url, "key": key, "model": endpoint.model_for("agent"), "task": task.text, "module": task.module}
        command = [python_of("smolagents"), "-m", "benchmarks.engines.smolagents"]
        variables = {"PATH": os.defpath, "HOME": str(folder), "PYTHONPATH": str(HERE.parent)}
        return json.loads(subprocess.check_output(command, input=json.dumps(order).encode(), cwd=folder, env=variables))


def summary(name: str, results: list[dict[str, Answer]]) -> list[list[str]]:
    def rows(method: str) -> list[Row]:
        return [
            Row(0, "", method, score=100 * one[method]["is_right"], tokens=one[method]["tokens"]) for one in results
        ]

    lines, reference = [], rows(SINGLE_CALL)
    for method in (method for method in (SINGLE_CALL, TEAM, PEER) if method in results[0]):
        score = mean_score(method, method, reference if method == SINGLE_CALL else rows(method), reference)
        right = sum(one[method]["is_right"] for one in results)
        verified = [one[method]["is_right"] for one in results if one[method].get("verified")]
        change = "" if score.change is None else f"{score.change:+.0f}"
        lines.append(
            [
                f"{name}, {method}",
                f"{right} of {len(results)}",
                "{:.0f} to {:.0f}".format(*wilson_interval(right, len(results))),
                change + (" ({:+.0f} to {:+.0f})".format(*score.change_interval) if score.change_interval else ""),
                f"{score.tokens:,.0f}",
                f"{sum(verified)} of {len(verified)}" if method == TEAM else "",
            ]
        )
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=SETS, action="append", help="only this set")
    parser.add_argument("--first", type=int, default=0, help="tune on tasks from 12 on, which are not reported")
    parser.add_argument("--count", type=int, default=12)
    parser.add_argument("--at-once", type=int, default=1, help="tasks at the same time")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting of the runs")
    parser.add_argument("--alone", action="store_true", help="without smolagents")
    parser.add_argument("--home", type=Path, default=HERE / ".envs" / "public sets")
    given = parser.parse_args()
    settings, lines = dict(one.split("=", 1) for one in given.set), []
    with Studio(given.home) as studio, ThreadPoolExecutor(given.at_once) as pool:
        methods = Methods(studio, given.home, settings, not given.alone)
        started = {
            name: [
                pool.submit(methods.answers, name, task)
                for task in chosen(name, given.folder)[given.first :][: given.count]
            ]
            for name in given.only or SETS
        }
        for name, futures in started.items():
            lines += summary(name, [future.result() for future in futures])
    print(table(["method", "right", "95% interval", "points ahead", "tokens a task", "right of verified"], lines))


if __name__ == "__main__":
    main()
