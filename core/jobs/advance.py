"""Advancing a job as far as it will go. Doing so again, at any time, does no harm."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial

from ..errors import StudioError
from ..llm.builtin.launcher import BuiltInModel
from ..llm.halts import Halt, Paused
from ..store import Store
from ..store.database import fence
from ..store.jobs import Ending, Superseded
from ..store.specs import DraftSpec, EvalSpec, GradeSpec, JudgeSpec, RunSpec
from . import drafting, evaluating, judging, running
from .shift import Shift, Start

LISTEN_SECONDS = 0.5


async def advance(store: Store, built_in: BuiltInModel, job_id: str, start: Start) -> None:
    """On SQLite the caller holds the job's lock. On PostgreSQL a later claim shuts this one out of the database."""
    with suppress(Superseded):
        while job := store.jobs.claim(job_id):
            if store.database.is_shared:
                fence.set(partial(store.jobs.require_claim, job))
            shift, began = Shift(store, job, built_in, start), time.monotonic()
            ending = await _ending(shift)
            if store.jobs.settle(job_id, ending, time.monotonic() - began, shift.heeded):
                return


async def _ending(shift: Shift) -> Ending:
    try:
        await _supervise(shift)
    except Halt as halt:
        return Ending("paused", pause_cause=halt.cause)
    except StudioError as error:
        return Ending("failed", str(error))
    except Superseded:
        raise
    except Exception as error:
        if shift.store.jobs.find(shift.job.id):  # work on a job that was deleted under it may fail in any way
            logging.getLogger(__name__).exception("Job %s met a fault", shift.job.id)
        fault = f"AutoAgents Studio met a fault of its own ({type(error).__name__})."
        return Ending("failed", f"{fault} The work so far is kept.")
    finally:
        await shift.close()
    return Ending("done")


def _work(shift: Shift) -> Coroutine[None, None, None]:
    match spec := shift.job.spec:
        case DraftSpec():
            return drafting.work(shift, spec)
        case RunSpec():
            return running.work(shift, spec)
        case JudgeSpec() | GradeSpec():
            return judging.work(shift, spec)
        case EvalSpec():
            return evaluating.work(shift)


async def _supervise(shift: Shift) -> None:
    work = asyncio.create_task(_work(shift))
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
