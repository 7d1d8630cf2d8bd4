"""Creating and editing designs, and checking their attachments. Every edit is a new version."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from ...design import rules
from ...design.diff import Change, diff
from ...design.merge import Pin, changed_fields, conflicting_changes, merge, with_their_checks
from ...design.model import Attachment, Design, refuse_oversize, require_task
from ...documents.attachments import Upload, attachment_notes, extracted_text, ingest
from ...drafting.findings import repeats
from ...errors import BadInput, Conflict
from ...store import Store
from ...store.design_store import DesignKind, DesignRow, Version, VersionInfo, search_words, title_of
from ...text.strings import one_line
from ..action_context import ActionContext
from ..model_problems import ignored_choices, unknown_connections
from .editing import Edit, refuse_clash

TITLE_WIDTH = 120


@dataclass(frozen=True)
class DesignView:
    row: DesignRow
    version: Version
    problems: list[rules.Problem]
    missing_inputs: list[rules.Problem]
    """Those of the problems that supplying an attachment or a parameter's value would solve."""

    @property
    def design(self) -> Design:
        return self.version.design

    @property
    def title(self) -> str:
        return self.row.title

    @property
    def has_run(self) -> bool:
        """Whether there is an earlier run whose finished steps the next one may reuse."""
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
        require_task(task)

    def view(self, id_: str) -> DesignView:
        row = self._context.design(id_)
        version = self._store.designs.version(id_, row.head)
        problems = rules.check(version.design, self._store.preferences.tools().known())
        problems += [*unknown_connections(self._store, version.design), *ignored_choices(self._store, version.design)]
        missing = rules.missing_inputs(version.design)
        return DesignView(row, version, [*problems, *missing], missing)

    def edit(self, id_: str, seen: int | Design, change: Edit, overwrite: Sequence[Change] = ()) -> int:
        """Applies an edit to the version that the user had `seen`, and merges it with others' changes since.

        `seen` is a version number, or a version plus the user's own later edits. Raises `Clash` if the merge would undo
        someone else's change or break a row, unless the user was shown that and chose to `overwrite` it.
        """
        base = self.version(id_, seen) if isinstance(seen, int) else seen
        mine = change(base)
        with self._store.transaction():
            head = self._store.designs.version(id_, self._context.design(id_).head)
            base, mine = with_their_checks(base, head.design, mine)
            merged = mine if head.design == base else merge(base, head.design, mine)
            refuse_oversize(merged.task, len(merged.agents), len(merged.steps))
            if not (changes := diff(head.design, merged)):
                return head.number
            if merged is not mine and (theirs := conflicting_changes(base, head.design, mine, merged)):
                refuse_clash(one_line(". ".join(change.summary for change in theirs), 300), changes, overwrite)
            note = changes[0].summary + (f", and {len(changes) - 1:,} more" if changes[1:] else "")
            return self._append(id_, merged, note, head.pins | changed_fields(head.design, merged))

    def rename(self, id_: str, seen: str, title: str, overwrite: Sequence[Change] = ()) -> None:
        """`seen` is the title that the user meant to replace."""
        title = valid_title(title)
        with self._store.transaction():
            now, task = self._context.design(id_).title, self._store.designs.head(id_).design.task
            if now not in (seen, title, title_of(task)):
                change = Change(target="", field="title", summary="Changed the title", before=now, after=title)
                refuse_clash(f"It was renamed '{now}'", [change], overwrite)
            self._store.designs.change(id_, title=title, words=search_words(title, task))

    def with_uploads(self, design: Design, uploads: Sequence[Upload]) -> Design:
        return design.but(attachments=ingest(uploads, self._store.blobs, design.attachments)) if uploads else design

    def attachment_text(self, id_: str, name: str) -> str:
        return "".join(
            extracted_text(item, self._store.blobs) for item in self.view(id_).design.attachments if item.name == name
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
        """Each undo goes one version further back. An undo is itself a version, so a restore can revert it."""
        with self._store.transaction():
            self.require_current(id_, seen, "undo")
            if (number := self._store.designs.version(id_, seen).undo_to) is None:
                raise BadInput("There is nothing to undo.")
            return self._revert_to(id_, number, f"Undid back to version {number}", is_undo=True)

    def restore(self, id_: str, seen: int, number: int) -> int:
        with self._store.transaction():
            self.require_current(id_, seen, "restore")
            self.version(id_, number)
            return self._revert_to(id_, number, f"Restored version {number}")

    def require_current(self, id_: str, seen: int, verb: str) -> None:
        """Raises `Conflict` if `seen` is out of date. For actions on the whole design, which cannot be merged."""
        if self._context.design(id_).head != seen:
            raise Conflict(f"The design was changed elsewhere in the meantime. Look at it again before you {verb}.")

    def _revert_to(self, id_: str, number: int, note: str, is_undo: bool = False) -> int:
        old = self._store.designs.version(id_, number)
        head = self._append(id_, old.design, note, old.pins, old if is_undo else None)
        revert_findings(self._store, id_, old)
        return head

    def _append(self, id_: str, design: Design, note: str, pins: frozenset[Pin], undoing: Version | None = None) -> int:
        self._store.designs.acknowledge_repairs(id_)
        return self._store.designs.append(id_, design, "You", note, pins, undoing)


def valid_title(title: str) -> str:
    if not (tidied := one_line(title.replace("\0", ""), TITLE_WIDTH)):
        raise BadInput("The name is empty. Type one.")
    return tidied


def revert_findings(store: Store, design_id: str, version: Version) -> None:
    """Reverts the findings after an undo or a restore. One that was overridden in a later round stays hidden."""
    found, raised_on = store.designs.findings(design_id), [0, *store.designs.reviewed(design_id)]
    overridden = [finding for finding in found if finding.state == "overridden"]
    for finding in found:
        if (back := finding.reverted_to(version.number, raised_on[finding.round])) != finding:
            may_repeat = back.is_pending and back.observer != "You"
            is_repeat = may_repeat and any(repeats(back, other, found, version.design) for other in overridden)
            store.designs.save_finding(design_id, back.but(state="held_back") if is_repeat else back)


class Attachments:
    def __init__(self, context: ActionContext) -> None:
        self._context = context

    def are_stored(self, attachments: Iterable[Attachment]) -> bool:
        """Until a job refers to the files, they are deleted with the last run that used the same ones."""
        blobs = self._context.store.blobs
        return all(blobs.has(blob) for item in attachments for blob in (item.original, item.text) if blob)

    def reading_notes(self, design_id: str, names: Collection[str]) -> dict[str, list[str]]:
        """Returns, by attachment name, notes on what could not be read or was read by OCR."""
        store = self._context.store
        attached = store.designs.head(self._context.design(design_id).id).design.attachments
        return {item.name: attachment_notes(item, store.blobs) for item in attached if item.name in names}
