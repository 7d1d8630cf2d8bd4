"""Runs the child jobs of an evaluation, a batch or an improvement, in order and a few at a time."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ...batches.parent_plan import TRIAL_ROWS, Batch
from ...errors import StudioError
from ...evals.experiments import EXPERIMENTS
from ...execution.controls import Resume
from ...llm.halts import CapReached, Halt, Paused, PauseReason
from ...store.job_store import Job
from .. import child_jobs
from ..job_context import JobContext

WATCH_SECONDS, MAX_WATCH_SECONDS = 0.05, 1
MAX_CONSECUTIVE_OUTAGES = 5
# Maps the reason that a cap paused a child job to the parent job's pause reason.
PARENT_PAUSE_REASON = {
    PauseReason.EVALUATION_CAP: PauseReason.OWN_CAP,
    PauseReason.OWN_CAP: PauseReason.PART_CAP,
    PauseReason.ALLOWANCE: PauseReason.ALLOWANCE,
}


@dataclass(frozen=True)
class PlannedJob:
    key: str
    create: Callable[[Sequence[Job]], str]
    """Takes the jobs named in `after`, and returns the new job's id."""
    after: Sequence[str] = ()
    """The keys of its prerequisites. The job is skipped unless they all succeed."""


class ChildJobRunner:
    def __init__(
        self, context: JobContext, planned: Sequence[PlannedJob], parallel: int, should_retry: Callable[[Job], bool]
    ) -> None:
        self._context, self._store = context, context.store
        self._controls = context.latest
        keys = {part.key for part in planned}
        self._jobs = {
            job.part_key: job for job in self._store.jobs.where(parent_id=context.job.id) if job.part_key in keys
        }
        self._ended = {key for key, job in self._jobs.items() if job.has_ended and not should_retry(job)}
        self._waiting = [part for part in planned if part.key not in self._ended]
        self._running: dict[str, str] = {}
        self._outages = 0
        # Retries do not count as outages, or requests that always fail would keep later tasks from starting.
        self._retried = {key for key, job in self._jobs.items() if job.has_ended} - self._ended
        self._activity = ""
        self._stop: Halt | StudioError | None = None
        self._concurrency = self._store.preferences.endpoint().calls_at_once(parallel)

    async def run(self) -> None:
        # Orphaned children come first: they keep their share of the caps until they are claimed again.
        self._waiting.sort(key=lambda part: not (part.key in self._jobs and self._jobs[part.key].is_active))
        changed = time.monotonic()
        while True:
            self._start_ready()
            if not (running := len(self._running)):
                break
            # Poll slow children less often, to leave the CPU to a local model.
            await asyncio.sleep(min(WATCH_SECONDS + (time.monotonic() - changed) / 50, MAX_WATCH_SECONDS))
            self._collect()
            changed = time.monotonic() if len(self._running) < running else changed
        jobs = self._jobs.values()
        if jobs and all(child_jobs.failed_by_outage(self._store, job) for job in jobs):
            raise StudioError(max(jobs, key=lambda job: job.updated).error)
        if self._stop or self._waiting or self._jobs.keys() - self._ended:
            raise self._stop or Paused

    def _start_ready(self) -> None:
        position = 0
        while position < len(self._waiting) and len(self._running) < self._concurrency and not self._stop:
            part = self._waiting[position]
            if any(key not in self._ended for key in part.after):
                position += 1
            elif any(self._jobs[key].status != "done" for key in part.after):
                del self._waiting[position]  # there is nothing to judge
            elif job_id := self._queue(part):
                del self._waiting[position]
                self._running[part.key] = job_id
                self._context.start(job_id)

    def _queue(self, part: PlannedJob) -> str | None:
        """Creates or requeues a child job. None if a command arrived: left unapplied, it advances the parent again."""
        store, context = self._store, self._context
        with store.transaction():
            context.read_commands()
            if context.latest is not self._controls or context.latest.pause:
                self._stop = Paused()
                return None
            if (job := self._jobs.get(part.key)) and store.jobs.find(job.id):
                store.jobs.command(job.id, Resume())
                store.jobs.requeue(job.id, context.job.endpoint)
                return job.id
            return part.create([self._jobs[key] for key in part.after])

    def _collect(self) -> None:
        found = {key: self._store.jobs.find(job_id) for key, job_id in self._running.items()}
        self._show_activity([job for job in found.values() if job])
        for key, job in found.items():
            if job and job.is_active:
                continue
            del self._running[key]
            if job is None:
                self._stop = self._stop or Paused()  # the user deleted it; resuming recreates it
                continue
            self._jobs[key] = job
            if job.has_ended:
                self._ended.add(key)
                self._outages = (
                    self._outages + (key not in self._retried) if child_jobs.failed_by_outage(self._store, job) else 0
                )
            elif (cause := job.pause_cause) and cause.cap:
                self._stop = CapReached(cause.but(reason=PARENT_PAUSE_REASON[cause.reason]))
            if self._outages >= MAX_CONSECUTIVE_OUTAGES and job.status == "failed":
                self._stop = StudioError(job.error)

    def _show_activity(self, jobs: list[Job]) -> None:
        """Shows a child's activity on the parent, so that a model download does not look like a hang."""
        if (activity := next((job.activity for job in jobs if job.activity), "")) != self._activity:
            self._activity = activity
            self._store.jobs.change(self._context.job.id, activity=activity)


async def run_children(context: JobContext) -> None:
    """Runs an evaluation or a batch, whose child jobs are all known in advance."""
    store = context.store
    plan = child_jobs.load_any_plan(store, context.job)
    planned = [
        PlannedJob(
            part.key, partial(child_jobs.create, store, context.job, plan, part), [run.key for run in part.judged]
        )
        for part in (plan.parts() if isinstance(plan, Batch) else EXPERIMENTS[plan.experiment].all_parts(plan))
    ]

    def should_retry(job: Job) -> bool:
        """A batch scores nothing, so every failed row is retried."""
        return job.status == "failed" if isinstance(plan, Batch) else child_jobs.should_retry(store, job)

    selected = planned[:TRIAL_ROWS] if context.latest.stepwise else planned
    await ChildJobRunner(context, selected, plan.parallel, should_retry).run()
    if len(selected) < len(planned):
        raise Paused
