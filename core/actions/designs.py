"""Making designs and editing them by hand. Every edit is a new version."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..design import rules
from ..design.diff import Change, diff
from ..design.merge import Pin, collisions, merge, touched
from ..design.model import Design, refuse_oversize, require_task
from ..errors import BadInput, Conflict
from ..store.designs import DesignKind, DesignRow, Version, VersionInfo, title_of
from ..text import one_line
from ..tools.attachments import Upload, ingest, shown
from .context import ActionContext
from .editing import Edit
from .repairs import acknowledge_repairs


@dataclass(frozen=True)
class DesignView:
    row: DesignRow
    version: Version
    problems: list[rules.Problem]

    @property
    def design(self) -> Design:
        return self.version.design

    @property
    def title(self) -> str:
        return self.row.title

    @property
    def has_run(self) -> bool:
        """There is a run whose finished steps the next one may take over."""
        return self.row.based_on is not None

    @property
    def can_run(self) -> bool:
        return not any(problem.blocks for problem in self.problems)


class Designs:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def create(
        self, design: Design, note: str, title: str = "", kind: DesignKind = "design", based_on: str | None = None
    ) -> str:
        refuse_oversize(design.task, len(design.agents), len(design.steps))
        return self._store.designs.create(
            self._context.user, kind, title or title_of(design.task), design, note, based_on
        )

    def check_task(self, task: str) -> None:
        """Raises `BadInput` if no team could work on it."""
        require_task(task)

    def view(self, id_: str) -> DesignView:
        row = self._context.design(id_)
        version = self._store.designs.version(id_, row.head)
        problems = rules.check(version.design, self._store.preferences.tools().known())
        return DesignView(row, version, [*problems, *rules.unsupplied(version.design)])

    def edit(self, id_: str, seen: int, change: Edit, overwrite: bool = False) -> int:
        """Apply an edit to the version that the person `seen`, and merge it with what others did since.

        Raises `Conflict` where both changed the same field, unless the person chose to `overwrite`.
        """
        base = self.version(id_, seen)
        mine = change(base)
        with self._store.transaction():
            head = self._store.designs.version(id_, self._context.design(id_).head)
            if not overwrite and (collided := collisions(base, head.design, mine)):
                theirs = [c.summary for c in diff(base, head.design) if c.target in {target for target, _ in collided}]
                raise Conflict(f"This was changed elsewhere in the meantime. {one_line('. '.join(theirs), 300)}.")
            merged = mine if head.number == seen else merge(base, head.design, mine)
            refuse_oversize(merged.task, len(merged.agents), len(merged.steps))
            if not (changes := diff(head.design, merged)):
                return head.number
            note = changes[0].summary + (f", and {len(changes) - 1:,} more" if changes[1:] else "")
            return self._append(id_, merged, note, head.pins | touched(head.design, merged))

    def preview_overwrite(self, id_: str, seen: int, change: Edit) -> list[Change]:
        """What `edit` with `overwrite` would change."""
        base, head = self.version(id_, seen), self._store.designs.head(id_).design
        return diff(head, merge(base, head, change(base)))

    def with_uploads(self, design: Design, uploads: Sequence[Upload]) -> Design:
        return design.but(attachments=ingest(uploads, self._store.blobs, design.attachments)) if uploads else design

    def attachment_text(self, id_: str, name: str) -> str:
        return "".join(
            shown(item, self._store.blobs) for item in self.view(id_).design.attachments if item.name == name
        )

    def history(self, id_: str) -> list[VersionInfo]:
        """Newest first."""
        return self._store.designs.history(self._context.design(id_).id)

    def version(self, id_: str, number: int) -> Design:
        if not 1 <= number <= self._context.design(id_).head:
            raise BadInput(f"This design has no version {number}.")
        return self._store.designs.version(id_, number).design

    def changes(self, id_: str, older: int, newer: int) -> list[Change]:
        return diff(self.version(id_, older), self.version(id_, newer))

    def differences(self, old: Design, new: Design) -> list[Change]:
        return diff(old, new)

    def undo(self, id_: str, seen: int) -> int:
        """Each undo goes one version further back. It is a version itself, so it can be taken back by a restore."""
        with self._store.transaction():
            self._require_head(id_, seen, "undo")
            if (number := self._store.designs.version(id_, seen).undo_to) is None:
                raise BadInput("There is nothing to undo.")
            old, note = self._store.designs.version(id_, number), f"Undid back to version {number}"
            return self._append(id_, old.design, note, old.pins, undoing=old)

    def restore(self, id_: str, seen: int, number: int) -> int:
        with self._store.transaction():
            self._require_head(id_, seen, "restore")
            design, pins = self.version(id_, number), self._store.designs.version(id_, number).pins
            return self._append(id_, design, f"Restored version {number}", pins)

    def _append(self, id_: str, design: Design, note: str, pins: frozenset[Pin], undoing: Version | None = None) -> int:
        acknowledge_repairs(self._store, id_)
        return self._store.designs.append(id_, design, "You", note, pins, undoing)

    def _require_head(self, id_: str, seen: int, verb: str) -> None:
        if self._context.design(id_).head != seen:
            raise Conflict(f"The design was changed elsewhere in the meantime. Look at it again before you {verb}.")
