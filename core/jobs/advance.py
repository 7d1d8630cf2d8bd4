"""Runs a job until it ends or pauses. Idempotent, so it is safe to call again at any time."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from itertools import count

from ..errors import StudioError
from ..llm.builtin.launcher import BuiltInModel
from ..llm.halts import Halt, Paused
from ..store import Store
from ..store.database import write_guard
from ..store.job_kinds import (
    BatchSpec,
    DraftSpec,
    EvalSpec,
    GradeSpec,
    HiddenTestsSpec,
    ImprovementSpec,
    JudgeSpec,
    QuestionSpec,
    RunSpec,
    SuggestionSpec,
)
from ..store.job_store import Ending, Superseded
from ..tracing import traced
from .job_context import JobContext, Start
from .kinds import drafting_job, improvement_job, judging_jobs, parent_job, question_job, run_job

COMMAND_POLL_SECONDS = 0.5
RETRIES_AFTER_OUTAGES = 3


async def advance(store: Store, built_in: BuiltInModel, job_id: str, start: Start) -> None:
    """On SQLite the caller holds the job's lock. On PostgreSQL a later claim makes this one's writes fail."""
    retries = count()
    with suppress(Superseded):
        while job := store.jobs.claim(job_id):
            if store.database.is_shared:
                write_guard.set(partial(store.jobs.require_claim, job))
            context = JobContext(store, job, built_in, start)
            started, outages = time.monotonic(), store.database.outages
            attributes = {"gen_ai.conversation.id": job.id, "autoagents.part_of": job.parent_id or None}
            with traced("invoke_workflow", job.kind, attributes) as span:
                ending = await _run_to_ending(context)
                span.note({"autoagents.status": ending.status})
                if ending.status == "failed":
                    span.fail("failed")
            if ending.status == "failed" and store.database.outages > outages and next(retries) < RETRIES_AFTER_OUTAGES:
                continue  # a write was lost with its connection, so resume from the last saved one
            if store.jobs.release(job_id, ending, time.monotonic() - started, context.last_applied):
                return


async def _run_to_ending(context: JobContext) -> Ending:
    try:
        await _supervise(context)
    except Halt as halt:
        return Ending("paused", pause_cause=halt.cause)
    except StudioError as error:
        return Ending("failed", str(error))
    except Superseded:
        raise
    except Exception as error:
        if context.store.jobs.find(context.job.id):  # work on a job that was deleted under it may fail in any way
            logging.getLogger(__name__).exception("Job %s had an internal error", context.job.id)
        message = f"AutoAgents Studio had an internal error ({type(error).__name__})."
        return Ending("failed", f"{message} The work so far is kept.")
    finally:
        await context.close()
    return Ending("done")


def _dispatch(context: JobContext) -> Coroutine[None, None, None]:
    match spec := context.job.spec:
        case DraftSpec():
            return drafting_job.run_drafting(context, spec)
        case RunSpec():
            return run_job.run_plan(context, spec)
        case JudgeSpec() | GradeSpec():
            return judging_jobs.run_judging(context, spec)
        case HiddenTestsSpec():
            return judging_jobs.run_hidden_tests(context, spec)
        case QuestionSpec():
            return question_job.answer_question(context, spec)
        case EvalSpec() | BatchSpec():
            return parent_job.run_children(context)
        case ImprovementSpec():
            return improvement_job.improve_team(context, spec)
        case SuggestionSpec():
            return improvement_job.run_suggestion(context, spec)


async def _supervise(context: JobContext) -> None:
    await context.list_unknown_models()
    await context.refresh_contexts()
    work = asyncio.create_task(_dispatch(context))
    try:
        while not (await asyncio.wait([work], timeout=COMMAND_POLL_SECONDS))[0]:
            context.read_commands()
            if context.latest.cancelled or (context.latest.pause and context.latest.pause.now):
                context.controls()  # marks the command as applied
                raise Paused
        work.result()
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)
