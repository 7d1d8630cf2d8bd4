"""Where jobs run: in this process on SQLite, on any worker on PostgreSQL."""

from typing import Protocol

from ...llm.builtin.launcher import BuiltInModel
from ...store import Store
from ...store.job_store import Job
from .local_runner import LocalRunner


class Runner(Protocol):
    built_in: BuiltInModel

    def start(self, job_id: str) -> None:
        """Have a queued job advanced, without waiting for it. Doing so twice does no harm."""

    def wait(self, job_id: str, seconds: float) -> None:
        """Sleep while a job is at work, for this long at most."""

    def fault(self, job_id: str) -> str:
        """What stopped this process from even recording why a job stopped, such as a full disk."""

    def is_orphan(self, job: Job) -> bool:
        """It is marked as at work, but no process has it or is about to."""

    def recover_jobs(self) -> None:
        """Go on with the jobs that lost their process."""

    def forget(self, job_id: str) -> None:
        """The job was deleted."""

    def close(self) -> None:
        """Jobs at work stay marked so, and are taken up by the next process."""


def runner_for(store: Store) -> Runner:
    if not store.database.is_shared:
        return LocalRunner(store)
    from .queue_runner import QueueRunner  # DBOS takes two seconds to import

    return QueueRunner(store)
