"""Telling whether a finding has been raised before. Observers change a finding's words and its kind freely."""

import re
from collections.abc import Iterable, Sequence

from ..design.model import Design
from ..text import fold
from .findings import Finding

SAME, ALIKE, RELATED = 0.85, 0.6, 0.25
"""How much of their words two texts share, from 0 to 1."""
STEM_LETTERS = 5
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
"""Chinese and Japanese have no spaces, so each of their characters counts as a word."""
NEGATED_DEMAND = re.compile(r"\b(?:must|should|may)(?: not|n't| never)\b", re.I)
FILLER = """
a about add agent agents all also an and any are as at be been but by can design do does enough for from give given
gives has have how in include is it its lack lacks make mention missing more must name named names need needs no nobody
not of on or plan s said say says should so specified specifies specify state stated states step steps still t task team
that the their there they this to too very what which who will with
"""
"""Words that any finding may have, whatever it is about."""


def without_repeats(found: Iterable[Finding], earlier: Sequence[Finding], design: Design) -> list[Finding]:
    """Drop what is said again in the same words. What only seems to repeat an override is held back, but kept."""
    known = [finding for finding in earlier if finding.state in ("overridden", "accepted", "held_back")]
    kept: list[Finding] = []
    for finding in found:
        if not any(is_same(finding, other, design) for other in (*known, *kept)):
            is_repeat = any(repeats(finding, other, earlier, design) for other in known if other.state == "overridden")
            kept.append(finding.but(state="held_back") if is_repeat else finding)
    return kept


def is_same(finding: Finding, other: Finding, design: Design) -> bool:
    is_other_role = finding.role and other.role and fold(finding.role) != fold(other.role)
    if finding.target != other.target or is_other_role:
        return False
    # In a long sentence, the one word that differs may be all that it is about.
    problem, suggestion = _likeness(finding, other, design)
    is_negated = [bool(NEGATED_DEMAND.search(one.wording[0])) for one in (finding, other)]
    return is_negated[0] == is_negated[1] and (problem == 1 or (problem >= SAME and suggestion >= SAME))


def repeats(finding: Finding, overridden: Finding, all_findings: Sequence[Finding], design: Design) -> bool:
    """The more that two findings agree in kind and row, the fewer words they must share."""
    if is_same(finding, overridden, design):
        return True
    # What an observer raised side by side are different findings, however alike they read.
    siblings = (one for one in all_findings if one.round == overridden.round and one.id != overridden.id)
    if any(one.state != "overridden" and is_same(finding, one, design) for one in siblings):
        return False
    problem, suggestion = _likeness(finding, overridden, design)
    if (finding.kind, finding.target, fold(finding.role)) == (
        overridden.kind,
        overridden.target,
        fold(overridden.role),
    ):
        return bool(finding.role) or problem >= RELATED or suggestion >= ALIKE
    rows = {one.target for one in (finding, overridden) if one.target and one.has_row_in(design)}
    return len(rows) < 2 and problem >= ALIKE


def _likeness(finding: Finding, other: Finding, design: Design) -> tuple[float, float]:
    """Of their problems and of their suggestions, in whichever of their wordings are closest."""
    ignored = _stems(design.label(finding.target))
    ours, theirs = ((one.wording, one.first_wording or one.wording) for one in (finding, other))
    problem, suggestion = (max(_shared(a[at], b[at], ignored) for a in ours for b in theirs) for at in (0, 1))
    return problem, suggestion


def _shared(one: str, other: str, ignored: set[str]) -> float:
    ours, theirs = (_stems(text) - ignored or set(WORD.findall(fold(text))) for text in (one, other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 0


def _stems(text: str) -> set[str]:
    return {word[:STEM_LETTERS] for word in set(WORD.findall(fold(text))).difference(FILLER.split())}
