"""Looking into a run: each step's state, its three memories, its calls and its files."""

from dataclasses import dataclass
from typing import Literal

from ..design.diff import Change, diff
from ..design.graph import Graph
from ..design.model import Design, Step
from ..drafting.findings import Finding
from ..errors import BadInput
from ..execution import memory
from ..execution.controls import Controls, Steering
from ..execution.keys import Build
from ..execution.records import Part, Result, Trace
from ..store.attempts import AttemptState
from ..store.calls import Call, Exchange, Share
from ..store.designs import Stamp
from ..store.jobs import Job
from .control import Control, Progress
from .runs import Runs, build_of
from .workbench import Workbench

StepStatus = Literal["pending", "running", "waiting", "done", "failed", "blocked"]


@dataclass(frozen=True)
class StepState:
    step: Step
    status: StepStatus
    verdict: str = ""
    """As in `Result`, or `overruled` where the person accepted an unverified output."""
    reused: bool = False
    error: str = ""


@dataclass(frozen=True)
class RunView:
    progress: Progress
    design: Design
    steps: dict[str, StepState]
    controls: Controls

    @property
    def job(self) -> Job:
        return self.progress.job

    @property
    def verified(self) -> bool:
        accepted = ("passed", "edited", "overruled")
        return self.job.status == "done" and all(state.verdict in accepted for state in self.steps.values())


@dataclass(frozen=True)
class Delivery:
    """What a run has to show so far."""

    result: str | None
    warnings: list[str]
    files: dict[str, str]
    outputs: dict[str, Result]


@dataclass(frozen=True)
class StepDetail:
    result: Result | None
    trace: Trace
    """Of a step that has not begun, the dynamic memory is a preview of what it will draw on."""
    begun: bool
    can_steer: bool
    """Its inputs are done."""
    long_term: list[tuple[Step, Result]]
    """The results of its ancestors, in plan order: long-term memory as this step found it."""
    files_before: dict[str, str]
    exchanges: list[Exchange]
    steering: Steering | None
    stale_steering: Steering | None
    """Edits that were made for other inputs, and so are not applied."""
    earlier: list[Result]
    """Results that this step gave before it was redone in this run."""


class Inspection:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._store = bench.store
        self._runs = Runs(bench)

    def view(self, run_id: str) -> RunView:
        """Light enough to poll: it reads no output."""
        progress = Control(self._bench).progress(self._runs.find(run_id).id)
        attempts, controls = self._store.attempts.states(run_id), self._store.jobs.controls(run_id)
        design = self._store.designs.head(progress.job.design_id).design
        asked = {question.step for question in progress.questions}
        steps = {step.id: _state(step, attempts.get(step.id), progress.job, controls, asked) for step in design.steps}
        if failed := [id_ for id_, state in steps.items() if state.status == "failed"]:
            graph = Graph(design.steps)
            steps |= {
                id_: StepState(graph.steps[id_], "blocked") for cause in failed for id_ in graph.descendants(cause)
            }
        return RunView(progress, design, steps, controls)

    def delivery(self, run_id: str) -> Delivery:
        run = self._runs.find(run_id)
        build, overruled = build_of(self._store, run), self._store.jobs.controls(run_id).overruled
        warnings = []
        for id_, finished in build.done.items():
            result, label = finished.result, build.graph.steps[id_].label
            if finished.sources.key in overruled:
                continue
            if result.verdict == "unverified":
                warnings.append(
                    f"The step '{label}' is unverified: it reached its limit of rounds. {result.objections}".strip()
                )
            else:
                warnings += [f"The step '{label}' is flagged. {flag}" for flag in result.flags]
        outputs = {id_: finished.result for id_, finished in build.done.items()}
        last = outputs.get(build.design.steps[-1].id) if build.design.steps else None
        return Delivery(last.output if last else None, warnings, build.folder().files, outputs)

    def step(self, run_id: str, step_id: str) -> StepDetail:
        run = self._runs.find(run_id)
        build, tries = build_of(self._store, run), self._store.attempts.of_step(run_id, step_id)
        if step_id not in build.graph.steps:
            raise BadInput("This run's plan has no such step. Choose another.")
        current = next((attempt for attempt in tries if attempt.status != "retired"), None)
        assignment = build.assignment(step_id) if step_id in build.done or build.is_ready(step_id) else None
        preview: tuple[Part, ...] = tuple(memory.recalled(assignment)) if assignment else ()
        edits = self._store.jobs.controls(run_id).steering.get(step_id)
        ancestors = set(build.graph.ancestors(step_id))
        return StepDetail(
            result=build.done[step_id].result if step_id in build.done else None,
            trace=Trace.model_validate(current.trace) if current and current.trace else Trace(memory=preview),
            begun=current is not None,
            can_steer=assignment is not None and not run.spec.get("method"),
            long_term=[(build.graph.steps[id_], done.result) for id_, done in build.done.items() if id_ in ancestors],
            files_before=build.folder(step_id).files,
            exchanges=self._store.calls.exchanges(current.origin_id or current.id) if current else [],
            steering=assignment.steering if assignment else None,
            stale_steering=edits if assignment and not assignment.steering else None,
            earlier=[Result.model_validate(old.result) for old in tries if old is not current and old.result],
        )

    def redone(self, run_id: str) -> dict[str, str]:
        """The steps that had a result, in this run or the one that it started from, and have to be done again."""
        run = self._runs.find(run_id)
        build = Build(self._store.designs.head(run.design_id).design, self._store.jobs.controls(run_id).steering)
        inherited = self._store.attempts.finished(run.parent_id) if run.parent_id and not run.spec.get("method") else {}
        own = self._store.attempts.finished(run_id)
        had = inherited | self._store.attempts.finished(run_id, retired=True) | own
        reasons = build.take_over(had)
        return {id_: reasons.get(id_, "it is done afresh") for id_ in build.order if id_ in had and id_ not in own}

    def file(self, run_id: str, blob: str) -> bytes:
        """`blob` comes from this run's own results."""
        self._runs.find(run_id)
        return self._store.blobs.get(blob)

    def calls(self, run_id: str, after: int = 0) -> list[Call]:
        return self._store.calls.of_job(self._bench.job(run_id).id, after)

    def shares(self, run_id: str) -> list[Share]:
        return self._store.calls.shares(self._bench.job(run_id).id)

    def attempts(self, run_id: str) -> dict[str, AttemptState]:
        return self._store.attempts.states(self._runs.find(run_id).id)

    def drafting(self, run_id: str) -> list[Exchange]:
        """The calls that drafted the team, where the run began with a bare task."""
        return self._store.calls.transcript(self._runs.find(run_id).id, drafting_only=True)

    def plan_changes(self, run_id: str) -> list[tuple[Stamp, list[Change]]]:
        """What the Action Observer and the person changed after the run began, oldest first."""
        designs, chain = self._store.designs, self._runs.find(run_id).design_id
        return [
            (stamp, diff(designs.version(chain, stamp.number - 1).design, designs.version(chain, stamp.number).design))
            for stamp in reversed(designs.history(chain))
            if stamp.number > 1 and stamp.author != "Planner"
        ]


def open_findings(job: Job) -> list[Finding]:
    """Of unattended drafting: the findings of the last review, which no later one saw put right."""
    return [Finding.model_validate(finding) for finding in job.outcome.get("open", ())]


def _state(step: Step, attempt: AttemptState | None, job: Job, controls: Controls, asked: set[str]) -> StepState:
    match attempt and attempt.status:
        case "done" if attempt:
            overruled = attempt.key in controls.overruled
            return StepState(step, "done", "overruled" if overruled else attempt.verdict, attempt.reused)
        case "failed" if attempt and job.status != "queued":
            return StepState(step, "failed", error=attempt.error)
        case "running" if job.is_active:
            return StepState(step, "running")
    return StepState(step, "waiting" if step.id in asked else "pending")
