"""Runs jobs in this process, on a background event loop. A file lock per job excludes other processes."""

import asyncio
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from contextvars import Context
from pathlib import Path

from filelock import FileLock, Timeout

from ...disk import JOB_LOCKS, is_held
from ...execution.scheduling.scheduler import POLL_SECONDS
from ...llm.builtin.launcher import BuiltInModel
from ...store import Store
from ...store.database import Database
from ...store.job_store import Job
from ..advance import advance

# A job is queued a moment before its process takes the lock. It is not an orphan during this grace period.
STARTING_SECONDS = 5


class LocalRunner:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.built_in = BuiltInModel(store.home)
        self._locks = store.home / JOB_LOCKS
        self._locks.mkdir(exist_ok=True)
        self._task_locks: dict[str, asyncio.Lock] = {}
        self._latest: dict[str, Future[None]] = {}
        self._loop = BackgroundLoop(store.database)

    def start(self, job_id: str) -> None:
        """If another process has the job's lock, waits and takes over should that process die."""
        self._store.database.after_commit(lambda: self._latest.update({job_id: self._loop.run(self._advance(job_id))}))

    def wait(self, job_id: str, seconds: float) -> None:
        """Sleeps, but wakes as soon as this process finishes the job."""
        if (future := self._latest.get(job_id)) and not future.done():
            wait([future], seconds)
        else:
            time.sleep(min(seconds, POLL_SECONDS))

    def fault(self, job_id: str) -> str:
        future = self._latest.get(job_id)
        return str(future.exception() or "") if future and future.done() and not future.cancelled() else ""

    def is_orphan(self, job: Job) -> bool:
        if not job.is_active:
            return False
        if (future := self._latest.get(job.id)) and (not future.done() or self.fault(job.id)):
            return future.done()
        if is_held(self._lock(job.id)) or (job.status == "queued" and time.time() - job.updated < STARTING_SECONDS):
            return False
        current = self._store.jobs.find(job.id)  # it may have ended, and freed its lock, since `job` was read
        return current is not None and (current.status, current.updated) == (job.status, job.updated)

    def recover_jobs(self) -> None:
        """Skips jobs started for another endpoint, so that their prompts are never sent elsewhere."""
        endpoint = self._store.preferences.endpoint().address
        for job in self._store.jobs.active():
            if job.endpoint == endpoint and not is_held(self._lock(job.id)):
                self.start(job.id)

    def forget(self, job_id: str) -> None:
        if not is_held(self._lock(job_id)):
            self._lock(job_id).unlink(missing_ok=True)

    def close(self) -> None:
        self._loop.close()
        self.built_in.release()

    def _lock(self, job_id: str) -> Path:
        return self._locks / f"{job_id}.lock"

    async def _advance(self, job_id: str) -> None:
        async with self._task_locks.setdefault(job_id, asyncio.Lock()):
            while True:
                try:
                    with FileLock(self._lock(job_id), blocking=False):
                        return await advance(self._store, self.built_in, job_id, self.start)
                except Timeout:
                    await asyncio.sleep(POLL_SECONDS / 4)


class BackgroundLoop:
    def __init__(self, database: Database) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=database.kept_open()(self._loop.run_forever), name="jobs", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[None, None, None]) -> Future[None]:
        """Uses a fresh context, so that a job does not inherit the `write_guard` of the job that started it."""
        return Context().run(asyncio.run_coroutine_threadsafe, work, self._loop)

    def close(self) -> None:
        async def cancel_tasks() -> None:
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self._loop.shutdown_asyncgens()

        if self._thread.is_alive():
            self.run(cancel_tasks()).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
