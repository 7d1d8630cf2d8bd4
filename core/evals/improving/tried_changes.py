"""From the way to the best team, to findings that the person can accept one by one."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from ...design.diff import diff
from ...design.model import Design
from ...drafting.findings import CaseChange, Evidence, FieldEdit, TriedChange
from ..scoring.scores import Row
from .candidates import Candidate, places, text_at, with_texts

RowsOf = Callable[[Candidate], Sequence[Row]]


def findings_for(improvement: str, team: Design, lineage: Sequence[Candidate], rows_of: RowsOf) -> list[TriedChange]:
    """Each sets two teams that were run against each other, so its figures are measured, and no sum of others."""
    cuts = _cuts(lineage, [sum(row.score or 0 for row in rows_of(one)) for one in lineage])
    return [_finding(improvement, team, lineage[start : end + 1], rows_of) for start, end in pairwise(cuts)]


def _cuts(lineage: Sequence[Candidate], totals: Sequence[float]) -> list[int]:
    """Changes to one text belong to one finding, and a change that did not help alone goes with the next."""
    touched = [_differing(older, newer) for older, newer in pairwise(lineage)]
    cuts = [0]
    for at in range(1, len(lineage)):
        is_apart = set().union(*touched[:at]).isdisjoint(set().union(*touched[at:]))
        if is_apart and totals[at] > totals[cuts[-1]]:
            cuts.append(at)
    return cuts


def _differing(older: Candidate, newer: Candidate) -> set[str]:
    return {name for name, _ in older.changed.items() ^ newer.changed.items()}


def _finding(improvement: str, team: Design, stretch: Sequence[Candidate], rows_of: RowsOf) -> TriedChange:
    first, last = stretch[0], stretch[-1]
    old, new = with_texts(team, first.changed), with_texts(team, last.changed)
    edits = [
        FieldEdit(target=target, field=field, before=text_at(old, target, field), after=text_at(new, target, field))
        for name, (target, field) in places(team).items()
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
    problem = " ".join(dict.fromkeys(one.problem for one in stretch[1:]))
    return TriedChange(
        observer="Improvement", kind="tested", target=edits[0].target, problem=problem, evidence=evidence
    )
