"""Detects renamed agents and steps. Files have no hidden ids, so a rename looks like a removal and an addition."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from operator import attrgetter

from .edits import Row
from .model import Design


def renamed(old: Design, new: Design) -> dict[str, str]:
    """Maps each id that only `old` has to the id of the matching new row, if there is one."""
    steps = _matches(old.steps, new.steps, map(attrgetter, ("instruction", "title", "expected_output")))
    work = {
        id_: tuple(steps.get(step, step) for step in done) for id_, done in _steps_by_agent(old).items()
    } | _steps_by_agent(new)
    texts = map(attrgetter, ("profile", "goal", "description"))
    return steps | _matches(old.agents, new.agents, chain(texts, [lambda agent: work.get(agent.id)]))


def keeping_agent_ids(old: Design, new: Design) -> Design:
    """`new` with the old ids of its renamed agents. Steps that still use an old name are updated."""
    team = old.agents_by_id()
    was = {now: id_ for id_, now in renamed(old, new).items() if id_ in team}
    return with_agent_ids(new, was | {team[id_].name: id_ for id_ in was.values()})


def with_agent_ids(design: Design, ids: Mapping[str, str]) -> Design:
    return design.but(
        agents=[agent.but(id=ids.get(agent.id, agent.id)) for agent in design.agents],
        steps=[step.but(agents=list(dict.fromkeys(ids.get(id_, id_) for id_ in step.agents))) for step in design.steps],
    )


def _steps_by_agent(design: Design) -> dict[str, tuple[str, ...]]:
    return {agent.id: tuple(step.id for step in design.steps if agent.id in step.agents) for agent in design.agents}


def _matches(old: Sequence[Row], new: Sequence[Row], traits: Iterable[Callable[[Row], Hashable]]) -> dict[str, str]:
    """Maps removed ids to added ids. Two rows match on the first trait whose value is unique to them."""
    kept: set[str] = {row.id for row in old} & {row.id for row in new}
    matched: dict[str, str] = {}
    for trait in traits:
        taken = {*kept, *matched, *matched.values()}
        gone, added = (_ids_by_unique_trait(trait, [row for row in rows if row.id not in taken]) for rows in (old, new))
        matched |= {id_: added[value] for value, id_ in gone.items() if value in added}
    return matched


def _ids_by_unique_trait(trait: Callable[[Row], Hashable], rows: Sequence[Row]) -> dict[Hashable, str]:
    times = Counter(map(trait, rows))
    return {value: row.id for row in rows if (value := trait(row)) and times[value] == 1}
