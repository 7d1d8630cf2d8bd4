"""Where jobs run: in this process on SQLite, on any worker on PostgreSQL."""

from typing import Protocol

from ...llm.builtin.launcher import BuiltInModel
from ...store import Store
from ...store.job_store import Job
from .local_runner import LocalRunner


class Runner(Protocol):
    built_in: BuiltInModel

    def start(self, job_id: str) -> None:
        """Schedules a queued job without waiting for it. Idempotent."""

    def wait(self, job_id: str, seconds: float) -> None:
        """Sleeps for at most `seconds` while a job runs."""

    def fault(self, job_id: str) -> str:
        """The error, such as a full disk, that kept this process from recording why a job stopped."""

    def is_orphan(self, job: Job) -> bool:
        """Whether the job is marked active although no process is running it or about to."""

    def recover_jobs(self) -> None:
        """Resumes the jobs whose process died."""

    def forget(self, job_id: str) -> None:
        """Cleans up after a deleted job."""

    def close(self) -> None:
        """Active jobs stay marked active, and the next process resumes them."""


def runner_for(store: Store) -> Runner:
    if not store.database.is_shared:
        return LocalRunner(store)
    from .queue_runner import QueueRunner  # DBOS takes two seconds to import

    return QueueRunner(store)
