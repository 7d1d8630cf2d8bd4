"""What speaks for a change that was tried on the person's cases."""

from collections import Counter
from typing import Literal

from ..design import edits
from ..design.diff import Change
from ..design.model import Design
from ..text import count
from ..values import Value

EFFECTS = ("fixes", "improves", "worsens", "breaks")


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
    """The id of the job that found it."""
    edits: tuple[FieldEdit, ...]
    changes: tuple[Change, ...]
    """The same edits, in words."""
    cases: int
    """How many the search used."""
    moved: tuple[CaseChange, ...]
    follows_others: bool = False
    """It was tried on top of the earlier findings of its improvement."""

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
