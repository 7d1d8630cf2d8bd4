"""Deleting an evaluation or a batch, with the runs that it is made of."""

from ..store.jobs import Job
from ..store.specs import JobKind
from .context import ActionContext
from .control import Control
from .runs import Runs


def delete_with_parts(context: ActionContext, whole: Job) -> None:
    store = context.store
    Control(context).stop(whole.id)
    jobs = store.jobs.where(eval_id=whole.id)
    with store.transaction():
        for run in (job for job in jobs if job.kind is JobKind.RUN):
            Runs(context).hand_over(run)
            store.designs.delete(run.design_id)
        store.jobs.delete(whole.id)
        if whole.design_id:
            store.designs.delete(whole.design_id)
    for job in (whole, *jobs):
        context.runner.forget(job.id)
    store.blobs.sweep()
