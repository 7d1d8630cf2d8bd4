"""Findings (criticisms of a design by an observer or the user): their states, evidence and deduplication."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Literal, Self

from ..design import edits
from ..design.diff import Change
from ..design.model import Design
from ..reserved import is_reserved
from ..text.relevance import terms
from ..text.strings import count, fold
from ..values import Value

EFFECTS = ("fixes", "improves", "worsens", "breaks")
ObserverName = Literal["Agent Observer", "Plan Observer", "You", "Improvement"]
State = Literal["open", "accepted", "overridden", "applied", "unapplied", "lapsed", "held_back"]
"""- `unapplied`: the Planner was given it, and the design did not change for it.
- `lapsed`: its observer reviewed again while it was open, its row was deleted, or its version was undone.
- `held_back`: it seems to repeat an overridden finding in other words.
"""
PENDING: tuple[State, ...] = ("open", "accepted", "unapplied")

KINDS = {
    "missing_role": "Missing role",
    "redundant": "Redundant role",
    "incomplete": "Not fully specified",
    "unfit": "Does not fit the task",
    "gap": "Part of the task is left undone",
    "unclear": "Unclear",
    "inconsistent": "Inconsistent",
    "wrong_agent": "Wrong agent",
    "unchecked": "A limit has no check",
    "own": "Your finding",
    "tested": "Tried on your cases",
}
ALIKE_OVERLAP, RELATED_OVERLAP = 0.55, 0.25
"""Thresholds for the word overlap of two texts, from 0 to 1."""


class FieldEdit(Value):
    target: str
    field: str
    before: str
    after: str


class CaseChange(Value):
    title: str
    before: float
    after: float
    """This and `before` are scores, in percent."""
    run_before: str
    run_after: str

    @property
    def effect(self) -> str:
        if self.after > self.before:
            return "fixes" if self.after == 100 else "improves"
        return "breaks" if self.before == 100 else "worsens"


class Evidence(Value):
    improvement: str
    """The id of the improvement job that found the change."""
    edits: tuple[FieldEdit, ...]
    changes: tuple[Change, ...]
    """The same edits, for display."""
    cases: int
    """The number of cases that the search used."""
    moved: tuple[CaseChange, ...]
    follows_others: bool = False
    """Whether the change was tested on top of the same improvement's earlier findings."""

    @property
    def summary(self) -> str:
        """Such as "Fixes 4 cases, breaks 1"."""
        effects = Counter(one.effect for one in self.moved)
        (first, number), *others = ((name, effects[name]) for name in EFFECTS if effects[name] or name == "breaks")
        rest = (f"{name} {times or 'none'}" for name, times in others)
        return ", ".join([f"{first.capitalize()} {count(number, 'case')}", *rest])

    def applied(self, design: Design, side: Literal["before", "after"]) -> Design:
        for edit in self.edits:
            design = edits.change(design, edit.target, {edit.field: getattr(edit, side)})
        return design


class StateRecord(Value):
    """A finding's last state while this version of the design was the latest."""

    version: int
    state: State
    changes: tuple[Change, ...] = ()


class Finding(Value):
    observer: ObserverName
    kind: str
    target: str = ""
    """The id of an agent or a step. Empty for the whole design, and for a role that is missing."""
    role: str = ""
    problem: str
    suggestion: str = ""
    first_wording: tuple[str, str] | None = None
    """The observer's original problem and suggestion, if the user has reworded them."""
    state: State = "open"
    changes: tuple[Change, ...] = ()
    """What the Planner changed for it."""
    history: tuple[StateRecord, ...] = ()
    reason: str = ""
    """Why the user overrode it."""
    id: int = 0
    round: int = 0

    @property
    def kind_label(self) -> str:
        return KINDS[self.kind]

    @property
    def table(self) -> Literal["team", "plan"]:
        return "team" if is_reserved(self.target) or self.observer == "Agent Observer" else "plan"

    @property
    def is_pending(self) -> bool:
        return self.state in PENDING

    @property
    def wording(self) -> tuple[str, str]:
        return self.problem, self.suggestion

    def has_row_in(self, design: Design) -> bool:
        rows = design.agents if is_reserved(self.target) else design.steps
        return not self.target or any(row.id == self.target for row in rows)

    def recorded_at(self, version: int) -> Self:
        """A copy with the current state recorded in `history` for this version."""
        earlier = (record for record in self.history if record.version < version)
        return self.but(history=(*earlier, StateRecord(version=version, state=self.state, changes=self.changes)))

    def reverted_to(self, version: int, raised_on: int) -> Self:
        """The finding after an undo or restore to `version`. The user's later decisions are kept."""
        then = next((record for record in reversed(self.history) if record.version <= version), None)
        if self.state == "overridden":
            return self
        if then and (then.state == "applied" or (then.state, self.state) == ("lapsed", "open")):
            return self.but(state=then.state, changes=then.changes)
        if raised_on > version and self.observer not in ("You", "Improvement"):
            return self.but(state="lapsed", changes=())
        if self.state in ("open", "accepted", "held_back"):
            return self
        first: State = "accepted" if self.observer == "You" else "open"
        return self.but(state=then.state if then and then.state != "overridden" else first, changes=())


class TriedChange(Finding):
    """A change that an improvement tested on the user's cases. Accepting it applies it without the Planner."""

    evidence: Evidence


def without_repeats(found: Iterable[Finding], earlier: Sequence[Finding], design: Design) -> list[Finding]:
    """Drop duplicate findings. One that only resembles an overridden finding is kept, as `held_back`.

    Findings are compared by word overlap, because observers freely change their wording and kind.
    """
    known = [finding for finding in earlier if finding.state in ("overridden", "accepted", "held_back")]
    kept: list[Finding] = []
    for finding in found:
        if not any(is_same(finding, other) for other in (*known, *kept)):
            is_repeat = any(repeats(finding, other, earlier, design) for other in known if other.state == "overridden")
            kept.append(finding.but(state="held_back") if is_repeat else finding)
    return kept


def is_same(finding: Finding, other: Finding) -> bool:
    is_other_role = finding.role and other.role and fold(finding.role) != fold(other.role)
    if finding.target != other.target or is_other_role:
        return False
    # In a long sentence, the one word that differs may be all that it is about, or may negate it.
    ours, theirs = ({_words(problem) for problem, _ in _wordings(one)} for one in (finding, other))
    return bool(ours & theirs)


def repeats(finding: Finding, overridden: Finding, all_findings: Sequence[Finding], design: Design) -> bool:
    """Whether `finding` rewords an overridden one. Less overlap is needed if their kind and row agree."""
    if is_same(finding, overridden):
        return True
    # Findings raised in the same round are distinct, however similar their wording.
    siblings = (one for one in all_findings if one.round == overridden.round and one.id != overridden.id)
    if any(one.state != "overridden" and is_same(finding, one) for one in siblings):
        return False
    problem, suggestion = _similarity(finding, overridden, design)
    if (finding.kind, finding.target, fold(finding.role)) == (
        overridden.kind,
        overridden.target,
        fold(overridden.role),
    ):
        return bool(finding.role) or problem >= RELATED_OVERLAP or suggestion >= ALIKE_OVERLAP
    rows = {one.target for one in (finding, overridden) if one.target and one.has_row_in(design)}
    return len(rows) < 2 and problem >= ALIKE_OVERLAP


def _similarity(finding: Finding, other: Finding, design: Design) -> tuple[float, float]:
    """The word overlap of the two problems and of the two suggestions, using the closest wordings."""
    ignored, pairs = terms(design.label(finding.target)), list(product(_wordings(finding), _wordings(other)))
    problem, suggestion = (max(_word_overlap(a[at], b[at], ignored) for a, b in pairs) for at in (0, 1))
    return problem, suggestion


def _wordings(finding: Finding) -> tuple[tuple[str, str], ...]:
    return finding.wording, finding.first_wording or finding.wording


def _word_overlap(one: str, other: str, ignored: set[str]) -> float:
    ours, theirs = (terms(text) - ignored or set(_words(text)) for text in (one, other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 0


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", fold(text)))
