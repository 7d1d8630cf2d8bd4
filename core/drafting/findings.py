"""A criticism of a design, by an observer or the person, and the states that it goes through."""

from typing import Literal, Self

from ..design.diff import Change
from ..design.model import Design
from ..reserved import is_reserved
from ..values import Value
from .evidence import Evidence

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
    """The observer's own problem and suggestion, once the person has reworded them."""
    state: State = "open"
    changes: tuple[Change, ...] = ()
    """What the Planner changed for it."""
    history: tuple[StateRecord, ...] = ()
    reason: str = ""
    """Why the person overrode it."""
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
        """With its state entered in its history."""
        earlier = (record for record in self.history if record.version < version)
        return self.but(history=(*earlier, StateRecord(version=version, state=self.state, changes=self.changes)))

    def taken_back_to(self, version: int, raised_on: int) -> Self:
        """As an undo or a restore of that version leaves it. What the person has decided since still stands."""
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
    """A change that an improvement tried on the person's cases.

    It is accepted or overridden like a criticism, but accepting it makes that very change, without the Planner.
    """

    evidence: Evidence
