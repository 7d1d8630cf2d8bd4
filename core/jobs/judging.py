"""A job in which a model judges two results against each other, or one against a rubric."""

from pydantic import TypeAdapter

from ..design.settings import Settings
from ..evals.judge import Grade, Judgement, grade, judge
from ..llm.caller import Caller
from .shift import Shift
from .specs import GradeSpec, JudgeSpec

SPEC: TypeAdapter[JudgeSpec | GradeSpec] = TypeAdapter(JudgeSpec | GradeSpec)


async def work(shift: Shift) -> None:
    store, job, spec = shift.store, shift.job, SPEC.validate_python(shift.job.spec)
    earlier = store.attempts.current(job.id, "@judge")
    attempt_id = earlier.id if earlier else store.attempts.add(job.id, "@judge", {})
    with Caller(shift.connect(1), shift.journal(attempt_id), Settings().output_tokens).attempt() as caller:
        judgement: Judgement | Grade
        if isinstance(spec, GradeSpec):
            judgement = await grade(caller, spec.task, spec.answer, spec.rubric)
        else:
            judgement = await judge(caller, spec.task, spec.first, spec.second)
    with store.transaction():
        store.attempts.finish(attempt_id, judgement)
        store.jobs.change(job.id, outcome=judgement)
