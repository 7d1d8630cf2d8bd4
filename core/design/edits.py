"""The user's edits to a design. Each takes a design and returns a new one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from ..text.strings import fold
from . import references
from .graph import Graph
from .model import Agent, Design, Step, new_agent_id, new_step_id, refuse_oversize

Row = TypeVar("Row", Agent, Step)


def add_agent(design: Design, fields: Mapping[str, object], after: str | None = None) -> Design:
    refuse_oversize(agents=len(design.agents) + 1)
    agent = Agent.model_validate({**fields, "id": new_agent_id(str(fields.get("name", "")), design.agents_by_id())})
    return design.but(agents=_inserted(design.agents, agent, after))


def add_step(design: Design, fields: Mapping[str, object], after: str | None = None) -> Design:
    refuse_oversize(steps=len(design.steps) + 1)
    taken = {fold(step.id) for step in design.steps}
    step = Step.model_validate({**fields, "id": new_step_id(str(fields.get("title", "")), taken)})
    return design.but(steps=_inserted(design.steps, step, after))


def continue_plan(design: Design, fields: Mapping[str, object]) -> Design:
    """Add a last step. It takes every output that no step uses yet, since the last step gives the result."""
    used = {need for step in design.steps for need in step.needs}
    return add_step(design, {"needs": [step.id for step in design.steps if step.id not in used], **fields})


def insert_step(design: Design, fields: Mapping[str, object], after: str, before: str = "") -> Design:
    """Add a step that takes the output of `after`. With `before`, it goes on the edge between those two."""
    added = add_step(design, {**fields, "needs": [after]}, after)
    if not (follower := design.steps_by_id().get(before)):
        return added
    (id_,) = added.steps_by_id().keys() - design.steps_by_id().keys()
    is_read = any(reference.step == after for reference in follower.references().values())
    needs = [*follower.needs, id_] if is_read else [id_ if need == after else need for need in follower.needs]
    return in_running_order(change(added, before, {"needs": needs}))


def in_running_order(design: Design) -> Design:
    """Move each step after its inputs, so that the last step, which gives the result, is one that none needs."""
    return design.but(steps=Graph(design.steps).ordered())


def change(design: Design, target: str, fields: Mapping[str, object]) -> Design:
    """Set fields of one agent or step. Changing a step's id also updates the references to it."""
    steps = [step.but(**fields) if step.id == target else step for step in design.steps]
    if (id_ := fields.get("id", target)) != target:
        steps = [references.rename_references(step, {fold(target): str(id_)}) for step in steps]
        steps = [step.but(needs=[id_ if need == target else need for need in step.needs]) for step in steps]
    agents = [agent.but(**fields) if agent.id == target else agent for agent in design.agents]
    return design.but(agents=agents, steps=steps)


def duplicate(design: Design, target: str) -> Design:
    if agent := design.agents_by_id().get(target):
        return add_agent(design, {**dict(agent), "name": unique_agent_name(design, agent.name)}, after=target)
    if step := design.steps_by_id().get(target):
        return add_step(design, {**dict(step), "title": f"{step.label} (copy)"}, after=target)
    return design


def move(design: Design, target: str, by: int) -> Design:
    return design.but(agents=_moved(design.agents, target, by), steps=_moved(design.steps, target, by))


def delete(design: Design, target: str) -> Design:
    """Remove an agent or a step, and every mention of it. Steps that needed a deleted step get its inputs."""
    inherited = next((step.needs for step in design.steps if step.id == target), ())

    def without(step: Step) -> Step:
        needs = [need for old in step.needs for need in (inherited if old == target else [old])]
        return step.but(
            agents=[agent for agent in step.agents if agent != target],
            needs=[need for need in dict.fromkeys(needs) if need not in (target, step.id)],
        )

    return design.but(
        agents=[agent for agent in design.agents if agent.id != target],
        steps=[
            without(step) if target in step.agents + step.needs else step for step in design.steps if step.id != target
        ],
    )


def unique_agent_name(design: Design, name: str) -> str:
    taken = {fold(agent.name) for agent in design.agents}
    candidates = (name, *(f"{name} {number}" for number in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if fold(candidate) not in taken)


def _inserted(rows: Sequence[Row], row: Row, after: str | None) -> list[Row]:
    inserted, ids = list(rows), [other.id for other in rows]
    inserted.insert(ids.index(after) + 1 if after in ids else len(ids), row)
    return inserted


def _moved(rows: tuple[Row, ...], target: str, by: int) -> list[Row]:
    moved = list(rows)
    for index, row in enumerate(rows):
        if row.id == target:
            moved.insert(max(0, index + by), moved.pop(index))
    return moved


def with_notes(design: Design, notes: Iterable[tuple[str, str]]) -> Design:
    """Append each (step id, note) to that step's instruction, so that it holds for every later run."""
    for id_, note in notes:
        if (step := design.steps_by_id().get(id_)) and note.strip() not in step.instruction:
            design = change(design, id_, {"instruction": f"{step.instruction}\n{note.strip()}"})
    return design
