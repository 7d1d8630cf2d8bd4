"""The edits that a page hands to `Designs.edit`, and what the person should know before making one.

An edit is a function, so that it can be applied to the version that the person saw and then merged.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from ..design import edits
from ..design.checks import MOST_ENTRIES, Checks
from ..design.graph import Graph
from ..design.model import Agent, Design, Step
from ..errors import BadInput
from . import amounts

CHECK = "checks."
Edit = Callable[[Design], Design]


def add_agent(fields: Mapping[str, object]) -> Edit:
    return lambda design: edits.add_agent(design, fields)


def add_saved_agent(agent: Agent) -> Edit:
    return lambda design: edits.add_agent(design, {**dict(agent), "name": edits.free_name(design, agent.name)})


def add_last_step(fields: Mapping[str, object], agent_id: str | None) -> Edit:
    return lambda design: edits.continue_plan(
        design, {**fields, "agents": [agent_id] if agent_id else _default_agents(design)}
    )


def change(changes: Sequence[tuple[str, Mapping[str, object]]]) -> Edit:
    """Each change is the id of an agent or a step, and the fields to set in it."""

    def edit(design: Design) -> Design:
        for target, fields in changes:
            design = edits.change(design, target, _with_checks(design, target, fields))
        return design

    return edit


def form_values(row: Agent | Step) -> dict[str, object]:
    """A row's fields as its form holds them. Each check is a field there, such as `checks.files`, and is plain text."""
    checks = dict(row.checks) if isinstance(row, Step) else {}
    typed = {
        name: "\n".join(value) if isinstance(value, tuple) else amounts.written(value) for name, value in checks.items()
    }
    return dict(row) | {f"{CHECK}{name}": text for name, text in typed.items()}


def move(target: str, by: int) -> Edit:
    return lambda design: edits.move(design, target, by)


def duplicate(target: str) -> Edit:
    return lambda design: edits.duplicate(design, target)


def delete(target: str) -> Edit:
    return lambda design: edits.delete(design, target)


def detach(name: str) -> Edit:
    return lambda design: edits.detach(design, name)


def steps_left_without_agent(design: Design, agent_id: str) -> list[Step]:
    return edits.left_empty(design, agent_id)


def steps_left_with_all_attachments(design: Design, detached: str) -> list[Step]:
    return edits.left_with_all(design, detached)


def possible_inputs(design: Design, step: Step) -> set[str]:
    """The steps that this one needs already, and those that it could need without making a cycle."""
    return design.steps_by_id().keys() - {step.id, *Graph(design.steps).descendants(step.id)} | set(step.needs)


def _with_checks(design: Design, target: str, fields: Mapping[str, object]) -> Mapping[str, object]:
    typed = {name.removeprefix(CHECK): str(text) for name, text in fields.items() if name.startswith(CHECK)}
    others = {name: value for name, value in fields.items() if not name.startswith(CHECK)}
    if not typed or not (step := design.steps_by_id().get(target)):
        return others
    values: dict[str, object] = {}
    for name, text in typed.items():
        title = f"'{Checks.model_fields[name].title}'"
        entries = re.split(r"[\n,;]" if name in ("files", "tests") else r"\n", text)
        if len(entries) > MOST_ENTRIES:
            raise BadInput(f"{title} has {len(entries):,} entries, and the limit is {MOST_ENTRIES}. Remove some.")
        values[name] = amounts.whole(text, title) if name.endswith("words") else entries
    return others | {"checks": step.checks.but(**values)}


def _default_agents(design: Design) -> list[str]:
    """The first agent without a step, or else whoever does the last step."""
    busy = {agent for step in design.steps for agent in step.agents}
    idle = [agent.id for agent in design.agents if agent.id not in busy]
    return idle[:1] or [agent for step in design.steps[-1:] for agent in step.agents[:1]]
