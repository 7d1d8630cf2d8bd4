"""The start of a run that revises a result: the steps that the request touches are sent back, with their work."""

from ..execution.build import Build
from ..execution.controls import Steer, Steering
from ..execution.revising import memory_conflicts, touched_steps, without_hidden_steps
from ..llm.caller import Caller
from ..llm.halts import Waiting
from ..reserved import Stage, step_of
from ..values import Value
from .builds import new_figures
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
    conflicts = memory_conflicts(build, steps)
    try:
        keeping_memory = {id_ for id_, question in conflicts.items() if not controls.answer(question).approved}
    except Waiting as waiting:
        store.attempts.stop(attempt_id, waiting)
        raise
    steps = without_hidden_steps(build, steps, keeping_memory)
    numbers = new_figures(store, job, request)
    steered = [id_ for step in sorted(steps) for id_ in (step, *build.items(step)) if build.can_be_steered(id_)]
    steered = [id_ for id_ in steered if build.done[id_].result.verdict != "left_out"]

    def sent_back(step: str) -> Steer:
        assignment, result = build.assignment(step), build.done[step].result
        attempt = store.attempts.current(job.id, step)
        used = store.calls.tool_calls(attempt, controls.answers) if attempt else ()
        steering = (assignment.steering or Steering(basis="")).with_work(result, used).sent_back(result.output, request)
        if step in conflicts.keys() - keeping_memory:
            steering = steering.but(memory=None)
        # A request outlasts new inputs. An edited memory must not, unless those are the ones that it was kept against.
        is_bound = steering.memory is not None and steps.isdisjoint(build.graph.ancestors(step_of(step)))
        basis = assignment.hashes.basis if is_bound else assignment.hashes.own_basis
        return Steer(step=step, steering=steering.with_numbers(numbers).but(basis=basis))

    with store.transaction():
        store.jobs.command(job.id, *map(sent_back, steered))
        store.attempts.retire(job.id, {*steps, *steered})
        store.attempts.finish(attempt_id, Touched(steps=sorted(steps)))
    context.read_commands()
