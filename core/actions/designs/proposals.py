"""Changes that the Planner proposes, which take effect only if the user keeps them."""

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
    """A proposed change, compared with the current design."""

    job_id: str
    request: str
    """The user's request. Empty if this is the withheld part of a revision for findings."""
    design: Design
    changes: list[Change]
    replaces_edits: bool
    """Whether all of `changes` overwrite the user's edits."""
    over_edits: list[Change]
    """Further changes that would overwrite the user's edits. They are applied only on request."""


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
            redraft, now = job.outcome_as(ProposedRedraft), self._proposal(job.id)
            if redraft.decision == "kept":
                return
            if _replaced(now, over_edits) != _replaced(seen, over_edits):
                raise Conflict("The design has changed in the meantime. Look at the change again before you keep it.")
            if redraft.decision == "discarded":
                refuse_clash("The Planner's change was discarded", now.changes + now.over_edits * over_edits, overwrite)
            adopt(self._store, job.design_id, redraft, over_edits or now.replaces_edits)
            self._store.jobs.set_outcome(job.id, redraft.but(decision="kept"))

    def discard(self, seen: Proposal) -> None:
        with self._store.transaction():
            redraft = self._context.job(seen.job_id).outcome_as(ProposedRedraft)
            if redraft.decision == "kept":
                raise BadInput("The Planner's change was kept elsewhere in the meantime. Undo takes it back.")
            self._store.jobs.set_outcome(seen.job_id, redraft.but(decision="discarded"))

    def _proposal(self, job_id: str) -> Proposal:
        job = self._context.job(job_id)
        adopted = preview(self._store, job.design_id, job.outcome_as(ProposedRedraft))
        request, now = job.spec_as(DraftSpec).request, self._store.designs.head(job.design_id).design
        if (changes := diff(now, adopted.design)) or not adopted.withheld:
            return Proposal(job_id, request, adopted.design, changes, False, adopted.withheld)
        return Proposal(job_id, request, adopted.over_edits, diff(now, adopted.over_edits), True, [])


def _replaced(proposal: Proposal, over_edits: bool) -> set[tuple[str, str, str]]:
    """Returns the values that keeping it would replace. Summaries are omitted, since renaming a row changes them."""
    changes = proposal.changes + proposal.over_edits * over_edits
    return {(change.target, change.field, change.before) for change in changes}
