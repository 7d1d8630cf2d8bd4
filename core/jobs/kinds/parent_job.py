"""Doing some parts of an evaluation, a batch or an improvement: in order, a few at a time, as jobs of their own."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ...batches.parent_plan import TRIAL_PARTS, Batch
from ...errors import StudioError
from ...evals.experiments import EXPERIMENTS
from ...execution.controls import Resume
from ...llm.halts import CapReached, Halt, Paused, PauseReason
from ...store.job_store import Job
from .. import child_jobs
from ..job_context import JobContext

WATCH_SECONDS, LONGEST_WATCH_SECONDS = 0.05, 1
OUTAGES_IN_A_ROW = 5
# From the reason for which a cap paused a part, to the reason for which its evaluation then pauses.
REASON_OF_THE_WHOLE = {
    PauseReason.EVALUATION_CAP: PauseReason.OWN_CAP,
    PauseReason.OWN_CAP: PauseReason.PART_CAP,
    PauseReason.ALLOWANCE: PauseReason.ALLOWANCE,
}


@dataclass(frozen=True)
class PlannedJob:
    key: str
    create: Callable[[Sequence[Job]], str]
    """Takes the jobs that it comes after, and returns the new one's id."""
    after: Sequence[str] = ()
    """The keys of those jobs. It is left out unless they are all done."""


class PartRunner:
    def __init__(
        self, context: JobContext, planned: Sequence[PlannedJob], parallel: int, is_tried_again: Callable[[Job], bool]
    ) -> None:
        self._context, self._store = context, context.store
        self._controls = context.latest
        keys = {part.key for part in planned}
        self._jobs = {
            job.part_key: job for job in self._store.jobs.where(parent_id=context.job.id) if job.part_key in keys
        }
        self._ended = {key for key, job in self._jobs.items() if job.has_ended and not is_tried_again(job)}
        self._waiting = [part for part in planned if part.key not in self._ended]
        self._under_way: dict[str, str] = {}
        self._outages = 0
        # These do not count as outages again, or requests that always fail would keep later tasks from starting.
        self._retried = {key for key, job in self._jobs.items() if job.has_ended} - self._ended
        self._activity = ""
        self._stop: Halt | StudioError | None = None
        self._at_once = self._store.preferences.endpoint().calls_at_once(parallel)

    async def run(self) -> None:
        # Parts that lost their process come first: until they are claimed again, they keep their reserved budget.
        self._waiting.sort(key=lambda part: not (part.key in self._jobs and self._jobs[part.key].is_active))
        changed = time.monotonic()
        while True:
            self._start_some()
            if not (under_way := len(self._under_way)):
                break
            # Slow parts are looked at less often, which leaves the processor to a model on this machine.
            await asyncio.sleep(min(WATCH_SECONDS + (time.monotonic() - changed) / 50, LONGEST_WATCH_SECONDS))
            self._collect()
            changed = time.monotonic() if len(self._under_way) < under_way else changed
        jobs = self._jobs.values()
        if jobs and all(child_jobs.met_outage(self._store, job) for job in jobs):
            raise StudioError(max(jobs, key=lambda job: job.updated).error)
        if self._stop or self._waiting or self._jobs.keys() - self._ended:
            raise self._stop or Paused

    def _start_some(self) -> None:
        position = 0
        while position < len(self._waiting) and len(self._under_way) < self._at_once and not self._stop:
            part = self._waiting[position]
            if any(key not in self._ended for key in part.after):
                position += 1
            elif any(self._jobs[key].status != "done" for key in part.after):
                del self._waiting[position]  # there is nothing to judge
            elif job_id := self._queue(part):
                del self._waiting[position]
                self._under_way[part.key] = job_id
                self._context.start(job_id)

    def _queue(self, part: PlannedJob) -> str | None:
        """None if a command has come. It is not marked as applied, so the evaluation is advanced anew under it."""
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
        found = {key: self._store.jobs.find(job_id) for key, job_id in self._under_way.items()}
        self._show_activity([job for job in found.values() if job])
        for key, job in found.items():
            if job and job.is_active:
                continue
            del self._under_way[key]
            if job is None:
                self._stop = self._stop or Paused()  # the person deleted it; resuming does it anew
                continue
            self._jobs[key] = job
            if job.has_ended:
                self._ended.add(key)
                self._outages = (
                    self._outages + (key not in self._retried) if child_jobs.met_outage(self._store, job) else 0
                )
            elif (cause := job.pause_cause) and cause.cap:
                self._stop = CapReached(cause.but(reason=REASON_OF_THE_WHOLE[cause.reason]))
            if self._outages >= OUTAGES_IN_A_ROW and job.status == "failed":
                self._stop = StudioError(job.error)

    def _show_activity(self, jobs: list[Job]) -> None:
        """Show a part's activity as the evaluation's, so that a model's download does not look like a hang."""
        if (activity := next((job.activity for job in jobs if job.activity), "")) != self._activity:
            self._activity = activity
            self._store.jobs.change(self._context.job.id, activity=activity)


# MERGED: An evaluation or a batch, whose parts are all known in advance.
async def run_children(context: JobContext) -> None:
    store = context.store
    plan = child_jobs.any_plan_of(store, context.job)
    planned = [
        PlannedJob(
            part.key, partial(child_jobs.create, store, context.job, plan, part), [run.key for run in part.judged]
        )
        for part in (plan.parts() if isinstance(plan, Batch) else EXPERIMENTS[plan.experiment].all_parts(plan))
    ]

    def is_tried_again(job: Job) -> bool:
        """A batch scores nothing, so any row that failed gets another try."""
        return job.status == "failed" if isinstance(plan, Batch) else child_jobs.is_tried_again(store, job)

    now = planned[:TRIAL_PARTS] if context.latest.stepwise else planned
    await PartRunner(context, now, plan.parallel, is_tried_again).run()
    if len(now) < len(planned):
        raise Paused
