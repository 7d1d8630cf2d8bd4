"""Starting, resuming and deleting a job that is made of runs: an evaluation, a batch or an improvement."""

import os

from ..batches.parent_plan import ParentPlan
from ..design.model import Design
from ..disk import refuse_overwriting
from ..errors import BadInput
from ..jobs import child_jobs
from ..llm.halts import Paused
from ..store.job_kinds import JobKind, Spec
from ..store.job_store import Caps, Ending, Job
from .action_context import ActionContext
from .control import Control
from .model_checks import refuse_unpriced
from .runs.runs import Runs


def start_whole(context: ActionContext, plan: ParentPlan, spec: Spec, caps: Caps, **links: str | None) -> str:
    """`links` are the ids of the designs that it refers to. Within a transaction, it starts once that is saved."""
    store, endpoint = context.store, context.store.preferences.endpoint()
    _refuse_unpriced(context, plan, caps)
    with store.transaction():
        model = {"endpoint": endpoint.address, "model": endpoint.model_for("agent")}
        job_id = store.jobs.create(context.user, plan.title, spec, **model, **links)
        store.jobs.set_caps(job_id, caps)
        child_jobs.save_plan(store, job_id, plan)
    context.runner.start(job_id)
    return job_id


def resume_whole(context: ActionContext, whole: Job, caps: Caps | None) -> None:
    """Parts that failed are tried again, where its kind does so, even if it is done."""
    store = context.store
    if whole.status == "cancelled":
        raise BadInput("It was cancelled, so it cannot go on. Start another with what is left to do.")
    _refuse_unpriced(context, child_jobs.any_plan_of(store, whole), caps or whole.caps)
    with store.transaction():
        if whole.status == "done":
            store.jobs.end(whole.id, Ending("paused", pause_cause=Paused.cause))
        Control(context).resume(whole.id, caps=caps)


def refuse_input_as_output(context: ActionContext, whole_id: str, out: str | os.PathLike[str] | None) -> None:
    refuse_overwriting(out, child_jobs.any_plan_of(context.store, context.job(whole_id)).input_files)


def delete_with_parts(context: ActionContext, whole: Job) -> None:
    store = context.store
    Control(context).stop(whole.id)
    jobs = store.jobs.where(parent_id=whole.id)
    with store.blobs.sweeping(), store.transaction():
        for run in (job for job in jobs if job.kind is JobKind.RUN):
            Runs(context).hand_over(run)
            store.designs.delete(run.design_id)
        store.jobs.delete(whole.id)
        if whole.design_id:
            store.designs.delete(whole.design_id)
    for job in (whole, *jobs):
        context.runner.forget(job.id)


def _refuse_unpriced(context: ActionContext, plan: ParentPlan, caps: Caps) -> None:
    for design in [arm.design for arm in plan.arms] or [Design()]:
        refuse_unpriced(context, design, caps)
