"""Steering a run: changing a step's inputs or its output.

A run that has ended is never changed: the change goes into a new run. Either way the run is left paused, so that the
user sees what will be redone before anything is spent. Each method returns the id of the run that has the change.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from ...design import rules
from ...errors import BadInput
from ...execution.carry_over import ASK_USER, PastToolCall
from ...execution.controls import FormerSettings, KeepKeys, Overrule, Pause, Steer, Steering
from ...execution.memory.long_term import Result
from ...execution.scheduling.build import Build
from ...jobs.sql_run_store import build_of, new_figures
from ...reserved import step_of
from ...store import Store
from ...store.job_store import Ending, Job
from ..action_context import ActionContext
from ..designs import editing
from .runs import Runs

MAX_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class _StepState:
    """A step's state at the moment the user steers it."""

    steering: Steering
    result: Result | None
    tool_calls: Sequence[PastToolCall]

    def kept(self) -> Steering:
        return self.steering.with_work(self.result, self.tool_calls) if self.result else self.steering


class SteeringActions:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._runs = Runs(context)

    def edit_memory(self, run_id: str, step: str, text: str) -> str:
        """Restarts the step with this memory. The user's answers are kept, as is an output that they wrote."""
        _refuse_long(text)

        def change(state: _StepState) -> Steering:
            answers = [call for call in state.tool_calls if call.tool == ASK_USER and call.record]
            return state.steering.but(left_out=False, memory=text, tool_calls=[*state.steering.tool_calls, *answers])

        return self._steer(run_id, step, change, text)

    def edit_output(self, run_id: str, step: str, text: str) -> str:
        _refuse_long(text)
        if not text.strip():
            raise BadInput("The output is empty. Write one, or send the step back.")
        design = self._store.designs.head(self._runs.find(run_id).design_id).design
        if (row := design.steps_by_id().get(step_of(step))) and design.only_answers(row):
            raise BadInput("This step's output is its table. Correct its cells there.")
        return self._steer(run_id, step, lambda state: state.kept().but(output=text, left_out=False), text)

    def send_back(self, run_id: str, step: str, note: str) -> str:
        _refuse_long(note)

        def change(state: _StepState) -> Steering:
            output = state.result.output if state.result else state.steering.output
            if output is None or not note.strip():
                raise BadInput("To send a step back, wait until it has an output, and say what should change.")
            return state.kept().sent_back(output, note)

        return self._steer(run_id, step, change, note)

    def leave_out(self, run_id: str, items: Collection[str]) -> str:
        """Skips these items. The result then says so, and is not verified."""
        if any(step_of(item) == item for item in items):
            raise BadInput("Only an item can be left out. To do without a step, edit the plan.")
        with self._store.transaction():
            for item in items:
                run_id = self._steer(run_id, item, lambda state: Steering(basis=state.steering.basis, left_out=True))
        return run_id

    def revise_result(self, run_id: str, feedback: str, is_permanent: bool = False) -> str:
        """Starts a new run at once, which redoes the steps that the feedback affects and their descendants."""
        _refuse_long(feedback)
        run = self._steerable(run_id)
        build = build_of(self._store, run)
        if not feedback.strip() or build.design.result_step.id not in build.done:
            raise BadInput("To revise a result, wait until there is one, and say what should change.")
        return self._runs.resume(self._runs.fork(run, {}, revision=feedback, is_revision_permanent=is_permanent))

    def discard_edits(self, run_id: str, step: str) -> str:
        """Discards the step's edits, and restores the results that they displaced, if still stored."""
        with self._store.transaction():
            run = self._context.job(self._apply(self._steerable(run_id), step, None))
            build = build_of(self._store, run)
            restore_results(self._store, run, build, {step_of(step), *build.graph.descendants(step_of(step))})
            if not run.is_active and build.is_complete:
                self._store.jobs.end(run.id, Ending("done"))
            return run.id

    def reapply_edits(self, run_id: str, step: str) -> str:
        """Rebinds edits that were made for other inputs to the step's current inputs."""
        old = self._store.jobs.controls(self._runs.find(run_id).id).steering.get(step)
        return self._steer(run_id, step, lambda state: old.but(basis=state.steering.basis) if old else state.steering)

    def overrule(self, run_id: str, step: str) -> str:
        """Accepts an unverified output as it is. Nothing is redone."""
        attempt = self._store.attempts.current(self._runs.find(run_id).id, step)
        if not attempt or attempt.status != "done":
            raise BadInput("This step has no verdict to overrule yet.")
        self._store.jobs.command(run_id, Overrule(key=attempt.key))
        return run_id

    def edit_step(self, run_id: str, step: str, fields: Mapping[str, object]) -> str:
        """Edits an unfinished step of a paused or failed run."""
        with self._store.transaction():
            run = self._context.with_actual_status(self._steerable(run_id))
            if run.status not in ("paused", "failed") or step in build_of(self._store, run).done:
                raise BadInput("Only a paused run's unfinished steps can be edited. For others, choose Edit and rerun.")
            head = self._store.designs.head(run.design_id)
            design = editing.change([(step, fields)])(head.design)
            rules.refuse(rules.errors(design, self._store.preferences.tools().known()))
            if design != head.design:
                self._store.designs.append(run.design_id, design, "You", f"Edited '{design.label(step)}'", head.pins)
                self._store.jobs.command(run_id, Pause())
                self._store.attempts.retire(run_id, [step])
        return run_id

    def change_settings(self, run_id: str, values: Mapping[str, object]) -> None:
        """Changes a stopped run's settings for the remaining work. No finished step or saved call is redone."""
        with self._store.transaction():
            run = self._context.with_actual_status(self._runs.find(run_id))
            head = self._store.designs.head(run.design_id)
            if (settings := head.design.settings.overridden(values)) == head.design.settings:
                return
            if run.is_active:
                raise BadInput("The run is still running. Pause it, and then change its settings.")
            if run.status not in ("paused", "failed"):
                raise BadInput(
                    f"The run is {run.status}, so its settings stay. A new run can have others: "
                    f"choose Edit and rerun, or use `autoagents run --from {run_id} --set NAME=VALUE`."
                )
            build, begun = build_of(self._store, run), self._store.attempts.with_saved_work(run_id)
            kept = [*build.done, *build.ready()]
            former = {
                id_: FormerSettings(basis=hashes.basis, settings=hashes.settings)
                for id_, hashes in zip(kept, map(build.hashes, kept), strict=True)
                if id_ in build.done or id_ in begun or hashes.steering
            }
            self._store.jobs.command(run_id, KeepKeys(steps=former))
            self._store.attempts.reset_budgets(run_id)
            changed = head.design.but(settings=settings)
            self._store.designs.append(run.design_id, changed, "You", "Changed the settings", head.pins)

    def _steerable(self, run_id: str) -> Job:
        run = self._runs.find(run_id)
        if run.is_baseline:
            raise BadInput("A single call or one agent has no steps to steer. Steer the team's run instead.")
        return run

    def _steer(self, run_id: str, step: str, change: Callable[[_StepState], Steering], typed: str = "") -> str:
        with self._store.transaction():
            run = self._steerable(run_id)
            build = build_of(self._store, run)
            if step in build.graph.steps and build.has_inputs(step) and not build.can_be_steered(step):
                raise BadInput("This step was skipped, or is put together from its items. Change an input, or an item.")
            if not build.can_be_steered(step):
                raise BadInput("This step's inputs are not done yet. Set a breakpoint on it, and steer it there.")
            assignment, finished = build.assignment(step), build.done.get(step)
            steering = assignment.steering or Steering(basis=assignment.hashes.basis)
            state = _StepState(steering, finished.result if finished else None, self._tool_calls(run_id, step))
            return self._apply(
                run, step, change(state).with_numbers(new_figures(self._store, run, typed, step) if typed else ())
            )

    def _tool_calls(self, run_id: str, step: str) -> Sequence[PastToolCall]:
        attempt = self._store.attempts.current(run_id, step)
        return self._store.calls.tool_calls(attempt, self._store.jobs.controls(run_id).answers) if attempt else ()

    def _apply(self, run: Job, step: str, steering: Steering | None) -> str:
        with self._store.transaction():
            run = self._context.job(run.id)
            if run.status in ("done", "cancelled"):
                return self._runs.fork(run, {step: steering})
            self._store.jobs.command(run.id, Pause(), Steer(step=step, steering=steering))
            build = build_of(self._store, run)
            if step not in build.done:
                later = set(build.graph.descendants(step_of(step)))
                begun = [id_ for id_ in self._store.attempts.states(run.id) if step_of(id_) in later]
                self._discard(run.id, {step, step_of(step), *begun})
            return run.id

    def _discard(self, run_id: str, steps: Collection[str]) -> None:
        keys = {attempt.key for step, attempt in self._store.attempts.states(run_id).items() if step in steps}
        lapsed = keys & self._store.jobs.controls(run_id).overruled
        self._store.jobs.command(run_id, *(Overrule(key=key, holds=False) for key in lapsed))
        self._store.attempts.retire(run_id, steps)


def _refuse_long(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it.")


def restore_results(store: Store, run: Job, build: Build, steps: Collection[str]) -> None:
    """Restores each step's latest result with a matching key, from this run or an ancestor, so it is not redone."""
    lineage = [run]
    while earlier := store.jobs.find(lineage[-1].origin_id):
        lineage.append(earlier)
    sources = [job.id for job in lineage]
    for step in (id_ for id_ in build.order if id_ in steps):
        for id_ in (*build.items(step), step):
            is_due = build.due(step) == [step] if id_ == step else id_ not in build.done
            if is_due and (finished := store.attempts.restore(run.id, sources, id_, build.hashes(id_).key)):
                build.add(id_, finished)
