"""Telling the person, before anything is spent, where a step's attachments will not fit its prompt."""

from collections.abc import Collection, Mapping

from ..design.model import Design
from ..design.step_fields import ATTACHMENTS, PARTS
from ..execution.context import step_models
from ..execution.documents import attachments_budget
from ..llm.connections import Connections
from ..text import one_line
from ..tools.sections import TABLES, suffix

MOST_NOTICES = 3


def too_long(design: Design, connections: Connections, sizes: Mapping[str, int], kept: Collection[str]) -> list[str]:
    """`sizes` gives each attachment's tokens. Steps that fare alike share a sentence."""
    alike: dict[tuple[int, int, bool], list[str]] = {}
    for step in (step for step in design.steps if sizes and step.id not in kept and step.for_each != PARTS):
        budgets = connections.budgets(design.settings, step_models(design, step, connections))
        room = attachments_budget(budgets, design.settings, 0)
        names = [item.name for item in design.attachments_of(step)]
        if step.for_each == ATTACHMENTS:
            names = sorted(names, key=sizes.__getitem__)[-1:]
        if (size := sum(sizes[name] for name in names)) > room:
            tools = {tool for agent in design.agents_of(step) for tool in agent.tools}
            prose = sum(sizes[name] for name in names if suffix(name) not in TABLES)
            can_reach = "search_attachments" in tools or ("run_python" in tools and prose <= room)
            alike.setdefault((size, room, can_reach), []).append(step.label)
    notices = [_notice(labels, *fate) for fate, labels in sorted(alike.items(), key=lambda item: item[0][2])]
    more = [f"The same holds for {len(notices) - MOST_NOTICES:,} more sets of steps."] if notices[MOST_NOTICES:] else []
    return [*notices[:MOST_NOTICES], *more]


def _notice(labels: list[str], size: int, room: int, can_reach: bool) -> str:
    steps, share = one_line(", ".join(f"'{label}'" for label in labels), 200), 100 * room // size
    fact = f"The attachments will not fit: {steps} can be shown {f'about {share}%' if share else 'under 1%'} of them."
    if can_reach:
        return f"{fact} The agents can search or compute on the rest."
    return (
        f"{fact} What stays unread leaves the result unverified. Let such a step run for each part, or give it fewer "
        "attachments, or give its agent search_attachments or run_python."
    )
