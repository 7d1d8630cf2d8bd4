"""Handing jobs to workers, through a DBOS queue in PostgreSQL."""

import threading
import time

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer
from dbos import error as dbos_errors
from sqlalchemy.exc import DBAPIError

from ..execution.scheduler import POLL_SECONDS
from ..llm.builtin.launcher import BuiltInModel
from ..store import Store
from ..store.database import StorageError
from ..store.jobs import Job
from .worker import Worker, enqueue


class QueueRunner:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.built_in = BuiltInModel(store.home)
        self._started: set[str] = set()
        self._worker: Worker | None = None
        self._worker_lock = threading.Lock()
        url = store.database.engine.url.render_as_string(hide_password=False)
        try:
            DBOS.migrate(url)
        except (dbos_errors.DBOSException, DBAPIError, RuntimeError):
            raise StorageError(
                f"The job queue cannot be set up in the database {store.database.location}. "
                "Its user needs the right to create the schema 'dbos'."
            ) from None
        self._client = DBOSClient(system_database_engine=store.database.engine, serializer=DBOSPortableJSONSerializer())

    def start(self, job_id: str) -> None:
        self._started.add(job_id)
        enqueue(self._store, self._client, job_id)
        self._store.database.after_commit(self._ensure_worker)

    def wait(self, job_id: str, seconds: float) -> None:
        self._ensure_worker()
        time.sleep(min(seconds, POLL_SECONDS))

    def fault(self, job_id: str) -> str:
        return ""  # a job that could not be saved is queued again, until it can

    def is_orphan(self, job: Job) -> bool:
        return job.is_active and job.id not in self._started and not self._store.workers.alive()

    def recover_jobs(self) -> None:
        with self._worker_lock:
            self._worker = self._worker or Worker(self._store, self._client, self.built_in)

    def forget(self, job_id: str) -> None:
        self._started.discard(job_id)

    def close(self) -> None:
        if worker := self._worker:
            self._worker = None
            worker.close()
        self._client.destroy()
        self.built_in.release()

    def _ensure_worker(self) -> None:
        """If no worker is alive, this process becomes one until it ends. Otherwise a command would wait forever."""
        if not (self._worker or self._store.workers.alive()):
            self.recover_jobs()
