"""What a person can do to a design on the canvas and in the tables. Each gesture is an edit, addressed by ids."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Literal

from ...design import edits
from ...design.fields import column_name, field_specs, list_fields
from ...design.files.team_file import resolve_names
from ...design.files.team_tables import ROW_TYPES, split_names
from ...design.model import Agent, Design, Step, refuse_oversize
from ...errors import BadInput
from ...text.strings import count, fold
from ...values import Value
from . import editing

TextField = Literal["title", "instruction", "expected_output", "name", "goal", "profile", "model"]
ListField = Literal["needs", "agents", "tools", "attachments"]


class Gesture(Value):
    @property
    def typed(self) -> str:
        """The text that the user would lose if this were refused."""
        return ""

    def base(self, design: Design) -> Design:
        """The design as the user saw it when they began."""
        return design

    def edit(self, design: Design) -> Design:
        raise NotImplementedError


class SetText(Gesture):
    target: str
    field: TextField
    text: str
    was: str
    """What the text was typed over. If the field has changed since, the edit clashes."""

    @property
    def typed(self) -> str:
        return self.text

    def base(self, design: Design) -> Design:
        _row(design, self.target)
        return edits.change(design, self.target, {self.field: self.was})

    def edit(self, design: Design) -> Design:
        return editing.change([(self.target, {self.field: self.text})])(design)


class Link(Gesture):
    """Adds an input, an agent, a tool or an attachment to a row, or removes one."""

    target: str
    field: ListField
    value: str
    how: Literal["add", "remove", "replace"] = "add"
    """`replace` takes the place of the first: a step's author."""

    def edit(self, design: Design) -> Design:
        row = _row(design, self.target)
        others = [one for one in getattr(row, self.field)[self.how == "replace" :] if one != self.value]
        if self.how == "remove":
            return edits.change(design, self.target, {self.field: others})
        if self.field in ("needs", "agents"):
            _row(design, self.value)
        if isinstance(row, Step) and self.field == "needs" and self.value not in editing.possible_inputs(design, row):
            raise BadInput(f"'{design.label(self.value)}' waits for '{row.label}', so it cannot be its input.")
        more = {"no_attachments": False} if self.field == "attachments" else {}
        entries = [self.value, *others] if self.how == "replace" else [*others, self.value]
        linked = edits.change(design, self.target, {self.field: entries, **more})
        return edits.in_running_order(linked) if self.field == "needs" else linked


class AddStep(Gesture):
    text: str
    """Both its title and its instruction, so that it can run at once."""
    after: str = ""
    """Its input. Without one, it becomes the last step."""
    before: str = ""

    @property
    def typed(self) -> str:
        return self.text

    def edit(self, design: Design) -> Design:
        fields = {"title": self.text, "instruction": self.text, "agents": editing.default_agents(design)}
        if not self.after:
            return edits.continue_plan(design, fields)
        return edits.insert_step(design, fields, _row(design, self.after).id, self.before)


class AddAgent(Gesture):
    text: str
    """Its name."""
    saved: Agent | None = None
    """The agent from the Library that it copies."""

    @property
    def typed(self) -> str:
        return self.text

    def edit(self, design: Design) -> Design:
        return edits.add_agent(design, {**dict(self.saved or {}), "name": edits.unique_agent_name(design, self.text)})


class Move(Gesture):
    target: str
    to: str
    """The row whose place it takes."""

    def edit(self, design: Design) -> Design:
        ids = list(design.rows_by_id())
        start, end = (ids.index(_row(design, id_).id) for id_ in (self.target, self.to))
        return edits.move(design, self.target, end - start)


class Duplicate(Gesture):
    target: str

    def edit(self, design: Design) -> Design:
        return edits.duplicate(design, self.target)


class Delete(Gesture):
    target: str

    def edit(self, design: Design) -> Design:
        return edits.delete(design, self.target)


class Paste(Gesture):
    """Cells from a spreadsheet. They fill a table from one cell on, and add the rows that it lacks."""

    table: Literal["team", "plan"]
    target: str
    """The first row to fill. Empty to add them all."""
    columns: tuple[TextField | ListField, ...]
    """The table's columns from that cell on. A header among the pasted rows takes their place."""
    text: str

    @property
    def typed(self) -> str:
        return self.text

    def edit(self, design: Design) -> Design:
        pasted, ids = self._rows(), list(design.agents_by_id() if self.table == "team" else design.steps_by_id())
        first = ids.index(_row(design, self.target).id) if self.target else len(ids)
        pasted[len(ids) - first :] = [cells for cells in pasted[len(ids) - first :] if any(cells.values())]
        total = first + len(pasted)
        refuse_oversize(agents=total if self.table == "team" else 0, steps=total if self.table == "plan" else 0)
        for cells in pasted[len(ids) - first :]:
            add = AddAgent(text=cells.get("name", "")) if self.table == "team" else AddStep(text=cells.get("title", ""))
            design = add.edit(design)
            ids.append(design.agents[-1].id if self.table == "team" else design.result_step.id)
        lists, rows = list_fields(ROW_TYPES[self.table]), list(zip(ids[first:], pasted, strict=False))
        # The texts go in first, since a list may name a row by its pasted title.
        texts = [(id_, {name: cell for name, cell in cells.items() if name not in lists}) for id_, cells in rows]
        design = editing.change(texts)(design)
        known = {name: _names(design, name) for name in lists}
        named = [
            (id_, {name: _listed(cell, name, known[name]) for name, cell in cells.items() if name in lists})
            for id_, cells in rows
        ]
        return editing.change(named)(design)

    def _rows(self) -> list[dict[str, str]]:
        text = self.text.rstrip()
        try:
            lines = list(csv.reader(io.StringIO(text), "excel-tab", strict=True))
        except csv.Error:  # a spreadsheet leaves a cell's own quotation marks as they are
            lines = [line.split("\t") for line in text.splitlines()]
        specs = {name: spec for name, spec in field_specs(ROW_TYPES[self.table]).items() if name != "id"}
        headers = {column_name(written): name for name, spec in specs.items() for written in (name, spec.label)}
        columns: Sequence[str] = self.columns
        named = [headers.get(column_name(cell)) for cell in lines[0] if cell.strip()] if lines[1:] else []
        if all(named) and (named[1:] or named == [self.columns[0]]):
            columns = [headers.get(column_name(cell), "") for cell in lines.pop(0)]
        filled = {at for line in lines for at, cell in enumerate(line) if cell.strip()}
        if stray := [at for at in filled if at >= len(columns) or not columns[at]]:
            raise BadInput(
                f"The table has no place for {count(len(stray), 'pasted column')}. "
                "Paste further to the left, or copy a header row too."
            )
        return [{name: cell.strip() for name, cell in zip(columns, line, strict=False) if name} for line in lines]


GESTURES: dict[str, type[Gesture]] = {
    "set": SetText,
    "link": Link,
    "add_step": AddStep,
    "add_agent": AddAgent,
    "move": Move,
    "duplicate": Duplicate,
    "delete": Delete,
    "paste": Paste,
}


def _row(design: Design, id_: str) -> Agent | Step:
    if row := design.rows_by_id().get(id_):
        return row
    raise BadInput("That agent or step is no longer in the design. Undo may bring it back.")


def _names(design: Design, field: str) -> dict[str, str]:
    """What a list's entries may be called in a cell, folded, each with the value that is stored."""
    if field == "needs":
        numbered = enumerate(design.steps, 1)
        names = {name: step.id for number, step in numbered for name in (str(number), f"#{number}", fold(step.id))}
        return names | {fold(step.label): step.id for step in design.steps}
    if field == "agents":
        return {fold(agent.label): agent.id for agent in design.agents}
    return {fold(item.name): item.name for item in design.attachments if field == "attachments"}


def _listed(cell: str, field: str, known: Mapping[str, str]) -> tuple[str, ...]:
    return resolve_names(split_names(cell, known), known, fold_rest=field == "tools")
