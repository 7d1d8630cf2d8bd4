"""A step's table with its evidence: reading it, confirming or correcting its cells, and exporting it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from ...design.field_types import typed_value
from ...design.model import Step
from ...design.step_fields import format_field_value
from ...errors import BadInput
from ...execution.controls import Overrule, Pause, ReviewCells
from ...execution.evidence.cells import Cell, CellReview, Row
from ...execution.evidence.table import Fate, fate_of
from ...execution.memory.long_term import Finished, Result
from ...execution.scheduling.build import Build
from ...reports.delivery import figure_id
from ...reports.run_view import RunView, StepState
from ...reserved import step_of
from ...store.job_store import Job
from ...tables import writing
from ...text.strings import fold
from ...values import Value
from ...warnings import for_readers
from ..action_context import ActionContext
from ..runs.inspection import Inspection
from ..runs.runs import Runs

MAX_VALUE_CHARACTERS = 10_000
SHEET_NAME_CHARACTERS = 22
NOT_IN_SHEET_NAMES = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")
PASSED_ON: dict[Fate, str] = {"kept": "yes", "dropped": "no", "undecided": "undecided"}
EVIDENCE_COLUMNS = ("Field", "Value", "State", "Quote", "Attachment", "Page", "Reviewed by", "Reviewed on", "Note")


class CellEdit(Value):
    action: Literal["confirm", "correct", "withdraw"]
    text: str = ""
    """For a correction, as the user typed it. Empty means that the document does not state it."""


@dataclass(frozen=True)
class Table:
    step: Step
    rows: Sequence[Row]
    without_rows: Sequence[StepState]
    """The items that are not done yet, that failed, or that gave no row."""

    def cell(self, id_: str) -> tuple[Row, str, Cell] | None:
        return next(((row, name, one) for row in self.rows for name, one in row.cells.items() if one.id == id_), None)

    def fate(self, row: Row) -> Fate:
        return fate_of(self.step, row)


class Tables:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._runs = Runs(context)
        self._inspection = Inspection(context)

    def table(self, view: RunView, step_id: str) -> Table:
        """The rows so far, with the user's reviews."""
        state, items = view.steps[step_id], view.items.get(step_id, {})
        is_whole = state.status == "done" or not items
        results = self._inspection.results(view.job.id, [step_id] if is_whole else items)
        if is_whole:
            rows = _rows_of(results[step_id], items) if step_id in results else []
        else:
            rows = [
                row.but(item=results[id_].item) for id_ in items if id_ in results for row in _rows_of(results[id_], {})
            ]
        names = {row.item for row in rows}
        reviewed = [row.reviewed(view.controls.reviews) for row in rows]
        return Table(state.step, reviewed, [item for item in items.values() if item.item not in names])

    def review(self, run_id: str, step_id: str, edits: Mapping[str, CellEdit]) -> str:
        """Applies edits by cell id, and calls no model. Returns the run that has them.

        Where a value changes what finished steps were given, those are left to redo, in a new run if this one ended.
        """
        with self._store.transaction():
            run = self._context.with_actual_status(self._runs.find(run_id))
            table = self.table(self._inspection.view(run_id), step_id)
            command = ReviewCells(cells={id_: self._review_of(table, id_, edit) for id_, edit in edits.items()})
            finished = self._store.attempts.finished(run_id)
            build = self._build(run, command, finished)
            later = set(build.graph.descendants(step_id))
            now, before = (one.done.get(step_id) for one in (build, self._build(run, None, finished)))
            is_changed = bool(before and (not now or now.key_inputs != before.key_inputs))
            if is_changed and later and run.status in ("done", "cancelled"):
                run = self._runs.find(self._runs.fork(run, {}, command))
            else:
                self._store.jobs.command(run.id, command)
            if is_changed and later:
                begun = [id_ for id_ in self._store.attempts.states(run.id) if step_of(id_) in later]
                self._store.jobs.command(run.id, *[Pause()] * bool(begun))
                self._store.attempts.retire(run.id, begun)
            self._settle(run, build, step_id, finished)
            return run.id

    def confirm_figure(self, run_id: str, figure: str) -> None:
        """Takes the mark off a figure of the result that no source holds."""
        last = self._inspection.view(run_id).design.result_step.id
        for result in self._inspection.results(run_id, [last]).values():
            review = CellReview(value=figure, by=self._context.user, on=date.today())
            self._store.jobs.command(run_id, ReviewCells(cells={figure_id(figure, result): review}))

    def workbook(self, run_id: str) -> bytes:
        """A sheet of values and one of evidence for each table, and the run's warnings."""
        sheets: dict[str, list[list[str]]] = {}
        for number, table in enumerate(self._tables(run_id), 1):
            name = NOT_IN_SHEET_NAMES.sub(" ", table.step.label)[:SHEET_NAME_CHARACTERS].strip() or "Table"
            is_taken = {fold(name), fold(f"{name} evidence")} & {"warnings", *map(fold, sheets)}
            name = f"{name[:-3]} {number}" if is_taken else name
            sheets[name] = _values(table)
            sheets |= {f"{name} evidence": _evidence(table)} if table.step.questions else {}
        if warnings := for_readers(self._inspection.delivery(run_id).warnings):
            sheets["Warnings"] = [["Before you rely on this"], *([warning] for warning in warnings)]
        return writing.write_xlsx({name: writing.with_continuation_columns(grid) for name, grid in sheets.items()})

    def csv(self, run_id: str, step_id: str = "") -> bytes:
        """The values of this step's table, or of the last one."""
        *_, table = (one for one in self._tables(run_id) if step_id in ("", one.step.id))
        return writing.write_csv(_values(table))

    def _tables(self, run_id: str) -> list[Table]:
        view = self._inspection.view(run_id)
        tables = [self.table(view, step.id) for step in view.design.steps if step.fields]
        if not (tables := [one for one in tables if one.rows or view.steps[one.step.id].status == "done"]):
            raise BadInput("This run has no table: no step with fields has finished. Export it as a document instead.")
        return tables

    def _review_of(self, table: Table, id_: str, edit: CellEdit) -> CellReview | None:
        if not (found := table.cell(id_)):
            raise BadInput("That value is no longer in the table. Reload the page, and review it again.")
        _, name, cell = found
        if edit.action == "withdraw":
            return None
        if len(edit.text) > MAX_VALUE_CHARACTERS:
            raise BadInput(f"A value may have {MAX_VALUE_CHARACTERS:,} characters. Shorten it.")
        try:
            field = next(field for field in table.step.fields if field.name == name)
            value = cell.value if edit.action == "confirm" else typed_value(field, edit.text)
        except ValueError as error:
            raise BadInput(str(error)) from None
        return CellReview(value=value, by=self._context.user, on=date.today())

    def _build(self, run: Job, command: ReviewCells | None, finished: Mapping[str, Finished]) -> Build:
        """The run's valid results after the command, with each table that it changes put together again."""
        controls = self._store.jobs.controls(run.id).after(filter(None, [command]))
        build = Build(self._store.designs.head(run.design_id).design, self._store.blobs, controls)
        build.reuse_valid(finished)
        for id_ in build.ready():
            if id_ in finished and finished[id_].result.rows and (result := build.result_without_model(id_)):
                build.add(id_, finished[id_].but(hashes=build.hashes(id_), result=result))
        return build

    def _settle(self, run: Job, build: Build, step_id: str, finished: Mapping[str, Finished]) -> None:
        """Stores the table as it now is, and accepts each item whose only faults the user has settled."""
        attempts, overruled = self._store.attempts, self._store.jobs.controls(run.id).overruled
        if (done := build.done.get(step_id)) and done.hashes != finished[step_id].hashes and not run.is_active:
            attempts.retire(run.id, [step_id])
            id_ = attempts.add(run.id, step_id, done.hashes, key=done.hashes.key, setup=done.setup)
            attempts.finish(id_, done.result, verdict=done.result.verdict)
        doubted = (build.done[id_] for id_ in build.items(step_id) or [step_id] if id_ in build.done)
        settled = {
            one.hashes.key: not one.result.warning
            for one in doubted
            if one.result.verdict == "unverified" and not one.result.objections
        }
        changes = (Overrule(key=key, holds=holds) for key, holds in settled.items() if holds != (key in overruled))
        self._store.jobs.command(run.id, *changes)


def _rows_of(result: Result, items: Mapping[str, StepState]) -> Sequence[Row]:
    """A step without questions stores only its values."""
    if result.rows or not result.data:
        return result.rows
    data = result.data if isinstance(result.data, list) else [result.data]
    names = [item.item for item in items.values()] if len(items) == len(data) else [""] * len(data)
    return [Row(item=name, values=values) for name, values in zip(names, data, strict=True) if values]


def _values(table: Table) -> list[list[str]]:
    """A row for each of the table's, and one for each item that gave none."""
    step, has_items = table.step, bool(table.step.for_each)
    notes = ["Passed on"] * bool(step.keep) + ["To check"] * bool(step.questions or table.without_rows)
    grid = [[*["Item"] * has_items, *(field.name for field in step.fields), *notes]]
    for row in table.rows:
        doubts = " ".join(f"{name}: {cell.doubt}" for name, cell in row.cells.items() if cell.needs_look)
        about = {"Passed on": PASSED_ON[table.fate(row)], "To check": doubts}
        values = (_typed(step, field.name, row.value(field.name)) for field in step.fields)
        grid.append([*[row.item] * has_items, *values, *(about[note] for note in notes)])
    for item in table.without_rows:
        why = {"done": "It gave no row.", "skipped": "It was left out."}.get(item.status, "It has not been read.")
        grid.append([item.item, *[""] * (len(grid[0]) - 2), why])
    return grid


def _evidence(table: Table) -> list[list[str]]:
    step, grid = table.step, [["Row", *["Item"] * bool(table.step.for_each), *EVIDENCE_COLUMNS]]
    for number, row in enumerate(table.rows, 2):  # as the sheet of values numbers them
        for name, cell in row.cells.items():
            review, first = cell.review, cell.unreviewed or cell
            was = f"The model's value was: {format_field_value(first.value) or 'not stated'}"
            grid.append(
                [
                    writing.typed(str(number)),
                    *[row.item] * bool(step.for_each),
                    name,
                    _typed(step, name, cell.value),
                    "conflict" if cell.needs_look and cell.state == "found" else cell.state.replace("_", " "),
                    cell.quote or "",
                    cell.attachment or "",
                    writing.typed(str(cell.page or "")),
                    (review.by or "the run's owner") if review else "",
                    writing.typed(review.on.isoformat()) if review else "",
                    was if cell.state == "corrected" else cell.doubt * cell.needs_look,
                ]
            )
    return grid


def _typed(step: Step, name: str, value: object) -> str:
    text, type_ = format_field_value(value), next(field.type for field in step.fields if field.name == name)
    return writing.typed(text) if type_ in ("number", "date") else text
