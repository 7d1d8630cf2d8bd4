"""Starting and resuming batches, and building their table of results."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from cachetools import LRUCache, cached

from ...batches.parent_plan import Batch
from ...design.fields import field_name
from ...design.model import Attachment
from ...design.parameters import filled, values_of
from ...design.step_fields import format_field_value
from ...disk import refuse_unwritable
from ...errors import BadInput
from ...execution.controls import Resume
from ...execution.evidence.cells import Cell
from ...jobs import child_jobs
from ...llm.messages import Json
from ...reports.notices import pause_notice
from ...store import Store
from ...store.job_kinds import BatchSpec, JobKind, RunSpec
from ...store.job_store import Caps, Job
from ...tables import writing
from ...tables.reading import MAX_ROWS
from ...text.strings import fold
from ...warnings import for_readers, texts
from ..action_context import ActionContext
from ..output_files import write_output
from ..parent_jobs import delete_with_children, resume_parent_job, start_parent_job
from ..results.exports import summary
from ..runs.inspection import Inspection

ENDINGS = (".csv", ".xlsx")
RUN_COLUMNS = ("status", "result", "run")
TRAILING_COLUMNS = ("verified", "notes")


@dataclass(frozen=True)
class BatchRow:
    """A row of the results table, from its run or from the user's latest correction of that run."""

    cells: Sequence[str]
    status: str = "pending"
    run: str = ""
    error: str = ""
    result: str = ""
    data: Json | list[Json | None] | None = None
    verified: bool = False
    warnings: Sequence[str] = ()
    evidence: Mapping[str, Cell] = dataclasses.field(default_factory=dict)
    """By field, where the last step has questions and gives one row."""
    attachments: Sequence[Attachment] = ()

    @property
    def notes(self) -> str:
        return " ".join(filter(None, [self.error, *self.warnings]))

    def field(self, name: str) -> str:
        """Returns a field's value. If the step ran once per item, the values are joined."""
        values = [
            data[name]
            for data in (self.data if isinstance(self.data, list) else [self.data])
            if data and data.get(name) is not None
        ]
        text = "; ".join(map(format_field_value, values))
        return writing.TypedCell(text, values[0]) if len(values) == 1 and type(values[0]) in (int, float) else text


def batch_rows(context: ActionContext, batch: Job, plan: Batch) -> Iterator[BatchRow]:
    jobs = context.store.jobs
    runs, derived = {run.part_key: run for run in jobs.where(parent_id=batch.id)}, jobs.derived_runs(batch.id)
    children, commands = defaultdict(list), jobs.last_commands([run.id for run in (*runs.values(), *derived)])
    for run in derived:
        children[run.origin_id].append(run)
    for part in plan.parts():
        if (first := runs.get(part.key)) is None:
            yield BatchRow(part.case.row())
            continue
        family = [first]
        for run in family:
            family += [child for child in children[run.id] if corrects(context.store, child, run)]
        family.sort(key=lambda run: run.created, reverse=True)
        run = next((run for run in family if run.status == "done"), first)
        status = "paused" if run.is_active and not batch.is_active else run.status
        row = (
            _finished_row(context, run, commands.get(run.id, 0))
            if status == "done"
            else BatchRow((), status, run.id, run.error)
        )
        if run is not first and _team_and_plan(context.store, run) != _team_and_plan(context.store, first):
            row = replace(row, warnings=[*row.warnings, "This row was redone with a changed team or plan."])
        if (latest := next((one for one in family if one.status != "cancelled"), run)) is not run:
            waiting = f"A correction of this row is not finished, and is not in the table. It is the run {latest.id}."
            row = replace(row, verified=False, warnings=[waiting, *row.warnings])
        yield replace(row, cells=part.case.row())


def corrects(store: Store, run: Job, parent: Job) -> bool:
    """Whether `run` corrects `parent`: same task and inputs, and neither a baseline nor a duplicate."""
    if run.is_baseline or run.spec_as(RunSpec).is_copy:
        return False
    new, old = (store.designs.head(one.design_id).design for one in (run, parent))
    return (filled(new).task, values_of(new), new.attachments) == (filled(old).task, values_of(old), old.attachments)


def _team_and_plan(store: Store, run: Job) -> object:
    design = store.designs.head(run.design_id).design
    return design.agents, design.steps


# Cached, since pages poll. A finished run changes only through a command, such as accepting an output.
@cached(LRUCache(MAX_ROWS), key=lambda context, run, command: (context.store, run.id, command), lock=Lock())
def _finished_row(context: ActionContext, run: Job, last_command: int) -> BatchRow:
    inspection = Inspection(context)
    view, delivery = inspection.view(run.id), inspection.delivery(run.id)
    rows = delivery.rows_by_step.get(view.design.result_step.id, ())
    return BatchRow(
        evidence=rows[0].cells if len(rows) == 1 else {},
        attachments=delivery.attachments,
        cells=(),
        status="done",
        run=run.id,
        result=delivery.result or "",
        data=delivery.data,
        verified=delivery.is_verified(view),
        warnings=for_readers(delivery.warnings),
    )


@dataclass(frozen=True)
class BatchResults:
    job: Job
    plan: Batch
    field_names: list[str]
    rows: list[BatchRow]

    @property
    def counts(self) -> Counter[str]:
        return Counter(row.status for row in self.rows)

    @property
    def header(self) -> list[str]:
        """Resolves name clashes with suffixes. Priority: `RUN_COLUMNS`, fields, input columns, `TRAILING_COLUMNS`."""
        fields = [f"{name} (field)" if field_name(name) in RUN_COLUMNS else name for name in self.field_names]
        taken = {*RUN_COLUMNS, *map(field_name, fields)}
        header = [f"{name} (given)" if field_name(name) in taken else name for name in self.plan.columns]
        header += [*RUN_COLUMNS, *fields]
        for name in TRAILING_COLUMNS:
            while fold(name) in map(fold, header):
                name += " (run)"
            header.append(name)
        return header

    def grid(self) -> list[list[str]]:
        rows = (
            [
                *row.cells,
                row.status,
                row.result,
                row.run,
                *map(row.field, self.field_names),
                format_field_value(row.verified),
                row.notes,
            ]
            for row in self.rows
        )
        return [self.header, *rows]

    def table(self, ending: str) -> bytes:
        if ending == ".xlsx":
            return writing.write_xlsx({"Results": writing.with_continuation_columns(self.grid())})
        return writing.write_csv(self.grid())


class Batches:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def find(self, batch_id: str) -> Job:
        return self._context.job_of_kind(batch_id, JobKind.BATCH, "batch")

    def listed(self, words: str = "", limit: int | None = 20, offset: int = 0) -> tuple[list[Job], int]:
        return self._context.jobs_of_kind(JobKind.BATCH, words, limit, offset)

    def start(self, plan: Batch, caps: Caps, as_trial: bool = False) -> str:
        """A trial pauses after its first rows."""
        store, user, team = self._store, self._context.user, plan.arms[0].design
        with store.transaction():
            # Storing the design protects the attachments of unstarted rows from garbage collection.
            design_id = store.designs.create(user, "run", plan.title, team, "Set by a batch")
            batch_id = start_parent_job(self._context, plan, BatchSpec(rows=len(plan.cases)), caps, design_id=design_id)
            store.jobs.command(batch_id, Resume(stepwise=as_trial))
        return batch_id

    def resume(self, batch_id: str, caps: Caps | None = None) -> str:
        """Runs the unfinished rows, and retries the failed ones."""
        resume_parent_job(self._context, self.find(batch_id), caps)
        return batch_id

    def delete(self, batch_id: str) -> None:
        delete_with_children(self._context, self.find(batch_id))

    def results(self, batch_id: str) -> BatchResults:
        job, plan = self.find(batch_id), child_jobs.load_plan(self._store, batch_id, Batch)
        names = [field.name for field in plan.arms[0].design.result_step.fields]
        return BatchResults(job, plan, names, list(batch_rows(self._context, job, plan)))

    def of_run(self, run: Job) -> Job | None:
        """The batch in which this run is a row, or corrects one."""
        while (
            not run.parent_id
            and (parent := self._store.jobs.find(run.origin_id))
            and corrects(self._store, run, parent)
        ):
            run = parent
        batch = self._store.jobs.find(run.parent_id)
        return batch if batch and batch.kind is JobKind.BATCH and batch.owner == self._context.user else None

    def report(self, batch_id: str) -> Json:
        """Returns the JSON report documented in docs/reuse.md."""
        results = self.results(batch_id)
        rows = [
            {
                "status": row.status,
                "run": row.run or None,
                "error": row.error or None,
                "has_warnings": bool(row.warnings),
                "verified": row.verified,
                "notes": row.notes,
            }
            for row in results.rows
        ]
        return summary(results.job) | {
            "error": results.job.error or None,
            "notice": pause_notice(results.job) or None,
            "warnings": texts(results.plan.warnings),
            "rows": rows,
        }

    def table(self, batch_id: str, ending: str) -> bytes:
        return self.results(batch_id).table(ending)

    def refuse_bad_output_file(self, file: Path) -> None:
        if file.suffix.lower() not in ENDINGS:
            raise BadInput(f"A batch's results cannot be saved as {file.name}. End the name with .csv or .xlsx.")
        refuse_unwritable(file, as_file=True)

    def write(self, batch_id: str, file: Path) -> None:
        self.refuse_bad_output_file(file)
        results = self.results(batch_id)
        finished = [row.cells for row in results.rows if row.status == "done"]
        write_output(self._context, batch_id, {file: results.table(file.suffix.lower())}, finished)
