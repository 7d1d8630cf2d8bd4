"""This engine, through its public API. Checking and saving the plan, and reading the report back, are timed too."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from autoagents_studio import Studio

from ..plans import Items, Plan, chain
from .form import MODEL, Form, Run

MAX_AT_ONCE = 64


class Quick(Form):
    """One call for each step, as in the peers."""

    effort = "quick"

    def __init__(self, url: str, folder: Path) -> None:
        super().__init__(url, folder)
        os.environ.update(OPENAI_BASE_URL=url, AUTOAGENTS_MODEL=MODEL)
        self._studio = Studio(folder / "home")
        self._threads = ThreadPoolExecutor(MAX_AT_ONCE)

    def prepare(self, plan: Plan) -> Run:
        return partial(self._run, team=_team(plan))

    def prepare_edit(self, plan: Plan, edited: Plan) -> tuple[Run, Run]:
        return self.prepare(plan), lambda: self._run(team=_team(edited), from_run=self._studio.runs()[0]["id"])

    def prepare_task(self, task: str) -> Run:
        """The team and the plan are drafted first, which no peer does."""
        return partial(self._run, task=task)

    def prepare_items(self, items: Items) -> Run:
        team = _team(Plan((items.listing, items.each), items.task))
        team["steps"][0] |= {"fields": {"items": "list"}}
        team["steps"][1] |= {"needs": ["list"], "for_each": "list.items"}
        return partial(self._run, team=team, settings={"parallel": items.parallel})

    def prepare_batch(self, rows: int) -> Run:
        plan, table = chain(1), self.folder / "rows.csv"
        team = _team(plan) | {"task": f"{plan.task} It is about {{{{firm}}}}.", "parameters": [{"name": "firm"}]}
        table.write_text("firm\n" + "".join(f"Firm {number}\n" for number in range(rows)))
        return partial(self._done, self._studio.batch, team=team, table=table, out=self.folder / "results.csv")

    async def close(self) -> None:
        self._studio.close()

    async def _run(self, **order: Any) -> None:
        await self._done(self._studio.run, **order)

    async def _done(self, work: Callable[..., dict[str, Any]], **order: Any) -> None:
        run = partial(work, effort=self.effort, **order)
        report = await asyncio.get_running_loop().run_in_executor(self._threads, run)
        if report["status"] != "done":
            raise RuntimeError(f"The run is {report['status']}: {report['error']}")


class Standard(Quick):
    effort = "standard"


def _team(plan: Plan) -> dict[str, Any]:
    return {
        "task": plan.task,
        "agents": [{"name": "Writer", "goal": "Write well."}],
        "steps": [
            {"id": step.id, "instruction": step.instruction, "agents": ["Writer"], "needs": list(step.needs)}
            for step in plan.steps
        ],
    }
