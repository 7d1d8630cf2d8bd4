"""Drafting and running without the app, for the CLI and the Python API: reads the inputs and waits for the job."""

import logging
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..design import material, rules
from ..design.files import importing, team_file
from ..design.files.importing import Imported
from ..design.model import Attachment, Design, require_task
from ..design.parameters import with_values
from ..design.settings import with_effort
from ..disk import read_up_to, refuse_overwriting, refuse_unwritable
from ..documents.attachments import collect_uploads, input_files
from ..errors import BadInput, StudioError
from ..execution.tool_use import Person
from ..llm.halts import YES_OR_NO, Answer, Question
from ..reports.notices import why_stopped
from ..reports.run_view import Progress
from ..store.design_store import title_of
from ..store.job_kinds import JobKind, RunSpec
from ..store.job_store import Caps, Job
from ..text.strings import fold, is_valid_unicode
from ..warnings import StudioWarning
from .action_context import ActionContext
from .batches.batch_orders import BatchOrders
from .batches.batches import Batches
from .control import Control
from .designs.designs import Designs
from .designs.reviews import Reviews
from .parent_jobs import refuse_input_as_output, resume_parent_job
from .runs.runs import RunOptions, Runs
from .runs.steering import SteeringActions
from .runs.updates import Updates
from .settings.configuration import Configuration

FilePath = str | os.PathLike[str]
Team = FilePath | Mapping[str, Any]
Watcher = Callable[[Progress], None]

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.25
UNWATCHED_SECONDS = 2
SINGLE_FILE_KINDS = (JobKind.BATCH, JobKind.IMPROVEMENT)


@dataclass(frozen=True)
class Order:
    """What to draft or run."""

    task: str | None = None
    team: Team | None = None
    from_run: str | None = None
    attach: Iterable[FilePath] = ()
    effort: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    parameters: Mapping[str, object] = field(default_factory=dict)

    @cached_property
    def attached(self) -> list[Path]:
        return list(map(Path, [self.attach] if isinstance(self.attach, str | os.PathLike) else self.attach))

    def input_files(self, *more: FilePath) -> tuple[str, ...]:
        return input_files([None if isinstance(self.team, Mapping) else self.team, *more], self.attached)


class Headless:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._control = Control(context)
        self._runs = Runs(context)
        self._with_defaults = Configuration(context).with_default_caps

    def checked(self, team: Team) -> Design:
        tools = self._store.preferences.tools().known()
        design = _with_valid_unicode(_read_team(team, tools).design)
        rules.refuse(rules.errors(design, tools))
        return design

    def warnings(self, design: Design) -> list[str]:
        """Returns the warnings for a design that has passed `checked`."""
        return list(map(str, rules.check(design, self._store.preferences.tools().known())))

    def start_draft(self, order: Order, caps: Caps, out: FilePath | None = None) -> str:
        design, _ = self._design_for(order)
        refuse_overwriting(out, order.input_files())
        self._store.preferences.endpoint()
        design_id = Designs(self._context).create(design, "Typed the task")
        return Reviews(self._context).draft(design_id, attended=False, caps=self._with_defaults(caps))

    def drafted(self, job_id: str) -> Design:
        job = self._control.progress(job_id).job
        if job.status != "done":
            cause = why_stopped(job) or f"Drafting was {job.status}."
            raise StudioError(
                f"{cause}\nThe design so far is in the app's Library, and you can continue drafting there."
            )
        return self._store.designs.head(job.design_id).design

    def start_run(self, order: Order, caps: Caps, present: bool = False) -> str:
        if order.task is None and order.team is None and order.from_run is None:
            raise BadInput("There is nothing to run. Give a task, a team file with --team, or a run with --from.")
        design, warnings = self._design_for(order)
        spec = RunSpec(
            draft_first=order.team is None and not design.steps,
            person="present" if present else "reachable",
            warnings=warnings,
        )
        return self._runs.start(
            design, RunOptions(spec=spec, caps=self._with_defaults(caps)), order.from_run, on_warning=log.warning
        )

    def start_update(self, run_id: str, attach: Iterable[FilePath], caps: Caps, present: bool = False) -> str:
        """Updates the latest finished run that stems from this one, so that a scheduler can keep to one id."""
        updates, uploads = Updates(self._context), collect_uploads(Order(attach=attach).attached)
        latest = updates.latest(run_id)
        person: Person = "present" if present else "reachable"
        return updates.start(updates.plan(latest, updates.read(uploads)), self._with_defaults(caps), person)

    def start_revision(self, run_id: str, request: str, is_permanent: bool = False) -> str:
        _refuse_invalid_unicode(request)
        return SteeringActions(self._context).revise_result(run_id, request, is_permanent)

    def start_batch(self, order: Order, table: FilePath, caps: Caps, out: FilePath) -> str:
        Batches(self._context).refuse_bad_output_file(Path(out))
        (team, warnings), orders = self._design_for(order), BatchOrders(self._context)
        rows = orders.table(team, Path(table).name, read_up_to(Path(table), team_file.MAX_BYTES))
        title = title_of(team.task) if isinstance(order.team, Mapping | None) else Path(order.team).stem
        plan = orders.plan(team, title, rows, orders.matched(team, rows))
        plan = plan.but(input_files=order.input_files(table), warnings=[*warnings, *plan.warnings])
        refuse_overwriting(out, plan.input_files)
        return Batches(self._context).start(plan, self._with_defaults(caps))

    def find(self, id_: str) -> Job:
        """Finds a run, a batch or an improvement."""
        job = self._context.job(id_)
        if job.kind is JobKind.EVAL:
            raise BadInput(f"{id_} is an evaluation. Those have their own commands, such as `autoagents eval show`.")
        return self._context.with_actual_status(job) if job.kind in SINGLE_FILE_KINDS else self._runs.find(id_)

    def refuse_bad_output_path(self, id_: str, out: FilePath | None) -> None:
        kind = self.find(id_).kind
        if out and kind is JobKind.BATCH:
            Batches(self._context).refuse_bad_output_file(Path(out))
        if kind in SINGLE_FILE_KINDS:
            refuse_input_as_output(self._context, id_, out)
        refuse_unwritable(out, as_file=kind in SINGLE_FILE_KINDS)

    def resume(self, run_id: str, caps: Caps, answer: str | None, settings: Mapping[str, object] | None = None) -> None:
        """Caps and settings that are not given stay as they are."""
        run = self.find(run_id)
        caps = run.caps.overridden(caps)
        if run.kind in SINGLE_FILE_KINDS:
            if answer is not None or settings:
                raise BadInput(f"This {run.kind} takes no answer and no other settings. Resume it without them.")
            resume_parent_job(self._context, run, caps)
            return
        replies = {}
        if answer is not None:
            asked = self._control.progress(run_id).unanswered
            if not asked:
                raise BadInput("This run is not waiting for an answer. Resume it without one.")
            replies[asked[0].id] = typed_answer(asked[0], answer)
        if settings:
            self._runs.check_caps(run, caps)
            SteeringActions(self._context).change_settings(run_id, settings)
        self._runs.resume(run_id, caps=caps, answers=replies)

    def wait(self, job_id: str, watcher: Watcher | None = None) -> None:
        """Blocks until the job ends or pauses. Ctrl-C pauses the job and is re-raised."""
        try:
            self._follow(job_id, watcher)
        except KeyboardInterrupt:
            self._control.pause(job_id, now=True)
            self._follow(job_id, None)
            raise

    def _follow(self, job_id: str, watcher: Watcher | None) -> None:
        while self._context.with_actual_status(job := self._context.job(job_id)).is_active:
            if watcher:
                watcher(self._control.progress_of(job))
            self._context.runner.wait(job_id, WATCH_SECONDS if watcher else UNWATCHED_SECONDS)
        if job.status == "cancelled":  # the status is set at once, but the work still has to stop and record its time
            self._context.runner.wait(job_id, UNWATCHED_SECONDS)

    def _design_for(self, order: Order) -> tuple[Design, Sequence[StudioWarning]]:
        """Returns the design and the warnings from reading its team file."""
        if order.task is not None:
            require_task(order.task)
        earlier = self._store.designs.head(self._runs.find(order.from_run).design_id).design if order.from_run else None
        tools = self._store.preferences.tools().known()
        imported = _read_team(order.team, tools) if order.team is not None else Imported(earlier or Design(), {})
        design = imported.design
        chosen = with_effort(order.settings, order.effort)
        design = design.but(task=order.task or design.task, settings=design.settings.overridden(chosen))
        declared = {fold(one.name) for one in design.parameters}
        inherited = {one.name: one.value for one in earlier.parameters if fold(one.name) in declared} if earlier else {}
        design = with_values(design, {name: value for name, value in inherited.items() if value is not None})
        design = with_values(design, order.parameters)
        uploads, warnings = collect_uploads(order.attached), list(imported.warnings)
        if earlier:
            design = _with_files_of(earlier, design, is_supplied=bool(uploads))
        design = Designs(self._context).with_uploads(design, uploads)
        if earlier:
            design = material.with_groups_of(earlier, design)
            warnings += material.carried_over(design, earlier, [upload.name for upload in uploads]) * bool(uploads)
        return _with_valid_unicode(design), warnings


def _with_files_of(earlier: Design, design: Design, is_supplied: bool) -> Design:
    """Carries an earlier run's files over. Supplied material replaces what a pattern matched, and what is not named."""
    patterns = [*earlier.patterns, *design.patterns]

    def is_replaced(item: Attachment) -> bool:
        return is_supplied and bool(item.original) and any(map(item.is_named_by, patterns))

    needed = material.named_in_plan(design)
    design = design.but(attachments=[item for item in design.attachments if item in needed or not is_replaced(item)])
    named = {fold(item.name) for item in design.attachments}
    return material.attach(
        design,
        (item for item in earlier.attachments if not is_supplied or item.is_reference or fold(item.name) in named),
    )


def typed_answer(question: Question, text: str) -> Answer:
    """Parses a typed answer. An approval is 'yes' or 'no', optionally followed by a reason."""
    _refuse_invalid_unicode(text)
    if question.kind not in YES_OR_NO:
        return Answer(text=text)
    word, _, reason = text.strip().partition(" ")
    verdict = fold(word).strip(".,:!")
    if verdict not in ("y", "yes", "n", "no"):
        raise BadInput(f"The run waits for an approval: {question.text} Answer 'yes' or 'no'.")
    return Answer(approved=verdict.startswith("y"), text=reason)


def _with_valid_unicode(design: Design) -> Design:
    _refuse_invalid_unicode(design.model_dump())
    return design


def _refuse_invalid_unicode(value: object) -> None:
    if not is_valid_unicode(value):
        raise BadInput("The text contains a broken character. Check that the terminal and the files use UTF-8.")


def _read_team(team: Team, tools: Collection[str]) -> Imported:
    if isinstance(team, Mapping):
        design = team_file.from_dict(team)
        imported = Imported(design, {}, importing.budget_warnings(design))
    else:
        imported = importing.load_runnable(Path(team).name, read_up_to(Path(team), team_file.MAX_BYTES), tools)
    for warning in imported.warnings:
        log.warning(warning.text)
    return imported
