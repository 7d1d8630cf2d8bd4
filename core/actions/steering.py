"""Changing what a step is told, or what it gave.

A run that has ended stays as it is: the change goes into a new run. Either way the run is left paused, so that the
person sees what will be redone before anything is spent. Each method returns the id of the run that holds the change.
"""

from collections.abc import Callable, Collection, Mapping

from ..design import edits, rules
from ..design.graph import Graph
from ..errors import BadInput
from ..execution.controls import Overrule, Pause, Steer, Steering
from ..execution.records import Result
from ..store.jobs import Job
from .context import ActionContext
from .runs import Runs, build_of

MAX_CHARACTERS = 1_000_000


class SteeringActions:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._runs = Runs(context)

    def edit_memory(self, run_id: str, step: str, text: str) -> str:
        _refuse_long(text)
        return self._steer(run_id, step, lambda steering, _: steering.but(memory=text, output=None))

    def edit_output(self, run_id: str, step: str, text: str) -> str:
        _refuse_long(text)
        if not text.strip():
            raise BadInput("The output is empty. Write one, or send the step back.")
        return self._steer(run_id, step, lambda steering, result: _keeping(steering, result).but(output=text))

    def send_back(self, run_id: str, step: str, note: str) -> str:
        _refuse_long(note)

        def change(steering: Steering, result: Result | None) -> Steering:
            if result is None or not note.strip():
                raise BadInput("To send a step back, wait until it has an output, and say what should change.")
            return _keeping(steering, result).but(output=None, draft=result.output, notes=[*steering.notes, note])

        return self._steer(run_id, step, change)

    def revise_result(self, run_id: str, feedback: str) -> str:
        """Send the last step back, and start at once."""
        design = self._store.designs.head(self._runs.find(run_id).design_id).design
        revision = self.send_back(run_id, design.result_step.id, feedback)
        self._runs.resume(revision)
        return revision

    def discard_edits(self, run_id: str, step: str) -> str:
        return self._apply(self._steerable(run_id), step, None)

    def reapply_edits(self, run_id: str, step: str) -> str:
        """Bind edits that were made for other inputs to the step as it is now."""
        old = self._store.jobs.controls(self._runs.find(run_id).id).steering.get(step)
        return self._steer(run_id, step, lambda new, _: old.but(basis=new.basis) if old else new)

    def overrule(self, run_id: str, step: str) -> str:
        """Accept an unverified output as it is. Nothing is redone."""
        attempt = self._store.attempts.current(self._runs.find(run_id).id, step)
        if not attempt or attempt.status != "done":
            raise BadInput("This step has no verdict to overrule yet.")
        self._store.jobs.command(run_id, Overrule(key=attempt.key))
        return run_id

    def edit_step(self, run_id: str, step: str, fields: Mapping[str, object]) -> str:
        """Change the row of a step that has not finished, while the run is stopped."""
        with self._store.transaction():
            run = self._context.with_actual_status(self._steerable(run_id))
            if run.status not in ("paused", "failed") or step in build_of(self._store, run).done:
                raise BadInput("Only a paused run's unfinished steps can be edited. For others, choose Edit and rerun.")
            head = self._store.designs.head(run.design_id)
            design = edits.change(head.design, step, fields)
            rules.refuse(rules.errors(design, self._store.preferences.tools().known()))
            if design != head.design:
                self._store.designs.append(run.design_id, design, "You", f"Edited '{design.label(step)}'", head.pins)
                self._store.jobs.command(run_id, Pause())
                self._store.attempts.retire(run_id, [step])
        return run_id

    def _steerable(self, run_id: str) -> Job:
        run = self._runs.find(run_id)
        if run.is_baseline:
            raise BadInput("A single call has no steps to steer. Steer the team's run instead.")
        return run

    def _steer(self, run_id: str, step: str, change: Callable[[Steering, Result | None], Steering]) -> str:
        with self._store.transaction():
            run = self._steerable(run_id)
            build = build_of(self._store, run)
            if step not in build.graph.steps or not (step in build.done or build.is_ready(step)):
                raise BadInput("This step's inputs are not done yet. Set a breakpoint on it, and steer it there.")
            assignment, finished = build.assignment(step), build.done.get(step)
            steering = assignment.steering or Steering(basis=assignment.hashes.basis)
            return self._apply(run, step, change(steering, finished.result if finished else None))

    def _apply(self, run: Job, step: str, steering: Steering | None) -> str:
        with self._store.transaction():
            run = self._context.job(run.id)
            if run.status in ("done", "cancelled"):
                return self._runs.fork(run, {step: steering})
            self._store.jobs.command(run.id, Pause(), Steer(step=step, steering=steering))
            build = build_of(self._store, run)
            if step not in build.done:
                self._discard(run.id, [step, *Graph(build.design.steps).descendants(step)])
            return run.id

    def _discard(self, run_id: str, steps: Collection[str]) -> None:
        keys = {attempt.key for step, attempt in self._store.attempts.states(run_id).items() if step in steps}
        lapsed = keys & self._store.jobs.controls(run_id).overruled
        self._store.jobs.command(run_id, *(Overrule(key=key, holds=False) for key in lapsed))
        self._store.attempts.retire(run_id, steps)


def _keeping(steering: Steering, result: Result | None) -> Steering:
    return (
        steering.but(written=result.written, sources=result.sources, ran_code=result.ran_code) if result else steering
    )


def _refuse_long(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it.")
