"""A job in which a model suggests one change to a team."""

from ..design.settings import Settings
from ..evals.improving.suggestion import suggest_change
from ..evals.study import Study
from ..llm.caller import Caller
from ..reserved import Stage
from ..store.specs import SuggestionSpec
from . import parts
from .context import JobContext


async def work(context: JobContext, spec: SuggestionSpec) -> None:
    store, job = context.store, context.job
    team, attempt_id = (
        parts.plan_of(store, job.parent_id, Study).arms[0].design,
        store.attempts.of_stage(job.id, Stage.SUGGESTION),
    )
    clients = context.connect(1)
    budgets = clients.connections.budgets(Settings(), [clients.connections.model_for("planner")])
    with Caller(clients, context.journal(attempt_id), budgets.output_tokens).attempt() as caller:
        room = 2 * budgets.memory_tokens  # as a step has for its inputs and its attachments
        suggestion = await suggest_change(caller, team, spec.parent, spec.examples, spec.rejected, room)
    with store.transaction():
        store.attempts.finish(attempt_id, suggestion)
        store.jobs.set_outcome(job.id, suggestion)
