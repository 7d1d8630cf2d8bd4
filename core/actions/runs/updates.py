"""Doing a finished run's job again on today's material, and paying only for what has changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ...design import edits, material
from ...design.model import Attachment, Design
from ...documents.attachments import Upload, ingest
from ...errors import BadInput
from ...execution.tool_use import Person
from ...reports.changes import changed_attachments
from ...reserved import step_of
from ...spending.forecast import Forecast
from ...store.job_kinds import JobKind, RunSpec
from ...store.job_store import Caps, Job
from ...warnings import StudioWarning
from ..action_context import ActionContext
from .runs import RunOptions, Runs

Note = tuple[str, str]
"""A step's id, and what the user asked it to change."""


@dataclass(frozen=True)
class Update:
    run: Job
    design: Design
    changes: dict[str, list[str]]
    """The names of the attachments that are added, changed and removed."""
    warnings: list[StudioWarning]
    forecast: Forecast


class Updates:
    def __init__(self, context: ActionContext) -> None:
        self._store = context.store
        self._runs = Runs(context)

    def latest(self, run_id: str) -> str:
        """The newest finished run that stems from this one, or else this one."""
        family = [self._runs.find(run_id)]
        for run in family:
            later = self._store.jobs.where(origin_id=run.id, kind=JobKind.RUN, owner=run.owner)
            family += [one for one in later if not (one.is_baseline or one.spec_as(RunSpec).is_copy)]
        return max(family, key=lambda run: (run.status == "done", run.created)).id

    def read(self, uploads: Sequence[Upload]) -> list[Attachment]:
        return ingest(uploads, self._store.blobs)

    def notes(self, run_id: str) -> list[Note]:
        """The notes that revised this result, and that are not part of an instruction."""
        run = self._runs.find(run_id)
        steps, steering = self._design(run).steps_by_id(), self._store.jobs.controls(run_id).steering
        states = self._store.attempts.finished(run_id) if steering else {}
        applied = [
            (step_of(id_), one.notes) for id_, one in steering.items() if id_ in states and states[id_].hashes.steering
        ]
        return list(
            dict.fromkeys(
                (id_, note) for id_, notes in applied for note in notes if note.strip() not in steps[id_].instruction
            )
        )

    def plan(
        self,
        run_id: str,
        supplied: Sequence[Attachment],
        groups: Mapping[str, str] | None = None,
        kept: Collection[Note] = (),
    ) -> Update:
        """`supplied` is all of today's material. `groups`: by name, where they change. `kept`: notes made permanent."""
        run = self._runs.find(run_id)
        if run.is_baseline or run.status != "done":
            raise BadInput("Only a team's finished run can be updated. Resume this one, or choose another.")
        if not supplied:
            raise BadInput("There is no material. Attach all of today's files, also those that have not changed.")
        earlier = self._design(run)
        design = edits.with_notes(material.with_material(earlier, supplied), kept)
        for name, group in (groups or {}).items():
            design = material.describe(design, name, group=group.strip())
        self._runs.refuse_unfit(design)
        warnings = material.carried_over(design, earlier, [item.name for item in supplied])
        changes = changed_attachments(earlier.attachments, design.attachments)
        return Update(run, design, changes, warnings, self._runs.forecast(design, run_id))

    def start(self, update: Update, caps: Caps, person: Person = "present") -> str:
        options = RunOptions(spec=RunSpec(person=person, warnings=update.warnings), caps=caps)
        return self._runs.start(update.design, options, update.run.id, title=update.run.title)

    def _design(self, run: Job) -> Design:
        return self._store.designs.head(run.design_id).design
