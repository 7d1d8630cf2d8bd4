"""The scope of a finding or request: which pinned edits it may overwrite, and which changes address it."""

import re
from collections.abc import Collection, Sequence

from ..design.diff import Change
from ..design.fields import field_specs
from ..design.merge import Pin
from ..design.model import Agent, Design, Step
from ..text.strings import fold
from .findings import Finding

FIELD_OF_KIND = {"wrong_agent": "agents", "unchecked": "checks"}


def pins_released_by_findings(
    findings: Sequence[Finding], changes: Sequence[Change], pins: Collection[Pin]
) -> frozenset[Pin]:
    """The pins that findings release: the fields each names in its row, or else the only field changed there."""
    released: set[Pin] = set()
    for finding in findings:
        in_row = [change for change in changes if change.target and change.target == finding.target]
        if any(change.is_whole_row for change in in_row):
            released.update(pin for pin in pins if pin[0] == finding.target and finding.kind == "redundant")
        elif in_row:
            named = _fields_named(" ".join(finding.wording)) | {FIELD_OF_KIND.get(finding.kind, "")} - {""}
            only = {in_row[0].field} if len(in_row) == 1 else set()
            released.update((finding.target, field) for field in named or only)
    return frozenset(released.intersection(pins))


def pins_released_by_request(
    words: str, about: set[str], changes: Sequence[Change], pins: Collection[Pin]
) -> frozenset[Pin]:
    """The pins that a request releases: the fields it names, or else whole rows, as the user previews the result."""
    changed, named = {change.target for change in changes} - {""}, _fields_named(words)
    rows = changed if len(changed) == 1 else about
    removed = {change.target for change in changes if change.is_whole_row}
    return frozenset(
        (row, field) for row, field in pins if row in rows and (field in named or not named or row in removed)
    )


def changes_for(
    findings: Sequence[Finding], changes: Sequence[Change], old: Design, new: Design
) -> dict[int, list[Change]]:
    """Attribute a revision's changes to the findings that it addressed, by finding id.

    A finding gets the changes in its own rows, and those that connect new rows to them. Unclaimed changes go to the
    findings on the whole design or, if there are none, to the findings on a neighbouring row.
    """
    added = [agent for agent in new.agents if agent.id not in old.agents_by_id()]
    own = {finding.id: _own_rows(finding, findings, added) for finding in findings}
    unclaimed = {change.target for change in changes}.difference(*own.values())
    on_whole = [finding for finding in findings if not (finding.target or finding.role)]

    def rows_of(finding: Finding) -> set[str]:
        if finding in on_whole:
            return unclaimed
        near = _neighbours(own[finding.id], old, new)
        wiring = _neighbours(near.difference(old.steps_by_id(), old.agents_by_id()), old, new)
        return own[finding.id] | unclaimed & (wiring if on_whole else wiring | near)

    shares = {finding.id: rows_of(finding) for finding in findings}
    return {id_: [change for change in changes if change.target in rows] for id_, rows in shares.items()}


def _own_rows(finding: Finding, findings: Sequence[Finding], added: Sequence[Agent]) -> set[str]:
    """The finding's target. For a missing role: the new agents whose names match it, or else match no role."""
    if not finding.role:
        return {finding.target} - {""}

    def fit(role: str, agent: Agent) -> int:
        return len(set(fold(role).split()) & set(fold(agent.name).split()))

    best = {agent.id: max(fit(other.role, agent) for other in findings) for agent in added}
    named = {agent.id for agent in added if 0 < best[agent.id] == fit(finding.role, agent)}
    return named or {id_ for id_, words in best.items() if not words}


def _neighbours(rows: set[str], old: Design, new: Design) -> set[str]:
    """An agent's steps, a step's agents, and the steps that are newly wired to a step."""
    steps = (*old.steps, *new.steps)
    links = {(step.id, agent) for step in steps for agent in step.agents}
    before, after = ({(step.id, need) for step in design.steps for need in step.needs} for design in (old, new))
    return {id_ for link in links | (before ^ after) if rows.intersection(link) for id_ in link}


def _fields_named(words: str) -> set[str]:
    """The fields whose label occurs in `words`, except id, name and agents, which any sentence may mention."""
    labels = {name: fold(spec.label) for row in (Agent, Step) for name, spec in field_specs(row).items()}
    return {
        name
        for name, label in labels.items()
        if name not in ("id", "name", "agents")
        and re.search(rf"\b{re.escape(label.removesuffix('s'))}s?\b", fold(words))
    }
