"""Resuming and deleting a job that is made of runs: an evaluation, a batch or an improvement."""

from ..design.model import Design
from ..errors import BadInput
from ..jobs import parts
from ..llm.halts import Paused
from ..store.jobs import Caps, Ending, Job
from ..store.specs import JobKind
from .context import ActionContext
from .control import Control
from .runs import Runs


def resume_whole(context: ActionContext, whole: Job, caps: Caps | None) -> None:
    """Parts that failed are tried again, where its kind does so, even if it is done."""
    store = context.store
    if whole.status == "cancelled":
        raise BadInput("It was cancelled, so it cannot go on. Start another with what is left to do.")
    for design in [arm.design for arm in parts.study_of(store, whole.id).arms] or [Design()]:
        Runs(context).refuse_unpriced(design, caps or whole.caps)
    with store.transaction():
        if whole.status == "done":
            store.jobs.end(whole.id, Ending("paused", pause_cause=Paused.cause))
        Control(context).resume(whole.id, caps=caps)


def delete_with_parts(context: ActionContext, whole: Job) -> None:
    store = context.store
    Control(context).stop(whole.id)
    jobs = store.jobs.where(eval_id=whole.id)
    with store.blobs.sweeping(), store.transaction():
        for run in (job for job in jobs if job.kind is JobKind.RUN):
            Runs(context).hand_over(run)
            store.designs.delete(run.design_id)
        store.jobs.delete(whole.id)
        if whole.design_id:
            store.designs.delete(whole.design_id)
    for job in (whole, *jobs):
        context.runner.forget(job.id)
