"""Advancing a job as far as it will go. Doing so again, at any time, does no harm."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial

from ..errors import StudioError
from ..llm.builtin.launcher import BuiltInModel
from ..llm.halts import CapReached, Halt, Paused
from ..store import Store
from ..store.database import fence
from ..store.jobs import Status, Superseded
from . import drafting, evaluating, judging, running
from .shift import Shift, Start

LISTEN_SECONDS = 0.5
WORK: dict[str, Callable[[Shift], Coroutine[None, None, None]]] = {
    "draft": drafting.work,
    "run": running.work,
    "judge": judging.work,
    "eval": evaluating.work,
}


async def advance(store: Store, built_in: BuiltInModel, job_id: str, start: Start) -> None:
    """On SQLite the caller holds the job's lock. On PostgreSQL a later claim shuts this one out of the database."""
    with suppress(Superseded):
        while job := store.jobs.claim(job_id):
            if store.database.is_shared:
                fence.set(partial(store.jobs.require_claim, job))
            shift, began = Shift(store, job, built_in, start), time.monotonic()
            status, message = await _outcome(shift)
            if store.jobs.settle(job_id, status, message, time.monotonic() - began, shift.heeded):
                return


async def _outcome(shift: Shift) -> tuple[Status, str]:
    try:
        await _supervise(shift)
    except Halt as halt:
        return "paused", str(halt) if isinstance(halt, CapReached) else ""
    except StudioError as error:
        return "failed", str(error)
    except Superseded:
        raise
    except Exception as error:
        if shift.store.jobs.find(shift.job.id):  # work on a job that was deleted under it may fail in any way
            logging.getLogger(__name__).exception("Job %s met a fault", shift.job.id)
        return "failed", f"AutoAgents Studio met a fault of its own ({type(error).__name__}). The work so far is kept."
    finally:
        await shift.close()
    return "done", ""


async def _supervise(shift: Shift) -> None:
    work = asyncio.create_task(WORK[shift.job.kind](shift))
    try:
        while not (await asyncio.wait([work], timeout=LISTEN_SECONDS))[0]:
            shift.listen()
            if shift.latest.cancelled or (shift.latest.pause and shift.latest.pause.now):
                shift.controls()
                raise Paused
        work.result()
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)
