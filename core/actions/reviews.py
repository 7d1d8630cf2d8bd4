"""Setting the Planner and the observers to work on a design, and weighing what they bring back."""

from dataclasses import dataclass
from typing import Literal

from ..design.diff import Change, diff
from ..design.merge import merge
from ..design.model import Design, refuse_oversize, require_task
from ..drafting.findings import Finding
from ..errors import BadInput
from ..jobs.drafting import adopt
from ..store.exchanges import Exchange
from ..store.jobs import Job
from ..store.outcomes import ProposedRedraft
from ..store.specs import DraftSpec
from .context import ActionContext
from .control import Control


@dataclass(frozen=True)
class Proposal:
    """What a request in words would change, in the design as it is now."""

    job_id: str
    request: str
    changes: list[Change]
    design: Design


class Reviews:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def draft(self, id_: str, attended: bool = True, may_ask: bool = False) -> str:
        return self._start(id_, DraftSpec(goal="draft", attended=attended, may_ask=may_ask))

    def review(self, id_: str) -> str:
        return self._start(id_, DraftSpec(goal="review"))

    def settle(self, id_: str) -> str:
        """Let the loop run by itself, up to the round limit."""
        return self._start(id_, DraftSpec(goal="settle", attended=False))

    def apply_accepted(self, id_: str) -> str:
        """One Planner call. The observers then look again, if a round of review is left."""
        if not any(finding.state == "accepted" for finding in self.findings(id_)):
            raise BadInput("No finding is accepted yet. Accept one, or add your own.")
        rounds_left = len(self.reviewed(id_)) < self._store.designs.head(id_).design.settings.review_rounds
        return self._start(id_, DraftSpec(goal="apply", review_after=rounds_left))

    def request(self, id_: str, words: str) -> str:
        refuse_oversize(words)
        if not words.strip():
            raise BadInput("The request is empty. Say what to change, such as 'Add a legal reviewer'.")
        return self._start(id_, DraftSpec(goal="request", request=words.strip()))

    def latest_job(self, id_: str) -> Job | None:
        latest = self._store.jobs.where(limit=1, design_id=self._context.design(id_).id)
        return self._context.with_actual_status(latest[0]) if latest else None

    def transcript(self, id_: str) -> list[Exchange]:
        jobs = self._store.jobs.where(design_id=self._context.design(id_).id)
        return [exchange for job in reversed(jobs) for exchange in self._store.calls.transcript(job.id)]

    def proposal(self, id_: str) -> Proposal | None:
        if not ((job := self.latest_job(id_)) and isinstance(job.outcome, ProposedRedraft)):
            return None
        base, redraft = job.outcome.base, job.outcome.redraft
        head = self._store.designs.head(id_)
        design = merge(base, redraft.design, head.design, head.pins - redraft.released)
        return Proposal(job.id, redraft.note, diff(head.design, design), design)

    def decide_proposal(self, job_id: str, keep: bool) -> None:
        with self._store.transaction():
            job = self._context.job(job_id)
            if keep and isinstance(job.outcome, ProposedRedraft):
                adopt(self._store, job.design_id, job.outcome.base, job.outcome.redraft)
            self._store.jobs.set_outcome(job_id, None)

    def findings(self, id_: str) -> list[Finding]:
        return self._store.designs.findings(self._context.design(id_).id)

    def reviewed(self, id_: str) -> list[int]:
        """The version that each round of review saw."""
        return self._store.designs.reviewed(self._context.design(id_).id)

    def news(self, id_: str) -> tuple[int, int]:
        """The latest version and the rounds of review so far: cheap to poll while a job is at work."""
        return self._context.design(id_).head, len(self._store.designs.reviewed(id_))

    def decide(
        self, id_: str, finding_id: int, state: Literal["open", "accepted", "overridden"], reason: str = ""
    ) -> None:
        self._change(id_, finding_id, state=state, reason=reason.strip())

    def reword(self, id_: str, finding_id: int, problem: str, suggestion: str) -> None:
        """A finding in the person's own words is accepted."""
        self._change(id_, finding_id, state="accepted", **_worded(problem, suggestion))

    def accept_all(self, id_: str) -> None:
        with self._store.transaction():
            for finding in self.findings(id_):
                if finding.state == "open":
                    self._store.designs.save_finding(id_, finding.but(state="accepted"))

    def add_finding(self, id_: str, target: str, problem: str, suggestion: str = "") -> None:
        own = {"observer": "You", "kind": "own", "state": "accepted", "round": len(self.reviewed(id_))}
        finding = Finding.model_validate({"target": target, **own, **_worded(problem, suggestion)})
        self._store.designs.save_finding(id_, finding)

    def _change(self, id_: str, finding_id: int, **changes: object) -> None:
        with self._store.transaction():
            for finding in self.findings(id_):
                if finding.id == finding_id and finding.state != "applied":
                    self._store.designs.save_finding(id_, finding.but(**changes))

    def _start(self, id_: str, spec: DraftSpec) -> str:
        endpoint = self._store.preferences.endpoint().address
        with self._store.transaction():
            row, design = self._context.design(id_), self._store.designs.head(id_).design
            require_task(design.task)
            if spec.goal != "draft" and not (design.agents and design.steps):
                raise BadInput("There is no team and plan to work on yet. Let the Planner draft them, or add your own.")
            if earlier := self.latest_job(id_):
                if earlier.is_active:
                    raise BadInput(
                        "The Planner and the observers are still at work on this design. Wait, or stop them."
                    )
                Control(self._context).cancel(earlier.id)
            job_id = self._store.jobs.create(self._context.user, row.title, spec, design_id=id_, endpoint=endpoint)
        self._context.runner.start(job_id)
        return job_id


def _worded(problem: str, suggestion: str) -> dict[str, str]:
    if not problem.strip():
        raise BadInput("The finding is empty. Say what is wrong.")
    return {"problem": problem.strip(), "suggestion": suggestion.strip()}
