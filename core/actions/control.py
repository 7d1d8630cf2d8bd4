"""Pausing, resuming, cancelling and answering any job, from any process."""

from collections.abc import Callable

from ..errors import BadInput, Conflict
from ..execution.controls import Cancel, Command, Pause, Reply, Resume
from ..llm.halts import Answer
from ..reports.notices import amount
from ..reports.run_view import Progress
from ..store.job_store import Caps, Ending, Job
from .action_context import ActionContext

STOP_SECONDS = 3


def refuse_caps_below_spent(job: Job, caps: Caps) -> None:
    """Rejects a new cap that is below what the job has already spent."""
    for unit, cap in caps:
        spent = getattr(job.spent, unit) or 0
        if cap is not None and cap != getattr(job.caps, unit) and cap < spent:
            raise BadInput(
                f"The cap on {unit} cannot be {amount(unit, cap)}: that is below what is spent already, "
                f"{amount(unit, spent)}. A cap counts from the start, so set a higher one."
            )


class Control:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def once(self, key: str, start: Callable[[], str], after: int = 0, body: str = "") -> str:
        """Calls `start` once per idempotency key, and returns the id of the job that it started.

        Only uses of the key after request number `after` count. `body` is a hash of the request, if the key is not one.
        `start` runs under the write lock, so read files and download beforehand.
        """
        with self._store.transaction():
            if not (job_id := self.job_for_key(key, after, body)):
                self._store.idempotency.add(self._context.user, key, body, job_id := start())
            return job_id

    def job_for_key(self, key: str, after: int = 0, body: str = "") -> str | None:
        used = self._store.idempotency.find(self._context.user, key, after)
        if used and used.body != body:
            raise Conflict("This idempotency key was used for another request. Give each its own key.")
        return used.job_id if used else None

    def latest_request(self) -> int:
        return self._store.idempotency.latest(self._context.user)

    def progress(self, job_id: str) -> Progress:
        return self.progress_of(self._context.job(job_id))

    def progress_of(self, found: Job) -> Progress:
        job_id = found.id
        job, controls = self._context.with_actual_status(found), self._store.jobs.controls(job_id)
        asked = [] if job.status in ("done", "cancelled") else self._store.attempts.questions(job_id)
        return Progress(
            job=job,
            questions=[question for question in asked if question.id not in controls.answers],
            in_flight=self._store.calls.in_flight(job_id) if job.is_active else [],
            retrying=self._store.calls.being_retried(job_id) if job.is_active else [],
            controls=controls,
        )

    def pause(self, job_id: str, now: bool = False) -> None:
        with self._store.transaction():
            if self._context.job(job_id).is_active:
                self._store.jobs.command(job_id, Pause(now=now))

    def resume(self, job_id: str, *first: Command, stepwise: bool = False, caps: Caps | None = None) -> None:
        endpoint = self._store.preferences.endpoint().address
        with self._store.transaction():
            self._refuse_cancelled(job_id)
            if caps:
                refuse_caps_below_spent(self._context.job(job_id), caps)
                self._store.jobs.set_caps(job_id, caps)
            self._store.jobs.command(job_id, *first, Resume(stepwise=stepwise))
            self._store.jobs.requeue(job_id, endpoint)
        self._context.runner.start(job_id)

    def answer(self, job_id: str, question_id: str, answer: Answer) -> None:
        """The job continues at once, unless the user has paused it."""
        with self._store.transaction():
            self._refuse_cancelled(job_id)
            if question_id not in [question.id for question in self.progress(job_id).questions]:
                raise BadInput("That question is no longer open. It may have been answered elsewhere.")
            self._store.jobs.command(job_id, Reply(question=question_id, answer=answer))
            self._store.jobs.requeue(job_id, self._store.preferences.endpoint().address)
        self._context.runner.start(job_id)

    def cancel(self, job_id: str) -> None:
        """Finished work is kept."""
        with self._store.transaction():
            if self._context.job(job_id).status not in ("done", "cancelled"):
                self._store.jobs.command(job_id, Cancel())
                self._store.jobs.end(job_id, Ending("cancelled"))

    def stop(self, job_id: str) -> None:
        """Cancels and waits for the job to stop. Deleting it sooner would delete the command before it is read."""
        active = [
            job for job in (self._context.job(job_id), *self._store.jobs.where(parent_id=job_id)) if job.is_active
        ]
        self.cancel(job_id)
        for job in active:
            self._context.runner.wait(job.id, STOP_SECONDS)

    def _refuse_cancelled(self, job_id: str) -> None:
        if self._context.job(job_id).status == "cancelled":
            raise BadInput(
                "It was cancelled, so it cannot be resumed. A new run can reuse its finished steps: "
                f"choose Edit and rerun, or use `autoagents run --from {job_id}`."
            )
