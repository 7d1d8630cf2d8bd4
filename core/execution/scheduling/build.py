"""Models a run as an incremental build: what each step depends on, and which finished results are still valid.

A for-each step expands into items. Each item has its own id, key and attempts.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

from ...design.graph import Graph
from ...design.model import Agent, Attachment, Design, Step
from ...design.parameters import filled
from ...design.step_fields import Reference
from ...documents.attachments import Blobs
from ...errors import StudioError
from ...reserved import same_item, step_of
from ...text.strings import one_line
from ...values import fingerprint
from ..assignment import Assignment, Folder, Results
from ..controls import NO_CONTROLS, Controls
from ..evidence.table import fate_of, with_reviews
from ..memory.long_term import Finished, Result
from . import keys
from .items import Item, combine_item_results, field_of, item_limit_error, items_of
from .keys import InputHashes


class RedoCause(StrEnum):
    """Why a step must run instead of reusing an earlier result. `ITEMS`: some of its items must run."""

    NO_RESULT = auto()
    INPUT_REDONE = auto()
    ITEMS = auto()
    SETUP = auto()
    """The model, its tools or the prompts differ."""
    FRESH_RUN = auto()
    """The earlier result is valid, but the user chose not to reuse it."""

    # Each of these names the field of `InputHashes` that changed.
    TASK = auto()
    ROW = auto()
    AGENTS = auto()
    ATTACHMENTS = auto()
    SETTINGS = auto()
    INPUTS = auto()
    FILES = auto()
    STEERING = auto()


@dataclass(frozen=True)
class Redo:
    cause: RedoCause
    input_label: str = ""
    """The label of the redone input, for `INPUT_REDONE`."""


class Build:
    """A design, the user's edits, and the results that are valid for both. An id names a step or an item."""

    def __init__(self, design: Design, blobs: Blobs, controls: Controls = NO_CONTROLS) -> None:
        self.as_written = design
        self.design = filled(design)
        self.graph = Graph(self.design.steps)
        self.done: dict[str, Finished] = {}
        self._blobs = blobs
        self._controls = controls
        self._team = self.design.agents_by_id()
        self._writers: set[str] = set()
        self._has_warnings = False
        self._task = fingerprint(self.design.task)
        self._settings = keys.settings_hash(design.settings)
        self._items: dict[str, dict[str, Item]] = {}
        self._item_limit_errors: dict[str, str] = {}
        self._shared_item_hashes: dict[str, InputHashes] = {}

    @cached_property
    def order(self) -> dict[str, int]:
        return {step.id: index for index, step in enumerate(self.graph.ordered())}

    @property
    def is_complete(self) -> bool:
        return all(id_ in self.done for id_ in self.order)

    def add(self, id_: str, finished: Finished) -> None:
        if finished.result.rows and (step := self.graph.steps.get(step_of(id_))):
            reviewed = with_reviews(self.design, step, finished.result, self._controls.reviews)
            finished = finished.model_copy(update={"result": reviewed})
        self.done[id_] = finished
        self._has_warnings |= bool(finished.result.warning)
        if finished.result.written and id_ in self.graph.steps:
            self._writers.add(id_)

    def label(self, id_: str) -> str:
        step, item = self.graph.steps[step_of(id_)], self.items(step_of(id_)).get(id_)
        return f"{step.label}: {one_line(item.name, 60)}" if item else step.label

    def has_inputs(self, id_: str) -> bool:
        return all(need in self.done for need in self.graph.steps[step_of(id_)].needs)

    def is_skipped(self, step_id: str) -> bool:
        """Whether its `when` condition or skipped inputs skip the step. Its inputs must be done."""
        step = self.graph.steps[step_id]
        if step is self.design.result_step or not step.needs:
            return False
        skipped = {need for need in step.needs if self.done[need].result.verdict == "skipped"}
        references = step.references()
        if len(skipped) == len(step.needs) or any(one.step in skipped for one in references.values()):
            return True
        when = references.get("when")
        return when is not None and field_of(self.done[when.step].result, when.field) in (None, when.is_negated)

    def undecided_condition(self, step_id: str) -> Reference | None:
        """The step's `when`, if that field has no value."""
        when = self.graph.steps[step_id].references().get("when")
        source = self.done[when.step].result if when and when.step in self.done else None
        return (
            when if when and source and source.verdict != "skipped" and field_of(source, when.field) is None else None
        )

    def items(self, step_id: str) -> dict[str, Item]:
        """Returns a for-each step's items by id. Empty until the step's inputs are done."""
        step = self.graph.steps[step_id]
        if step.for_each and step_id not in self._items and self.has_inputs(step_id) and not self.is_skipped(step_id):
            source = step.references().get("for_each")
            items = items_of(self.design, step, self.done[source.step].result if source else None, self._blobs)
            self._item_limit_errors[step_id] = item_limit_error(step, len(items))
            self._items[step_id] = {} if self._item_limit_errors[step_id] else items
        return self._items.get(step_id, {})

    def due(self, step_id: str) -> list[str]:
        """Returns the ids that can run now: the step's unfinished items, or else the step itself."""
        if step_id in self.done or not self.has_inputs(step_id):
            return []
        return [id_ for id_ in self.items(step_id) if id_ not in self.done] or [step_id]

    def ready(self) -> list[str]:
        return [id_ for step_id in self.order for id_ in self.due(step_id)]

    def can_be_steered(self, id_: str) -> bool:
        """Whether the user can edit it: its inputs are done, and a model produces its result."""
        if step_of(id_) not in self.graph.steps or not self.has_inputs(id_):
            return False
        if id_ in self.graph.steps:
            return not (self.graph.steps[id_].for_each or self.is_skipped(id_))
        return id_ in self.items(step_of(id_))

    def is_steered(self, id_: str) -> bool:
        return self.can_be_steered(id_) and bool(self.hashes(id_).steering)

    def result_without_model(self, id_: str) -> Result | None:
        """Returns a result that needs no model: for a skipped step, a left-out item or a finished for-each step."""
        if id_ not in self.graph.steps:
            steering, item = self._controls.steering.get(id_), self.items(step_of(id_))[id_]
            is_left_out = steering and steering.left_out and self.is_steered(id_)
            return Result(output="", verdict="left_out", item=item.name) if is_left_out else None
        if self.is_skipped(id_):
            return Result(output="", verdict="skipped")
        if not (step := self.graph.steps[id_]).for_each:
            return None
        items = [(item.name, self.done[item_id].result) for item_id, item in self.items(id_).items()]
        if self._item_limit_errors[id_]:
            raise StudioError(self._item_limit_errors[id_])
        return combine_item_results(self.design, step, items, self._blobs)

    def reuse_valid(
        self, earlier: Mapping[str, Finished], setup: Callable[[Step], str] | None = None
    ) -> dict[str, Redo]:
        """Reuses each earlier result that is still valid. Returns the other steps, with why each must run."""
        redo = {}
        for step_id in (id_ for id_ in self.order if id_ not in self.done):
            items = [id_ for id_ in self.items(step_id) if id_ not in self.done]
            reasons = {self._try_reuse(id_, earlier.get(id_), setup) for id_ in items}
            old = earlier.get(step_id)
            if any(reasons):
                redo[step_id] = _reason_of_items(reasons) if old else Redo(RedoCause.NO_RESULT)
            elif reason := self._try_reuse(step_id, old, setup):
                redo[step_id] = reason
        return redo

    def counterparts(self, id_: str) -> dict[str, str]:
        """For an item: the same item of each step that leads straight to it and runs over the same things, by step."""
        found, later = dict[str, str](), [self.graph.steps[step_of(id_)]]
        for step in later if id_ not in self.graph.steps else ():
            for need in step.needs:
                same = same_item(id_, need)
                if need not in found and same in self.done and self.graph.steps[need].for_each == step.for_each:
                    found[need] = same
                    later.append(self.graph.steps[need])
        return found

    def hashes(self, id_: str) -> InputHashes:
        return self._valid_hashes(id_)[0]

    def _valid_hashes(self, id_: str) -> list[InputHashes]:
        """An item depends on its counterparts alone. One that was made from all of their steps' items is valid too."""
        step = self.graph.steps[step_of(id_)]
        if id_ == step.id:
            return [self._with_edits(id_, self._hashes(step, step.needs, self.items(id_)))]
        row, needs, item = step.model_copy(update={"keep": ()}), self._needs_of_items(step.id), self.items(step.id)[id_]
        if step.id not in self._shared_item_hashes:
            self._shared_item_hashes[step.id] = self._hashes(row, needs, {})
        shared, counterparts = self._shared_item_hashes[step.id], self.counterparts(id_)
        files = [*(() if item.text else item.attachments), *self.design.references]
        own = {"row": fingerprint(shared.row, id_)}
        own |= {"attachments": keys.attachments_hash(files)} if item.attachments else {}
        narrow = [own | self._input_hashes(row, needs, {}, counterparts)] if counterparts else []
        valid = [self._with_edits(id_, shared.model_copy(update=update)) for update in (*narrow, own)]
        return [one for one in valid if one.steering] or valid

    def _with_edits(self, id_: str, hashes: InputHashes) -> InputHashes:
        former = self._controls.former_settings.get(id_)
        if former and (kept := hashes.but(settings=former.settings)).key == former.basis:
            hashes = kept
        steering = self._controls.steering.get(id_)
        if steering and hashes.is_based_on(steering.basis):
            return hashes.but(steering=keys.steering_hash(steering))
        return hashes

    def assignment(self, id_: str) -> Assignment:
        step, hashes, counterparts = self.graph.steps[step_of(id_)], self.hashes(id_), self.counterparts(id_)
        steering, folder = self._controls.steering[id_] if hashes.steering else None, self.folder(step.id, counterparts)
        files = folder.files | (steering.written if steering else {})
        item = self.items(step.id).get(id_)
        row = (
            step.model_copy(update={"id": id_, "title": step.label, "needs": self._needs_of_items(step.id)})
            if item
            else step
        )
        return Assignment(
            design=self.design,
            step=row,
            agents=self._agents(step),
            attachments=self._attachments(step, item),
            inputs=self._results((need for need in row.needs if need in self.graph.steps), counterparts),
            find_ancestors=lambda: self._results(self.graph.before(row.needs), counterparts),
            files_after=self.files_after,
            may_have_warnings=self._has_warnings,
            folder=Folder({path: blob for path, blob in files.items() if blob}, folder.clashes),
            steering=steering,
            hashes=hashes,
            used_by=[self.graph.steps[one] for one in self.graph.children[step.id]],
            item=item,
            reviews=self._controls.reviews,
        )

    def folder(self, step_id: str | None = None, counterparts: Mapping[str, str] | None = None) -> Folder:
        """Returns the files that a step or an item starts with or, without a step, the files of the whole run."""
        writers = self._writers and self._writers.intersection(self.graph.ancestors(step_id) if step_id else self.done)
        latest: dict[str, tuple[str, str | None]] = {}
        clashes: dict[str, str] = {}
        for writer in sorted(writers, key=self.order.__getitem__):
            for path, blob in self.done[(counterparts or {}).get(writer, writer)].result.written.items():
                clashes.pop(path, None)
                if path in latest and latest[path][1] != blob and latest[path][0] not in self.graph.ancestors(writer):
                    first, second = (self.graph.steps[id_].label for id_ in (latest[path][0], writer))
                    clashes[path] = f"Both '{first}' and '{second}' wrote {path}. You have the one from '{second}'."
                latest[path] = writer, blob
        return Folder({path: blob for path, (_, blob) in latest.items() if blob}, list(clashes.values()))

    def files_after(self, step_id: str) -> dict[str, str]:
        """Returns a finished step's files as its checks saw them. For a for-each step, only its items' files."""
        before = {} if self.graph.steps[step_id].for_each else self.folder(step_id).files
        return {path: blob for path, blob in (before | self.done[step_id].result.written).items() if blob}

    def _results(self, ids: Iterable[str], counterparts: Mapping[str, str]) -> Results:
        """Pairs steps with results. Pages load only the nearest and count the rest, so those get a placeholder."""
        return [(self.graph.steps[id_], self.done.get(counterparts.get(id_, id_), _NOT_LOADED).result) for id_ in ids]

    def _agents(self, step: Step) -> list[Agent]:
        agents = [self._team[agent] for agent in step.agents if agent in self._team]
        return agents if self.design.settings.collaborate else agents[:1]

    def _attachments(self, step: Step, item: Item | None) -> list[Attachment]:
        if not (item and item.attachments):
            return self.design.attachments_of(step)
        part = (
            [Attachment(name=item.attachments[0].name, text=self._blobs.hold(item.text.encode()))] if item.text else []
        )
        return [*(part or item.attachments), *self.design.references]

    def _needs_of_items(self, step_id: str) -> tuple[str, ...]:
        """Omits the step that supplies the list, so that a change to other entries does not redo an item."""
        step = self.graph.steps[step_id]
        source = step.references().get("for_each")
        return tuple(need for need in step.needs if not source or need != source.step)

    def _hashes(self, step: Step, needs: tuple[str, ...], items: Mapping[str, Item]) -> InputHashes:
        return InputHashes(
            task=self._task,
            row=keys.step_hash(step),
            agents=keys.agents_hash(self._agents(step)),
            attachments=keys.attachments_hash(self.design.attachments_of(step)),
            settings=self._settings,
            **self._input_hashes(step, needs, items, {}),
        )

    def _input_hashes(
        self, step: Step, needs: tuple[str, ...], items: Mapping[str, Item], counterparts: Mapping[str, str]
    ) -> dict[str, str]:
        folder = self.folder(step.id, counterparts)
        inputs: list[object] = [self.done[counterparts.get(id_, id_)].key_inputs for id_ in (*needs, *items)]
        # To confirm a value changes no data, but it may settle whether its row is kept.
        for id_ in (*items, *counterparts.values()):
            source = self.graph.steps[step_of(id_)]
            inputs += [fate_of(source, row) for row in self.done[id_].result.rows if source.keep]
        return {"inputs": fingerprint(inputs), "files": fingerprint(sorted(folder.files.items()), folder.clashes)}

    def _try_reuse(self, id_: str, old: Finished | None, setup: Callable[[Step], str] | None) -> Redo | None:
        """Reuses the old result if it is valid. Otherwise returns the reason to redo it."""
        step = self.graph.steps[step_of(id_)]
        if old is None:
            return Redo(RedoCause.NO_RESULT)
        if stale := [need for need in step.needs if need not in self.done]:
            return Redo(RedoCause.INPUT_REDONE, self.design.label(stale[0]))
        if old.hashes not in (valid := self._valid_hashes(id_)):
            return Redo(RedoCause(next(name for name, value in valid[0] if value != getattr(old.hashes, name))))
        if setup and old.result.verdict != "edited" and self.can_be_steered(id_) and setup(step) != old.setup:
            return Redo(RedoCause.SETUP)
        self.add(id_, old)
        return None


def _reason_of_items(reasons: set[Redo | None]) -> Redo:
    """A reason that all the unchanged items share is their step's."""
    shared = [one for one in reasons if not (one and one.cause in (RedoCause.NO_RESULT, RedoCause.ATTACHMENTS))]
    return (len(shared) == 1 and shared[0]) or Redo(RedoCause.ITEMS)


_NOT_LOADED = Finished(
    hashes=InputHashes.model_validate(dict.fromkeys(keys.HASHES, "")), setup="", result=Result(output="")
)
