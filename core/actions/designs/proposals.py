"""Changes of the Planner's that count only once the person keeps them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...design.diff import Change, diff
from ...design.model import Design
from ...errors import BadInput, Conflict
from ...jobs.kinds.drafting_job import adopt, preview
from ...store.job_kinds import DraftSpec, ProposedRedraft
from ..action_context import ActionContext
from .editing import refuse_clash


@dataclass(frozen=True)
class Proposal:
    """What it would change, in the design as it is now."""

    job_id: str
    request: str
    """Empty where it is the rest of a revision for findings."""
    design: Design
    changes: list[Change]
    replaces_edits: bool
    """All of `changes` replace what the person wrote."""
    over_edits: list[Change]
    """Further changes, which would replace what the person wrote. They are kept only if the person says so."""


class Proposals:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def waiting(self, design_id: str) -> Proposal | None:
        for job in self._store.jobs.where(limit=1, design_id=self._context.design(design_id).id):
            if isinstance(job.outcome, ProposedRedraft) and not job.outcome.decision:
                proposal = self._proposal(job.id)
                return proposal if proposal.changes or proposal.request else None
        return None

    def keep(self, seen: Proposal, over_edits: bool = False, overwrite: Sequence[Change] = ()) -> None:
        with self._store.transaction():
            job = self._context.job(seen.job_id)
            work, now = job.outcome_as(ProposedRedraft), self._proposal(job.id)
            if work.decision == "kept":
                return
            if _replaced(now, over_edits) != _replaced(seen, over_edits):
                raise Conflict("The design has changed in the meantime. Look at the change again before you keep it.")
            if work.decision == "discarded":
                refuse_clash("The Planner's change was discarded", now.changes + now.over_edits * over_edits, overwrite)
            adopt(self._store, job.design_id, work, over_edits or now.replaces_edits)
            self._store.jobs.set_outcome(job.id, work.but(decision="kept"))

    def discard(self, seen: Proposal) -> None:
        with self._store.transaction():
            work = self._context.job(seen.job_id).outcome_as(ProposedRedraft)
            if work.decision == "kept":
                raise BadInput("The Planner's change was kept elsewhere in the meantime. Undo takes it back.")
            self._store.jobs.set_outcome(seen.job_id, work.but(decision="discarded"))

    def _proposal(self, job_id: str) -> Proposal:
        job = self._context.job(job_id)
        adopted = preview(self._store, job.design_id, job.outcome_as(ProposedRedraft))
        request, now = job.spec_as(DraftSpec).request, self._store.designs.head(job.design_id).design
        if (changes := diff(now, adopted.design)) or not adopted.withheld:
            return Proposal(job_id, request, adopted.design, changes, False, adopted.withheld)
        return Proposal(job_id, request, adopted.over_edits, diff(now, adopted.over_edits), True, [])


def _replaced(proposal: Proposal, over_edits: bool) -> set[tuple[str, str, str]]:
    """What keeping it takes away. Summaries are left out, since a row's new title changes those."""
    changes = proposal.changes + proposal.over_edits * over_edits
    return {(change.target, change.field, change.before) for change in changes}
