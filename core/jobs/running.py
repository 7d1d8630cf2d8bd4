"""A run: the scheduler over the database, or else a baseline in the team's place."""

from datetime import date

from ..design import rules
from ..errors import StudioError
from ..evals.baselines import BASELINES
from ..execution.build import Build
from ..execution.scheduler import Scheduler
from ..execution.step_loop import StepRunner
from ..llm.halts import CapReached, Halt
from ..store.specs import DraftSpec, RunSpec
from ..tools.toolbox import Toolbox
from . import baseline, drafting, revising
from .context import JobContext
from .sql_run_store import SqlRunStore


async def work(context: JobContext, spec: RunSpec) -> None:
    store = context.store
    if spec.draft_first:
        await drafting.work(context, DraftSpec(goal="draft", attended=False))
    if spec.revision:
        await revising.work(context, spec.revision)
    run, tools = SqlRunStore(context), store.preferences.tools()
    if spec.method in BASELINES:
        return await baseline.work(context, run, spec.method)
    design = run.design()
    rules.refuse(rules.errors(design, tools.known()))
    clients = context.connect(design.settings.parallel)
    # Code without a sandbox runs with the server's rights, which are not a signed-in person's to grant.
    person = "reachable" if spec.person == "present" and context.job.owner else spec.person
    toolbox = Toolbox(tools, store.preferences.tool_secrets())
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
