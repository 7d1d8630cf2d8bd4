"""Starting, resuming and deleting parent jobs: evaluations, batches and improvements, which consist of runs."""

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
from .model_problems import refuse_unpriced
from .runs.runs import Runs


def start_parent_job(context: ActionContext, plan: ParentPlan, spec: Spec, caps: Caps, **links: str | None) -> str:
    """`links`: the ids of the designs that the job refers to. Inside a transaction, the job starts on commit."""
    store, endpoint = context.store, context.store.preferences.endpoint()
    _refuse_unpriced(context, plan, caps)
    with store.transaction():
        model = {"endpoint": endpoint.address, "model": endpoint.model_for("agent")}
        job_id = store.jobs.create(context.user, plan.title, spec, **model, **links)
        store.jobs.set_caps(job_id, caps)
        child_jobs.save_plan(store, job_id, plan)
    context.runner.start(job_id)
    return job_id


def resume_parent_job(context: ActionContext, parent: Job, caps: Caps | None) -> None:
    """Resumes the job even if it is done, since some kinds retry their failed child jobs."""
    store = context.store
    if parent.status == "cancelled":
        raise BadInput("It was cancelled, so it cannot be resumed. Start another with what is left to do.")
    _refuse_unpriced(context, child_jobs.load_any_plan(store, parent), caps or parent.caps)
    with store.transaction():
        if parent.status == "done":
            store.jobs.end(parent.id, Ending("paused", pause_cause=Paused.cause))
        Control(context).resume(parent.id, caps=caps)


def refuse_input_as_output(context: ActionContext, parent_id: str, out: str | os.PathLike[str] | None) -> None:
    refuse_overwriting(out, child_jobs.load_any_plan(context.store, context.job(parent_id)).input_files)


def delete_with_children(context: ActionContext, parent: Job) -> None:
    store = context.store
    Control(context).stop(parent.id)
    jobs = store.jobs.where(parent_id=parent.id)
    with store.blobs.sweeping(), store.transaction():
        for run in (job for job in jobs if job.kind is JobKind.RUN):
            Runs(context).transfer_reused_calls(run)
            store.designs.delete(run.design_id)
        store.jobs.delete(parent.id)
        if parent.design_id:
            store.designs.delete(parent.design_id)
    for job in (parent, *jobs):
        context.runner.forget(job.id)


def _refuse_unpriced(context: ActionContext, plan: ParentPlan, caps: Caps) -> None:
    for design in [arm.design for arm in plan.arms] or [Design()]:
        refuse_unpriced(context, design, caps)
