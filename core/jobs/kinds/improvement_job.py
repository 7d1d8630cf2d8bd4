"""An improvement: score the team on the cases that are held out, search on the others, and score what was found."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ...batches.parent_plan import Part
from ...design.settings import Settings
from ...drafting.findings import TriedChange
from ...errors import StudioError
from ...evals.improving.candidates import Candidate, EndedSearch, Suggestion, texts_of
from ...evals.improving.suggestion import suggest_change
from ...evals.study import Study
from ...llm.caller import Caller
from ...llm.halts import CapReached, PauseCause, Paused, PauseReason
from ...reserved import Stage
from ...spending import cap_allocation
from ...store.job_kinds import ImprovementSpec, JobKind, SuggestionSpec
from ...store.job_store import Caps, Ending, Job
from .. import child_jobs
from ..job_context import JobContext
from .candidate_runs import Candidates
from .parent_job import PartRunner, PlannedJob

if TYPE_CHECKING:
    from ...evals.improving.gepa_search import SuggestionNeeded


async def improve_team(context: JobContext, spec: ImprovementSpec) -> None:
    await _Improvement(context, spec).run()


class _Improvement:
    def __init__(self, context: JobContext, spec: ImprovementSpec) -> None:
        self._context, self._store, self._job = context, context.store, context.job
        self._tries = spec.tries
        self._candidates = Candidates(self._store, self._job)
        self._controls = context.latest

    async def run(self) -> None:
        candidates, original = self._candidates, Candidate()
        await self._run_cases(candidates.parts(original, candidates.held_out), None, {})
        if not isinstance(search := self._job.outcome, EndedSearch):
            self._store.jobs.set_outcome(self._job.id, search := await self._search())
        await self._run_cases(candidates.parts(search.lineage[-1], candidates.held_out), original, {})
        self._raise_findings(search)

    async def _search(self) -> EndedSearch:
        from ...evals.improving.gepa_search import (
            Known,
            RunsNeeded,
            search,  # slow to import
        )

        candidates, known = self._candidates, Known()
        replay = partial(search, texts_of(candidates.team), candidates.searched, self._tries, known)
        while needed := (standing := await asyncio.to_thread(replay)).needed:
            try:
                if isinstance(needed, RunsNeeded):
                    wanted = candidates.parts(needed.candidate, needed.cases)
                    open_ = [part for part in wanted if self._is_open(part.key)]
                    await self._run_cases(wanted, needed.parent, self._shares(_kinds(open_)))
                    rows = candidates.rows(needed.candidate, needed.cases)
                    known.scores |= {(needed.candidate.name, row.task): row.score or 0 for row in rows}
                else:
                    known.suggestions[needed.key] = await self._suggestion(needed)
            except CapReached as reached:
                if reached.cause.reason is PauseReason.ALLOWANCE:
                    raise
                for job in self._store.jobs.where(parent_id=self._job.id, status="paused"):
                    self._store.jobs.end(job.id, Ending("cancelled"))
                return EndedSearch(lineage=standing.lineage, ended_by="cap")
        return EndedSearch(lineage=standing.lineage, ended_by="perfect" if standing.is_perfect else "tries")

    async def _suggestion(self, needed: "SuggestionNeeded") -> Suggestion | None:
        candidates, store, key = self._candidates, self._store, needed.key
        # A suggestion is of no use without the room to try it.
        trying = _kinds(candidates.parts(needed.parent, candidates.searched))
        caps = self._shares([JobKind.SUGGESTION], trying) if self._is_open(key) else {}

        def create(_: Sequence[Job]) -> str:
            examples = [candidates.example(needed.parent, number) for number in needed.cases]
            spec = SuggestionSpec(parent=needed.parent, examples=examples, rejected=needed.rejected)
            return store.jobs.create(self._job.owner, "Suggestion", spec, **child_jobs.part_of(store, self._job, key))

        await self._run([PlannedJob(key, create)], caps)
        return outcome if isinstance(outcome := candidates.jobs[key].outcome, Suggestion) else None

    async def _run_cases(self, wanted: Sequence[Part], parent: Candidate | None, caps: Mapping[JobKind, Caps]) -> None:
        create = self._candidates.create
        planned = [PlannedJob(one.key, partial(create, one, parent), [run.key for run in one.judged]) for one in wanted]
        await self._run(planned, caps)

    async def _run(self, planned: Sequence[PlannedJob], caps: Mapping[JobKind, Caps]) -> None:
        """A job that was cancelled, or failed through no fault of the team, must not pass for a score of 0."""
        store, candidates = self._store, self._candidates

        def capped(job_id: str) -> str:
            if job := store.jobs.find(job_id):
                store.jobs.set_caps(job_id, cap_allocation.on_top_of(job.spent, caps.get(job.kind, Caps())))
            return job_id

        def created(one: PlannedJob) -> PlannedJob:
            return replace(one, create=lambda after: capped(one.create(after)))

        while begun := [candidates.jobs.get(one.key) for one in planned if self._is_open(one.key)]:
            if self._context.latest is not self._controls:
                raise Paused  # the command is not marked as applied, so the job is advanced anew under it
            for job in filter(None, begun):
                capped(job.id)
                if job.status == "cancelled":
                    store.jobs.change(job.id, part_key=f"cancelled {job.id}")
            is_tried_again = partial(child_jobs.is_tried_again, store)
            await PartRunner(
                self._context, list(map(created, planned)), candidates.study.parallel, is_tried_again
            ).run()
            candidates.refresh()
            ended = list(filter(None, (candidates.jobs.get(one.key) for one in planned)))
            if failed := next(filter(is_tried_again, ended), None):
                raise StudioError(f"'{failed.title}' failed, so there is no fair score. {failed.error}")
            if not any(job.status == "cancelled" for job in ended):
                return

    def _is_open(self, key: str) -> bool:
        job = self._candidates.jobs.get(key)
        return job is None or job.status not in ("done", "failed") or child_jobs.is_tried_again(self._store, job)

    def _shares(self, now: Sequence[JobKind], later: Sequence[JobKind] = ()) -> dict[JobKind, Caps]:
        candidates = self._candidates
        scoring, whole = _kinds(candidates.parts(Candidate(), candidates.held_out)), self._store.jobs.find(self._job.id)
        shares = cap_allocation.shares(whole or self._job, candidates.jobs.values(), now, [*later, *scoring])
        if shares is None:
            raise CapReached(PauseCause(reason=PauseReason.OWN_CAP))
        return shares

    def _raise_findings(self, search: EndedSearch) -> None:
        designs, team_id, findings = self._store.designs, self._job.source_id, self._candidates.findings(search)
        with self._store.transaction():
            if team_id and designs.find(team_id):
                raised = {one.evidence.improvement for one in designs.findings(team_id) if isinstance(one, TriedChange)}
                for finding in () if self._job.id in raised else findings:
                    designs.save_finding(team_id, finding.but(round=len(designs.reviewed(team_id))))


def _kinds(wanted: Sequence[Part]) -> list[JobKind]:
    return [JobKind.RUN if part.arm else JobKind.GRADE for part in wanted]


# MERGED: A job in which a model suggests one change to a team.
async def run_suggestion(context: JobContext, spec: SuggestionSpec) -> None:
    store, job = context.store, context.job
    team, attempt_id = (
        child_jobs.plan_of(store, job.parent_id, Study).arms[0].design,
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
