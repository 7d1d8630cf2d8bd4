"""Forecasts a run before anything is spent: the steps to redo, the usage, and what will not fit the model."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ..design.model import Design
from ..design.parameters import filled
from ..design.step_fields import FOLDERS, PARTS, SOURCES
from ..documents.attachments import tokens_of
from ..documents.file_types import TABLES, suffix
from ..execution.assignment import requested_words, step_models
from ..execution.controls import NO_CONTROLS, Controls, Steering
from ..execution.prompting.shown_attachments import attachments_budget
from ..execution.scheduling.build import Build, Redo
from ..execution.scheduling.items import items_of
from ..execution.step_loop import setup_hash
from ..llm.caller import longest_text
from ..llm.models.connections import Connections
from ..store import Store
from ..text.strings import one_line
from ..warnings import StudioWarning, WarningCode
from .estimate import Estimate, RunFacts, estimate_run

MAX_NOTICES = 3
PROSE_TOKENS_PER_WORD = 1.4


@dataclass(frozen=True)
class Forecast:
    kept: list[str]
    redo: dict[str, Redo]
    estimate: Estimate
    edits: dict[str, Steering]
    """The user's edits in the earlier run that this one will use, by step."""
    too_long: list[StudioWarning]
    """Warnings about steps whose attachments or output will not fit."""


def forecast(store: Store, design: Design, earlier: str | None) -> Forecast:
    connections, tools = store.preferences.connections(), store.preferences.tools().offered()
    controls = store.jobs.controls(earlier) if earlier else NO_CONTROLS
    steering = controls.steering
    build = Build(design, store.blobs, Controls(steering=steering, reviews=controls.reviews))
    finished = store.attempts.finished(earlier) if earlier else {}
    redo = build.reuse_valid(finished, lambda step: setup_hash(build.design, step, connections, tools))
    sizes, edits = attachment_tokens(store, design), {id_: steering[id_] for id_ in steering if build.is_steered(id_)}
    written = [id_ for id_ in edits if edits[id_].output is not None and id_ not in build.done]
    return Forecast(
        list(build.done),
        redo,
        estimate_run(build.design, connections, RunFacts(sizes, build.done, open_items(store, build), written)),
        edits,
        size_warnings(store, design, build.done),
    )


def size_warnings(store: Store, design: Design, kept: Collection[str] = ()) -> list[StudioWarning]:
    connections, design = store.preferences.connections(), filled(design)
    unread = too_long_to_read(design, connections, attachment_tokens(store, design), kept)
    return [*unread, *too_long_to_write(design, connections, kept)]


def open_items(store: Store, build: Build) -> dict[str, int]:
    """Returns how many items each for-each step has left, where that is known."""
    known = {}
    for step in (step for step in build.design.steps if step.for_each):
        if step.for_each in SOURCES and not build.items(step.id):
            known[step.id] = len(items_of(build.design, step, None, store.blobs))
        elif build.has_inputs(step.id):
            known[step.id] = len(build.items(step.id).keys() - build.done.keys())
    return known


def attachment_tokens(store: Store, design: Design) -> dict[str, int]:
    return {item.name: tokens_of(item, store.blobs) for item in design.attachments}


def too_long_to_read(
    design: Design, connections: Connections, sizes: Mapping[str, int], kept: Collection[str]
) -> list[StudioWarning]:
    """Warns of attachments that will not fit. `sizes`: tokens per attachment. Alike steps share one warning."""
    alike: dict[tuple[int, int, bool], list[str]] = {}
    for step in (
        step for step in design.steps if sizes and step.id not in kept and step.for_each != PARTS and not step.questions
    ):
        budgets = connections.budgets(design.settings, step_models(design, step, connections))
        capacity = attachments_budget(budgets, design.settings, 0)
        names = [item.name for item in design.attachments_of(step)]
        if step.for_each in SOURCES:
            items = defaultdict(list)
            for item in design.material_of(step):
                items[item.folder if step.for_each == FOLDERS else item.name].append(item.name)
            largest = max(items.values(), key=lambda some: sum(map(sizes.__getitem__, some)), default=[])
            names = [*largest, *(item.name for item in design.references)]
        if (size := sum(sizes[name] for name in names)) > capacity:
            tools = {tool for agent in design.agents_of(step) for tool in agent.tools}
            prose = sum(sizes[name] for name in names if suffix(name) not in TABLES)
            can_reach = "search_attachments" in tools or ("run_python" in tools and prose <= capacity)
            alike.setdefault((size, capacity, can_reach), []).append(step.label)
    notices = [_warning(labels, *key) for key, labels in sorted(alike.items(), key=lambda item: item[0][2])]
    more = [WarningCode.MORE_TOO_LONG.of(number=len(notices) - MAX_NOTICES)] if notices[MAX_NOTICES:] else []
    return [*notices[:MAX_NOTICES], *more]


def too_long_to_write(design: Design, connections: Connections, kept: Collection[str]) -> list[StudioWarning]:
    """Warns of requested outputs that are too long for the model. Without a plan, only the task is checked."""
    notices = []
    for step in [step for step in design.steps if step.id not in kept] if design.steps else [None]:
        if wanted := requested_words(design, step):
            models = step_models(design, step, connections) if step else connections.serving_roles()
            reply = connections.budgets(design.settings, models).output_tokens
            most = int(longest_text(reply, models[0].profile) / PROSE_TOKENS_PER_WORD) // 100 * 100
            if wanted > most:
                asker = f"the step {step.label!r}" if step else "the task"
                notices.append(WarningCode.OUTPUT_TOO_LONG.of(asker=asker, wanted=wanted, most=max(most, 100)))
    return notices[:MAX_NOTICES]


def _warning(labels: list[str], size: int, capacity: int, can_reach: bool) -> StudioWarning:
    steps, share = one_line(", ".join(f"'{label}'" for label in labels), 200), 100 * capacity // size
    code = WarningCode.ATTACHMENTS_SEARCHED if can_reach else WarningCode.ATTACHMENTS_TOO_LONG
    return code.of(steps=steps, share=f"about {share}%" if share else "under 1%")
