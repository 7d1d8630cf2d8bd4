"""An improvement: score the team on the cases that are held out, search on the others, and score what was found."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ..errors import StudioError
from ..evals.improving.texts import texts_of
from ..evals.study import Part
from ..improvement import Candidate, EndedSearch, Suggestion
from ..llm.halts import CapReached, PauseCause, Paused, PauseReason
from ..store.jobs import Caps, Ending, Job
from ..store.specs import ImprovementSpec, JobKind, SuggestionSpec
from . import keeping_back, parts
from .candidates import Candidates
from .context import JobContext
from .part_runner import PartRunner, PlannedJob

if TYPE_CHECKING:
    from ..evals.improving.search import SuggestionNeeded


async def work(context: JobContext, spec: ImprovementSpec) -> None:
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
        from ..evals.improving.search import Known, RunsNeeded, search  # slow to import

        candidates, known = self._candidates, Known()
        replay = partial(search, texts_of(candidates.team), candidates.searched, self._tries, known)
        while needed := (standing := await asyncio.to_thread(replay)).needed:
            try:
                if isinstance(needed, RunsNeeded):
                    wanted = candidates.parts(needed.candidate, needed.cases)
                    await self._run_cases(wanted, needed.parent, self._shares(self._open(wanted)))
                    rows = candidates.rows(needed.candidate, needed.cases)
                    known.scores |= {(needed.candidate.name, row.task): row.score or 0 for row in rows}
                else:
                    known.suggestions[needed.key] = await self._suggestion(needed)
            except CapReached as reached:
                if reached.cause.reason is PauseReason.ALLOWANCE:
                    raise
                for job in self._store.jobs.where(eval_id=self._job.id, status="paused"):
                    self._store.jobs.end(job.id, Ending("cancelled"))
                return EndedSearch(lineage=standing.lineage, ended_by="cap")
        return EndedSearch(lineage=standing.lineage, ended_by="perfect" if standing.is_perfect else "tries")

    async def _suggestion(self, needed: "SuggestionNeeded") -> Suggestion | None:
        candidates, store, key = self._candidates, self._store, needed.key
        # A suggestion is of no use without the room to try it.
        trying = _kinds(candidates.parts(needed.parent, candidates.searched))
        caps = {} if key in candidates.jobs else self._shares([JobKind.SUGGESTION], trying)

        def create(_: Sequence[Job]) -> str:
            examples = [candidates.example(needed.parent, number) for number in needed.cases]
            spec = SuggestionSpec(parent=needed.parent, examples=examples, rejected=needed.rejected)
            job_id = store.jobs.create(self._job.owner, "Suggestion", spec, **parts.part_of(store, self._job, key))
            store.jobs.set_caps(job_id, caps.get(spec.kind, Caps()))
            return job_id

        await self._run([PlannedJob(key, create)])
        return outcome if isinstance(outcome := candidates.jobs[key].outcome, Suggestion) else None

    async def _run_cases(self, wanted: Sequence[Part], parent: Candidate | None, caps: Mapping[JobKind, Caps]) -> None:
        def create(part: Part, judged: Sequence[Job]) -> str:
            job_id = self._candidates.create(part, parent, judged)
            self._store.jobs.set_caps(job_id, caps.get(_kinds([part])[0], Caps()))
            return job_id

        await self._run(
            [PlannedJob(part.key, partial(create, part), [run.key for run in part.judged]) for part in wanted]
        )

    async def _run(self, planned: Sequence[PlannedJob]) -> None:
        """A job that failed through no fault of the team must not pass for a score of 0."""
        if self._context.latest is not self._controls:
            raise Paused  # the command is not marked as applied, so the job is advanced anew under it
        is_tried_again = partial(parts.is_tried_again, self._store)
        await PartRunner(self._context, planned, self._candidates.study.parallel, is_tried_again).run()
        self._candidates.refresh()
        for job in filter(None, (self._candidates.jobs.get(one.key) for one in planned)):
            if is_tried_again(job):
                raise StudioError(f"'{job.title}' failed, so there is no fair score. {job.error}")

    def _open(self, wanted: Sequence[Part]) -> list[JobKind]:
        jobs = self._candidates.jobs
        return _kinds([part for part in wanted if part.key not in jobs])

    def _shares(self, now: Sequence[JobKind], later: Sequence[JobKind] = ()) -> dict[JobKind, Caps]:
        candidates = self._candidates
        scoring, whole = _kinds(candidates.parts(Candidate(), candidates.held_out)), self._store.jobs.find(self._job.id)
        shares = keeping_back.shares(whole or self._job, candidates.jobs.values(), now, [*later, *scoring])
        if shares is None:
            raise CapReached(PauseCause(reason=PauseReason.OWN_CAP))
        return shares

    def _raise_findings(self, search: EndedSearch) -> None:
        designs, team_id, findings = self._store.designs, self._job.source_id, self._candidates.findings(search)
        with self._store.transaction():
            if team_id and designs.find(team_id):
                raised = {one.evidence.improvement for one in designs.findings(team_id) if one.evidence}
                for finding in () if self._job.id in raised else findings:
                    designs.save_finding(team_id, finding.but(round=len(designs.reviewed(team_id))))


def _kinds(wanted: Sequence[Part]) -> list[JobKind]:
    return [JobKind.RUN if part.arm else JobKind.GRADE for part in wanted]
