"""The rows of a batch's table: each with its run, or with the person's latest correction of that run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from threading import Lock

from cachetools import LRUCache, cached

from ..batches.parent_plan import Batch
from ..design.parameters import filled, values_of
from ..design.step_fields import in_words
from ..llm.messages import Json
from ..store import Store
from ..store.jobs import Job
from ..store.specs import RunSpec
from ..tables import writing
from ..tables.reading import MAX_ROWS
from ..warnings import for_readers
from .context import ActionContext
from .inspection import Inspection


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
