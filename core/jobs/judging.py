"""A job in which a model judges the results of two runs."""

from ..design.settings import Settings
from ..evals.judge import judge
from ..llm.caller import Caller
from .shift import Shift
from .specs import JudgeSpec


async def work(shift: Shift) -> None:
    store, job, spec = shift.store, shift.job, JudgeSpec.model_validate(shift.job.spec)
    earlier = store.attempts.current(job.id, "@judge")
    attempt_id = earlier.id if earlier else store.attempts.add(job.id, "@judge", {})
    with Caller(shift.connect(1), shift.journal(attempt_id), Settings().output_tokens).attempt() as caller:
        judgement = await judge(caller, spec.task, spec.first, spec.second)
    with store.transaction():
        store.attempts.finish(attempt_id, judgement)
        store.jobs.change(job.id, outcome=judgement)
