"""An evaluation or a batch, whose parts are all known in advance."""

from functools import partial

from ..batches.parent_plan import TRIAL_PARTS, Batch
from ..evals.experiments import EXPERIMENTS
from ..llm.halts import Paused
from ..store.jobs import Job
from . import parts
from .context import JobContext
from .part_runner import PartRunner, PlannedJob


async def work(context: JobContext) -> None:
    store = context.store
    plan = parts.any_plan_of(store, context.job)
    planned = [
        PlannedJob(part.key, partial(parts.create, store, context.job, plan, part), [run.key for run in part.judged])
        for part in (plan.parts() if isinstance(plan, Batch) else EXPERIMENTS[plan.experiment].all_parts(plan))
    ]

    def is_tried_again(job: Job) -> bool:
        """A batch scores nothing, so any row that failed gets another try."""
        return job.status == "failed" if isinstance(plan, Batch) else parts.is_tried_again(store, job)

    now = planned[:TRIAL_PARTS] if context.latest.stepwise else planned
    await PartRunner(context, now, plan.parallel, is_tried_again).run()
    if len(now) < len(planned):
        raise Paused
