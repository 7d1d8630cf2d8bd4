"""An evaluation: it starts its parts in order, a few at a time, as jobs of their own."""

import asyncio

from ..errors import StudioError
from ..execution.controls import Resume
from ..llm.halts import CapReached, Halt, Paused, PauseReason
from ..store.jobs import Job
from . import parts
from .parts import Part
from .shift import Shift

WATCH_SECONDS = 0.05
OUTAGES_IN_A_ROW = 5
# From the reason for which a cap paused a part, to the reason for which its evaluation then pauses.
REASON_OF_THE_WHOLE = {
    PauseReason.EVALUATION_CAP: PauseReason.OWN_CAP,
    PauseReason.OWN_CAP: PauseReason.PART_CAP,
    PauseReason.ALLOWANCE: PauseReason.ALLOWANCE,
}


async def work(shift: Shift) -> None:
    await _Evaluation(shift).run()


class _Evaluation:
    def __init__(self, shift: Shift) -> None:
        self._shift, self._store = shift, shift.store
        self._controls = shift.latest
        self._study = parts.study_of(self._store, shift.job.id)
        self._jobs = {job.part_key: job for job in self._store.jobs.where(eval_id=shift.job.id)}
        self._ended = {
            slot for slot, job in self._jobs.items() if job.has_ended and not parts.met_outage(self._store, job)
        }
        self._waiting = [part for part in parts.parts_of(self._study) if part.slot not in self._ended]
        self._under_way: dict[str, str] = {}
        self._outages = 0
        # A request that the endpoint always refuses must not keep the tasks after it from ever starting.
        self._retried = {slot for slot, job in self._jobs.items() if job.has_ended} - self._ended
        self._activity = ""
        self._stop: Halt | StudioError | None = None
        self._at_once = shift.parallel(self._study.parallel, self._store.preferences.endpoint().is_built_in)

    async def run(self) -> None:
        # Parts that lost their process come first: until they are taken up, they hold some of the budget.
        self._waiting.sort(key=lambda part: not (part.slot in self._jobs and self._jobs[part.slot].is_active))
        while True:
            self._start_some()
            if not self._under_way:
                break
            await asyncio.sleep(WATCH_SECONDS)
            self._collect()
        jobs = self._jobs.values()
        if jobs and all(parts.met_outage(self._store, job) for job in jobs):
            raise StudioError(max(jobs, key=lambda job: job.updated).error)
        if self._stop or self._waiting or self._jobs.keys() - self._ended:
            raise self._stop or Paused

    def _start_some(self) -> None:
        position = 0
        while position < len(self._waiting) and len(self._under_way) < self._at_once and not self._stop:
            part = self._waiting[position]
            if any(run.slot not in self._ended for run in part.judged):
                position += 1
            elif any(self._jobs[run.slot].status != "done" for run in part.judged):
                del self._waiting[position]  # there is nothing to judge
            elif job_id := self._queue(part):
                del self._waiting[position]
                self._under_way[part.slot] = job_id
                self._shift.start(job_id)

    def _queue(self, part: Part) -> str | None:
        """Any command ends this shift. It is left unheeded, so that the next one begins from it."""
        store, shift = self._store, self._shift
        with store.transaction():
            shift.listen()
            if shift.latest is not self._controls or shift.latest.pause:
                self._stop = Paused()
                return None
            if (job := self._jobs.get(part.slot)) and store.jobs.find(job.id):
                store.jobs.command(job.id, Resume())
                store.jobs.wake(job.id, shift.job.endpoint)
                return job.id
            return parts.create(store, shift.job, self._study, part, [self._jobs[run.slot] for run in part.judged])

    def _collect(self) -> None:
        found = {slot: self._store.jobs.find(job_id) for slot, job_id in self._under_way.items()}
        self._report([job for job in found.values() if job])
        for slot, job in found.items():
            if job and job.is_active:
                continue
            del self._under_way[slot]
            if job is None:
                self._stop = self._stop or Paused()  # the person deleted it; resuming does it anew
                continue
            self._jobs[slot] = job
            if job.has_ended:
                self._ended.add(slot)
                self._outages = self._outages + (slot not in self._retried) if parts.met_outage(self._store, job) else 0
            elif (cause := job.pause_cause) and cause.cap:
                self._stop = CapReached(cause.but(reason=REASON_OF_THE_WHOLE[cause.reason]))
            if self._outages >= OUTAGES_IN_A_ROW and job.status == "failed":
                self._stop = StudioError(job.error)

    def _report(self, jobs: list[Job]) -> None:
        """Such as the download of the built-in model, which would otherwise look like a hang."""
        if (activity := next((job.activity for job in jobs if job.activity), "")) != self._activity:
            self._activity = activity
            self._store.jobs.change(self._shift.job.id, activity=activity)
