"""An evaluation or a batch, whose parts are all known in advance."""

from functools import partial

from ..evals.study import BATCH, TRIAL_PARTS
from ..llm.halts import Paused
from ..store.jobs import Job
from . import parts
from .context import JobContext
from .part_runner import PartRunner, PlannedJob


async def work(context: JobContext) -> None:
    store = context.store
    study = parts.study_of(store, context.job.id)
    planned = [
        PlannedJob(part.key, partial(parts.create, store, context.job, study, part), [run.key for run in part.judged])
        for part in parts.parts_of(study)
    ]

    def is_tried_again(job: Job) -> bool:
        """A batch scores nothing, so any row that failed gets another try."""
        return job.status == "failed" if study.experiment == BATCH else parts.is_tried_again(store, job)

    now = planned[:TRIAL_PARTS] if context.latest.stepwise else planned
    await PartRunner(context, now, study.parallel, is_tried_again).run()
    if len(now) < len(planned):
        raise Paused
