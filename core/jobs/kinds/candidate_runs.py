"""Creates and scores the runs of an improvement's candidate teams."""

from collections.abc import Sequence
from statistics import fmean

from ...batches.parent_plan import Arm, Part
from ...documents.attachments import extracted_text
from ...drafting.findings import TriedChange
from ...evals.experiments.user_cases import UserCases
from ...evals.improving.candidates import Candidate, EndedSearch, Example, with_texts
from ...evals.improving.tried_changes import findings_for
from ...evals.scoring.scores import Row
from ...evals.study import Study
from ...execution.scheduling.build import Build
from ...execution.step_loop import setup_hash
from ...llm.models.profile import DEFAULT_MEMORY_TOKENS
from ...store import Store
from ...store.job_kinds import ImprovementSpec
from ...store.job_store import Job
from ...text.fitting import clip
from .. import child_jobs
from ..child_jobs import SqlPartReader
from ..sql_run_store import build_of

MAX_TEXTS = 20
"""The most attachments of a case that an example includes."""


class CandidateRuns:
    def __init__(self, store: Store, improvement: Job) -> None:
        self._store, self._job = store, improvement
        self.study = child_jobs.load_plan(store, improvement.id, Study)
        self.team = self.study.arms[0].design
        self._cases = {case.number: case for case in self.study.cases}
        self.held_out = list(improvement.spec_as(ImprovementSpec).held_out)
        self.searched = [number for number in self._cases if number not in self.held_out]
        self.refresh()

    def refresh(self) -> None:
        self.jobs = {job.part_key: job for job in self._store.jobs.where(parent_id=self._job.id)}

    def parts(self, candidate: Candidate, cases: Sequence[int]) -> list[Part]:
        study = self._study_of(candidate)
        return [part for number in cases for part in UserCases().parts(study, self._cases[number])]

    def rows(self, candidate: Candidate, cases: Sequence[int]) -> list[Row]:
        study, reader = self._study_of(candidate), SqlPartReader(self._store, self._job, self.jobs.values())
        return [row for number in cases for row in UserCases().rows(study, self._cases[number], reader)]

    def held_out_score(self, candidate: Candidate) -> float | None:
        """The mean score on the held-out cases. None until all of them are scored."""
        scores = [row.score for row in self.rows(candidate, self.held_out) if row.score is not None]
        return fmean(scores) if len(scores) == len(self.held_out) else None

    def findings(self, search: EndedSearch) -> list[TriedChange]:
        """Empty unless the best team also does better on the held-out cases."""
        before, after = self.held_out_score(search.lineage[0]), self.held_out_score(search.lineage[-1])
        if before is None or after is None or after <= before:
            return []
        return findings_for(self._job.id, self.team, search.lineage, lambda one: self.rows(one, self.searched))

    def create(self, part: Part, parent: Candidate | None, judged: Sequence[Job]) -> str:
        """Creates a child job. A run reuses the steps of the parent candidate's run that the change does not affect."""
        job_id = child_jobs.create(self._store, self._job, self.study, part, judged)
        if part.arm and parent and (earlier := self.jobs.get(self.parts(parent, [part.case.number])[0].key)):
            preferences = self._store.preferences
            build = Build(self.study.design_for(part.case, part.arm), self._store.blobs)
            connections, tools = preferences.connections(), preferences.tools().offered()
            finished = self._store.attempts.finished(earlier.id)
            build.reuse_valid(finished, lambda step: setup_hash(build.design, step, connections, tools))
            self._store.attempts.copy_results(job_id, earlier.id, list(build.done))
            self._store.jobs.change(job_id, origin_id=earlier.id)
        return job_id

    def example(self, candidate: Candidate, number: int) -> Example:
        case, (row,) = self._cases[number], self.rows(candidate, [number])
        run = self._store.jobs.find(row.run)
        done = build_of(self._store, run).done if run else {}
        outputs = {step.id: done[step.id].result.output for step in self.team.steps if step.id in done}
        attachments = {item.name: extracted_text(item, self._store.blobs) for item in case.attachments[:MAX_TEXTS]}
        return Example(
            task=case.task,
            attachments={name: clip(text, DEFAULT_MEMORY_TOKENS) for name, text in attachments.items()},
            outputs={step: clip(text, DEFAULT_MEMORY_TOKENS) for step, text in outputs.items()},
            score=row.score or 0,
            feedback=row.note,
            wanted=case.wanted,
        )

    def _study_of(self, candidate: Candidate) -> Study:
        title = "With changes" if candidate.changed else "As it was"
        arm = Arm(name=candidate.name, title=title, design=with_texts(self.team, candidate.changed))
        return self.study.model_copy(update={"arms": (arm,)})
