"""Telling the person, before anything is spent, where a step's attachments or its output will not fit."""

from collections.abc import Collection, Mapping

from ..design.model import Design
from ..design.step_fields import ATTACHMENTS, PARTS
from ..execution.context import requested_words, step_models
from ..execution.prompting.shown_attachments import attachments_budget
from ..llm.caller import longest_text
from ..llm.connections import Connections
from ..text import one_line
from ..tools.sections import TABLES, suffix
from ..warnings import StudioWarning, WarningCode

MOST_NOTICES = 3
TOKENS_PER_WORD = 1.4


def too_long_to_read(
    design: Design, connections: Connections, sizes: Mapping[str, int], kept: Collection[str]
) -> list[StudioWarning]:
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
    more = [WarningCode.MORE_TOO_LONG.of(number=len(notices) - MOST_NOTICES)] if notices[MOST_NOTICES:] else []
    return [*notices[:MOST_NOTICES], *more]


def too_long_to_write(design: Design, connections: Connections, kept: Collection[str]) -> list[StudioWarning]:
    """Of a design that has no plan yet, only the task is looked at."""
    notices = []
    for step in [step for step in design.steps if step.id not in kept] if design.steps else [None]:
        if wanted := requested_words(design, step):
            models = step_models(design, step, connections) if step else connections.serving_roles()
            reply = connections.budgets(design.settings, models).output_tokens
            most = int(longest_text(reply, models[0].profile) / TOKENS_PER_WORD) // 100 * 100
            if wanted > most:
                asker = f"the step {step.label!r}" if step else "the task"
                notices.append(WarningCode.OUTPUT_TOO_LONG.of(asker=asker, wanted=wanted, most=max(most, 100)))
    return notices[:MOST_NOTICES]


def _notice(labels: list[str], size: int, room: int, can_reach: bool) -> StudioWarning:
    steps, share = one_line(", ".join(f"'{label}'" for label in labels), 200), 100 * room // size
    code = WarningCode.ATTACHMENTS_SEARCHED if can_reach else WarningCode.ATTACHMENTS_TOO_LONG
    return code.of(steps=steps, share=f"about {share}%" if share else "under 1%")
