"""Imports a design from a team file, a workbook or CSV tables."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from ...errors import BadInput
from ...tables.reading import OLD_OR_LOCKED_WORKBOOK, ZIP, is_workbook
from ...text.strings import decode, fold
from ...warnings import StudioWarning, WarningCode, encoding_warnings
from .. import rules
from ..edits import Row
from ..model import Agent, Design, Step, is_pattern, new_agent_id, refuse_oversize
from ..renames import keeping_agent_ids, with_agent_ids
from ..settings import NOMINAL_BUDGETS
from . import team_file, team_tables
from .notation import unfenced
from .team_tables import Table, with_table

TEAM_FILE_TEXT = re.compile(r"^\{|^(?:format|task|agents|steps) *:", re.M | re.I)


@dataclass(frozen=True)
class Imported:
    design: Design
    """Well-formed, but possibly incomplete."""
    tables: Mapping[str, Table]
    """The source tables by kind. Empty for a team file."""
    warnings: Sequence[StudioWarning] = ()

    def errors(self, tools: Collection[str]) -> list[rules.Problem]:
        """The blocking errors in agents and steps. An error from a table names its row in that table."""
        places = self._places("team", self.design.agents) | self._places("plan", self.design.steps)
        errors = (error for error in rules.errors(self.design, tools) if error.where)
        return list(dict.fromkeys(replace(error, where=places.get(error.target, error.where)) for error in errors))

    def _places(self, kind: str, rows: Sequence[Agent | Step]) -> dict[str, str]:
        if not (table := self.tables.get(kind)):
            return {}
        numbered = zip(rows, table.rows, strict=True)
        return {row.id: f"{table.place}, row {number} ({row.label})" for row, (number, _) in numbered}


def load(files: Sequence[tuple[str, bytes]], base: Design | None = None) -> Design:
    return read(files, base).design


def read(files: Sequence[tuple[str, bytes]], base: Design | None = None) -> Imported:
    """Import (name, content) pairs.

    Whatever the files omit comes from `base`, whose agents keep their ids and whose supplied attachments stay.
    """
    base = base or Design()
    if not files:
        raise BadInput("No file was given. Choose a team file, a workbook, or one or both tables as CSV.")
    given: dict[str, Table] = {}
    warnings: list[StudioWarning] = []
    for name, data in files:
        team_file.refuse_large(len(data))
        warnings += [] if is_workbook(name, data) else encoding_warnings(name, data)
        if _is_team_file(name, data):
            if len(files) > 1:
                raise BadInput(f"{name} holds a whole design, so it cannot be joined with others. Import it alone.")
            design = _matched_to_base(team_file.loads(data), base)
            return Imported(design, {}, [*warnings, *team_file.warnings(data), *budget_warnings(design)])
        for table in _tables(name, data):
            if (other := given.setdefault(table.kind, table)) is not table:
                raise BadInput(f"The {table.kind} is given twice: in {other.place}, and in {table.place}. Keep one.")
    document = team_file.to_dict(base)
    for kind in ("task", "team", "plan"):  # the plan names things from the other two
        if kind in given:
            document = with_table(document, given[kind])
    places = {
        (section, at): f"{given[kind].place}, row {number}"
        for kind, section in (("team", "agents"), ("plan", "steps"))
        if kind in given
        for at, (number, _) in enumerate(given[kind].rows)
    }
    loaded = _matched_to_base(team_file.from_dict(document, places), base)
    agents = _fill_absent_fields(loaded.agents, base.agents_by_id(), given["team"]) if "team" in given else base.agents
    steps = _fill_absent_fields(loaded.steps, base.steps_by_id(), given["plan"]) if "plan" in given else loaded.steps
    warnings += budget_warnings(loaded) if loaded.settings != base.settings else []
    return Imported(loaded.but(agents=agents, steps=steps), given, warnings)


def load_runnable(name: str, data: bytes, tools: Collection[str]) -> Imported:
    """Import one file to run unchanged. Errors in a table are raised here, while their row numbers are known."""
    imported = read([(name, data)])
    if len(imported.tables) == 1:
        raise BadInput(
            f"{name} holds only the {next(iter(imported.tables))} table, and a run needs a task, a team and a plan. "
            "Give a team file, or a workbook with all three. To make one, import the tables in the app's Library."
        )
    rules.refuse(imported.errors(tools) if imported.tables else ())
    return imported


def budget_warnings(design: Design) -> list[StudioWarning]:
    """Warn if the budgets equal `NOMINAL_BUDGETS`: many exported files contain those without anyone choosing them."""
    is_nominal = all(getattr(design.settings, name) == tokens for name, tokens in NOMINAL_BUDGETS.items())
    return [WarningCode.FIXED_BUDGETS.of(**NOMINAL_BUDGETS)] if is_nominal else []


def _fill_absent_fields(rows: Sequence[Row], earlier: Mapping[str, Row], table: Table) -> list[Row]:
    """Keep the earlier value of each field that the table has no column for."""
    absent = set(team_tables.COLUMNS[table.kind]) - table.fields
    return [
        row.but(**{field: getattr(earlier[row.id], field) for field in absent}) if row.id in earlier else row
        for row in rows
    ]


def _is_team_file(name: str, data: bytes) -> bool:
    suffix = PurePath(name).suffix.lower()
    if data.startswith((ZIP, OLD_OR_LOCKED_WORKBOOK)) or suffix in (".csv", ".tsv", ".xlsx"):
        return False
    return suffix in (".json", ".yaml", ".yml") or bool(TEAM_FILE_TEXT.search(decode(data).lstrip()))


def _tables(name: str, data: bytes) -> list[Table]:
    return (
        team_tables.from_xlsx(name, data)
        if is_workbook(name, data)
        else [team_tables.from_csv(name, unfenced(decode(data)))]
    )


def _matched_to_base(design: Design, base: Design) -> Design:
    """Give the design the base's agent ids, attachments and values. An agent that was renamed keeps its id too."""
    unmatched, taken, ids = list(base.agents), set(base.agents_by_id()), {}
    for agent in design.agents:
        if namesake := next((old for old in unmatched if fold(old.name) == fold(agent.name)), None):
            unmatched.remove(namesake)
        ids[agent.id] = namesake.id if namesake else new_agent_id(agent.name, taken)
        taken.add(ids[agent.id])
    attached = {fold(item.name): item for item in design.attachments}
    supplied = {fold(item.name): item for item in base.attachments if item.original}
    attached |= {key: item.but(is_reference=attached.get(key, item).is_reference) for key, item in supplied.items()}
    refuse_oversize(attachments=len(attached))
    steps = [
        step.but(attachments=[name if is_pattern(name) else attached[fold(name)].name for name in step.attachments])
        for step in design.steps
    ]
    values = {fold(one.name): one.value for one in base.parameters}
    design = design.but(parameters=[one.but(value=values.get(fold(one.name))) for one in design.parameters])
    return keeping_agent_ids(base, with_agent_ids(design.but(attachments=list(attached.values()), steps=steps), ids))
