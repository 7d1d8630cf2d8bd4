"""The run job: runs a stored design's plan or a baseline, and starts revisions of a result."""

from datetime import date
from functools import partial

from ...design import edits, rules
from ...design.parameters import filled
from ...documents.attachments import extracted_text
from ...errors import StudioError
from ...evals.baselines import BASELINES
from ...execution.assignment import context_for
from ...execution.controls import Steer, Steering
from ...execution.memory.long_term import PartlyRead
from ...execution.scheduling.build import Build
from ...execution.scheduling.revision_scope import (
    memory_conflicts,
    touched_steps,
    with_later_steps,
    without_hidden_steps,
)
from ...execution.scheduling.scheduler import Scheduler
from ...execution.step_loop import StepRunner
from ...execution.verification.completion import unsourced_figures
from ...llm.caller import Caller
from ...llm.halts import CapReached, Halt, Waiting
from ...reserved import Stage, step_of
from ...store.job_kinds import DraftSpec, RunSpec
from ...text.fitting import fit
from ...text.tokens import tokens
from ...tools.toolbox import Toolbox
from ...values import Value
from ..job_context import JobContext
from ..sql_run_store import SqlRunStore, build_with, new_figures
from . import drafting_job


async def run_plan(context: JobContext, spec: RunSpec) -> None:
    store = context.store
    if spec.draft_first:
        await drafting_job.run_drafting(context, DraftSpec(goal="draft", attended=False))
    if spec.revision:
        await _start_revision(context, spec.revision, spec.is_revision_permanent)
    run, tools = SqlRunStore(context), store.preferences.tools()
    if spec.method in BASELINES:
        return await _run_baseline(context, run, spec.method)
    design = run.design()
    rules.refuse(rules.errors(design, tools.known()))
    clients = context.connect(design.settings.parallel)
    # Code without a sandbox runs with the server's rights, which a signed-in user may not grant.
    person = "reachable" if spec.person == "present" and context.job.owner else spec.person
    toolbox = Toolbox(tools, store.preferences.tool_secrets(), store.preferences.secrets)
    try:
        offered, today = list(tools.offered()), date.fromtimestamp(context.job.created)
        runner = StepRunner(run, clients, toolbox, offered, store.blobs, person, spec.plan_changes_wait, today)
        scheduler = Scheduler(runner)
        await scheduler.run()
    finally:
        await toolbox.close()
    halts = [stop for stop in scheduler.stopped.values() if isinstance(stop, Halt)]
    if halts:
        raise next((halt for halt in halts if isinstance(halt, CapReached)), halts[0])
    if scheduler.stopped:
        raise StudioError(_failures(scheduler.build, scheduler.stopped))
    return None


def _failures(build: Build, stopped: dict[str, Halt | StudioError]) -> str:
    """One line for each cause, however many steps it stopped."""
    by_cause: dict[str, list[str]] = {}
    for id_ in build.ready():
        if id_ in stopped:
            by_cause.setdefault(str(stopped[id_]), []).append(build.label(id_))
    return "\n".join(
        f"The step '{first}'{f' and {len(others):,} more' if others else ''} failed. {cause}"
        for cause, (first, *others) in by_cause.items()
    )


async def _run_baseline(context: JobContext, run: SqlRunStore, method: str) -> None:
    """Records the baseline as a one-step run, so that it is shown and compared like any other."""
    design, store, job = filled(run.design()), context.store, context.job
    if run.finished():
        return
    assignment = Build(design, store.blobs).assignment(design.result_step.id)
    clients = context.connect(design.settings.parallel)
    model = clients.connections.model_for("agent", design.agents[0]).label
    store.jobs.change(job.id, model=model)
    attempt_context = context_for(assignment, clients.connections, model, date.fromtimestamp(job.created))
    attempt = run.begin(assignment.step.id, assignment.hashes, attempt_context)
    budgets, names = attempt.context.budgets, [item.name for item in design.attachments]
    available = budgets.prompt_tokens and max(0, budgets.prompt_tokens - tokens(design.task))
    pieces = dict(
        zip(names, fit([extracted_text(item, store.blobs) for item in design.attachments], available), strict=True)
    )
    documents = {name: piece.text for name, piece in pieces.items() if piece.text}
    try:
        with Caller(clients, attempt.journal, budgets.output_tokens).attempt() as caller:
            result, trace = await BASELINES[method].solve(caller, design.task, documents, design.agents[0])
    except (Halt, StudioError) as cause:
        attempt.stop(cause)
        raise
    partly_read = [
        PartlyRead(kind="attachment", name=name, read=piece.kept, whole=piece.kept + piece.left_out)
        for name, piece in pieces.items()
        if piece.left_out
    ]
    if design.attachments:
        today, read = str(attempt.context.today), partial(extracted_text, blobs=store.blobs)
        result = result.but(figures_to_check=await unsourced_figures(result.output, design, [today], read))
    attempt.add_to_long_term_memory(result.but(partly_read=partly_read), trace, None)


class RevisedSteps(Value):
    steps: tuple[str, ...]


async def _start_revision(context: JobContext, request: str, is_permanent: bool) -> None:
    """Sends back the steps that the request affects, each with its earlier work."""
    store, job, controls = context.store, context.job, context.latest
    earlier = store.attempts.current(job.id, Stage.REVISION)
    if earlier and earlier.status == "done":
        return
    attempt_id = earlier.id if earlier else store.attempts.add(job.id, Stage.REVISION, {})
    build = Build(store.designs.head(job.design_id).design, store.blobs, controls)
    build.reuse_valid(store.attempts.finished(job.id))
    clients = context.connect(build.design.settings.parallel)
    budgets = clients.connections.budgets(build.design.settings, [clients.connections.model_for("observer")])
    with Caller(clients, context.journal(attempt_id), budgets.output_tokens).attempt() as caller:
        touched = await touched_steps(caller, build, request, budgets.memory_tokens)
    steps = with_later_steps(build, touched)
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

    design = edits.with_notes(build.as_written, [(id_, request) for id_ in sorted(touched & steps) if is_permanent])
    revised = build_with(design, store.blobs, controls, build.done)

    def send_back(step: str) -> Steer:
        assignment, result = build.assignment(step), build.done[step].result
        attempt = store.attempts.current(job.id, step)
        used = store.calls.tool_calls(attempt, controls.answers) if attempt else ()
        steering = (assignment.steering or Steering(basis="")).with_work(result, used).sent_back(result.output, request)
        if step in conflicts.keys() - keeping_memory:
            steering = steering.but(memory=None)
        # A request survives changed inputs. An edited memory does so only if this revision reruns a step upstream.
        is_bound = steering.memory is not None and steps.isdisjoint(build.graph.ancestors(step_of(step)))
        basis = revised.hashes(step).basis if is_bound else revised.hashes(step).own_basis
        return Steer(step=step, steering=steering.with_numbers(numbers).but(basis=basis))

    with store.transaction():
        if design != build.as_written:
            store.designs.append(
                job.design_id, design, "You", "Made a note permanent", store.designs.head(job.design_id).pins
            )
        store.jobs.command(job.id, *map(send_back, steered))
        store.attempts.retire(job.id, {*steps, *steered})
        store.attempts.finish(attempt_id, RevisedSteps(steps=sorted(steps)))
    context.read_commands()
