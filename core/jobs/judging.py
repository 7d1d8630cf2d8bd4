"""A job in which a model judges two results against each other, or one against a rubric."""

from ..design.settings import Settings
from ..evals.judge import grade, judge
from ..llm.caller import Caller
from ..reserved import Stage
from ..scoring import Judgement, RubricGrade
from ..store.specs import GradeSpec, JudgeSpec
from .context import JobContext


async def work(context: JobContext, spec: JudgeSpec | GradeSpec) -> None:
    store, job = context.store, context.job
    earlier = store.attempts.current(job.id, Stage.JUDGE)
    attempt_id = earlier.id if earlier else store.attempts.add(job.id, Stage.JUDGE, {})
    client = context.connect(1)
    budgets = client.endpoint.budgets(Settings(), [client.endpoint.model_for("observer")])
    with Caller(client, context.journal(attempt_id), budgets.output_tokens).attempt() as caller:
        judgement: Judgement | RubricGrade
        if isinstance(spec, GradeSpec):
            judgement = await grade(caller, spec.task, spec.answer, spec.rubric)
        else:
            judgement = await judge(caller, spec.task, spec.first, spec.second)
    with store.transaction():
        store.attempts.finish(attempt_id, judgement)
        store.jobs.set_outcome(job.id, judgement)
