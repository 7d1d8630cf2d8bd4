"""What changed between two designs, field by field and in words."""

from collections.abc import Iterator, Sequence

from ..values import Value
from .model import Agent, Design, Step
from .settings import Settings

PRESENCE = "presence"
"""Stands for a field in a change that adds or removes a whole row."""

FIELD_WORDS = {"needs": "input steps", "inputs": "what it takes from them", "expected_output": "expected output"}


class Change(Value):
    target: str
    field: str
    summary: str
    before: str = ""
    after: str = ""


def diff(old: Design, new: Design) -> list[Change]:
    return [
        *_whole(old, new),
        *_rows("agent", old, new, old.agents, new.agents),
        *_rows("step", old, new, old.steps, new.steps),
    ]


def _whole(old: Design, new: Design) -> Iterator[Change]:
    if old.task != new.task:
        yield Change(target="", field="task", summary="Changed the task", before=old.task, after=new.task)
    if old.attachments != new.attachments:
        before, after = (", ".join(item.name for item in design.attachments) for design in (old, new))
        yield Change(target="", field="attachments", summary="Changed the attachments", before=before, after=after)
    for name, field in Settings.model_fields.items():
        before, after = str(getattr(old.settings, name)), str(getattr(new.settings, name))
        if before != after:
            yield Change(target="", field=name, summary=f"Changed '{field.title}'", before=before, after=after)


def _rows(
    noun: str, old: Design, new: Design, old_rows: Sequence[Agent | Step], new_rows: Sequence[Agent | Step]
) -> Iterator[Change]:
    was, now = {row.id: row for row in old_rows}, {row.id: row for row in new_rows}
    for id_, row in now.items():
        if id_ not in was:
            yield Change(target=id_, field=PRESENCE, summary=f"Added the {noun} '{row.label}'", after=_all(new, row))
        elif row != was[id_]:
            for field, value in row:
                if value != getattr(was[id_], field):
                    yield Change(
                        target=id_,
                        field=field,
                        summary=f"Changed the {noun} '{row.label}': {FIELD_WORDS.get(field, field)}",
                        before=_shown(old, field, getattr(was[id_], field)),
                        after=_shown(new, field, value),
                    )
    for id_, row in was.items():
        if id_ not in now:
            yield Change(target=id_, field=PRESENCE, summary=f"Removed the {noun} '{row.label}'", before=_all(old, row))
    kept_before, kept_after = [id_ for id_ in was if id_ in now], [id_ for id_ in now if id_ in was]
    if kept_before != kept_after:
        yield Change(
            target="",
            field=f"{noun} order",
            summary=f"Reordered the {noun}s",
            before=", ".join(was[id_].label for id_ in kept_before),
            after=", ".join(now[id_].label for id_ in kept_after),
        )


def _shown(design: Design, field: str, value: str | tuple[str, ...] | None) -> str:
    if field == "attachments" and not value:
        return "all attachments"
    if isinstance(value, tuple):
        return ", ".join(map(design.label, value) if field in ("agents", "needs") else value)
    return value or ""


def _all(design: Design, row: Agent | Step) -> str:
    return "\n".join(
        f"{FIELD_WORDS.get(field, field).capitalize()}: {_shown(design, field, value)}"
        for field, value in row
        if value and field not in ("id", "name", "title")
    )
