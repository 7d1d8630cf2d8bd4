"""Hands jobs to workers through a DBOS queue in PostgreSQL.

The app's own tables are the source of truth. A workflow has no steps: it is only a signal to advance its job.
"""

import logging
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from dbos import error as dbos_errors
from sqlalchemy.exc import DBAPIError

from ...errors import StudioError
from ...execution.scheduling.scheduler import POLL_SECONDS
from ...llm.builtin.launcher import BuiltInModel
from ...store import Store
from ...store.coordination import TIMEOUT_SECONDS
from ...store.database import StorageError
from ...store.design_store import new_id
from ...store.job_store import Job
from ..advance import advance
from .local_runner import BackgroundLoop

APPLICATION, QUEUE, WORKFLOW = "autoagents-studio", "jobs", "advance"
# DBOS hands a workflow only to workers of the version that queued it, so an upgrade must not change this.
VERSION = "1"
JOBS_AT_ONCE = 64
HEARTBEAT_SECONDS = 1.5

log = logging.getLogger(__name__)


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
        return ""  # a job whose state could not be saved is requeued until the save succeeds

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


def enqueue(store: Store, client: DBOSClient, job_id: str) -> None:
    """Partitions by job, so its workflows run serially. A deduplication id would lose a wake-up sent as one ends."""
    options = EnqueueOptions(
        workflow_name=WORKFLOW,
        queue_name=QUEUE,
        queue_partition_key=job_id,
        app_version=VERSION,
        application_name=APPLICATION,
    )
    with store.transaction() as connection:
        client.enqueue_in_transaction(connection, options, job_id)


class Worker:
    """Advances queued jobs, and requeues those of workers whose heartbeat stopped. DBOS allows one per process."""

    def __init__(self, store: Store, client: DBOSClient, built_in: BuiltInModel) -> None:
        self._store = store
        self._client = client
        self._built_in = built_in
        self._id = f"{socket.gethostname()}-{new_id()}"
        self._loop = BackgroundLoop(store.database)
        self._closing = threading.Event()
        store.workers.heartbeat(self._id)
        self._threads = [self._repeat("heartbeat", partial(store.workers.heartbeat, self._id))]
        # DBOS adopts the event loop of the thread that launches it, which must not be the web server's or a job's.
        launch = threading.Thread(target=self._launch)
        launch.start()
        launch.join()
        self._threads.append(self._repeat("queue check", self._check_queue))

    def close(self) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join()
        DBOS.destroy(destroy_registry=True)
        self._loop.close()
        with suppress(StudioError):  # without heartbeats, the other workers soon treat it as dead anyway
            self._store.workers.leave(self._id)

    def _launch(self) -> None:
        DBOS(
            config={
                "name": APPLICATION,
                "system_database_url": self._store.database.engine.url.render_as_string(hide_password=False),
                "application_version": VERSION,
                "executor_id": self._id,
                "serializer": DBOSPortableJSONSerializer(),
                "sys_db_pool_size": 5,
                "sys_db_idle_transaction_timeout_sec": TIMEOUT_SECONDS,
                "log_level": "ERROR",
            }
        )

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None)
        def advance_job(job_id: str) -> None:
            self._advance(job_id)

        DBOS.launch()
        DBOS.register_queue(
            QUEUE,
            partition_concurrency=1,
            worker_concurrency=JOBS_AT_ONCE,
            polling_interval_sec=0.1,
            on_conflict="always_update",
        )

    def _advance(self, job_id: str) -> None:
        start = partial(enqueue, self._store, self._client)
        try:
            self._loop.run(advance(self._store, self._built_in, job_id, start)).result()
        except CancelledError:
            pass  # this worker is closing, and another resumes the job
        except StudioError as error:
            log.warning("%s", error)

    def _check_queue(self) -> None:
        active = self._store.jobs.active()
        flows = DBOS.list_workflows(status=["ENQUEUED", "PENDING"], load_input=False, load_output=False)
        alive = self._store.workers.alive()
        # Resuming a workflow in place could hand it back to a stalled worker that still runs it. A new one cannot.
        lost = [flow for flow in flows if flow.status == "PENDING" and flow.executor_id not in alive]
        if lost:
            DBOS.cancel_workflows([flow.workflow_id for flow in lost])
        queued = {flow.queue_partition_key for flow in flows if flow not in lost}
        for job in active:
            if job.id not in queued:
                enqueue(self._store, self._client, job.id)
        ended = DBOS.list_workflows(status=["SUCCESS", "ERROR"], limit=100, load_input=False, load_output=False)
        if ended:
            DBOS.delete_workflows([flow.workflow_id for flow in ended])

    def _repeat(self, name: str, action: Callable[[], None]) -> threading.Thread:
        def forever() -> None:
            while not self._closing.is_set():
                try:
                    action()
                except Exception as error:  # a worker has to outlive an outage of its database
                    log.warning("The %s failed, and will try again: %s", name, error)
                self._closing.wait(HEARTBEAT_SECONDS)

        thread = threading.Thread(target=forever, name=name, daemon=True)
        thread.start()
        return thread
