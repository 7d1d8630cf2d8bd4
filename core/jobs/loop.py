"""The background event loop on which this process advances jobs."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextvars import Context

from ..store.database import Database


class BackgroundLoop:
    def __init__(self, database: Database) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=database.kept_open()(self._loop.run_forever), name="jobs", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[None, None, None]) -> Future[None]:
        """In a context of its own, so that a job does not inherit the `write_guard` of the job that started it."""
        return Context().run(asyncio.run_coroutine_threadsafe, work, self._loop)

    def close(self) -> None:
        async def wind_down() -> None:
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self._loop.shutdown_asyncgens()

        if self._thread.is_alive():
            self.run(wind_down()).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
