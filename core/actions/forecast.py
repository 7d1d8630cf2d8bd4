"""What a run of a design would do and use, before anything is spent."""

from collections.abc import Collection
from dataclasses import dataclass

from ..design.model import Design
from ..design.parameters import filled
from ..design.step_fields import SOURCES
from ..execution.build import Build
from ..execution.controls import Controls, Steering
from ..execution.items import items_of
from ..execution.redo import Redo
from ..execution.step_loop import setup_hash
from ..spending.estimate import Estimate, RunFacts, estimate_run
from ..store import Store
from ..warnings import StudioWarning
from .attachments import tokens_of
from .too_long import too_long_to_read, too_long_to_write


@dataclass(frozen=True)
class Forecast:
    kept: list[str]
    redo: dict[str, Redo]
    """The steps that will be done, each with the reason."""
    estimate: Estimate
    edits: dict[str, Steering]
    """The person's edits in the earlier run that this one will use, by step."""
    too_long: list[StudioWarning]
    """On the steps whose attachments, or whose output, will not fit."""


def forecast(store: Store, design: Design, earlier: str | None) -> Forecast:
    connections, tools = store.preferences.connections(), store.preferences.tools().offered()
    steering = store.jobs.controls(earlier).steering if earlier else {}
    build = Build(design, store.blobs, Controls(steering=steering))
    finished = store.attempts.finished(earlier) if earlier else {}
    redo = build.take_over(finished, lambda step: setup_hash(build.design, step, connections, tools))
    sizes, edits = attachment_tokens(store, design), {id_: steering[id_] for id_ in steering if build.is_steered(id_)}
    written = [id_ for id_ in edits if edits[id_].output is not None and id_ not in build.done]
    return Forecast(
        list(build.done),
        redo,
        estimate_run(build.design, connections, RunFacts(sizes, build.done, open_items(store, build), written)),
        edits,
        too_long(store, design, build.done),
    )


def too_long(store: Store, design: Design, kept: Collection[str] = ()) -> list[StudioWarning]:
    connections, design = store.preferences.connections(), filled(design)
    unread = too_long_to_read(design, connections, attachment_tokens(store, design), kept)
    return [*unread, *too_long_to_write(design, connections, kept)]


def open_items(store: Store, build: Build) -> dict[str, int]:
    """How many each step has left to do, where that is known."""
    known = {}
    for step in (step for step in build.design.steps if step.for_each):
        if step.for_each in SOURCES and not build.items(step.id):
            known[step.id] = len(items_of(build.design, step, None, store.blobs))
        elif build.has_inputs(step.id):
            known[step.id] = len(build.items(step.id).keys() - build.done.keys())
    return known


def attachment_tokens(store: Store, design: Design) -> dict[str, int]:
    return {item.name: tokens_of(item, store.blobs) for item in design.attachments}
