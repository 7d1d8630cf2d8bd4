"""Starting batches, letting them go on, and their table of results."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from cachetools import LRUCache, cached

from ...batches.parent_plan import Batch
from ...design.fields import field_name
from ...design.parameters import filled, values_of
from ...design.step_fields import in_words
from ...disk import refuse_unwritable
from ...errors import BadInput
from ...execution.controls import Resume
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
from ..parent_jobs import delete_with_parts, resume_whole, start_whole
from ..results.exports import summary
from ..runs.inspection import Inspection

ENDINGS = (".csv", ".xlsx")
ADDED = ("status", "result", "run")
LAST = ("verified", "notes")


# MERGED: The rows of a batch's table: each with its run, or with the person's latest correction of that run.
@dataclass(frozen=True)
class BatchRow:
    cells: Sequence[str]
    status: str = "pending"
    run: str = ""
    error: str = ""
    result: str = ""
    data: Json | list[Json | None] | None = None
    verified: bool = False
    doubts: Sequence[str] = ()

    @property
    def notes(self) -> str:
        return " ".join(filter(None, [self.error, *self.doubts]))

    def field(self, name: str) -> str:
        """A step that ran for each item has a value for each."""
        values = [
            data[name] for data in (self.data if isinstance(self.data, list) else [self.data]) if data and name in data
        ]
        text = "; ".join(map(in_words, values))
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
            _finished(context, run, commands.get(run.id, 0))
            if status == "done"
            else BatchRow((), status, run.id, run.error)
        )
        if run is not first and _rows_of(context.store, run) != _rows_of(context.store, first):
            row = replace(row, doubts=[*row.doubts, "This row was redone with a changed team or plan."])
        if (latest := next((one for one in family if one.status != "cancelled"), run)) is not run:
            waiting = f"A correction of this row is not finished, and is not in the table. It is the run {latest.id}."
            row = replace(row, verified=False, doubts=[waiting, *row.doubts])
        yield replace(row, cells=part.case.row())


def corrects(store: Store, run: Job, parent: Job) -> bool:
    """It does its parent's task on the same material, and is neither a baseline nor a duplicate."""
    if run.is_baseline or run.spec_as(RunSpec).is_copy:
        return False
    new, old = (store.designs.head(one.design_id).design for one in (run, parent))
    return (filled(new).task, values_of(new), new.attachments) == (filled(old).task, values_of(old), old.attachments)


def _rows_of(store: Store, run: Job) -> object:
    design = store.designs.head(run.design_id).design
    return design.agents, design.steps


# A page polls, and a finished run changes only by a command, such as one that accepts an output.
@cached(LRUCache(MAX_ROWS), key=lambda context, run, command: (context.store, run.id, command), lock=Lock())
def _finished(context: ActionContext, run: Job, last_command: int) -> BatchRow:
    inspection = Inspection(context)
    view, delivery = inspection.view(run.id), inspection.delivery(run.id)
    return BatchRow(
        cells=(),
        status="done",
        run=run.id,
        result=delivery.result or "",
        data=delivery.data,
        verified=delivery.is_verified(view),
        doubts=for_readers(delivery.doubts),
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
        """A column of the table, or a field, gives way to one of `ADDED`. One of `LAST` gives way to those."""
        fields = [f"{name} (field)" if field_name(name) in ADDED else name for name in self.field_names]
        taken = {*ADDED, *map(field_name, fields)}
        header = [f"{name} (given)" if field_name(name) in taken else name for name in self.plan.columns]
        header += [*ADDED, *fields]
        for name in LAST:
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
                in_words(row.verified),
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
            # Its design keeps the attachments of the rows that have not begun from being swept away.
            design_id = store.designs.create(user, "run", plan.title, team, "Set by a batch")
            batch_id = start_whole(self._context, plan, BatchSpec(rows=len(plan.cases)), caps, design_id=design_id)
            store.jobs.command(batch_id, Resume(stepwise=as_trial))
        return batch_id

    def resume(self, batch_id: str, caps: Caps | None = None) -> str:
        """With the rows that have not ended, and those that failed."""
        resume_whole(self._context, self.find(batch_id), caps)
        return batch_id

    def delete(self, batch_id: str) -> None:
        delete_with_parts(self._context, self.find(batch_id))

    def results(self, batch_id: str) -> BatchResults:
        job, plan = self.find(batch_id), child_jobs.plan_of(self._store, batch_id, Batch)
        names = [name for name, _ in plan.arms[0].design.result_step.fields]
        return BatchResults(job, plan, names, list(batch_rows(self._context, job, plan)))

    def of_run(self, run: Job) -> Job | None:
        """The batch in which this run is a row, or corrects one."""
        while (
            not run.parent_id
            and (parent := self._store.jobs.find(run.origin_id))
            and corrects(self._store, run, parent)
        ):
            run = parent
        whole = self._store.jobs.find(run.parent_id)
        return whole if whole and whole.kind is JobKind.BATCH and whole.owner == self._context.user else None

    def report(self, batch_id: str) -> Json:
        """The form that docs/reuse.md promises."""
        results = self.results(batch_id)
        rows = [
            {
                "status": row.status,
                "run": row.run or None,
                "error": row.error or None,
                "has_warnings": bool(row.doubts),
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

    def refuse_unfit_file(self, file: Path) -> None:
        if file.suffix.lower() not in ENDINGS:
            raise BadInput(f"A batch's results cannot be saved as {file.name}. End the name with .csv or .xlsx.")
        refuse_unwritable(file, as_file=True)

    def write(self, batch_id: str, file: Path) -> None:
        self.refuse_unfit_file(file)
        results = self.results(batch_id)
        finished = [row.cells for row in results.rows if row.status == "done"]
        write_output(self._context, batch_id, {file: results.table(file.suffix.lower())}, finished)
