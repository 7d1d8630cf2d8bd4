"""Compares two designs field by field, and describes each change."""

from collections.abc import Iterator, Mapping, Sequence

from ..values import Value
from .fields import FieldSpec, field_specs
from .model import Agent, Attachment, Design, Parameter, Step
from .settings import Settings
from .step_fields import format_field_value

PRESENCE = "presence"
"""The `field` of a change that adds or removes a whole row."""
ORDER = "order"
"""The suffix of `field` in a change that only reorders agents, steps or attachments."""


class Change(Value):
    target: str
    field: str
    summary: str
    before: str = ""
    after: str = ""

    @property
    def is_whole_row(self) -> bool:
        """Whether the change adds or removes an agent or a step."""
        return self.field == PRESENCE

    @property
    def is_reordering(self) -> bool:
        return not self.target and self.field.endswith(ORDER)


def attachment_field(name: str) -> str:
    """Each attachment is a field of the design, so that changes to different ones merge."""
    return f"attachment '{name}'"


def parameter_field(name: str) -> str:
    return f"parameter '{name}'"


def diff(old: Design, new: Design) -> list[Change]:
    return [
        *_design_changes(old, new),
        *_attachment_changes(old, new),
        *_row_changes("agent", old, new, old.agents, new.agents),
        *_row_changes("step", old, new, old.steps, new.steps),
    ]


def _design_changes(old: Design, new: Design) -> Iterator[Change]:
    if old.task != new.task:
        yield Change(target="", field="task", summary="Changed the task", before=old.task, after=new.task)
    was, now = ({one.name: one for one in design.parameters} for design in (old, new))
    for name in was | now:
        if was.get(name) != now.get(name):
            verb = "Added" if name not in was else "Changed" if name in now else "Removed"
            before, after = (_parameter_text(side.get(name)) for side in (was, now))
            summary = f"{verb} the parameter '{name}'"
            yield Change(target="", field=parameter_field(name), summary=summary, before=before, after=after)
    for name, field in Settings.model_fields.items():
        before, after = (_setting_text(getattr(design.settings, name)) for design in (old, new))
        if before != after:
            yield Change(target="", field=name, summary=f"Changed '{field.title}'", before=before, after=after)


def _attachment_changes(old: Design, new: Design) -> Iterator[Change]:
    was, now = ({item.name: item for item in design.attachments} for design in (old, new))
    for name in was | now:
        if was.get(name) != now.get(name):
            is_same_file = name in was and name in now and was[name].original == now[name].original
            verb = (
                "Changed" if is_same_file else "Added" if name not in was else "Replaced" if name in now else "Removed"
            )
            before, after = (_role(side[name]) if is_same_file else "" for side in (was, now))
            summary = f"{verb} the attachment '{name}'"
            yield Change(target="", field=attachment_field(name), summary=summary, before=before, after=after)
    if old.patterns != new.patterns:
        before, after = (", ".join(design.patterns) for design in (old, new))
        yield Change(
            target="", field="patterns", summary="Changed the material that it takes", before=before, after=after
        )
    yield from _reordering("attachment", {name: name for name in was}, {name: name for name in now})


def _role(item: Attachment) -> str:
    return "A reference" if item.is_reference else f"Material{f' in the group {item.group}' if item.group else ''}"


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
    yield from _reordering(noun, *({row.id: row.label for row in rows} for rows in (old_rows, new_rows)))


def _reordering(noun: str, was: Mapping[str, str], now: Mapping[str, str]) -> Iterator[Change]:
    """`was` and `now` give the label of each id."""
    kept_before, kept_after = [id_ for id_ in was if id_ in now], [id_ for id_ in now if id_ in was]
    if kept_before != kept_after:
        yield Change(
            target="",
            field=f"{noun} {ORDER}",
            summary=f"Reordered the {noun}s",
            before=", ".join(was[id_] for id_ in kept_before),
            after=", ".join(now[id_] for id_ in kept_after),
        )


def _parameter_text(parameter: Parameter | None) -> str:
    return "\n".join(f"{name.capitalize()}: {text}" for name, text in parameter or () if text and name != "name")


def _setting_text(value: object) -> str:
    return "From the model" if value is None else str(value)


def _value_text(design: Design, spec: FieldSpec, value: object) -> str:
    if isinstance(value, tuple):
        entries = (
            ": ".join(map(format_field_value, entry)) if isinstance(entry, tuple) else str(entry) for entry in value
        )
        value = ("\n" if spec.is_prose else ", ").join(map(design.label, entries) if spec.holds_ids else entries)
    return ("" if value is None else str(value)) or spec.when_empty


def _row_text(design: Design, row: Agent | Step) -> str:
    """The row's non-default fields, except its id, name and title, which the summary covers."""
    return "\n".join(
        f"{spec.label}: {_value_text(design, spec, getattr(row, field))}"
        for field, spec in field_specs(type(row)).items()
        if field not in ("id", "name", "title") and getattr(row, field) != type(row).model_fields[field].default
    )
