"""What a claimed job needs to run: the store, the model clients and the user's commands."""

import math
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial

from ..errors import BadInput, StudioError
from ..execution.controls import Controls
from ..llm.builtin.launcher import BuiltInModel
from ..llm.client import Client, Clients
from ..llm.halts import Paused
from ..llm.models.connections import ChosenModel
from ..llm.models.endpoint import Endpoint
from ..llm.models.profile import ModelProfile, ProfileNotes
from ..llm.rate_limiter import Wait
from ..llm.truncation import TruncationCheck
from ..store import Store
from ..store.coordination import RequestLimiter
from ..store.job_store import Job
from ..store.sql_journal import SqlJournal
from ..text.strings import count, duration

LISTING_INTERVAL_SECONDS = 3600

Start = Callable[[str], object]
"""Schedules a queued job, here or on a worker, without waiting for it."""


class JobContext:
    def __init__(self, store: Store, job: Job, built_in: BuiltInModel, start: Start) -> None:
        self.store = store
        self.job = job
        self.start = start
        self.latest = Controls()
        """The effect of the commands read so far. Unlike `controls()`, this does not mark them as applied."""
        self._last_read = 0
        self._built_in = built_in
        self._clients: Clients | None = None
        self._waiting_for = ""
        self.read_commands()
        self.last_applied = self._last_read
        """The id of the last applied command. If a later one exists at release, the job is advanced again."""

    def read_commands(self) -> None:
        if commands := self.store.jobs.commands(self.job.id, after=self._last_read):
            self.latest = self.latest.after(command for _, command in commands)
            self._last_read = commands[-1][0]

    def controls(self) -> Controls:
        self.last_applied = self._last_read
        return self.latest

    def journal(self, attempt_id: int, lane: str = "", is_new: bool = False) -> SqlJournal:
        return SqlJournal(self.store.database, self.job, attempt_id, lane, self._halt_if_asked, is_new)

    def connect(self, parallel: int) -> Clients:
        if self._clients is None:
            store, job, connections = self.store, self.job, self.store.preferences.connections()
            main = connections.main
            if store.database.is_shared and main.address != job.endpoint:
                raise StudioError(
                    f"It was started for the endpoint {job.endpoint}, but the worker that took it is set to use "
                    f"{main.address}. Give the app and every worker the same variables, then resume it."
                )
            store.jobs.change(job.id, endpoint=main.address, model=main.model_for("agent"))
            self._clients = Clients(connections, partial(self._open_client, parallel))
        return self._clients

    async def refresh_contexts(self) -> None:
        """Re-reads the context sizes that servers report, since a restart may have changed them."""
        for endpoint in self.store.preferences.connections().all() if self.store.preferences.has_notes() else ():
            for model in [model for model, notes in endpoint.notes.items() if notes.learnt.context_tokens]:
                check = TruncationCheck(endpoint.connection.url, model)
                context = await check.ask_for_context()
                if check.reports_context and context != endpoint.notes[model].learnt.context_tokens:
                    self._save_learned(endpoint, model, partial(_with_context, context))

    async def list_unknown_models(self) -> None:
        """Asks an endpoint for its list of models, where a model's context is unknown. Any failure is passed over."""
        now = time.time()
        with suppress(BadInput):  # the job reports that no model is chosen, if it needs one
            for model in self.store.preferences.connections().in_use():
                asked = model.endpoint.notes.get(model.name, ProfileNotes()).listed_at or 0
                if not model.profile.context_tokens and now - asked > LISTING_INTERVAL_SECONDS:
                    listed = await _listed_profile(model)
                    self._save_learned(model.endpoint, model.name, partial(_with_listing, listed, now))

    async def close(self) -> None:
        if self._clients:
            await self._clients.close()

    def _open_client(self, parallel: int, endpoint: Endpoint) -> Client:
        limit, group = self.store.preferences.limits().calls_at_once, self.job.parent_id or self.job.id
        slot = RequestLimiter(self.store.database, endpoint.address, limit, group).slot if limit else nullcontext
        locate = partial(self._locate, endpoint) if endpoint.is_built_in else None
        return Client(endpoint, parallel, locate, slot, partial(self._save_learned, endpoint), self._on_wait)

    def _halt_if_asked(self) -> None:
        self.read_commands()
        if self.latest.pause or self.latest.cancelled:
            raise Paused

    def _on_wait(self, endpoint: Endpoint, wait: Wait | None) -> None:
        if (activity := _waiting_for(endpoint, wait) if wait else "") != self._waiting_for:
            self._waiting_for = activity
            with suppress(StudioError):  # the next call's own write will report it
                self.store.jobs.change(self.job.id, activity=activity)
        if wait and (self.latest.pause or self.latest.cancelled):
            raise Paused

    def _save_learned(self, endpoint: Endpoint, model: str, change: Callable[[ProfileNotes], ProfileNotes]) -> None:
        self.store.preferences.change_notes(endpoint.address, [model], lambda _, notes: change(notes))

    async def _locate(self, endpoint: Endpoint) -> tuple[str, str]:
        choice, job = endpoint.connection.built_in, self.job.id
        address = await self._built_in.locate(choice, lambda activity: self.store.jobs.change(job, activity=activity))
        if endpoint.is_main:
            self.store.jobs.change(job, model=f"{self._built_in.name(choice)} (built-in)")
        return address


async def _listed_profile(model: ChosenModel) -> ModelProfile:
    client = Client(model.endpoint)
    try:
        return (await client.models()).get(model.name, ModelProfile())
    except StudioError:
        return ModelProfile()
    finally:
        await client.close()


def _with_listing(listed: ModelProfile, now: float, notes: ProfileNotes) -> ProfileNotes:
    return notes.but(listed=notes.listed.overlaid(listed), listed_at=now)


def _with_context(context: int | None, notes: ProfileNotes) -> ProfileNotes:
    return notes.but(learnt=notes.learnt.but(context_tokens=context))


def _waiting_for(endpoint: Endpoint, wait: Wait) -> str:
    limit = f"Waiting for the rate limit of {endpoint.host or endpoint.address}"
    if wait.seconds:
        return f"{limit}. Calls resume within {duration(math.ceil(wait.seconds / 10) * 10)}."
    return f"{limit}, which serves {count(wait.calls_at_once, 'call')} at once."
