"""Plans a batch from a team and a table: matches the columns, and validates every row before any runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from ...batches import batch_table
from ...batches.batch_table import BatchTable
from ...batches.named_files import SuppliedFiles, names_in
from ...batches.parent_plan import Arm, Batch, Case
from ...design import parameters, rules
from ...design.fields import field_name
from ...design.model import Design, refuse_oversize, require_task
from ...documents.shown_workbook import ERROR_VALUE
from ...errors import BadInput
from ...spending.estimate import Estimate
from ...spending.forecast import size_warnings
from ...tables.writing import TypedCell
from ...text.strings import one_line, suggest
from ...warnings import StudioWarning, WarningCode
from ..action_context import ActionContext
from ..runs.runs import Runs

TASK, ATTACHMENT = "task", "attachment"


@dataclass(frozen=True)
class ColumnMatching:
    """The index of the column that supplies each input."""

    parameters: Mapping[str, int]
    task: int | None = None
    attachment: int | None = None
    in_place_of: str = ""
    """The team's expected attachment, which each row's own file replaces."""


class BatchOrders:
    def __init__(self, context: ActionContext) -> None:
        self._runs = Runs(context)
        self._store = context.store

    def table(self, team: Design, name: str, data: bytes) -> BatchTable:
        required = [one.name for one in parameters.missing_values(team)]
        return batch_table.read(name, data, required, [*(one.name for one in team.parameters), TASK, ATTACHMENT])

    def matched(self, team: Design, table: BatchTable) -> ColumnMatching:
        """Matches columns by name. A column of any name supplies attachments if most of its cells name one."""
        found = {one.name: at for one in team.parameters if (at := table.column_for(one.name)) is not None}
        files = SuppliedFiles(team.material)

        @cache
        def names_a_file(cell: str) -> bool:
            return any(map(files.fitting, [cell, *names_in(cell)]))

        columns = ([cell for _, row in table.rows if (cell := row[at].strip())] for at in range(len(table.columns)))
        file_columns = (at for at, cells in enumerate(columns) if 2 * sum(map(names_a_file, cells)) >= len(cells) > 0)
        attachment = None if ATTACHMENT in map(field_name, found) else table.column_for(ATTACHMENT)
        expected = [item.name for item in team.material if not item.original]
        attachment = next(file_columns, None) if attachment is None else attachment
        return ColumnMatching(found, table.column_for(TASK), attachment, expected[0] if len(expected) == 1 else "")

    def plan(self, team: Design, title: str, table: BatchTable, matching: ColumnMatching) -> Batch:
        columns = one_line(", ".join(table.columns), 200)
        for one in parameters.missing_values(team):
            if one.name not in matching.parameters:
                raise BadInput(
                    f"{table.name} has no column for the parameter '{one.name}'. Its columns are: {columns}."
                )
        if not matching.parameters and matching.task is None and matching.attachment is None:
            raise BadInput(
                f"No column of {table.name} names a parameter of the team, so every row would give the same run. "
                f"Its columns are: {columns}. Name one after a parameter, or '{TASK}', or '{ATTACHMENT}'."
            )
        cases, errors, files = [], [], SuppliedFiles(team.material)
        for at, (number, cells) in enumerate(table.rows):
            try:
                cases.append(_case(team, files, matching, at, cells))
            except BadInput as error:
                errors.append(f"{table.name}, row {number}: {error}")
        rules.refuse(errors)
        share = team.settings.but(parallel=max(1, team.settings.parallel // len(cases)))
        plan = Batch(
            title=one_line(f"{title} on {table.name}"),
            cases=cases,
            arms=[Arm(name="team", title=one_line(title, 40), design=team.but(settings=share))],
            parallel=team.settings.parallel,
            columns=table.columns,
            own_attachments={case.attachment for case in cases} - {""},
            in_place_of=matching.in_place_of,
        )
        distinct = {case.attachment: (number, case) for (number, _), case in zip(table.rows, cases, strict=True)}
        for number, case in distinct.values():
            try:
                self._runs.refuse_unfit(plan.design_for(case, plan.arms[0]))
            except BadInput as error:
                raise BadInput(f"{table.name}, row {number}: {error}") if case.attachment else error from None
        first = plan.design_for(cases[0], plan.arms[0])
        return plan.but(warnings=[*_warnings(team, table, matching, cases), *size_warnings(self._store, first)])

    def estimate(self, plan: Batch, rows: int) -> Estimate:
        """Estimates the usage of `rows` rows like the first."""
        return self._runs.forecast(plan.design_for(plan.cases[0], plan.arms[0])).estimate.times(rows)


def _warnings(
    team: Design, table: BatchTable, matching: ColumnMatching, cases: Sequence[Case]
) -> Iterator[StudioWarning]:
    yield from table.warnings
    distinct = {(case.task, tuple(case.values)): case for case in cases}
    yield from dict.fromkeys(
        one for case in distinct.values() for one in parameters.unused_values(case.applied_to(team))
    )
    used = (matching.attachment, *matching.parameters.values())
    for column in (name for at, name in enumerate(table.columns) if at not in used):
        if matching.attachment is None and field_name(column) == f"{ATTACHMENT}s":
            yield WarningCode.UNUSED_COLUMN.of(column=column)


def _own_attachment(team: Design, files: SuppliedFiles, named: str) -> str:
    found = files.fitting(named) if named else []
    if len(found) == 1:
        return found[0].name
    if found:
        raise BadInput(f"'{one_line(named)}' fits several attachments. Add its folder.")
    if names_in(named)[1:]:
        raise BadInput(f"'{one_line(named)}' names several files, and a row has one of its own. Zip them together.")
    supplied = (item.name for item in team.attachments if item.original)
    raise BadInput(f"'{one_line(named)}' is not among the attachments that were supplied. {suggest(named, supplied)}")


def _case(team: Design, files: SuppliedFiles, matching: ColumnMatching, number: int, cells: list[str]) -> Case:
    values = {name: cells[at].strip() for name, at in matching.parameters.items() if cells[at].strip()}
    for one in parameters.missing_values(team):
        if one.name not in values:
            raise BadInput(f"'{one.name}' is empty, and has no default. Fill it in, or remove the row.")
    task = "" if matching.task is None else cells[matching.task].strip()
    require_task(task or team.task)
    for text in (task, *values.values()):
        refuse_oversize(text)
        if ERROR_VALUE.fullmatch(text):
            raise BadInput(f"A cell contains {text} instead of a value. Fix it, and save the file from a spreadsheet.")
    named = "" if matching.attachment is None else cells[matching.attachment].strip()
    is_named = matching.attachment is not None and (named or matching.in_place_of)
    attachment = _own_attachment(team, files, named) if is_named else ""
    title = one_line(", ".join(filter(None, [task, *values.values(), named])), 60) or f"row {number + 1}"
    typed = {at: (cell.value, cell.number_format) for at, cell in enumerate(cells) if isinstance(cell, TypedCell)}
    row = {"cells": list(map(str, cells)), "typed_cells": typed}
    return Case(number=number, title=title, task=task, values=values, attachment=attachment, **row)
