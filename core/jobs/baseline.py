"""A baseline in a team's place. It is recorded as a run of one step, so it is shown and compared like any other."""

from datetime import date
from functools import partial

from ..design.parameters import filled
from ..errors import StudioError
from ..evals.baselines import BASELINES
from ..execution.build import Build
from ..execution.context import context_for
from ..execution.memory.long_term import PartlyRead
from ..execution.verification.inspection import unsourced_figures
from ..fitting import fit
from ..llm.caller import Caller
from ..llm.halts import Halt
from ..tokens import tokens
from ..tools.attachments import shown
from .context import JobContext
from .sql_run_store import SqlRunStore


async def work(context: JobContext, run: SqlRunStore, method: str) -> None:
    design, store, job = filled(run.design()), context.store, context.job
    if run.finished():
        return
    assignment, clients = (
        Build(design, store.blobs).assignment(design.result_step.id),
        context.connect(design.settings.parallel),
    )
    model = clients.connections.model_for("agent", design.agents[0]).label
    store.jobs.change(job.id, model=model)
    frozen = context_for(assignment, clients.connections, model, date.fromtimestamp(job.created))
    attempt = run.begin(assignment.step.id, assignment.hashes, frozen)
    budgets, names = attempt.context.budgets, [item.name for item in design.attachments]
    room = budgets.prompt_tokens and max(0, budgets.prompt_tokens - tokens(design.task))
    pieces = dict(zip(names, fit([shown(item, store.blobs) for item in design.attachments], room), strict=True))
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
        today, read = str(attempt.context.today), partial(shown, blobs=store.blobs)
        result = result.but(figures_to_check=await unsourced_figures(result.output, design, [today], read))
    attempt.add_to_long_term_memory(result.but(partly_read=partly_read), trace, None)
