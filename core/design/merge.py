"""Three-way merge of designs. Fields that the user edited are pinned: the other side cannot overwrite them."""

from collections.abc import Collection, Sequence
from typing import Any

from .diff import ORDER, PRESENCE, Change, attachment_field, diff, parameter_field
from .edits import Row, change
from .model import Agent, Attachment, Design, Parameter, Step
from .rules import errors

Pin = tuple[str, str]
"""The id of an agent or step (empty for the design itself), and one of its fields."""


def changed_fields(old: Design, new: Design) -> frozenset[Pin]:
    """The fields in which two designs differ, including every non-empty field of an added row."""
    pins = {(one.target, one.field) for one in diff(old, new)}
    rows: tuple[Agent | Step, ...] = (*new.agents, *new.steps)
    for row in rows:
        if (row.id, PRESENCE) in pins:
            pins.update((row.id, field) for field, value in row if value and field != "id")
    return frozenset(pins)


def conflicting_changes(base: Design, theirs: Design, mine: Design, merged: Design) -> list[Change]:
    """The changes in `theirs` that conflict with `mine`. All of them, if the merge makes a row invalid."""
    lost = {target for side in (theirs, mine) for target, _ in _overwritten(base, side, merged)}
    changes = diff(base, theirs)
    if not lost and not newly_invalid_rows(merged, theirs, mine):
        return []
    return [one for one in changes if one.target in lost] or changes


def with_their_checks(base: Design, theirs: Design, mine: Design) -> tuple[Design, Design]:
    """`base` and `mine`, both with the checks that only `theirs` changed, so that different checks do not conflict."""
    was, now, ours = (design.steps_by_id() for design in (base, theirs, mine))
    for id_ in was.keys() & now.keys() & ours.keys():
        old, new, own = (dict(side[id_].checks) for side in (was, now, ours))
        if own != old and (taken := {name: new[name] for name in old if own[name] == old[name] != new[name]}):
            base, mine = change(base, id_, {"checks": old | taken}), change(mine, id_, {"checks": own | taken})
    return base, mine


def newly_invalid_rows(merged: Design, *sides: Design) -> set[str]:
    """The ids of rows that are valid on every side but not once merged, e.g. when two new inputs form a cycle."""
    tools = {tool for agent in merged.agents for tool in agent.tools}
    before = {problem.target for side in sides for problem in errors(side, tools)}
    return {problem.target for problem in errors(merged, tools)} - before


def merge(base: Design, theirs: Design, mine: Design, pins: Collection[Pin] = ()) -> Design:
    """Apply the changes from `base` to `theirs` onto `mine`, except in fields that are pinned or `mine` changed."""
    pinned = changed_fields(base, mine) | set(pins)
    steps = _merged_rows(
        base.steps, theirs.steps, mine.steps, pinned, "step", _pinned_references(mine, pinned, "needs")
    )
    agents = _merged_rows(
        base.agents, theirs.agents, mine.agents, pinned, "agent", {a for s in steps for a in s.agents}
    )
    gone = {*base.agents_by_id(), *base.steps_by_id(), *theirs.agents_by_id(), *theirs.steps_by_id()}
    gone -= {agent.id for agent in agents} | {step.id for step in steps}
    attachments = _merged_attachments(theirs, mine, pinned)
    detached = {item.name for item in mine.attachments + theirs.attachments} - {item.name for item in attachments}
    return Design(
        task=mine.task if ("", "task") in pinned else theirs.task,
        attachments=attachments,
        patterns=mine.patterns if ("", "patterns") in pinned else theirs.patterns,
        parameters=_merged_parameters(theirs, mine, pinned),
        settings=mine.settings.but(**_their_changes("", base.settings, theirs.settings, pinned)),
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


def _overwritten(base: Design, side: Design, merged: Design) -> set[Pin]:
    differing = changed_fields(side, merged)
    return {pin for pin in changed_fields(base, side) if pin in differing or (pin[0], PRESENCE) in differing}


def _merged_attachments(theirs: Design, mine: Design, pinned: Collection[Pin]) -> tuple[Attachment, ...]:
    others, ours = ({item.name: item for item in design.attachments} for design in (theirs, mine))
    named = _pinned_references(mine, pinned, "attachments")
    lead, follow = (ours, others) if ("", f"attachment {ORDER}") in pinned else (others, ours)
    chosen = (
        ours.get(name) if ("", attachment_field(name)) in pinned or name in named - others.keys() else others.get(name)
        for name in _interleaved(list(lead), list(follow))
    )
    return tuple(filter(None, chosen))


def _merged_parameters(theirs: Design, mine: Design, pinned: Collection[Pin]) -> tuple[Parameter, ...]:
    others, ours = ({one.name: one for one in design.parameters} for design in (theirs, mine))
    chosen = ((ours if ("", parameter_field(name)) in pinned else others).get(name) for name in ours | others)
    return tuple(filter(None, chosen))


def _pinned_references(design: Design, pinned: Collection[Pin], field: str) -> set[str]:
    return {id_ for step in design.steps if (step.id, field) in pinned for id_ in getattr(step, field)}


def _their_changes(target: str, base: Any, theirs: Any, pinned: Collection[Pin]) -> dict[str, object]:
    return {field: value for field, value in theirs if value != getattr(base, field) and (target, field) not in pinned}


def _merged_rows(
    base: Sequence[Row],
    theirs: Sequence[Row],
    mine: Sequence[Row],
    pinned: Collection[Pin],
    noun: str,
    referenced: set[str],
) -> list[Row]:
    """`referenced`: ids of rows that are still in use, which `theirs` may not remove."""
    was, now = {row.id: row for row in base}, {row.id: row for row in theirs}
    edited = {target for target, _ in pinned} | referenced
    merged = {row.id: row for row in mine if row.id in now or row.id not in was or row.id in edited}
    for id_, row in now.items():
        if id_ in merged and id_ in was:
            merged[id_] = merged[id_].but(**_their_changes(id_, was[id_], row, pinned))
        elif id_ not in was and (id_, PRESENCE) not in pinned:
            merged[id_] = row
    lead, follow = (mine, theirs) if ("", f"{noun} {ORDER}") in pinned else (theirs, mine)
    return [merged[id_] for id_ in _interleaved([row.id for row in lead], [row.id for row in follow]) if id_ in merged]


def _interleaved(lead: list[str], follow: list[str]) -> list[str]:
    """The order of `lead`, with each id that only `follow` has placed before its successor there."""
    order, position = list(lead), len(lead)
    for id_ in reversed(follow):
        if id_ in lead:
            position = order.index(id_)
        else:
            order.insert(position, id_)
    return order
