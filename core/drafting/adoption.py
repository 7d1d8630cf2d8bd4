"""What the Planner's work makes of the design as it is now, which the person may have changed meanwhile."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..design.diff import Change, diff
from ..design.merge import Pin, broken, merge
from ..design.model import Design, Step
from ..design.repairs import gathered
from .findings import Finding
from .scope import changes_for
from .stages import Redraft


@dataclass(frozen=True)
class Adoption:
    design: Design
    """With every edit of the person's kept."""
    over_edits: Design
    """With the Planner's changes also where the person wrote. Only the person can choose this one."""
    findings: list[Finding]
    """Those that it answers, as they are now."""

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
    """The Planner was given `base` and the findings `asked`. The design is `now`, with its `pins` and those `found`."""
    current = {finding.id: finding for finding in found}
    standing = [current[finding.id] for finding in asked if _stands(finding, current[finding.id])]
    planned = _only_for(standing, asked, base, redraft.design)
    design = _wired(merge(base, planned, now, pins - redraft.released), planned, base, now)
    task = planned.task
    if task.startswith(base.task):  # it has at most added the person's answers, which join even an edited task
        task = now.task + task.removeprefix(base.task)
        design = design.but(task=task)
    if base.steps and broken(design, now, planned):  # such as a new step whose agent the person has deleted
        design = now
    return Adoption(
        design,
        _wired(merge(base, design, planned), design, base, now).but(task=design.task if design is now else task),
        standing,
    )


def answered(adopted: Adoption, old: Design, new: Design) -> list[Finding]:
    """The findings, once the design has gone from `old` to `new`. One is applied only if it has changes to show."""
    shares = changes_for(adopted.findings, diff(old, new), old, new)
    lacking = {change.target for change in diff(new, adopted.over_edits)}

    def after(finding: Finding) -> Finding:
        changes = (*finding.changes, *shares[finding.id])
        if finding.target in lacking - {change.target for change in changes} - {""}:
            changes = ()  # changes around its row are no answer while those in its row are withheld
        return finding.but(state="applied" if changes else "unapplied", changes=changes)

    return list(map(after, adopted.findings))


def _stands(asked: Finding, now: Finding) -> bool:
    """The person has not overridden, reopened or reworded it since the Planner was given it."""
    return now.wording == asked.wording and now.state in (asked.state, "accepted", "applied", "unapplied")


def _only_for(standing: Sequence[Finding], asked: Sequence[Finding], base: Design, planned: Design) -> Design:
    """The Planner's design without what it changed for findings that no longer stand."""
    if len(standing) == len(asked):
        return planned
    changes = diff(base, planned)
    shares = changes_for(asked, changes, base, planned)
    wanted = {change for finding in standing for change in shares[finding.id]}
    return merge(base, planned, base, {(change.target, change.field) for change in changes if change not in wanted})


def _wired(merged: Design, side: Design, base: Design, now: Design) -> Design:
    """Put the rows that `side` added to use as it did, even in lists that the other side edited, which only grow."""
    added = _ids(merged) & _ids(side) - _ids(base)
    meant = side.steps_by_id()
    steps = [_with_mentions(step, meant.get(step.id, step), added) for step in merged.steps]
    old_steps = merged.steps_by_id().keys() - (added - _ids(now))
    return gathered(merged.but(steps=steps), now, spared=old_steps)[0]


def _with_mentions(step: Step, meant: Step, added: Collection[str]) -> Step:
    def joined(has: Sequence[str], wants: Sequence[str]) -> Sequence[str]:
        more = [id_ for id_ in wants if id_ in added and id_ not in has]
        return wants if more and {*has, *more} == set(wants) else [*has, *more]

    return step.but(agents=joined(step.agents, meant.agents), needs=joined(step.needs, meant.needs))


def _ids(design: Design) -> set[str]:
    return {*design.agents_by_id(), *design.steps_by_id()}
