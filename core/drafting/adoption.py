"""Merges the Planner's redraft into the current design, which the user may have edited meanwhile."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..design.diff import Change, diff
from ..design.merge import Pin, merge, newly_invalid_rows
from ..design.model import Design, Step
from ..design.repairs import connect_dangling_steps
from .findings import Finding
from .scope import changes_for
from .stages import Redraft


@dataclass(frozen=True)
class Adoption:
    design: Design
    """The merged design, with all of the user's edits kept."""
    over_edits: Design
    """The alternative in which the Planner's changes overwrite the user's edits. Only the user can choose it."""
    findings: list[Finding]
    """The findings that the redraft addresses, in their current state."""

    @property
    def withheld(self) -> list[Change]:
        return [change for change in diff(self.design, self.over_edits) if not change.is_reordering]


def adoption(
    base: Design,
    redraft: Redraft,
    asked: Sequence[Finding],
    now: Design,
    pins: frozenset[Pin],
    found: Sequence[Finding],
) -> Adoption:
    """`base` and `asked` are the design and findings the Planner saw; `now`, `pins` and `found` are current."""
    current = {finding.id: finding for finding in found}
    standing = [current[finding.id] for finding in asked if _still_applies(finding, current[finding.id])]
    planned = _drop_withdrawn(standing, asked, base, redraft.design)
    design = _connect(merge(base, planned, now, pins - redraft.released), planned, base, now)
    task = planned.task
    if task.startswith(base.task):  # at most the user's answers were appended: add them to an edited task too
        task = now.task + task.removeprefix(base.task)
        design = design.but(task=task)
    if base.steps and newly_invalid_rows(design, now, planned):  # such as a new step whose agent the user has deleted
        design = now
    return Adoption(
        design,
        _connect(merge(base, design, planned), design, base, now).but(task=design.task if design is now else task),
        standing,
    )


def findings_after_revision(adopted: Adoption, old: Design, new: Design) -> list[Finding]:
    """Update the findings for the change from `old` to `new`. One is `applied` only if changes are attributed to it."""
    shares = changes_for(adopted.findings, diff(old, new), old, new)
    lacking = {change.target for change in diff(new, adopted.over_edits)}

    def after(finding: Finding) -> Finding:
        changes = (*finding.changes, *shares[finding.id])
        if finding.target in lacking - {change.target for change in changes} - {""}:
            changes = ()  # changes to other rows don't count while those to its own row are withheld
        return finding.but(state="applied" if changes else "unapplied", changes=changes)

    return list(map(after, adopted.findings))


def _still_applies(asked: Finding, now: Finding) -> bool:
    """Whether the user has not overridden, reopened or reworded the finding since the Planner saw it."""
    return now.wording == asked.wording and now.state in (asked.state, "accepted", "applied", "unapplied")


def _drop_withdrawn(standing: Sequence[Finding], asked: Sequence[Finding], base: Design, planned: Design) -> Design:
    """The Planner's design without its changes for findings that are no longer in `standing`."""
    if len(standing) == len(asked):
        return planned
    changes = diff(base, planned)
    shares = changes_for(asked, changes, base, planned)
    wanted = {change for finding in standing for change in shares[finding.id]}
    return merge(base, planned, base, {(change.target, change.field) for change in changes if change not in wanted})


def _connect(merged: Design, side: Design, base: Design, now: Design) -> Design:
    """Connect the rows that `side` added as it did, even in lists that the other side edited, which only grow."""
    added = _ids(merged) & _ids(side) - _ids(base)
    intended = side.steps_by_id()
    steps = [_with_references(step, intended.get(step.id, step), added) for step in merged.steps]
    old_steps = merged.steps_by_id().keys() - (added - _ids(now))
    return connect_dangling_steps(merged.but(steps=steps), now, spared=old_steps)[0]


def _with_references(step: Step, intended: Step, added: Collection[str]) -> Step:
    def joined(has: Sequence[str], wants: Sequence[str]) -> Sequence[str]:
        more = [id_ for id_ in wants if id_ in added and id_ not in has]
        return wants if more and {*has, *more} == set(wants) else [*has, *more]

    return step.but(agents=joined(step.agents, intended.agents), needs=joined(step.needs, intended.needs))


def _ids(design: Design) -> set[str]:
    return {*design.agents_by_id(), *design.steps_by_id()}
