"""What changed between two designs, field by field and in words."""

from collections.abc import Iterator, Sequence

from ..values import Value
from .fields import FieldSpec, field_specs
from .model import Agent, Design, Step
from .settings import Settings

PRESENCE = "presence"
"""Stands for a field in a change that adds or removes a whole row."""


class Change(Value):
    target: str
    field: str
    summary: str
    before: str = ""
    after: str = ""

    @property
    def is_whole_row(self) -> bool:
        """It adds or removes an agent or a step."""
        return self.field == PRESENCE


def diff(old: Design, new: Design) -> list[Change]:
    return [
        *_design_changes(old, new),
        *_row_changes("agent", old, new, old.agents, new.agents),
        *_row_changes("step", old, new, old.steps, new.steps),
    ]


def _design_changes(old: Design, new: Design) -> Iterator[Change]:
    if old.task != new.task:
        yield Change(target="", field="task", summary="Changed the task", before=old.task, after=new.task)
    if old.attachments != new.attachments:
        before, after = (", ".join(item.name for item in design.attachments) for design in (old, new))
        yield Change(target="", field="attachments", summary="Changed the attachments", before=before, after=after)
    for name, field in Settings.model_fields.items():
        before, after = (_setting_text(getattr(design.settings, name)) for design in (old, new))
        if before != after:
            yield Change(target="", field=name, summary=f"Changed '{field.title}'", before=before, after=after)


def _row_changes(
    noun: str, old: Design, new: Design, old_rows: Sequence[Agent | Step], new_rows: Sequence[Agent | Step]
) -> Iterator[Change]:
    was, now = {row.id: row for row in old_rows}, {row.id: row for row in new_rows}
    for id_, row in now.items():
        if id_ not in was:
            yield Change(
                target=id_, field=PRESENCE, summary=f"Added the {noun} '{row.label}'", after=_row_text(new, row)
            )
        elif row != was[id_]:
            for field, spec in field_specs(type(row)).items():
                before, after = getattr(was[id_], field), getattr(row, field)
                if before != after:
                    yield Change(
                        target=id_,
                        field=field,
                        summary=f"Changed the {noun} '{row.label}': {spec.label.lower()}",
                        before=_value_text(old, spec, before),
                        after=_value_text(new, spec, after),
                    )
    for id_, row in was.items():
        if id_ not in now:
            yield Change(
                target=id_, field=PRESENCE, summary=f"Removed the {noun} '{row.label}'", before=_row_text(old, row)
            )
    kept_before, kept_after = [id_ for id_ in was if id_ in now], [id_ for id_ in now if id_ in was]
    if kept_before != kept_after:
        yield Change(
            target="",
            field=f"{noun} order",
            summary=f"Reordered the {noun}s",
            before=", ".join(was[id_].label for id_ in kept_before),
            after=", ".join(now[id_].label for id_ in kept_after),
        )


def _setting_text(value: object) -> str:
    return "From the model" if value is None else str(value)


def _value_text(design: Design, spec: FieldSpec, value: object) -> str:
    if isinstance(value, tuple):
        value = ", ".join(map(design.label, value) if spec.holds_ids else value)
    return spec.when_empty if value in (None, "") else str(value)


def _row_text(design: Design, row: Agent | Step) -> str:
    """The fields that are filled in, but for those that name the row: the summary does that."""
    return "\n".join(
        f"{spec.label}: {_value_text(design, spec, getattr(row, field))}"
        for field, spec in field_specs(type(row)).items()
        if field not in ("id", "name", "title") and getattr(row, field) != type(row).model_fields[field].default
    )
