"""Stores a parent job's plan, creates its child jobs and reads their results."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from ..batches.parent_plan import Batch, ParentPlan, Part
from ..documents.attachments import Upload, ingest
from ..evals.experiments import EXPERIMENTS
from ..evals.experiments.base import Scorer
from ..evals.scoring.grades import AnswerFields, Judgement, RubricGrade, TaskScore
from ..evals.scoring.scores import Row
from ..evals.study import Study
from ..evals.work import task_for
from ..evals.work.programs import ProgramTask
from ..execution.memory.long_term import Result
from ..llm.protocols.replies import MODEL_ERROR_PREFIXES
from ..reserved import Stage
from ..store import Store
from ..store.job_kinds import CachedScore, DraftSpec, GradeSpec, HiddenTestsSpec, JobKind, JudgeSpec, RunSpec, Spec
from ..store.job_store import Job

Plan = TypeVar("Plan", bound=ParentPlan)


def save_plan(store: Store, parent_id: str, plan: ParentPlan) -> None:
    store.attempts.finish(store.attempts.add(parent_id, Stage.STUDY, plan), {})


def load_plan(store: Store, parent_id: str, kind: type[Plan]) -> Plan:
    attempt = store.attempts.current(parent_id, Stage.STUDY)
    assert attempt
    return kind.model_validate(attempt.inputs)


def load_any_plan(store: Store, parent: Job) -> Batch | Study:
    return load_plan(store, parent.id, Batch) if parent.kind is JobKind.BATCH else load_plan(store, parent.id, Study)


def as_child(store: Store, parent: Job, key: str) -> dict[str, str]:
    """The arguments of `jobs.create` that make a job a child of `parent`."""
    return {"parent_id": parent.id, "part_key": key, "endpoint": store.preferences.endpoint().address}


def create(store: Store, evaluation: Job, study: ParentPlan, part: Part, judged: Sequence[Job]) -> str:
    case, arm, owner = part.case, part.arm, evaluation.owner
    child_fields = as_child(store, evaluation, part.key)
    spec: Spec
    task = case.recipe and task_for(case.recipe)
    if arm is None:
        first, *others = case.answers or [result_of(store, run).output for run in judged]
        if isinstance(task, ProgramTask):
            spec = HiddenTestsSpec(module=task.module, tests=task.hidden_tests(), answer=first)
        elif part.fields:
            spec = GradeSpec(task=case.task_with_values, answer=first, rubric="", fields=part.fields)
        elif part.is_grading:
            spec = GradeSpec(task=case.task_with_values, answer=first, rubric=case.rubric)
        else:
            spec = JudgeSpec(task=case.task, first=first, second=others[0])
        runs = dict(zip(("origin_id", "source_id"), (run.id for run in judged), strict=False))
        return store.jobs.create(owner, "Judge", spec, **runs, **child_fields)
    title, design = f"{arm.title}: {case.title}", study.design_for(case, arm)
    if task:
        uploads = [Upload(name, text.encode()) for name, text in task.files().items()]
        design = design.but(attachments=ingest(uploads, store.blobs))
    if isinstance(study, Study) and EXPERIMENTS[study.experiment].drafts_only:
        # Create a listed design, which the user can edit and run.
        design_id = store.designs.create(owner, "design", title, design, "Set by an evaluation")
        return store.jobs.create(
            owner, title, DraftSpec(goal="draft", attended=False), design_id=design_id, **child_fields
        )
    spec = RunSpec(draft_first=not design.steps, method=arm.baseline, person="absent")
    design_id = store.designs.create(owner, "run", title, design, "Set by an evaluation")
    return store.jobs.create(owner, title, spec, design_id=design_id, **child_fields)


def result_of(store: Store, run: Job) -> Result:
    attempt = store.attempts.current(run.id, store.designs.head(run.design_id).design.result_step.id)
    return Result.model_validate(attempt.result) if attempt and attempt.result else Result(output="")


def failed_by_outage(store: Store, job: Job) -> bool:
    """Whether the job failed because the endpoint did not reply."""
    if job.status != "failed":
        return False
    last = {(call.step, call.speaker): call for call in store.calls.of_job(job.id) if call.to_model}
    return not last or any(
        one.state == "failed" and not one.error.startswith(MODEL_ERROR_PREFIXES) for one in last.values()
    )


def judges_runs(job: Job) -> bool:
    """Whether the job scores runs. False in the judge check, which measures the judge itself."""
    return job.kind in (JobKind.JUDGE, JobKind.GRADE, JobKind.TESTS) and bool(job.origin_id)


def should_retry(store: Store, job: Job) -> bool:
    """Whether the job failed for a reason unrelated to the method under test."""
    return failed_by_outage(store, job) or (job.status == "failed" and judges_runs(job))


class SqlPartReader:
    """The `PartReader` over an evaluation's stored child jobs."""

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
        """The run's score, cached because a polling page cannot reread a thousand results each time."""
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
