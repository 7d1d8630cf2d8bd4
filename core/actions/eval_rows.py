"""An evaluation's table: one row for each task and method, read from the jobs that are its parts."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

from ..evals.scores import Row
from ..evals.study import Case, Study
from ..jobs.parts import Part, score_of
from ..scoring import Judgement, RubricGrade, TaskScore
from ..store import Store
from ..store.jobs import Job
from ..store.specs import JobKind

PICKS = {"first": "ChatGPT's answer", "second": "Vicuna's answer", "tie": "a tie"}


class Rows:
    def __init__(self, store: Store, evaluation: Job, study: Study, jobs: Mapping[str, Job]) -> None:
        self._store, self._evaluation, self._study, self._jobs = store, evaluation, study, jobs

    def all(self) -> list[Row]:
        study = self._study
        if study.experiment == "judge":
            return [self._checked(case) for case in study.cases]
        if study.rivals:
            return [
                self._paired(Part(case, judged=(Part(case, study.arms[0]), Part(case, rival))), f"against-{rival.name}")
                for case in study.cases
                for rival in study.rivals
            ]
        return [self._marked(Part(case, arm), arm.name) for case in study.cases for arm in study.arms]

    def _marked(self, part: Part, method: str) -> Row:
        row, case = self._begun(part, method), part.case
        if row.status != "done":
            return row
        scores = [score_of(self._store, self._study, part, self._jobs[part.key])] if case.expected else []
        if case.rubric:
            if (row := self._after(row, grading := Part(case, judged=(part,)))).status != "done":
                return row
            grade = self._jobs[grading.key].outcome_as(RubricGrade)
            scores.append(
                TaskScore(score=100 * (grade.score - 1) / 9, note=f"Graded {grade.score:g} of 10: {grade.reasons}")
            )
        return replace(
            row, score=fmean([scored.score for scored in scores] or [0]), note=" ".join(m.note for m in scores)
        )

    def _paired(self, judging: Part, method: str) -> Row:
        """A run that failed loses to one that did not."""
        ours, theirs = (self._begun(part, method) for part in judging.judged)
        row = replace(ours, rival_run=theirs.run)
        if unfinished := [side for side in (ours, theirs) if side.status not in ("done", "failed")]:
            return replace(row, status=unfinished[0].status, score=None, note="")
        if ours.status == "failed":
            return replace(row, tie=theirs.status == "failed", note=f"AutoAgents failed. {ours.note}")
        if theirs.status == "failed":
            return replace(row, status="failed", score=100, note=f"The other method failed. {theirs.note}")
        if (row := self._after(row, judging)).status != "done":
            return row
        judgement = self._jobs[judging.key].outcome_as(Judgement)
        winner, (first, second) = judgement.winner, judgement.means
        word = {"first": "Won", "second": "Lost", "tie": "Tied"}[winner]
        return replace(
            row, score=100 * (winner == "first"), tie=winner == "tie", note=f"{word}, {first:.1f} to {second:.1f}."
        )

    def _checked(self, case: Case) -> Row:
        if (row := self._begun(Part(case), "judge")).status != "done":
            return row
        winner = self._jobs[Part(case).key].outcome_as(Judgement).winner
        note = f"The judge chose {PICKS[winner]}, and people chose {PICKS[case.preferred]}."
        return replace(row, score=100 * (winner == case.preferred), note=note)

    def _after(self, row: Row, judging: Part) -> Row:
        """A run's row, as far as the judging of its result has got."""
        judged = self._begun(judging, row.method)
        note = f"The judge failed. {judged.note}" if judged.status == "failed" else ""
        return replace(row, status=judged.status, score=judged.score, note=note)

    def _begun(self, part: Part, method: str) -> Row:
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
