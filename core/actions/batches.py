"""Starting batches, letting them go on, and their table of results."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..design import sheets
from ..design.fields import field_name
from ..design.step_fields import in_words
from ..disk import refuse_unwritable, write_file
from ..errors import BadInput
from ..evals.study import Study
from ..execution.controls import Resume
from ..execution.records import Result
from ..jobs import parts
from ..llm.messages import Json
from ..store.jobs import Caps, Job
from ..store.results import ResultStore
from ..store.specs import BatchSpec, JobKind
from .context import ActionContext
from .exports import summary
from .notices import pause_notice
from .wholes import delete_with_parts, resume_whole, start_whole

ENDINGS = (".csv", ".xlsx")
ADDED = ("status", "result", "run")


@dataclass(frozen=True)
class BatchRow:
    cells: Sequence[str]
    status: str
    result: str
    run: str
    fields: list[str]
    error: str
    has_warnings: bool


@dataclass(frozen=True)
class BatchResults:
    job: Job
    study: Study
    field_names: list[str]
    rows: list[BatchRow]

    @property
    def counts(self) -> Counter[str]:
        return Counter(row.status for row in self.rows)

    @property
    def header(self) -> list[str]:
        """A column of the table, or a field, gives way where its name is one that a batch adds."""
        fields = [f"{name} (field)" if field_name(name) in ADDED else name for name in self.field_names]
        taken = {*ADDED, *map(field_name, fields)}
        return [
            *(f"{name} (given)" if field_name(name) in taken else name for name in self.study.columns),
            *ADDED,
            *fields,
        ]

    def grid(self) -> list[list[str]]:
        return [self.header, *([*row.cells, row.status, row.result, row.run, *row.fields] for row in self.rows)]


class Batches:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def find(self, batch_id: str) -> Job:
        return self._context.job_of_kind(batch_id, JobKind.BATCH, "batch")

    def listed(self, words: str = "", limit: int | None = 20, offset: int = 0) -> tuple[list[Job], int]:
        return self._context.jobs_of_kind(JobKind.BATCH, words, limit, offset)

    def start(self, study: Study, caps: Caps, as_trial: bool = False) -> str:
        """A trial pauses after its first rows."""
        store, user, team = self._store, self._context.user, study.arms[0].design
        with store.transaction():
            # Its design keeps the attachments of the rows that have not begun from being swept away.
            design_id = store.designs.create(user, "run", study.title, team, "Set by a batch")
            batch_id = start_whole(self._context, study, BatchSpec(rows=len(study.cases)), caps, design_id=design_id)
            store.jobs.command(batch_id, Resume(stepwise=as_trial))
        return batch_id

    def resume(self, batch_id: str, caps: Caps | None = None) -> str:
        """With the rows that have not ended, and those that failed."""
        resume_whole(self._context, self.find(batch_id), caps)
        return batch_id

    def delete(self, batch_id: str) -> None:
        delete_with_parts(self._context, self.find(batch_id))

    def results(self, batch_id: str) -> BatchResults:
        job, stored = self.find(batch_id), ResultStore(self._store.database)
        study, runs = (
            parts.study_of(self._store, batch_id),
            {run.part_key: run for run in self._store.jobs.where(eval_id=batch_id)},
        )
        last = study.arms[0].design.result_step
        names, doubted = [name for name, _ in last.fields], stored.parts_with_doubts(batch_id)
        results, rows = stored.of_parts(batch_id, last.id), []
        for part in parts.parts_of(study):
            if (run := runs.get(part.key)) is None:
                rows.append(BatchRow(part.case.cells, "pending", "", "", [""] * len(names), "", False))
                continue
            result = self._result(run, results.get(run.id), last.id)
            status = "paused" if run.is_active and not job.is_active else run.status
            fields = [_cell(result, name) for name in names]
            rows.append(BatchRow(part.case.cells, status, result.output, run.id, fields, run.error, run.id in doubted))
        return BatchResults(job, study, names, rows)

    def report(self, batch_id: str) -> Json:
        """The form that docs/reuse.md promises."""
        results = self.results(batch_id)
        rows = [
            {"status": row.status, "run": row.run or None, "error": row.error or None, "has_warnings": row.has_warnings}
            for row in results.rows
        ]
        return summary(results.job) | {
            "error": results.job.error or None,
            "notice": pause_notice(results.job) or None,
            "warnings": list(results.study.warnings),
            "rows": rows,
        }

    def table(self, batch_id: str, ending: str) -> bytes:
        grid = self.results(batch_id).grid()
        return (
            sheets.write_xlsx({"Results": sheets.with_continuation_columns(grid)})
            if ending == ".xlsx"
            else sheets.write_csv(grid)
        )

    def refuse_unfit_file(self, file: Path) -> None:
        if file.suffix.lower() not in ENDINGS:
            raise BadInput(f"A batch's results cannot be saved as {file.name}. End the name with .csv or .xlsx.")
        refuse_unwritable(file, as_file=True)

    def write(self, batch_id: str, file: Path) -> None:
        self.refuse_unfit_file(file)
        write_file(file, self.table(batch_id, file.suffix.lower()))

    def _result(self, run: Job, found: Result | None, last_step: str) -> Result:
        """A run that changed its plan may have another last step."""
        if run.status != "done":
            return Result(output="")
        row = self._store.designs.find(run.design_id) if run.spent.calls > 1 else None
        if row and row.head > 1 and (step := self._store.designs.head(row.id).design.result_step.id) != last_step:
            found = ResultStore(self._store.database).of_steps(run.id, [step])[step].result
        return found or Result(output="")


def _cell(result: Result, name: str) -> str:
    """A step that ran for each item has a value for each."""
    every = result.data if isinstance(result.data, list) else [result.data]
    return "; ".join(in_words(data[name]) for data in every if data and name in data)
