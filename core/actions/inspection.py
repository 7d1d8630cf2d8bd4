"""Looking into a run: each step's state, its three memories, its calls and its files."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from ..design.diff import Change, diff
from ..design.graph import Graph
from ..design.model import Design, Step
from ..drafting.findings import Finding
from ..errors import BadInput
from ..execution import memory
from ..execution.build import Assignment, Build
from ..execution.controls import Controls, Steering
from ..execution.estimate import Estimate, estimate
from ..execution.records import Finished, Part, Result, Trace
from ..execution.redo import Redo, RedoCause
from ..store.attempts import AttemptState
from ..store.calls import Share
from ..store.designs import VersionInfo
from ..store.exchanges import Call, Exchange
from ..store.jobs import Job, Spent
from ..store.results import ResultStore
from .context import ActionContext
from .control import Control, Progress
from .delivery import Delivery, delivery_of
from .runs import Runs
from .timeline import Span, timeline

StepStatus = Literal["pending", "running", "waiting", "done", "failed", "blocked"]


@dataclass(frozen=True)
class StepState:
    step: Step
    status: StepStatus
    verdict: str = ""
    """As in `Result`, or `overruled` where the person accepted an unverified output."""
    reused: bool = False
    error: str = ""
    halted: bool = False
    """It has begun, and goes on from there when the run does."""


@dataclass(frozen=True)
class RunView:
    progress: Progress
    design: Design
    steps: dict[str, StepState]

    @property
    def controls(self) -> Controls:
        return self.progress.controls

    @property
    def job(self) -> Job:
        return self.progress.job

    @property
    def verified(self) -> bool:
        """Every step was passed by a verdict, or by the person. Pages tell the two apart."""
        accepted = ("passed", "edited", "overruled")
        return self.job.status == "done" and all(state.verdict in accepted for state in self.steps.values())


@dataclass(frozen=True)
class StepDetail:
    result: Result | None
    trace: Trace
    """Of a step that has not begun, the dynamic memory is a preview of what it will draw on."""
    begun: bool
    can_steer: bool
    """Its inputs are done."""
    long_term: list[Step]
    """Its finished ancestors, in plan order. Their `results` are long-term memory as this step found it."""
    files_before: dict[str, str]
    exchanges: list[Exchange]
    earlier_exchanges: list[Exchange]
    """Of this run's attempts at the step that no longer hold."""
    steering: Steering | None
    stale_steering: Steering | None
    """Edits that were made for other inputs, and so are not applied."""
    earlier: list[Result]
    """Results that this step gave before it was redone in this run."""

    @property
    def output(self) -> str | None:
        """Its result's, or else the one that the person wrote, which waits for the run to go on."""
        return self.result.output if self.result else self.steering.output if self.steering else None

    @property
    def memory_text(self) -> str:
        """Its dynamic memory, for the person to edit."""
        if self.steering and self.steering.memory is not None:
            return self.steering.memory
        return memory.as_text(self.trace.memory)


class Inspection:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._runs = Runs(context)
        self._results = ResultStore(context.store.database)

    def view(self, run_id: str) -> RunView:
        """Light enough to poll: it reads no output."""
        progress = Control(self._context).progress_of(self._runs.find(run_id))
        attempts, controls = self._store.attempts.states(run_id), progress.controls
        design = self._store.designs.head(progress.job.design_id).design
        asked = {question.step for question in progress.questions}
        steps = {step.id: _state(step, attempts.get(step.id), progress.job, controls, asked) for step in design.steps}
        if failed := [id_ for id_, state in steps.items() if state.status == "failed"]:
            graph = Graph(design.steps)
            steps |= {
                id_: StepState(graph.steps[id_], "blocked") for cause in failed for id_ in graph.descendants(cause)
            }
        return RunView(progress, design, steps)

    def delivery(self, run_id: str) -> Delivery:
        run = self._runs.find(run_id)
        design, controls = self._design(run), self._store.jobs.controls(run_id)
        last = self._results.with_writers(run_id, [*(step.id for step in design.steps[-1:]), *controls.inherited])
        return delivery_of(
            build_with(design, controls, last | self._results.doubtful(run_id)), controls, self._store.blobs
        )

    def doubtful(self, run_id: str) -> dict[str, Result]:
        """Of the steps that are unverified or flagged, or that called for a change of plan which failed."""
        return {id_: done.result for id_, done in self._results.doubtful(self._runs.find(run_id).id).items()}

    def results(self, run_id: str, steps: Collection[str]) -> dict[str, Result]:
        """Of those of the steps that are done."""
        return {id_: done.result for id_, done in self._results.of_steps(self._runs.find(run_id).id, steps).items()}

    def step(self, run_id: str, step_id: str) -> StepDetail:
        run = self._runs.find(run_id)
        graph = Graph(self._design(run).steps)
        if step_id not in graph.steps:
            raise BadInput("This run's plan has no such step. Choose another.")
        ancestors, tries = graph.ancestors(step_id), self._store.attempts.of_step(run_id, step_id)
        recalled = ancestors[: len(graph.steps[step_id].needs) + memory.MOST_DIGESTS]
        build = self._partial_build(run, [step_id, *recalled])
        has_inputs = all(need in build.done for need in graph.steps[step_id].needs)
        current = next((attempt for attempt in tries if attempt.status != "retired"), None)
        edits = self._store.jobs.controls(run_id).steering.get(step_id) if has_inputs else None
        steering = edits if edits and build.hashes(step_id).steering else None
        if current and current.trace:
            trace = Trace.model_validate(current.trace)
        else:
            trace = Trace(memory=_preview(build, step_id, steering) if has_inputs else ())
        remembered = self._results.steps_with_one(run_id).intersection(ancestors)
        return StepDetail(
            result=build.done[step_id].result if step_id in build.done else None,
            trace=trace,
            begun=current is not None,
            can_steer=has_inputs and not run.is_baseline,
            long_term=[step for step in build.design.steps if step.id in remembered],
            files_before=build.folder(step_id).files,
            exchanges=self._store.calls.exchanges(current.journal_id) if current else [],
            earlier_exchanges=self._store.calls.of_retired_attempts(run_id, step_id),
            steering=steering,
            stale_steering=None if steering else edits,
            earlier=[Result.model_validate(old.result) for old in tries if old is not current and old.result],
        )

    def redone(self, run_id: str) -> dict[str, Redo]:
        """The steps that had a result, in this run or the one that it started from, and have to be done again."""
        run, results = self._runs.find(run_id), self._results
        own, had = results.steps_with_one(run_id), dict[str, Finished]()
        earlier = [(run.parent_id, False)] if run.parent_id and not run.is_baseline else []
        for job_id, retired in (*earlier, (run_id, True)):
            had |= results.of_steps(job_id, results.steps_with_one(job_id, retired) - own, retired)
        if not had:
            return {}
        inputs = {need for step in self._design(run).steps if step.id in had for need in step.needs}
        build = self._partial_build(run, inputs)
        due = [id_ for id_ in build.order if id_ in had and id_ not in build.done]  # some may have ended meanwhile
        reasons = build.take_over(had)
        return {id_: reasons.get(id_, Redo(RedoCause.FRESH_RUN)) for id_ in due}

    def remaining(self, run_id: str) -> Estimate:
        """What the unfinished steps may use. One whose output the person wrote needs a new digest at most."""
        design, connections = self._design(self._runs.find(run_id)), self._store.preferences.connections()
        sizes = self._runs.attachment_tokens(design)
        done, steering = self._results.steps_with_one(run_id), self._store.jobs.controls(run_id).steering
        edited = [id_ for id_, edits in steering.items() if edits.output is not None and id_ not in done]
        written = {id_ for id_ in edited if id_ in design.steps_by_id() and self.step(run_id, id_).steering}
        rest = estimate(design, connections, sizes, done | written)
        if written and design.settings.verify:
            return Estimate(rest.low, estimate(design, connections, sizes, done).high)
        return rest

    def timeline(self, run_id: str) -> list[Span]:
        run = self._runs.find(run_id)
        return timeline(self._design(run), self.attempts(run_id), self.calls(run_id), run.created, time.time())

    def file(self, run_id: str, blob: str) -> bytes:
        """`blob` comes from this run's own results."""
        self._runs.find(run_id)
        return self._store.blobs.get(blob)

    def calls(self, run_id: str, after: int = 0) -> list[Call]:
        return self._store.calls.of_job(self._context.job(run_id).id, after)

    def shares(self, run_id: str) -> list[Share]:
        return self._store.calls.shares(self._context.job(run_id).id)

    def inherited(self, run_id: str) -> Spent:
        return self._store.calls.inherited(self._runs.find(run_id).id)

    def attempts(self, run_id: str) -> dict[str, AttemptState]:
        return self._store.attempts.states(self._runs.find(run_id).id)

    def drafting(self, run_id: str) -> list[Exchange]:
        """The calls that drafted the team, where the run began with a bare task."""
        return self._store.calls.transcript(self._runs.find(run_id).id, drafting_only=True)

    def repairs(self, run_id: str) -> list[Finding]:
        """What code repaired in the Planner's plan, where the run began with a bare task."""
        return [one for one in self._store.designs.findings(self._runs.find(run_id).design_id) if one.is_repair]

    def plan_changes(self, run_id: str) -> list[tuple[VersionInfo, list[Change]]]:
        """What the Action Observer and the person changed after the run began, oldest first."""
        designs, chain = self._store.designs, self._runs.find(run_id).design_id
        return [
            (stamp, diff(designs.version(chain, stamp.number - 1).design, designs.version(chain, stamp.number).design))
            for stamp in reversed(designs.history(chain))
            if stamp.number > 1 and stamp.author != "Planner"
        ]

    def _design(self, run: Job) -> Design:
        return self._store.designs.head(run.design_id).design

    def _partial_build(self, run: Job, steps: Collection[str]) -> Build:
        """A build that holds only the results of these steps, and of those that wrote files."""
        controls = self._store.jobs.controls(run.id)
        return build_with(self._design(run), controls, self._results.with_writers(run.id, steps))


def build_with(design: Design, controls: Controls, results: Mapping[str, Finished]) -> Build:
    """The results are not checked against the design: an outdated one is retired, and so never passed here."""
    build = Build(design, controls.steering, controls.former_settings)
    for id_, finished in results.items():
        if id_ in build.graph.steps:
            build.add(id_, finished)
    return build


def _preview(build: Build, step_id: str, steering: Steering | None) -> tuple[Part, ...]:
    """The ancestors that are too far off to be recalled are only counted, so the build need not hold them."""
    graph, unread = build.graph, Result(output="")
    ancestors = [
        (graph.steps[id_], build.done[id_].result if id_ in build.done else unread) for id_ in graph.ancestors(step_id)
    ]
    step, folder, hashes = graph.steps[step_id], build.folder(step_id), build.hashes(step_id)
    return tuple(memory.recalled(Assignment(build.design, step, [], ancestors, folder, steering, hashes, [])))


def _state(step: Step, attempt: AttemptState | None, job: Job, controls: Controls, asked: set[str]) -> StepState:
    match attempt and attempt.status:
        case "done" if attempt:
            overruled = attempt.key in controls.overruled
            return StepState(step, "done", "overruled" if overruled else attempt.verdict, attempt.reused)
        case "failed" if attempt and job.status != "queued":
            return StepState(step, "failed", error=attempt.error)
        case "running" if job.is_active:
            return StepState(step, "running")
    return StepState(
        step, "waiting" if step.id in asked else "pending", halted=bool(attempt and attempt.status == "paused")
    )
