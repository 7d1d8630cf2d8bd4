"""A job in which a model judges two results against each other, or one against a rubric."""

from ..design.settings import Settings
from ..evals.judge import grade, judge
from ..llm.caller import Caller
from ..reserved import Stage
from ..scoring import Judgement, RubricGrade
from ..store.specs import GradeSpec, JudgeSpec
from .shift import Shift


async def work(shift: Shift, spec: JudgeSpec | GradeSpec) -> None:
    store, job = shift.store, shift.job
    earlier = store.attempts.current(job.id, Stage.JUDGE)
    attempt_id = earlier.id if earlier else store.attempts.add(job.id, Stage.JUDGE, {})
    with Caller(shift.connect(1), shift.journal(attempt_id), Settings().output_tokens).attempt() as caller:
        judgement: Judgement | RubricGrade
        if isinstance(spec, GradeSpec):
            judgement = await grade(caller, spec.task, spec.answer, spec.rubric)
        else:
            judgement = await judge(caller, spec.task, spec.first, spec.second)
    with store.transaction():
        store.attempts.finish(attempt_id, judgement)
        store.jobs.set_outcome(job.id, judgement)
