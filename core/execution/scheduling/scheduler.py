"""Starts each step as soon as its inputs are done, and cancels running steps whose inputs the user changed."""

import asyncio
import heapq
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count, islice

from ...errors import StudioError
from ...llm.halts import Halt, Paused, Waiting
from ...reserved import step_of
from ..assignment import Assignment
from ..controls import Controls
from ..memory.long_term import Finished
from ..step_loop import StepRunner
from .build import Build

POLL_SECONDS = 0.25
TRIAL_ITEMS = 3


@dataclass(frozen=True)
class _Running:
    assignment: Assignment
    task: asyncio.Task[Finished | Halt | StudioError]


class Scheduler:
    def __init__(self, runner: StepRunner) -> None:
        self._runner = runner
        self._store = runner.store
        design = self._store.design()
        self._parallel = runner.clients.connections.steps_at_once(design.settings.parallel, design.agents)
        self._running: dict[str, _Running] = {}
        self._ready: list[tuple[int, int, str]] = []
        self._held_back = False
        self._arrivals = count()
        self._open_items: dict[str, set[str]] = {}
        self._step_ended = asyncio.Event()
        self._controls = Controls()
        self.build = Build(design, runner.blobs)
        self.stopped: dict[str, Halt | StudioError] = {}
        """The steps and items that failed or are waiting. They block only their descendants."""

    async def run(self) -> None:
        """Runs until no step can continue. Raises `Paused` if the user's pause holds a ready step back."""
        try:
            await self._replan()
            while True:
                self._collect()
                if self._store.controls() is not self._controls or self._store.design() is not self.build.as_written:
                    await self._replan()
                if self._ready and len(self._running) < self._parallel and not self._controls.pause:
                    self._start_next()
                    # Yield after each start, so that its request is in flight while the next prompt is built.
                    await asyncio.sleep(0)
                    continue
                if not self._running:
                    break
                self._step_ended.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._step_ended.wait()
        finally:
            await self._cancel(list(self._running))
        if self._ready or self._held_back:
            raise Paused

    def _start_next(self) -> None:
        *_, id_ = heapq.heappop(self._ready)
        assignment = self.build.assignment(id_)
        task = asyncio.create_task(self._runner.run(assignment, partial(self.build.result_without_model, id_)))
        task.add_done_callback(lambda _: self._step_ended.set())
        self._running[id_] = _Running(assignment, task)

    def _collect(self) -> None:
        for id_ in [id_ for id_, running in self._running.items() if running.task.done()]:
            outcome = self._running.pop(id_).task.result()
            if isinstance(outcome, Finished):
                self.build.add(id_, outcome)
                self._queue(self._unblocked_by(id_))
            elif self._can_resume(outcome):
                self._queue([id_])
            else:
                self.stopped[id_] = outcome

    def _queue(self, ids: Iterable[str]) -> None:
        for id_ in ids:
            if self._is_beyond_trial(id_):
                self._held_back = True
                continue
            heapq.heappush(self._ready, (self.build.order[step_of(id_)], next(self._arrivals), id_))

    def _is_beyond_trial(self, id_: str) -> bool:
        step_id, up_to = step_of(id_), self._controls.up_to
        if up_to in self.build.graph.steps and step_id not in self.build.graph.before([up_to]):
            return True
        if not self._controls.is_trial or step_id == id_:
            return False
        return bool(self.build.graph.steps[step_id].questions) and id_ not in islice(
            self.build.items(step_id), TRIAL_ITEMS
        )

    def _unblocked_by(self, id_: str) -> list[str]:
        if (step_id := step_of(id_)) == id_:
            return [due for child in self.build.graph.children[id_] for due in self._due(child)]
        self._open_items[step_id].discard(id_)
        return [] if self._open_items[step_id] else [step_id]

    def _due(self, step_id: str) -> list[str]:
        """Returns the ids that can run now, after reusing items that finished before the step's list changed."""
        build = self.build
        if items := [id_ for id_ in build.due(step_id) if id_ != step_id and id_ not in self._running]:
            setup = self._runner.setup(build.design, build.graph.steps[step_id])
            for id_, finished in self._store.reuse({id_: build.hashes(id_).key for id_ in items}, setup).items():
                build.add(id_, finished)
        self._open_items[step_id] = set(due := build.due(step_id))
        return due

    def _can_resume(self, stop: Halt | StudioError) -> bool:
        """Whether to requeue a stopped step: its answer or resume may have arrived while it was unwinding."""
        answered = isinstance(stop, Waiting) and stop.question.id in self._controls.answers
        return answered or isinstance(stop, Paused)

    async def _replan(self) -> None:
        self._controls, earlier = self._store.controls(), self._store.finished()
        self.build = build = Build(self._store.design(), self._runner.blobs, self._controls)
        build.reuse_valid(earlier)
        self._store.retire(earlier.keys() - build.done.keys())
        ready = dict.fromkeys(id_ for step_id in build.order for id_ in self._due(step_id))
        outdated = [
            id_
            for id_, running in self._running.items()
            if id_ not in ready or build.hashes(id_) != running.assignment.hashes
        ]
        await self._cancel(outdated)
        self.stopped = {id_: stop for id_, stop in self.stopped.items() if id_ in ready and not isinstance(stop, Halt)}
        self._ready, self._held_back = [], False
        self._queue(id_ for id_ in ready if id_ not in self._running and id_ not in self.stopped)

    async def _cancel(self, steps: list[str]) -> None:
        tasks = [self._running.pop(id_).task for id_ in steps]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
