"""Read-only views of a run: each step's state, its three memories, its calls and its files."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from ...design.diff import Change, diff
from ...design.graph import Graph
from ...design.model import Design, Step
from ...design.repairs import Repair
from ...errors import BadInput
from ...execution.controls import Steering
from ...execution.memory import dynamic
from ...execution.memory.long_term import Finished, Result
from ...execution.memory.short_term import Trace
from ...execution.scheduling.build import Build, Redo, RedoCause
from ...jobs.sql_run_store import build_with
from ...reports.changes import RunChanges, changed_attachments, run_changes
from ...reports.delivery import Delivery, delivery_of, steps_to_deliver
from ...reports.run_view import Handover, RunView, run_view
from ...reports.timeline import Span, timeline
from ...reserved import same_item, step_of
from ...spending.estimate import Estimate, RunFacts, estimate_run
from ...spending.forecast import attachment_tokens, open_items
from ...store.attempt_store import AttemptState, ResultStore
from ...store.call_store import SpeakerSpending
from ...store.design_store import VersionInfo
from ...store.exchanges import Call, Exchange
from ...store.job_kinds import JobKind, RunSpec
from ...store.job_store import Job, Spent
from ..action_context import ActionContext
from ..control import Control
from .runs import Runs

MAX_RUNS_SEARCHED = 50


@dataclass(frozen=True)
class StepDetail:
    result: Result | None
    trace: Trace
    """If the step has not begun, its dynamic memory here is a preview."""
    begun: bool
    can_steer: bool
    """True once its inputs are done."""
    long_term: list[Step]
    """Its finished ancestors, in plan order. Their `results` are long-term memory as this step found it."""
    files_before: dict[str, str]
    exchanges: list[Exchange]
    earlier_exchanges: list[Exchange]
    """The exchanges of this run's retired attempts at the step."""
    steering: Steering | None
    stale_steering: Steering | None
    """Edits that were made for other inputs, and so are not applied."""
    earlier: list[Result]
    """Results that this step gave before it was redone in this run."""

    @property
    def output(self) -> str | None:
        """The result's output, or else the user's own, which takes effect when the run resumes."""
        return self.result.output if self.result else self.steering.output if self.steering else None

    @property
    def memory_text(self) -> str:
        """The dynamic memory as text, for the user to edit."""
        if self.steering and self.steering.memory is not None:
            return self.steering.memory
        return dynamic.as_text(self.trace.memory)


@dataclass(frozen=True)
class StepTry:
    """One run's work on a step."""

    run: Job
    result: Result


class Inspection:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._runs = Runs(context)
        self._results = ResultStore(context.store.database)

    def view(self, run_id: str) -> RunView:
        """Cheap enough to poll: it reads only the outputs that determine a step's items."""
        progress = Control(self._context).progress_of(self._runs.find(run_id))
        design = self._store.designs.head(progress.job.design_id).design
        needed = {need for step in design.steps if step.for_each for need in step.needs}
        build = build_with(design, self._store.blobs, progress.controls, self._results.of_steps(run_id, needed))
        return run_view(progress, build, self._store.attempts.states(run_id))

    def delivery(self, run_id: str) -> Delivery:
        run = self._runs.find(run_id)
        design, controls = self._design(run), self._store.jobs.controls(run_id)
        done = self._results.with_file_writers(run_id, [*steps_to_deliver(design), *controls.steering])
        done |= self._results.with_warnings(run_id)
        if run.spec_as(RunSpec).revision and self.view(run_id).awaits_revision:
            done.pop(design.result_step.id, None)
        return delivery_of(build_with(design, self._store.blobs, controls, done), controls, self._store.blobs)

    def changed_attachments(self, run_id: str) -> dict[str, list[str]] | None:
        """None unless the run came from another."""
        run = self._runs.find(run_id)
        earlier = None if run.is_baseline else self._store.jobs.find(run.origin_id)
        return (
            changed_attachments(self._design(earlier).attachments, self._design(run).attachments) if earlier else None
        )

    def changes(self, run_id: str) -> RunChanges | None:
        """Against the nearest run with a result that this one came from, if there is one."""
        run = earlier = self._runs.find(run_id)
        while not run.is_baseline and (found := self._store.jobs.find(earlier.origin_id)):
            if (old := self.delivery((earlier := found).id)).result is not None:
                return run_changes(earlier.id, self._design(run), old, self.delivery(run_id))
        return None

    def with_warnings(self, run_id: str) -> dict[str, Result]:
        """Returns the results that are unverified or flagged, or that asked for a plan change which failed."""
        return {id_: done.result for id_, done in self._results.with_warnings(self._runs.find(run_id).id).items()}

    def results(self, run_id: str, steps: Collection[str]) -> dict[str, Result]:
        """Returns the results of those `steps` that are done."""
        return {id_: done.result for id_, done in self._results.of_steps(self._runs.find(run_id).id, steps).items()}

    def step(self, run_id: str, step_id: str) -> StepDetail:
        run = self._runs.find(run_id)
        graph, row = Graph(self._design(run).steps), step_of(step_id)
        if row not in graph.steps:
            raise BadInput("This run's plan has no such step. Choose another.")
        ancestors, tries = graph.ancestors(row), self._store.attempts.of_step(run_id, step_id)
        recalled = ancestors[: len(graph.steps[row].needs) + dynamic.MAX_DIGESTS]
        build = self._partial_build(run, [step_id, *recalled, *(same_item(step_id, id_) for id_ in recalled)])
        can_steer = build.can_be_steered(step_id)
        current = next((attempt for attempt in tries if attempt.status != "retired"), None)
        edits = self._store.jobs.controls(run_id).steering.get(step_id) if can_steer else None
        steering = edits if edits and build.hashes(step_id).steering else None
        if current and current.trace:
            trace = Trace.model_validate(current.trace)
        else:
            trace = Trace(memory=tuple(dynamic.recalled(build.assignment(step_id))) if can_steer else ())
        remembered = self._results.steps_with_results(run_id).intersection(ancestors)
        return StepDetail(
            result=build.done[step_id].result if step_id in build.done else None,
            trace=trace,
            begun=current is not None,
            can_steer=can_steer and not run.is_baseline,
            long_term=[step for step in build.design.steps if step.id in remembered],
            files_before=build.folder(row, build.counterparts(step_id)).files,
            exchanges=self._store.calls.exchanges(current.journal_id) if current else [],
            earlier_exchanges=self._store.calls.of_retired_attempts(run_id, step_id),
            steering=steering,
            stale_steering=None if steering else edits,
            earlier=[Result.model_validate(old.result) for old in tries if old is not current and old.result],
        )

    def rounds(self, run_id: str, steps: Collection[str]) -> dict[str, int]:
        """The round that each of these steps or items has reached."""
        return self._results.of_traces(self._runs.find(run_id).id, steps, "round")

    def handovers(self, run_id: str, steps: Collection[str]) -> dict[tuple[str, str], Handover]:
        """What each of these steps was given, by the step that it came from and the step that got it."""
        memories = self._results.of_traces(self._runs.find(run_id).id, steps, "memory")
        return {
            (source, step): Handover.of(part)
            for step, parts in memories.items()
            for part in map(dynamic.MemoryPart.model_validate, parts)
            for source in part.steps
            if part.kind != "notice"
        }

    def tries(self, design_id: str, step: str) -> list[StepTry]:
        """The two latest results that runs of a design made for a step, newest first."""
        runs = self._store.jobs.where(MAX_RUNS_SEARCHED, source_id=self._context.design(design_id).id, kind=JobKind.RUN)
        attempts = (
            (run, self._store.attempts.current(run.id, step)) for run in runs if run.owner == self._context.user
        )
        made = (
            StepTry(run, Result.model_validate(one.result))
            for run, one in attempts
            if one and one.result and not one.reused
        )
        return list(islice(made, 2))

    def redone(self, run_id: str) -> dict[str, Redo]:
        """The steps that had a result, in this run or the one that it started from, and have to be done again."""
        run, results = self._runs.find(run_id), self._results
        own, had = results.steps_with_results(run_id), dict[str, Finished]()
        earlier = [(run.origin_id, False)] if run.origin_id and not run.is_baseline else []
        for job_id, retired in (*earlier, (run_id, True)):
            had |= results.of_steps(job_id, results.steps_with_results(job_id, retired) - own, retired)
        if not had:
            return {}
        inputs = {need for step in self._design(run).steps if step.id in had for need in step.needs}
        build = self._partial_build(run, inputs)
        due = [id_ for id_ in build.order if id_ in had and id_ not in build.done]  # some may have ended meanwhile
        reasons = build.reuse_valid(had)
        return {id_: reasons.get(id_, Redo(RedoCause.FRESH_RUN)) for id_ in due}

    def remaining(self, run_id: str) -> Estimate:
        design, connections = self._design(self._runs.find(run_id)), self._store.preferences.connections()
        sizes = attachment_tokens(self._store, design)
        done, steering = self._results.steps_with_results(run_id), self._store.jobs.controls(run_id).steering
        edited = [id_ for id_, edits in steering.items() if edits.output is not None and id_ not in done]
        written = [id_ for id_ in edited if step_of(id_) in design.steps_by_id() and self.step(run_id, id_).steering]
        counted = {need for step in design.steps if step.for_each for need in step.needs}
        build = self._partial_build(self._runs.find(run_id), counted)
        items = open_items(self._store, build)
        items = {id_: number - len(build.items(id_).keys() & done - build.done.keys()) for id_, number in items.items()}
        return estimate_run(build.design, connections, RunFacts(sizes, done, items, written))

    def timeline(self, run_id: str) -> list[Span]:
        run = self._runs.find(run_id)
        return timeline(self._design(run), self.attempts(run_id), self.calls(run_id), run.created, time.time())

    def file(self, run_id: str, blob: str) -> bytes:
        """`blob` must come from this run's own results."""
        self._runs.find(run_id)
        return self._store.blobs.get(blob)

    def calls(self, run_id: str, after: int = 0) -> list[Call]:
        return self._store.calls.of_job(self._context.job(run_id).id, after)

    def shares(self, run_id: str) -> list[SpeakerSpending]:
        return self._store.calls.shares(self._context.job(run_id).id)

    def inherited(self, run_id: str) -> Spent:
        """Returns what earlier runs spent on this result. A revised or edited run counts all of the previous run."""
        jobs, run, built_on = self._store.jobs, self._runs.find(run_id), list[str]()
        while not run.is_baseline and (parent := jobs.find(run.origin_id)) and self._has_edited_results(run):
            built_on.append((run := parent).id)
        return self._store.calls.inherited(run_id, built_on)

    def attempts(self, run_id: str) -> dict[str, AttemptState]:
        return self._store.attempts.states(self._runs.find(run_id).id)

    def drafting(self, run_id: str) -> list[Exchange]:
        """The calls that drafted the team, where the run began with a bare task."""
        return self._store.calls.transcript(self._runs.find(run_id).id, drafting_only=True)

    def repairs(self, run_id: str) -> list[Repair]:
        """The automatic repairs of the Planner's plan, where the run began with a bare task."""
        return self._store.designs.repairs(self._runs.find(run_id).design_id)

    def plan_changes(self, run_id: str) -> list[tuple[VersionInfo, list[Change]]]:
        """Returns the changes that the Action Observer and the user made during the run, oldest first."""
        designs, chain = self._store.designs, self._runs.find(run_id).design_id
        return [
            (stamp, diff(designs.version(chain, stamp.number - 1).design, designs.version(chain, stamp.number).design))
            for stamp in reversed(designs.history(chain))
            if stamp.number > 1 and stamp.author != "Planner"
        ]

    def _has_edited_results(self, run: Job) -> bool:
        edits = self._store.jobs.controls(run.id).steering
        edited = [id_ for id_, one in edits.items() if one.notes or one.output is not None]
        return any(done.hashes.steering for done in self._results.of_steps(run.id, edited).values())

    def _design(self, run: Job) -> Design:
        return self._store.designs.head(run.design_id).design

    def _partial_build(self, run: Job, steps: Collection[str]) -> Build:
        """Returns a build with only the results of these steps, and of those that wrote files."""
        controls = self._store.jobs.controls(run.id)
        return build_with(
            self._design(run), self._store.blobs, controls, self._results.with_file_writers(run.id, steps)
        )
