"""The parts of an evaluation: a run for each task and method, and the judgings of their results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..evals.mentions import score_story, score_words
from ..evals.study import Arm, Case, Study
from ..reserved import Stage
from ..scoring import TaskScore
from ..store import Store
from ..store.jobs import Job
from ..store.outcomes import CachedScore
from ..store.specs import DraftSpec, GradeSpec, JudgeSpec, RunSpec, Spec


@dataclass(frozen=True)
class Part:
    case: Case
    arm: Arm | None = None
    """None for a judging."""
    judged: tuple["Part", ...] = ()

    @property
    def key(self) -> str:
        if self.arm:
            return f"{self.case.number} run {self.arm.name}"
        return " ".join([str(self.case.number), "judge", *(part.arm.name for part in self.judged if part.arm)])


def save_study(store: Store, eval_id: str, study: Study) -> None:
    store.attempts.finish(store.attempts.add(eval_id, Stage.STUDY, study), {})


def study_of(store: Store, eval_id: str) -> Study:
    attempt = store.attempts.current(eval_id, Stage.STUDY)
    assert attempt
    return Study.model_validate(attempt.inputs)


def parts_of(study: Study) -> Iterator[Part]:
    """Task by task, so that stopping early leaves whole tasks."""
    for case in study.cases:
        yield from (runs := [Part(case, arm) for arm in study.arms])
        yield from (Part(case, judged=(runs[0], Part(case, rival))) for rival in study.rivals)
        if case.rubric:
            yield from (Part(case, judged=(run,)) for run in runs)
        if case.answers:
            yield Part(case)


def create(store: Store, evaluation: Job, study: Study, part: Part, judged: Sequence[Job]) -> str:
    case, arm, owner = part.case, part.arm, evaluation.owner
    as_part = {"eval_id": evaluation.id, "part_key": part.key, "endpoint": store.preferences.endpoint().place}
    spec: Spec
    if arm is None:
        first, *others = case.answers or [result_of(store, run) for run in judged]
        if others:
            spec = JudgeSpec(task=case.task, first=first, second=others[0])
        else:
            spec = GradeSpec(task=case.task, answer=first, rubric=case.rubric)
        runs = dict(zip(("parent_id", "source_id"), (run.id for run in judged), strict=False))
        return store.jobs.create(owner, "Judge", spec, **runs, **as_part)
    title, design = f"{arm.title}: {case.title}", arm.design.but(task=case.task)
    if study.experiment == "tetris":  # listed, for the person to edit and run
        design_id = store.designs.create(owner, "design", title, design, "Set by an evaluation")
        return store.jobs.create(owner, title, DraftSpec(goal="draft", attended=False), design_id=design_id, **as_part)
    spec = RunSpec(draft_first=not design.steps, method=arm.baseline, person="absent")
    design_id = store.designs.create(owner, "run", title, design, "Set by an evaluation")
    return store.jobs.create(owner, title, spec, design_id=design_id, **as_part)


def result_of(store: Store, run: Job) -> str:
    attempt = store.attempts.current(run.id, store.designs.head(run.design_id).design.steps[-1].id)
    return str(attempt.result["output"]) if attempt and attempt.result else ""


def score_of(store: Store, study: Study, part: Part, run: Job) -> TaskScore:
    """It is kept with the run, because a page that polls cannot read a thousand results each time."""
    if run.cached_score and run.cached_score.updated == run.updated:
        return run.cached_score.score
    assert part.arm
    result = result_of(store, run)
    scored = (
        score_words(part.case, result) if study.experiment == "cases" else score_story(part.case, part.arm.name, result)
    )
    store.jobs.change(run.id, cached_score=CachedScore(updated=run.updated, score=scored))
    return scored


def met_outage(store: Store, job: Job) -> bool:
    """It failed for want of a reply, which says nothing about the method. Only such a part is tried again."""
    if job.status != "failed":
        return False
    last = {(call.step, call.speaker): call.state for call in store.calls.of_job(job.id) if call.to_model}
    return not last or "failed" in last.values()
