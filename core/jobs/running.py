"""A run: the scheduler, with the database as its ledger."""

import asyncio
from collections.abc import Collection
from contextlib import nullcontext, suppress

from ..design import rules
from ..design.merge import merge
from ..design.model import Design
from ..errors import StudioError
from ..evals.baselines import BASELINES
from ..execution.controls import Controls
from ..execution.engine import Engine
from ..execution.keys import Build
from ..execution.ledger import Adaptation
from ..execution.records import Finished, Result, Sources, Trace
from ..execution.scheduler import Scheduler
from ..llm.caller import STREAM_SECONDS, Caller
from ..llm.halts import CapReached, Halt
from ..llm.journal import Journal
from ..store.jobs import Superseded
from ..store.specs import DraftSpec, RunSpec
from ..tools.toolbox import Toolbox
from . import drafting
from .context import JobContext


async def work(context: JobContext, spec: RunSpec) -> None:
    store = context.store
    if spec.draft_first:
        await drafting.work(context, DraftSpec(goal="draft", attended=False))
    ledger, tools = SqlLedger(context), store.preferences.tools()
    if spec.method:
        return await _baseline(context, ledger, spec.method)
    design = ledger.design()
    rules.refuse(rules.errors(design, tools.known()))
    client = context.connect(design.settings.parallel)
    # Code without a sandbox runs with the server's rights, which are not a signed-in person's to grant.
    person = "reachable" if spec.person == "present" and context.job.owner else spec.person
    toolbox = Toolbox(tools, store.preferences.tool_secrets())
    try:
        engine = Engine(ledger, client, toolbox, list(tools.offered()), store.blobs, person, spec.plan_changes_wait)
        scheduler = Scheduler(engine, context.parallel(design.settings.parallel, client.endpoint.is_built_in))
        await scheduler.run()
    finally:
        await toolbox.close()
    halts = [stop for stop in scheduler.stopped.values() if isinstance(stop, Halt)]
    if halts:
        raise next((halt for halt in halts if isinstance(halt, CapReached)), halts[0])
    if scheduler.stopped:
        raise StudioError(_failures(ledger.design(), scheduler.stopped))
    return None


def _failures(design: Design, stopped: dict[str, Halt | StudioError]) -> str:
    """One line for each cause, however many steps it stopped."""
    by_cause: dict[str, list[str]] = {}
    for step in design.steps:
        if step.id in stopped:
            by_cause.setdefault(str(stopped[step.id]), []).append(step.label)
    return "\n".join(
        f"The step '{first}'{f' and {len(others):,} more' if others else ''} failed. {cause}"
        for cause, (first, *others) in by_cause.items()
    )


async def _baseline(context: JobContext, ledger: "SqlLedger", method: str) -> None:
    """Recorded as a run of one step, so that it is shown, exported and compared like any other."""
    design = ledger.design()
    if ledger.finished():
        return
    step, client = design.steps[0], context.connect(design.settings.parallel)
    attempt = ledger.begin(step.id, Build(design, {}).sources(step.id), client.endpoint.model_for("agent"))
    documents = {item.name: context.store.blobs.get(item.text).decode() for item in design.attachments}
    try:
        with Caller(client, attempt.journal, design.settings.output_tokens).attempt() as caller:
            result, trace = await BASELINES[method].solve(caller, design.task, documents)
    except (Halt, StudioError) as cause:
        attempt.stop(cause)
        raise
    attempt.finish(result, trace, None)


class SqlLedger:
    def __init__(self, context: JobContext) -> None:
        self.context = context
        self._store = context.store
        self._job = context.job
        self._tried = set(self._store.attempts.states(self._job.id))
        self.reload()

    def reload(self) -> None:
        self._loaded_under = self.context.latest
        self._design = self._store.designs.head(self._job.design_id).design

    def design(self) -> Design:
        if self._loaded_under is not self.context.latest:  # the person's edits come with a command, so none is missed
            self.reload()
        return self._design

    def controls(self) -> Controls:
        return self.context.controls()

    def finished(self) -> dict[str, Finished]:
        return self._store.attempts.finished(self._job.id)

    def plan_changes(self) -> int:
        return self._store.designs.count_by(self._job.design_id, "Action Observer")

    def begin(self, step: str, sources: Sources, engine: str) -> "SqlAttempt":
        attempts, key = self._store.attempts, sources.key
        earlier = attempts.current(self._job.id, step) if step in self._tried else None
        self._tried.add(step)
        if earlier and earlier.status != "done" and (earlier.key, earlier.engine) == (key, engine):
            attempts.change(earlier.id, status="running", error="", ended=None)
            return SqlAttempt(self, earlier.id, self.context.journal(earlier.id))
        self.retire([step] if earlier else [])
        id_ = attempts.add(self._job.id, step, sources, key, engine)
        return SqlAttempt(self, id_, self.context.journal(id_, is_new=True))

    def retire(self, steps: Collection[str]) -> None:
        self._store.attempts.retire(self._job.id, steps)


class SqlAttempt:
    def __init__(self, ledger: SqlLedger, id_: int, journal: Journal) -> None:
        self.journal = journal
        self._id = id_
        self._ledger = ledger
        self._store = ledger.context.store
        self._unsaved: Trace | None = None

    def show(self, trace: Trace) -> None:
        """Saved a moment later, so that the request does not wait for it. A replay rebuilds one that a crash loses."""
        if self._unsaved is None:
            asyncio.get_running_loop().call_later(STREAM_SECONDS, self._save_trace)
        self._unsaved = trace

    def finish(self, result: Result, trace: Trace, adaptation: Adaptation | None) -> None:
        self._unsaved = None
        with self._store.transaction() if adaptation else nullcontext():
            self._store.attempts.finish(self._id, result, trace=trace, verdict=result.verdict)
            if adaptation:
                self._adapt(adaptation)
        if adaptation:
            self._ledger.reload()

    def stop(self, cause: Halt | StudioError) -> None:
        self._save_trace()
        self._store.attempts.stop(self._id, cause)

    def _save_trace(self) -> None:
        trace, self._unsaved = self._unsaved, None
        if trace is not None:
            with suppress(StudioError, Superseded):  # the attempt's next write will report it
                self._store.attempts.change(self._id, trace=trace)

    def _adapt(self, adaptation: Adaptation) -> None:
        designs, design_id = self._store.designs, self._ledger.context.job.design_id
        head = designs.head(design_id)
        merged = merge(adaptation.base, adaptation.design, head.design)
        designs.append(design_id, merged, "Action Observer", adaptation.reason, head.pins)
