"""Starting, forking and resuming runs."""

from collections.abc import Callable, Collection, Mapping, Sequence

from ...design import rules
from ...design.graph import Graph
from ...design.merge import merge
from ...design.model import Design, require_task
from ...design.parameters import filled
from ...design.step_fields import SOURCES
from ...errors import BadInput, NotFound
from ...execution.controls import (
    Break,
    Command,
    KeepKeys,
    Overrule,
    Pause,
    Reply,
    Resume,
    ReviewCells,
    Steer,
    Steering,
    breakpoint_id,
)
from ...execution.scheduling.build import Build
from ...execution.scheduling.items import item_limit_error, items_of
from ...jobs.sql_run_store import build_of
from ...llm.halts import Answer, Paused
from ...reports.run_labels import run_labels
from ...reserved import step_of
from ...spending.forecast import Forecast, forecast, size_warnings, too_long_to_write
from ...store.attempt_store import ResultStore
from ...store.design_store import search_words, title_of
from ...store.job_kinds import JobKind, RunSpec
from ...store.job_store import Caps, Ending, Job
from ...values import Value
from ...warnings import StudioWarning
from ..action_context import ActionContext
from ..control import Control, refuse_caps_below_spent
from ..designs.designs import Designs
from ..model_problems import refuse_unpriced, unknown_connections


class RunOptions(Value):
    spec: RunSpec = RunSpec()
    caps: Caps = Caps()
    stepwise: bool = False
    is_trial: bool = False
    up_to: str = ""
    """The step to try: only it and its missing inputs run."""
    breakpoints: frozenset[str] = frozenset()


def title_for(design: Design, title: str = "") -> str:
    """Returns the title with parameter values filled in, so that two runs of one team can be told apart."""
    return (
        title_of(filled(design.but(task=title or design.task, agents=(), steps=())).task)
        if design.parameters or not title
        else title
    )


class Runs:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def find(self, run_id: str) -> Job:
        job = self._context.job(run_id)
        if job.kind is not JobKind.RUN:
            raise NotFound(f"{run_id} is not a run. Choose one from the list.", "runs")
        return job

    def labels(self, runs: Sequence[Job]) -> dict[str, str]:
        """Returns a label for each run id, such as "Run 3: effort thorough". Empty if the run's title is unique."""
        return run_labels(self._store, runs)

    def forecast(self, design: Design, earlier: str | None = None) -> Forecast:
        return forecast(self._store, design, self.find(earlier).id if earlier else None)

    def too_long_to_write(self, design: Design) -> list[StudioWarning]:
        return too_long_to_write(filled(design), self._store.preferences.connections(), ())

    def options_of(self, run_id: str) -> RunOptions:
        """Returns the options for a rerun: the original stepwise setting, and the current breakpoints and caps."""
        run, jobs = self.find(run_id), self._store.jobs
        stepwise = next((one.stepwise for _, one in jobs.commands(run_id) if isinstance(one, Resume)), False)
        spec = run.spec_as(RunSpec).but(
            draft_first=not self._store.designs.head(run.design_id).design.steps,
            revision="",
            is_revision_permanent=False,
            is_recorded=False,
        )
        return RunOptions(spec=spec, caps=run.caps, stepwise=stepwise, breakpoints=jobs.controls(run_id).breakpoints)

    def approve(self, design_id: str, seen: int, options: RunOptions, reuse: bool = True) -> str:
        """Runs the version that the user has seen. With `reuse`, keeps the last run's steps that are still valid."""
        row = self._context.design(design_id)
        Designs(self._context).require_current(design_id, seen, "run it")
        design = self._store.designs.version(design_id, seen).design
        earlier = self.earlier_run(design_id)
        run_id = self.start(design, options, earlier if reuse else None, design_id, row.title)
        if earlier and self._store.jobs.controls(earlier).up_to:  # the new run has what that try had finished
            Control(self._context).cancel(earlier)
        if options.up_to:
            return run_id
        self._store.designs.acknowledge_repairs(design_id)
        for drafting in self._store.jobs.where(limit=1, design_id=design_id):
            Control(self._context).cancel(drafting.id)
        return run_id

    def again(self, run_id: str) -> str:
        """Starts a new run with the same design and options, reusing no step."""
        run = self.find(run_id)
        design = self._store.designs.head(run.design_id).design
        return self.start(design, self.options_of(run_id), source=run.source_id, title=run.title)

    def earlier_run(self, design_id: str) -> str | None:
        based_on = self._context.design(design_id).based_on
        return based_on if based_on and self._store.jobs.find(based_on) else None

    def start(
        self,
        design: Design,
        options: RunOptions,
        earlier: str | None = None,
        source: str = "",
        title: str = "",
        on_warning: Callable[[str], object] | None = None,
    ) -> str:
        """`on_warning` receives each warning about input that is too long, before anything is spent."""
        self.refuse_unfit(design, options.spec.draft_first)
        refuse_unpriced(self._context, design, options.caps)
        kept = self.forecast(design, earlier).kept if earlier else []
        if options.up_to:
            tried = {options.up_to, *Graph(design.steps).descendants(options.up_to)}
            kept = [id_ for id_ in kept if step_of(id_) not in tried]
        if on_warning:
            for notice in size_warnings(self._store, design, kept):
                on_warning(notice.text)
        if length_warnings := self.too_long_to_write(design):
            options = options.but(
                spec=options.spec.but(warnings=list(dict.fromkeys([*options.spec.warnings, *length_warnings])))
            )
        run_id = self.record(design, options, earlier, kept, source, title_for(design, title))
        self._context.runner.start(run_id)
        return run_id

    def refuse_unfit(self, design: Design, is_drafted_first: bool = False) -> None:
        """Raises `BadInput` for any problem that can be detected before the first call."""
        if not is_drafted_first:
            rules.refuse(rules.errors(design, self._store.preferences.tools().known()))
        rules.refuse([*rules.missing_inputs(design), *unknown_connections(self._store, design)])
        require_task(filled(design).task)
        for step in (step for step in design.steps if step.for_each in SOURCES):
            if error := item_limit_error(step, len(items_of(design, step, None, self._store.blobs))):
                raise BadInput(f"The step '{step.label}' cannot run. {error}")

    def record(
        self, design: Design, options: RunOptions, earlier: str | None, kept: Sequence[str], source: str, title: str
    ) -> str:
        """Stores a new run, with the steps and user edits that it inherits, without starting it."""
        store, user, endpoint = self._store, self._context.user, self._store.preferences.endpoint()
        with store.transaction():
            run_id = store.jobs.create(
                user,
                title,
                options.spec,
                design_id=store.designs.create(user, "run", title, design, "Approved"),
                source_id=source or None,
                origin_id=earlier,
                words=search_words(title, filled(design).task),
                endpoint=endpoint.address,
                model=endpoint.model_for("agent"),
            )
            store.jobs.set_caps(run_id, options.caps)
            commands: list[Command] = [
                Resume(stepwise=options.stepwise, is_trial=options.is_trial, up_to=options.up_to),
                Break(steps=options.breakpoints),
            ]
            if earlier:
                store.attempts.copy_results(run_id, earlier, kept)
                controls = store.jobs.controls(earlier)
                taken = {attempt.key for attempt in store.attempts.states(run_id).values()}
                used = {step for step, attempt in store.attempts.states(earlier).items() if attempt.status == "done"}
                commands += [
                    Steer(step=step, steering=steering, inherited=step not in used)
                    for step, steering in self._inherited(earlier, controls.steering, kept).items()
                ]
                commands += [ReviewCells(cells=controls.reviews)] if controls.reviews else []
                commands += [Overrule(key=key) for key in controls.overruled & taken]
            store.jobs.command(run_id, *commands)
            if source and not options.spec.method:
                store.designs.change(source, based_on=run_id)
        return run_id

    def _inherited(self, earlier: str, edits: Mapping[str, Steering], kept: Collection[str]) -> dict[str, Steering]:
        """A note to revise a result applies to that result. If its step is redone, it needs the same inputs."""
        noted = [id_ for id_, steering in edits.items() if steering.notes and id_ not in kept]
        served = ResultStore(self._store.database).of_steps(earlier, noted)
        bound = {id_: edits[id_].but(basis=done.hashes.basis) for id_, done in served.items() if done.hashes.steering}
        return {**edits, **bound}

    def fork(self, run: Job, steering: Mapping[str, Steering | None], *more: Command, **spec: object) -> str:
        """Creates a paused copy of a run with different user edits. Steps that these do not affect are reused."""
        design, controls = self._store.designs.head(run.design_id).design, self._store.jobs.controls(run.id)
        steers = [*(Steer(step=step, steering=edits) for step, edits in steering.items()), *more]
        build = Build(design, self._store.blobs, controls.after(steers))
        build.reuse_valid(self._store.attempts.finished(run.id))
        options = self.options_of(run.id)
        options = options.but(spec=options.spec.but(**spec))
        with self._store.transaction():
            run_id = self.record(design, options, run.id, list(build.done), run.source_id, run.title)
            self._store.jobs.command(run_id, KeepKeys(steps=controls.former_settings), *steers, Pause())
            self._store.jobs.end(run_id, Ending("paused", pause_cause=Paused.cause))
        return run_id

    def resume(
        self, run_id: str, one_step: bool = False, caps: Caps | None = None, answers: Mapping[str, Answer] | None = None
    ) -> str:
        """Resumes until the end or the next breakpoint, or with `one_step` through the next step only."""
        run, control = self.find(run_id), Control(self._context)
        if run.status == "done":
            return run_id
        build, controls = build_of(self._store, run), self._store.jobs.controls(run_id)
        refuse_unpriced(self._context, build.design, caps or run.caps)
        waits = {question.step: question.kind for question in control.progress(run_id).questions}
        ready = [
            id_ for id_ in build.ready() if build.can_be_steered(id_) and waits.get(id_, "breakpoint") == "breakpoint"
        ]
        waiting = set(map(step_of, waits))
        breakpoint_ids = {id_: breakpoint_id(id_, build.hashes(id_).basis) for id_ in ready}
        if one_step:
            under_way = any(id_ in controls.answers for id_ in breakpoint_ids.values())
            released = [] if under_way else [id_ for id_ in ready if step_of(id_) == step_of(ready[0])]
        else:  # the user has already looked at a step that they steered, so its breakpoint does not stop it again
            released = [id_ for id_ in ready if step_of(id_) in waiting or build.hashes(id_).steering]
        replies = {**dict.fromkeys((breakpoint_ids[id_] for id_ in released), Answer()), **(answers or {})}
        commands = (Reply(question=question, answer=answer) for question, answer in replies.items())
        control.resume(run_id, *commands, stepwise=one_step, caps=caps)
        return run_id

    def set_breakpoint(self, run_id: str, step: str, on: bool) -> None:
        with self._store.transaction():
            steps = self._store.jobs.controls(self.find(run_id).id).breakpoints
            self._store.jobs.command(run_id, Break(steps=steps | {step} if on else steps - {step}))

    def set_caps(self, run_id: str, caps: Caps) -> None:
        with self._store.transaction():
            self.check_caps(self.find(run_id), caps)
            self._store.jobs.set_caps(run_id, caps)

    def check_caps(self, run: Job, caps: Caps) -> None:
        refuse_unpriced(self._context, self._store.designs.head(run.design_id).design, caps)
        refuse_caps_below_spent(run, caps)

    def transfer_reused_calls(self, run: Job) -> None:
        """Prepares a run for deletion: runs derived from it keep their steps' calls, and get its origin as theirs."""
        with self._store.transaction():
            self._store.attempts.transfer_reused_calls(run.id)
            for child in self._store.jobs.where(origin_id=run.id, kind=JobKind.RUN):
                self._store.jobs.change(child.id, origin_id=None if child.is_baseline else run.origin_id or None)

    def reopen(self, run_id: str) -> str:
        """Returns the id of a Library design that equals the run's, and whose next run reuses this one's steps."""
        run, designs = self.find(run_id), self._store.designs
        approved, design = designs.version(run.design_id, 1).design, designs.head(run.design_id).design
        with self._store.transaction():
            source = designs.find(run.source_id) if run.source_id else None
            head = designs.head(source.id) if source and source.owner == self._context.user else None
            if head is None or head.design not in (approved, design):  # an edit made since must not be overwritten
                title = f"{run.title} (as it ran)" if head else run.title
                return designs.create(self._context.user, "design", title, design, "Opened from a run", based_on=run_id)
            if head.design != design:
                designs.append(run.source_id, design, "You", "Took over the run's changes of plan", head.pins)
            designs.change(run.source_id, based_on=run_id)
            return run.source_id

    def with_changes_of(self, run_id: str, design: Design) -> Design:
        """Merges in the changes that the user and the Action Observer made in the run. Later edits win."""
        designs, run = self._store.designs, self.find(run_id)
        head = designs.head(run.design_id)
        if head.number == 1 or not run.source_id:
            return design
        return merge(designs.version(run.design_id, 1).design, head.design, design)
