"""Reading the jobs that are an evaluation's parts, for its experiment to make rows of."""

from collections.abc import Iterable
from dataclasses import replace

from ..batches.parent_plan import Part
from ..evals.experiments.base import Scorer
from ..evals.scores import Row
from ..scoring import AnswerFields, Judgement, RubricGrade, TaskScore
from ..store import Store
from ..store.jobs import Job
from ..store.outcomes import CachedScore
from ..store.specs import JobKind
from .parts import result_of


class SqlPartReader:
    def __init__(self, store: Store, evaluation: Job, parts: Iterable[Job]) -> None:
        self._store = store
        self._evaluation = evaluation
        self._jobs = {job.part_key: job for job in parts}

    def row(self, part: Part, method: str) -> Row:
        row, evaluation = Row(part.case.number, part.case.title, method), self._evaluation
        if not (job := self._jobs.get(part.key)):
            return row
        spent, run = job.spent, job.id if job.kind is JobKind.RUN else ""
        row = replace(row, status=job.status, calls=spent.calls, tokens=spent.tokens, cost=spent.cost, run=run)
        if job.status == "failed" or (job.status == "cancelled" and evaluation.status != "cancelled"):
            return replace(row, status="failed", score=0, note=job.error or "It was cancelled.")
        if job.is_active:
            return replace(row, status="running" if evaluation.is_active else "paused")
        return row

    def score(self, part: Part, scorer: Scorer) -> TaskScore:
        """Cached with the run, because a page that polls cannot read a thousand results each time."""
        run = self._jobs[part.key]
        if run.cached_score and run.cached_score.updated == run.updated:
            return run.cached_score.score
        score = scorer(result_of(self._store, run))
        self._store.jobs.change(run.id, cached_score=CachedScore(updated=run.updated, score=score))
        return score

    def grade(self, part: Part) -> RubricGrade:
        return self._jobs[part.key].outcome_as(RubricGrade)

    def fields(self, part: Part) -> AnswerFields:
        return self._jobs[part.key].outcome_as(AnswerFields)

    def tested(self, part: Part) -> TaskScore:
        return self._jobs[part.key].outcome_as(TaskScore)

    def judgement(self, part: Part) -> Judgement:
        return self._jobs[part.key].outcome_as(Judgement)
