"""The start of a run that revises a result: the steps that the request touches are sent back, with their work."""

from ..execution.build import Build
from ..execution.controls import Steer, Steering
from ..execution.revising import touched_steps
from ..llm.caller import Caller
from ..reserved import Stage
from ..values import Value
from .context import JobContext


class Touched(Value):
    steps: tuple[str, ...]


async def work(context: JobContext, request: str) -> None:
    store, job, controls = context.store, context.job, context.latest
    earlier = store.attempts.current(job.id, Stage.REVISION)
    if earlier and earlier.status == "done":
        return
    attempt_id = earlier.id if earlier else store.attempts.add(job.id, Stage.REVISION, {})
    build = Build(store.designs.head(job.design_id).design, store.blobs, controls)
    build.take_over(store.attempts.finished(job.id))
    clients = context.connect(build.design.settings.parallel)
    budgets = clients.connections.budgets(build.design.settings, [clients.connections.model_for("observer")])
    with Caller(clients, context.journal(attempt_id), budgets.output_tokens).attempt() as caller:
        steps = await touched_steps(caller, build, request, budgets.memory_tokens) & build.done.keys()
    steered = [id_ for step in sorted(steps) for id_ in (step, *build.items(step)) if build.can_be_steered(id_)]
    steered = [id_ for id_ in steered if build.done[id_].result.verdict != "left_out"]

    def sent_back(step: str) -> Steer:
        assignment, result = build.assignment(step), build.done[step].result
        attempt = store.attempts.current(job.id, step)
        used = store.calls.tool_calls(attempt, controls.answers) if attempt else ()
        steering = (assignment.steering or Steering(basis="")).with_work(result, used).sent_back(result.output, request)
        return Steer(step=step, steering=steering.but(basis=assignment.hashes.own_basis))

    with store.transaction():
        store.jobs.command(job.id, *map(sent_back, steered))
        store.attempts.retire(job.id, {*steps, *steered})
        store.attempts.finish(attempt_id, Touched(steps=sorted(steps)))
    context.read_commands()
