"""Starting each step the moment that its inputs are done, and stopping those whose inputs the person changed."""

import asyncio
import heapq
from contextlib import suppress
from dataclasses import dataclass

from ..errors import StudioError
from ..llm.halts import Halt, Paused, Waiting
from .controls import Controls
from .engine import Engine, engine_of
from .keys import Assignment, Build
from .records import Finished

POLL_SECONDS = 0.25


@dataclass(frozen=True)
class _Running:
    assignment: Assignment
    task: asyncio.Task[Finished | Halt | StudioError]


class Scheduler:
    def __init__(self, engine: Engine, parallel: int) -> None:
        self._engine = engine
        self._ledger = engine.ledger
        self._parallel = parallel
        self._running: dict[str, _Running] = {}
        self._ready: list[tuple[int, str]] = []
        self._news = asyncio.Event()
        self._controls = Controls()
        self._build = Build(self._ledger.design(), {})
        self.stopped: dict[str, Halt | StudioError] = {}
        """The steps that failed or have to wait. Only their descendants wait with them."""

    async def run(self) -> None:
        """Returns when no step can go on. Raises `Paused` if it is the person's pause that holds one back."""
        try:
            await self._replan()
            while True:
                self._collect()
                if self._ledger.controls() is not self._controls or self._ledger.design() is not self._build.design:
                    await self._replan()
                self._start()
                if not self._running:
                    break
                self._news.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._news.wait()
        finally:
            await self._drop(list(self._running))
        if self._ready:
            raise Paused

    def _start(self) -> None:
        while self._ready and len(self._running) < self._parallel and not self._controls.pause:
            _, id_ = heapq.heappop(self._ready)
            assignment = self._build.assignment(id_)
            task = asyncio.create_task(self._attempt(assignment))
            task.add_done_callback(lambda _: self._news.set())
            self._running[id_] = _Running(assignment, task)

    async def _attempt(self, assignment: Assignment) -> Finished | Halt | StudioError:
        engine = engine_of(assignment.design, assignment.step, self._engine.client.endpoint, self._engine.tools)
        attempt = self._ledger.begin(assignment.step.id, assignment.sources, engine)
        try:
            result = await self._engine.carry_out(assignment, attempt)
        except (Halt, StudioError) as cause:
            attempt.stop(cause)
            return cause
        except asyncio.CancelledError:
            attempt.stop(Paused())
            raise
        return Finished(sources=assignment.sources, engine=engine, result=result)

    def _collect(self) -> None:
        for id_ in [id_ for id_, running in self._running.items() if running.task.done()]:
            outcome = self._running.pop(id_).task.result()
            if isinstance(outcome, Finished):
                self._build.add(id_, outcome)
                for child in filter(self._build.is_ready, self._build.graph.children[id_]):
                    heapq.heappush(self._ready, (self._build.order[child], child))
            elif self._is_lifted(outcome):
                heapq.heappush(self._ready, (self._build.order[id_], id_))
            else:
                self.stopped[id_] = outcome

    def _is_lifted(self, stop: Halt | StudioError) -> bool:
        """The command that lets a step go on may have come while the step was still unwinding."""
        answered = isinstance(stop, Waiting) and stop.question.id in self._controls.answers
        return answered or isinstance(stop, Paused)

    async def _replan(self) -> None:
        self._controls, earlier = self._ledger.controls(), self._ledger.finished()
        self._build = build = Build(self._ledger.design(), self._controls.steering)
        build.take_over(earlier)
        self._ledger.retire(earlier.keys() - build.done.keys())
        ready = [id_ for id_ in build.order if build.is_ready(id_)]
        outdated = [
            id_
            for id_, running in self._running.items()
            if id_ not in ready or build.sources(id_) != running.assignment.sources
        ]
        await self._drop(outdated)
        self.stopped = {id_: stop for id_, stop in self.stopped.items() if id_ in ready and not isinstance(stop, Halt)}
        self._ready = [(build.order[id_], id_) for id_ in ready if id_ not in self._running and id_ not in self.stopped]

    async def _drop(self, steps: list[str]) -> None:
        tasks = [self._running.pop(id_).task for id_ in steps]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
