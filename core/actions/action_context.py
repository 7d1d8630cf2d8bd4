"""The context that all actions share. Every lookup by id goes through it, so that ownership is checked."""

from dataclasses import dataclass, replace

from ..errors import BadInput, NotFound
from ..jobs.runners.runner import Runner
from ..llm.halts import PauseCause, PauseReason
from ..store import Store
from ..store.design_store import DesignRow
from ..store.job_kinds import JobKind
from ..store.job_store import Job
from ..text.strings import one_line


@dataclass(frozen=True)
class ActionContext:
    store: Store
    runner: Runner
    user: str = ""
    """The signed-in user's email address. Empty if sign-in is off."""
    is_admin: bool = True

    def require_admin(self) -> None:
        if not self.is_admin:
            raise BadInput("Only an administrator can change this. Ask one of them.")

    def design(self, id_: str) -> DesignRow:
        row = self.store.designs.find(id_) if id_.isalnum() else None
        if row is None or row.owner != self.user or row.kind == "run":
            raise NotFound("There is no such design. It may have been deleted; the Library lists the others.")
        return row

    def job(self, id_: str) -> Job:
        job = self.store.jobs.find(id_) if id_.isalnum() else None
        if job is None or job.owner != self.user:
            raise NotFound(f"There is no run {one_line(id_, 40)!r}. It may have been deleted.", "runs")
        return job

    def job_of_kind(self, id_: str, kind: JobKind, noun: str, listed_by: str = "") -> Job:
        job = self.store.jobs.find(id_) if id_.isalnum() else None
        if job is None or job.kind is not kind or job.owner != self.user:
            raise NotFound(f"There is no {noun} {one_line(id_, 40)!r}. It may have been deleted.", listed_by)
        return self.with_actual_status(job)

    def jobs_of_kind(self, kind: JobKind, words: str, limit: int | None, offset: int) -> tuple[list[Job], int]:
        """Returns one page of the jobs that match `words`, newest first, and the total count."""
        page, total = self.store.jobs.search(self.user, kind, words, limit, offset)
        return [self.with_actual_status(job) for job in page], total

    def with_actual_status(self, job: Job) -> Job:
        """Shows a job whose process died as stopped. It stays active in the store, so the next start recovers it."""
        if not self.runner.is_orphan(job):
            return job
        if error := self.runner.fault(job.id):
            return replace(job, status="failed", error=error, activity="")
        return replace(job, status="paused", pause_cause=PauseCause(reason=PauseReason.LOST_PROCESS), activity="")
