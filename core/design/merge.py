"""Three-way merge of designs, in which what the person edited is pinned."""

from collections.abc import Collection, Sequence
from typing import Any

from .diff import PRESENCE, diff
from .edits import Row
from .model import Agent, Design, Step

Pin = tuple[str, str]
"""The id of an agent or step (empty for the design itself), and one of its fields."""


def touched(old: Design, new: Design) -> frozenset[Pin]:
    """The fields in which two designs differ. Of an added row, that is every field that was filled in."""
    pins = {(change.target, change.field) for change in diff(old, new)}
    rows: tuple[Agent | Step, ...] = (*new.agents, *new.steps)
    for row in rows:
        if (row.id, PRESENCE) in pins:
            pins.update((row.id, field) for field, value in row if value and field != "id")
    return frozenset(pins)


def collisions(base: Design, theirs: Design, mine: Design) -> frozenset[Pin]:
    """The fields that both sides changed, and not to the same value; or that one changed in a row the other removed."""
    ours, others = touched(base, mine), touched(base, theirs)
    both = ours & others & touched(mine, theirs)
    lost = {pin for one, two in ((ours, others), (others, ours)) for pin in one if (pin[0], PRESENCE) in two - one}
    return both | lost


def merge(base: Design, theirs: Design, mine: Design, pins: Collection[Pin] = ()) -> Design:
    """Take what `theirs` changed since `base` into `mine`, but for fields that are pinned or that `mine` changed."""
    held = touched(base, mine) | set(pins)
    steps = _rows(base.steps, theirs.steps, mine.steps, held, "step order", spared=_named(mine, held, "needs"))
    agents = _rows(base.agents, theirs.agents, mine.agents, held, "agent order", {a for s in steps for a in s.agents})
    gone = {*base.agents_by_id(), *base.steps_by_id(), *theirs.agents_by_id(), *theirs.steps_by_id()}
    gone -= {agent.id for agent in agents} | {step.id for step in steps}
    attachments = mine.attachments if ("", "attachments") in held else theirs.attachments
    wanted = _named(mine, held, "attachments") - {item.name for item in attachments}
    attachments += tuple(item for item in mine.attachments if item.name in wanted)
    detached = {item.name for item in mine.attachments + theirs.attachments} - {item.name for item in attachments}
    return Design(
        task=mine.task if ("", "task") in held else theirs.task,
        attachments=attachments,
        settings=mine.settings.but(**_taken("", base.settings, theirs.settings, held)),
        agents=tuple(agents),
        steps=tuple(
            step.but(
                agents=[a for a in step.agents if a not in gone],
                needs=[n for n in step.needs if n not in gone],
                attachments=[name for name in step.attachments if name not in detached],
            )
            for step in steps
        ),
    )


def _named(design: Design, held: Collection[Pin], field: str) -> set[str]:
    return {id_ for step in design.steps if (step.id, field) in held for id_ in getattr(step, field)}


def _taken(target: str, base: Any, theirs: Any, held: Collection[Pin]) -> dict[str, object]:
    return {field: value for field, value in theirs if value != getattr(base, field) and (target, field) not in held}


def _rows(
    base: Sequence[Row], theirs: Sequence[Row], mine: Sequence[Row], held: Collection[Pin], order: str, spared: set[str]
) -> list[Row]:
    """`spared` are rows that something else still refers to, so that `theirs` may not remove them."""
    was, now = {row.id: row for row in base}, {row.id: row for row in theirs}
    edited = {target for target, _ in held} | spared
    merged = {row.id: row for row in mine if row.id in now or row.id not in was or row.id in edited}
    for id_, row in now.items():
        if id_ in merged and id_ in was:
            merged[id_] = merged[id_].but(**_taken(id_, was[id_], row, held))
        elif id_ not in was and (id_, PRESENCE) not in held:
            merged[id_] = row
    lead, follow = (mine, theirs) if ("", order) in held else (theirs, mine)
    return [merged[id_] for id_ in _woven([row.id for row in lead], [row.id for row in follow]) if id_ in merged]


def _woven(lead: list[str], follow: list[str]) -> list[str]:
    """The order of `lead`, with each id that only `follow` has placed before its successor there."""
    order, position = list(lead), len(lead)
    for id_ in reversed(follow):
        if id_ in lead:
            position = order.index(id_)
        else:
            order.insert(position, id_)
    return order
