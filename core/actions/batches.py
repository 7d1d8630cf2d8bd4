"""Starting batches, letting them go on, and their table of results."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..batches.parent_plan import Batch
from ..design.fields import field_name
from ..design.step_fields import in_words
from ..disk import refuse_unwritable
from ..errors import BadInput
from ..execution.controls import Resume
from ..jobs import parts
from ..llm.messages import Json
from ..store.jobs import Caps, Job
from ..store.specs import BatchSpec, JobKind
from ..tables import writing
from ..text import fold
from ..warnings import texts
from .batch_rows import BatchRow, batch_rows, corrects
from .context import ActionContext
from .exports import summary
from .notices import pause_notice
from .output_files import write_output
from .wholes import delete_with_parts, resume_whole, start_whole

ENDINGS = (".csv", ".xlsx")
ADDED = ("status", "result", "run")
LAST = ("verified", "notes")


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
        job, plan = self.find(batch_id), parts.plan_of(self._store, batch_id, Batch)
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
