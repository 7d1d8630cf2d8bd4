"""Turns the best candidate's lineage into findings that the user can accept one by one."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from ...design.diff import diff
from ...design.model import Design
from ...drafting.findings import CaseChange, Evidence, FieldEdit, TriedChange
from ..scoring.scores import Row
from .candidates import Candidate, editable_texts, text_at, with_texts

RowsOf = Callable[[Candidate], Sequence[Row]]


def findings_for(improvement: str, team: Design, lineage: Sequence[Candidate], rows_of: RowsOf) -> list[TriedChange]:
    """Each finding compares two teams that were both run, so its figures are measured, not summed."""
    splits = _split_points(lineage, [sum(row.score or 0 for row in rows_of(one)) for one in lineage])
    return [_finding(improvement, team, lineage[start : end + 1], rows_of) for start, end in pairwise(splits)]


def _split_points(lineage: Sequence[Candidate], totals: Sequence[float]) -> list[int]:
    """Where to split the lineage. Changes to one text stay together, and one that did not help joins the next."""
    touched = [_differing(older, newer) for older, newer in pairwise(lineage)]
    splits = [0]
    for index in range(1, len(lineage)):
        is_independent = set().union(*touched[:index]).isdisjoint(set().union(*touched[index:]))
        if is_independent and totals[index] > totals[splits[-1]]:
            splits.append(index)
    return splits


def _differing(older: Candidate, newer: Candidate) -> set[str]:
    return {name for name, _ in older.changed.items() ^ newer.changed.items()}


def _finding(improvement: str, team: Design, segment: Sequence[Candidate], rows_of: RowsOf) -> TriedChange:
    first, last = segment[0], segment[-1]
    old, new = with_texts(team, first.changed), with_texts(team, last.changed)
    edits = [
        FieldEdit(target=target, field=field, before=text_at(old, target, field), after=text_at(new, target, field))
        for name, (target, field) in editable_texts(team).items()
        if name in _differing(first, last)
    ]
    pairs = list(zip(rows_of(first), rows_of(last), strict=True))
    moved = [
        CaseChange(title=was.title, before=was.score or 0, after=now.score or 0, run_before=was.run, run_after=now.run)
        for was, now in pairs
        if was.score != now.score
    ]
    evidence = Evidence(
        improvement=improvement,
        edits=edits,
        changes=diff(old, new),
        cases=len(pairs),
        moved=moved,
        follows_others=bool(first.changed),
    )
    problem = " ".join(dict.fromkeys(one.problem for one in segment[1:]))
    return TriedChange(
        observer="Improvement", kind="tested", target=edits[0].target, problem=problem, evidence=evidence
    )
