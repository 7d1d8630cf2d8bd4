"""One stretch of work on a job: what it works with, and how it hears from people."""

from collections.abc import Callable
from contextlib import nullcontext

from ..errors import StudioError
from ..execution.controls import Controls
from ..llm.builtin.launcher import BuiltInModel
from ..llm.builtin.server import SLOTS
from ..llm.client import Client
from ..llm.halts import Paused
from ..store import Store
from ..store.jobs import Job
from ..store.journal import SqlJournal
from ..store.turns import Turns

Start = Callable[[str], object]
"""Has a queued job advanced, here or elsewhere, without waiting for it."""


class Shift:
    def __init__(self, store: Store, job: Job, built_in: BuiltInModel, start: Start) -> None:
        self.store = store
        self.job = job
        self.start = start
        self.latest = Controls()
        self._seen = 0
        self._built_in = built_in
        self._client: Client | None = None
        self.listen()
        self.heeded = self._seen
        """The last command that the work has taken into account."""

    def listen(self) -> None:
        if news := self.store.jobs.commands(self.job.id, after=self._seen):
            self.latest = self.latest.after(command for _, command in news)
            self._seen = news[-1][0]

    def controls(self) -> Controls:
        self.heeded = self._seen
        return self.latest

    def journal(self, attempt_id: int, lane: str = "", is_new: bool = False) -> SqlJournal:
        return SqlJournal(self.store.database, self.job, attempt_id, lane, self._gate, is_new)

    def connect(self, parallel: int) -> Client:
        if self._client is None:
            store, job, endpoint = self.store, self.job, self.store.preferences.endpoint()
            if store.database.is_shared and endpoint.place != job.endpoint:
                raise StudioError(
                    f"It was started for the endpoint {job.endpoint}, but the worker that took it is set to use "
                    f"{endpoint.place}. Give the app and every worker the same variables, then resume it."
                )
            store.jobs.change(job.id, endpoint=endpoint.place, model=endpoint.model_for("agent"))
            limit = store.preferences.limits().calls_at_once
            turn = Turns(store.database, endpoint.place, limit, job.eval_id or job.id).take if limit else nullcontext
            locate = self._locate if endpoint.is_built_in else None
            self._client = Client(endpoint, self.parallel(parallel, endpoint.is_built_in), locate, turn)
        return self._client

    @staticmethod
    def parallel(wanted: int, built_in: bool) -> int:
        return min(wanted, SLOTS) if built_in else wanted

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    def _gate(self) -> None:
        self.listen()
        if self.latest.pause or self.latest.cancelled:
            raise Paused

    async def _locate(self) -> tuple[str, str]:
        assert self._client
        choice, job = self._client.endpoint.connection.built_in, self.job.id
        address = await self._built_in.locate(choice, lambda doing: self.store.jobs.change(job, activity=doing))
        self.store.jobs.change(job, model=f"{self._built_in.name(choice)} (built-in)")
        return address
