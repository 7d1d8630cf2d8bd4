"""What differs between a run and the one that it came from: attachments, rows and cells, the text and the files."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..design.model import Attachment, Design, Step
from ..design.step_fields import format_field_value
from ..execution.evidence.cells import Row
from .delivery import Delivery


@dataclass(frozen=True)
class RowChange:
    table: str
    row: str
    field: str
    """Empty where the whole row was added or removed."""
    before: str | None
    after: str | None


@dataclass(frozen=True)
class RunChanges:
    earlier: str
    """The other run's id."""
    attachments: dict[str, list[str]]
    rows: list[RowChange]
    text: tuple[str, str]
    files: dict[str, tuple[str | None, str | None]]
    """The blob before and after, by path."""

    def __bool__(self) -> bool:
        return bool(any(self.attachments.values()) or self.rows or self.files or self.text[0] != self.text[1])


def changed_attachments(old: Sequence[Attachment], new: Sequence[Attachment]) -> dict[str, list[str]]:
    was, now = ({item.name: item.original for item in side} for side in (old, new))
    return {
        "added": [name for name in now if name not in was],
        "changed": [name for name in now if was.get(name, now[name]) != now[name]],
        "removed": [name for name in was if name not in now],
    }


def run_changes(earlier: str, design: Design, old: Delivery, new: Delivery) -> RunChanges:
    tables = [step for step in design.steps if step.id in new.rows_by_step]
    is_table = design.only_answers(design.result_step)
    files = {path: (old.files.get(path), new.files.get(path)) for path in {**new.files, **old.files}}
    return RunChanges(
        earlier,
        changed_attachments(old.attachments, new.attachments),
        [one for step in tables for one in _rows(step, old.rows_by_step.get(step.id, ()), new.rows_by_step[step.id])],
        ("", "") if is_table else (old.result or "", new.result or ""),
        {path: blobs for path, blobs in files.items() if blobs[0] != blobs[1]},
    )


def _rows(step: Step, old: Sequence[Row], new: Sequence[Row]) -> Iterator[RowChange]:
    was, now = _by_name(step, old), _by_name(step, new)
    for name in {**now, **was}:
        if name in was and name in now:
            for field in {**now[name], **was[name]}:
                if (before := was[name].get(field)) != (after := now[name].get(field)):
                    yield RowChange(step.label, name, field, before, after)
        else:
            before, after = (_summary(side[name]) if name in side else None for side in (was, now))
            yield RowChange(step.label, name, "", before, after)


def _by_name(step: Step, rows: Sequence[Row]) -> dict[str, dict[str, str]]:
    """A row is known by its item and, where an item has several, by its first value."""
    named, seen = {}, Counter[str]()
    for row in rows:
        values = {name: format_field_value(row.value(name)) or "not stated" for name in {**row.cells, **row.values}}
        name = ": ".join(filter(None, (row.item, step.rows and values.get(step.fields[0].name)))) or step.label
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = values
    return named


def _summary(values: Mapping[str, str]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in values.items())
