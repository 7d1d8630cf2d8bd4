"""A run is a build: what each step depends on, and which finished steps still hold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ..design.graph import Graph
from ..design.model import Agent, Design, Step
from ..values import fingerprint
from . import keys
from .controls import FormerSettings, Steering
from .keys import InputHashes
from .records import Finished, Result
from .redo import Redo, RedoCause


@dataclass(frozen=True)
class Folder:
    files: dict[str, str]
    clashes: list[str]
    """For the step to be told: paths that two independent steps wrote."""


@dataclass(frozen=True)
class Assignment:
    """All that one attempt at a step may know."""

    design: Design
    step: Step
    agents: list[Agent]
    ancestors: list[tuple[Step, Result]]
    """Nearest first, so the direct inputs lead."""
    folder: Folder
    steering: Steering | None
    hashes: InputHashes
    used_by: list[Step]
    """The steps that get its output. They are no part of its key."""

    @property
    def inputs(self) -> list[tuple[Step, Result]]:
        return self.ancestors[: len(self.step.needs)]


class Build:
    """A design, the person's edits, and the results that are valid for both."""

    def __init__(
        self, design: Design, steering: Mapping[str, Steering], former: Mapping[str, FormerSettings] | None = None
    ) -> None:
        self.design = design
        self.graph = Graph(design.steps)
        self.done: dict[str, Finished] = {}
        self._steering = steering
        self._former = former or {}
        self._team = design.agents_by_id()
        self._writers: set[str] = set()
        self._task = fingerprint(design.task)
        self._settings = keys.settings_hash(design.settings)

    @cached_property
    def order(self) -> dict[str, int]:
        return {step.id: index for index, step in enumerate(self.graph.ordered())}

    def add(self, step_id: str, finished: Finished) -> None:
        self.done[step_id] = finished
        if finished.result.written:
            self._writers.add(step_id)

    def is_ready(self, step_id: str) -> bool:
        return step_id not in self.done and all(need in self.done for need in self.graph.steps[step_id].needs)

    def is_steered(self, step_id: str) -> bool:
        """The person's edits of the step apply. That is not known until its inputs are done."""
        has_inputs = all(need in self.done for need in self.graph.steps[step_id].needs)
        return has_inputs and bool(self.hashes(step_id).steering)

    def take_over(self, earlier: Mapping[str, Finished], setup: Callable[[Step], str] | None = None) -> dict[str, Redo]:
        """Keep each earlier result that still holds. Returns the other steps, with why they have to be done."""
        redo = {}
        for id_ in self.order:
            step, old = self.graph.steps[id_], earlier.get(id_)
            if id_ in self.done:
                continue
            if old is None:
                redo[id_] = Redo(RedoCause.NO_RESULT)
            elif not self.is_ready(id_):
                stale = next(need for need in step.needs if need not in self.done)
                redo[id_] = Redo(RedoCause.INPUT_REDONE, self.design.label(stale))
            elif changed := [name for name, value in self.hashes(id_) if value != getattr(old.hashes, name)]:
                redo[id_] = Redo(RedoCause(changed[0]))
            elif setup and setup(step) != old.setup and old.result.verdict != "edited":
                redo[id_] = Redo(RedoCause.SETUP)
            else:
                self.add(id_, old)
        return redo

    def hashes(self, step_id: str) -> InputHashes:
        step, folder = self.graph.steps[step_id], self.folder(step_id)
        inputs = [self.done[need] for need in step.needs]
        hashes = InputHashes(
            task=self._task,
            row=keys.row_hash(step),
            agents=keys.agents_hash(self._agents(step)),
            attachments=keys.attachments_hash(self.design.attachments_of(step)),
            settings=self._settings,
            inputs=fingerprint([(i.hashes.key, i.result.output, i.result.digest, i.result.written) for i in inputs]),
            files=fingerprint(sorted(folder.files.items()), folder.clashes),
        )
        if (former := self._former.get(step_id)) and (kept := hashes.but(settings=former.settings)).key == former.basis:
            hashes = kept
        steering = self._steering.get(step_id)
        if steering and steering.basis in (hashes.key, hashes.own_basis):
            return hashes.but(steering=keys.steering_hash(steering))
        return hashes

    def assignment(self, step_id: str) -> Assignment:
        step, hashes = self.graph.steps[step_id], self.hashes(step_id)
        steering, folder = self._steering[step_id] if hashes.steering else None, self.folder(step_id)
        files = folder.files | (steering.written if steering else {})
        return Assignment(
            design=self.design,
            step=step,
            agents=self._agents(step),
            ancestors=[(self.graph.steps[id_], self.done[id_].result) for id_ in self.graph.ancestors(step_id)],
            folder=Folder({path: blob for path, blob in files.items() if blob}, folder.clashes),
            steering=steering,
            hashes=hashes,
            used_by=[self.graph.steps[id_] for id_ in self.graph.children[step_id]],
        )

    def folder(self, step_id: str | None = None) -> Folder:
        """The files that a step starts with. Without a step, the files of the whole run."""
        writers = self._writers and self._writers.intersection(self.graph.ancestors(step_id) if step_id else self.done)
        latest: dict[str, tuple[str, str | None]] = {}
        clashes: dict[str, str] = {}
        for writer in sorted(writers, key=self.order.__getitem__):
            for path, blob in self.done[writer].result.written.items():
                clashes.pop(path, None)
                if path in latest and latest[path][1] != blob and latest[path][0] not in self.graph.ancestors(writer):
                    first, second = (self.graph.steps[id_].label for id_ in (latest[path][0], writer))
                    clashes[path] = f"Both '{first}' and '{second}' wrote {path}. You have the one from '{second}'."
                latest[path] = writer, blob
        return Folder({path: blob for path, (_, blob) in latest.items() if blob}, list(clashes.values()))

    def _agents(self, step: Step) -> list[Agent]:
        agents = [self._team[agent] for agent in step.agents if agent in self._team]
        return agents if self.design.settings.collaborate else agents[:1]
