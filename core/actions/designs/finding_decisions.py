"""Decisions on findings. Each applies to the finding as the user saw it, and is merged with the stored one."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Literal

from ...design.diff import Change
from ...drafting.findings import Evidence, Finding, State, TriedChange, repeats
from ...errors import BadInput, NotFound
from ...text.strings import one_line
from ..action_context import ActionContext
from .designs import Designs
from .editing import Clash, refuse_clash

DECIDED: dict[State, str] = {
    "open": "reopened",
    "accepted": "accepted",
    "overridden": "overridden",
    "applied": "applied",
    "held_back": "overridden in other words",
}
"""The states that result from a user's decision. Another decision replaces one only after confirmation."""


class Findings:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def decide(
        self,
        id_: str,
        seen: Finding,
        state: Literal["open", "accepted", "overridden"],
        reason: str = "",
        overwrite: Sequence[Change] = (),
    ) -> None:
        with self._store.transaction():
            now = self._stored(id_, seen)
            if now.state == "applied" and state == "accepted":
                return
            if isinstance(now, TriedChange) and state == "accepted":
                self._apply(id_, now, now.evidence, overwrite)
                return
            reason = reason.strip() or (now.reason if now.state == state else "")
            self._save(id_, seen, now, now.but(state=state, reason=reason), overwrite)

    def reword(self, id_: str, seen: Finding, problem: str, suggestion: str, overwrite: Sequence[Change] = ()) -> None:
        """Rewording a finding also accepts it."""
        words = {name: text for name, text in _wording(problem, suggestion).items() if text != getattr(seen, name)}
        with self._store.transaction():
            now = self._stored(id_, seen)
            decided = now.but(state="accepted", reason="", first_wording=now.first_wording or now.wording, **words)
            self._save(id_, seen, now, decided, overwrite)

    def accept_all(self, id_: str, seen: Iterable[Finding]) -> None:
        """Accepts the `seen` findings that are still open, except any that would overwrite the user's edit."""
        shown = {finding.id for finding in seen}
        with self._store.transaction():
            for finding in self._all(id_):
                if finding.id in shown and finding.state == "open":
                    with suppress(Clash):
                        self.decide(id_, finding, "accepted")

    def add(self, id_: str, target: str, problem: str, suggestion: str = "") -> None:
        own = {"observer": "You", "kind": "own", "state": "accepted", "target": target}
        finding = Finding.model_validate(own | _wording(problem, suggestion))
        with self._store.transaction():
            accepted = [(one.target, one.wording) for one in self._all(id_) if one.state == "accepted"]
            if not finding.has_row_in(self._store.designs.head(id_).design):
                raise BadInput("That agent or step has been deleted in the meantime. Choose another.")
            if (target, finding.wording) not in accepted:
                self._store.designs.save_finding(id_, finding.but(round=len(self._store.designs.reviewed(id_))))

    def _apply(self, id_: str, finding: Finding, evidence: Evidence, overwrite: Sequence[Change]) -> None:
        """Applies the change to the team that it was tested on and merges it, so that later edits raise a `Clash`."""
        designs, old = Designs(self._context), self._store.designs.head(id_).design
        if not {edit.target for edit in evidence.edits} <= {*old.agents_by_id(), *old.steps_by_id()}:
            raise BadInput(
                "The step or agent that this changes is gone, or has another id. Undo that, or override this."
            )
        designs.edit(id_, evidence.applied(old, "before"), lambda base: evidence.applied(base, "after"), overwrite)
        self._store.designs.save_finding(id_, finding.but(state="applied", reason="", changes=evidence.changes))

    def _save(self, id_: str, seen: Finding, now: Finding, decided: Finding, overwrite: Sequence[Change]) -> None:
        changes = _differences(now, decided)
        theirs = {change.field for change in _differences(seen, now)} - (set() if now.state in DECIDED else {"state"})
        if any(change.field in theirs for change in changes):
            done = DECIDED.get(now.state, "changed") if now.wording == seen.wording else "reworded"
            refuse_clash(f"The finding '{one_line(seen.problem)}' was {done}", changes, overwrite)
        self._store.designs.save_finding(id_, decided.but(changes=()))
        if decided.state == "overridden":  # another round of review may have raised it too
            found, design = self._all(id_), self._store.designs.head(id_).design
            for other in found:
                is_undecided = other.state in ("open", "lapsed") and other.observer != "You"
                if is_undecided and repeats(other, decided, found, design):
                    self._store.designs.save_finding(id_, other.but(state="held_back"))

    def _all(self, id_: str) -> list[Finding]:
        return self._store.designs.findings(self._context.design(id_).id)

    def _stored(self, id_: str, seen: Finding) -> Finding:
        if found := next((finding for finding in self._all(id_) if finding.id == seen.id), None):
            return found
        raise NotFound("This design has no such finding. Reload the page.")


def _differences(old: Finding, new: Finding) -> list[Change]:
    values = ((name, getattr(old, name), getattr(new, name)) for name in ("state", "problem", "suggestion", "reason"))
    return [
        Change(target=old.target, field=name, summary=f"Changed the finding's {name}", before=before, after=after)
        for name, before, after in values
        if before != after
    ]


def _wording(problem: str, suggestion: str) -> dict[str, str]:
    if not problem.strip():
        raise BadInput("The finding is empty. Say what is wrong.")
    return {"problem": problem.strip(), "suggestion": suggestion.strip()}
