"""The improvement job, and the child job in which a model suggests one change to a team.

It scores the team on the held-out cases, searches on the others, and then scores the best candidate.
"""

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
from .candidate_runs import CandidateRuns
from .parent_job import ChildJobRunner, PlannedJob

if TYPE_CHECKING:
    from ...evals.improving.gepa_search import SuggestionNeeded


async def improve_team(context: JobContext, spec: ImprovementSpec) -> None:
    await _Improvement(context, spec).run()


class _Improvement:
    def __init__(self, context: JobContext, spec: ImprovementSpec) -> None:
        self._context, self._store, self._job = context, context.store, context.job
        self._tries = spec.tries
        self._candidates = CandidateRuns(self._store, self._job)
        self._controls = context.latest

    async def run(self) -> None:
        candidates, original = self._candidates, Candidate()
        await self._run_cases(candidates.parts(original, candidates.held_out), None, {})
        if not isinstance(search := self._job.outcome, EndedSearch):
            self._store.jobs.set_outcome(self._job.id, search := await self._search())
        await self._run_cases(candidates.parts(search.lineage[-1], candidates.held_out), original, {})
        self._save_findings(search)

    async def _search(self) -> EndedSearch:
        from ...evals.improving.gepa_search import RunsNeeded, SearchCache, search  # slow to import

        candidates, cache = self._candidates, SearchCache()
        replay = partial(search, texts_of(candidates.team), candidates.searched, self._tries, cache)
        while needed := (state := await asyncio.to_thread(replay)).needed:
            try:
                if isinstance(needed, RunsNeeded):
                    wanted = candidates.parts(needed.candidate, needed.cases)
                    pending = [part for part in wanted if self._is_pending(part.key)]
                    await self._run_cases(wanted, needed.parent, self._allocate_caps(_kinds(pending)))
                    rows = candidates.rows(needed.candidate, needed.cases)
                    cache.scores |= {(needed.candidate.name, row.task): row.score or 0 for row in rows}
                else:
                    cache.suggestions[needed.key] = await self._suggestion(needed)
            except CapReached as reached:
                if reached.cause.reason is PauseReason.ALLOWANCE:
                    raise
                for job in self._store.jobs.where(parent_id=self._job.id, status="paused"):
                    self._store.jobs.end(job.id, Ending("cancelled"))
                return EndedSearch(lineage=state.lineage, ended_by="cap")
        return EndedSearch(lineage=state.lineage, ended_by="perfect" if state.is_perfect else "tries")

    async def _suggestion(self, needed: "SuggestionNeeded") -> Suggestion | None:
        candidates, store, key = self._candidates, self._store, needed.key
        # Reserve enough of the caps to try the suggestion too.
        trial_kinds = _kinds(candidates.parts(needed.parent, candidates.searched))
        caps = self._allocate_caps([JobKind.SUGGESTION], trial_kinds) if self._is_pending(key) else {}

        def create(_: Sequence[Job]) -> str:
            examples = [candidates.example(needed.parent, number) for number in needed.cases]
            spec = SuggestionSpec(parent=needed.parent, examples=examples, rejected=needed.rejected)
            return store.jobs.create(self._job.owner, "Suggestion", spec, **child_jobs.as_child(store, self._job, key))

        await self._run([PlannedJob(key, create)], caps)
        return outcome if isinstance(outcome := candidates.jobs[key].outcome, Suggestion) else None

    async def _run_cases(self, wanted: Sequence[Part], parent: Candidate | None, caps: Mapping[JobKind, Caps]) -> None:
        create = self._candidates.create
        planned = [PlannedJob(one.key, partial(create, one, parent), [run.key for run in one.judged]) for one in wanted]
        await self._run(planned, caps)

    async def _run(self, planned: Sequence[PlannedJob], caps: Mapping[JobKind, Caps]) -> None:
        """Runs child jobs. One that is cancelled, or fails for a reason unrelated to the team, must not score 0."""
        store, candidates = self._store, self._candidates

        def capped(job_id: str) -> str:
            if job := store.jobs.find(job_id):
                store.jobs.set_caps(job_id, cap_allocation.add_spent(job.spent, caps.get(job.kind, Caps())))
            return job_id

        def with_caps(one: PlannedJob) -> PlannedJob:
            return replace(one, create=lambda after: capped(one.create(after)))

        while pending_jobs := [candidates.jobs.get(one.key) for one in planned if self._is_pending(one.key)]:
            if self._context.latest is not self._controls:
                raise Paused  # the command stays unapplied, so the job is advanced again
            for job in filter(None, pending_jobs):
                capped(job.id)
                if job.status == "cancelled":
                    store.jobs.change(job.id, part_key=f"cancelled {job.id}")
            should_retry = partial(child_jobs.should_retry, store)
            await ChildJobRunner(
                self._context, list(map(with_caps, planned)), candidates.study.parallel, should_retry
            ).run()
            candidates.refresh()
            ended = list(filter(None, (candidates.jobs.get(one.key) for one in planned)))
            if failed := next(filter(should_retry, ended), None):
                raise StudioError(f"'{failed.title}' failed, so there is no fair score. {failed.error}")
            if not any(job.status == "cancelled" for job in ended):
                return

    def _is_pending(self, key: str) -> bool:
        job = self._candidates.jobs.get(key)
        return job is None or job.status not in ("done", "failed") or child_jobs.should_retry(self._store, job)

    def _allocate_caps(self, now: Sequence[JobKind], later: Sequence[JobKind] = ()) -> dict[JobKind, Caps]:
        candidates = self._candidates
        scoring = _kinds(candidates.parts(Candidate(), candidates.held_out))
        job = self._store.jobs.find(self._job.id) or self._job
        shares = cap_allocation.allocate_caps(job, candidates.jobs.values(), now, [*later, *scoring])
        if shares is None:
            raise CapReached(PauseCause(reason=PauseReason.OWN_CAP))
        return shares

    def _save_findings(self, search: EndedSearch) -> None:
        designs, team_id, findings = self._store.designs, self._job.source_id, self._candidates.findings(search)
        with self._store.transaction():
            if team_id and designs.find(team_id):
                saved = {one.evidence.improvement for one in designs.findings(team_id) if isinstance(one, TriedChange)}
                for finding in () if self._job.id in saved else findings:
                    designs.save_finding(team_id, finding.but(round=len(designs.reviewed(team_id))))


def _kinds(wanted: Sequence[Part]) -> list[JobKind]:
    return [JobKind.RUN if part.arm else JobKind.GRADE for part in wanted]


async def run_suggestion(context: JobContext, spec: SuggestionSpec) -> None:
    store, job = context.store, context.job
    team = child_jobs.load_plan(store, job.parent_id, Study).arms[0].design
    attempt_id = store.attempts.stage_attempt_id(job.id, Stage.SUGGESTION)
    clients = context.connect(1)
    budgets = clients.connections.budgets(Settings(), [clients.connections.model_for("planner")])
    with Caller(clients, context.journal(attempt_id), budgets.output_tokens).attempt() as caller:
        max_tokens = 2 * budgets.memory_tokens  # what a step gets for its inputs and attachments
        suggestion = await suggest_change(caller, team, spec.parent, spec.examples, spec.rejected, max_tokens)
    with store.transaction():
        store.attempts.finish(attempt_id, suggestion)
        store.jobs.set_outcome(job.id, suggestion)
