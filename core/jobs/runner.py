"""Running jobs in this process, on one background event loop. A file lock for each keeps other processes off it."""

import asyncio
import threading
import time
from concurrent.futures import Future, wait
from pathlib import Path

from filelock import FileLock, Timeout

from ..execution.scheduler import POLL_SECONDS
from ..llm.builtin.launcher import BuiltInModel
from ..locks import is_held
from ..store import Store
from ..store.jobs import Job
from .advance import advance

# A job is queued a moment before its process takes the lock.
STARTING_SECONDS = 5


class Runner:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.built_in = BuiltInModel(store.home)
        self._locks = store.home / "jobs"
        self._locks.mkdir(exist_ok=True)
        self._turns: dict[str, asyncio.Lock] = {}
        self._latest: dict[str, Future[None]] = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="jobs", daemon=True)
        self._thread.start()

    def start(self, job_id: str) -> Future[None]:
        """If another process has the job, this one waits for it, and takes over if that one dies."""
        future = self._latest[job_id] = asyncio.run_coroutine_threadsafe(self._advance(job_id), self._loop)
        return future

    def wait(self, job_id: str, seconds: float) -> None:
        """Sleep, but wake at once when this process's work on the job ends."""
        if (future := self._latest.get(job_id)) and not future.done():
            wait([future], seconds)
        else:
            time.sleep(seconds)

    def fault(self, job_id: str) -> str:
        """What stopped this process from even recording why a job stopped, such as a full disk."""
        future = self._latest.get(job_id)
        return str(future.exception() or "") if future and future.done() and not future.cancelled() else ""

    def is_orphan(self, job: Job) -> bool:
        if not job.is_active:
            return False
        if (future := self._latest.get(job.id)) and (not future.done() or self.fault(job.id)):
            return future.done()
        if is_held(self._lock(job.id)) or (job.status == "queued" and time.time() - job.updated < STARTING_SECONDS):
            return False
        again = self._store.jobs.find(job.id)  # it may have settled, and let go, since `job` was read
        return again is not None and (again.status, again.updated) == (job.status, job.updated)

    def take_up(self, place: str) -> None:
        """Go on with the jobs that lost their process, if they used this endpoint."""
        for job in self._store.jobs.active():
            if job.place == place and not is_held(self._lock(job.id)):
                self.start(job.id)

    def forget(self, job_id: str) -> None:
        if not is_held(self._lock(job_id)):
            self._lock(job_id).unlink(missing_ok=True)

    def close(self) -> None:
        """Jobs at work stay marked so, and are taken up at the next start."""

        async def wind_down() -> None:
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self._loop.shutdown_asyncgens()

        if self._thread.is_alive():
            asyncio.run_coroutine_threadsafe(wind_down(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self.built_in.release()

    def _lock(self, job_id: str) -> Path:
        return self._locks / f"{job_id}.lock"

    async def _advance(self, job_id: str) -> None:
        async with self._turns.setdefault(job_id, asyncio.Lock()):
            while True:
                try:
                    with FileLock(self._lock(job_id), blocking=False):
                        return await advance(self._store, self.built_in, job_id, self.start)
                except Timeout:
                    await asyncio.sleep(POLL_SECONDS / 4)
