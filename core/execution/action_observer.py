"""The Action Observer: draws a step's dynamic memory, and adapts the rest of the plan. `verdict` has its judging."""

from collections.abc import Collection
from functools import partial

from autoagents_studio.prompts import render

from ..design.diff import diff
from ..design.graph import Graph
from ..design.model import Design, Step
from ..design.parameters import filled
from ..design.repairs import gathered
from ..design.revision import Revision, new_errors, revised
from ..fitting import clip
from ..llm.caller import Caller
from ..llm.messages import Speaker, system, user
from ..llm.profile import TOKENS_PER_WORD
from ..llm.purposes import Purpose
from ..llm.schema import Unusable, schema_of
from ..llm.sizes import sizes_for
from .briefing import Briefing
from .context import AttemptContext
from .records import DIGEST_TOKENS, MemoryPart, Result

NAME = "Action Observer"
# The call that extracts a memory may read this many times the memory's budget.
EXTRACTION_FACTOR = 4


async def digest(caller: Caller, briefing: Briefing) -> str:
    reply = await briefing.ask(Purpose.DIGEST, partial(caller.write, observer(Purpose.DIGEST)))
    return clip(reply.text.strip(), DIGEST_TOKENS)


async def extract(caller: Caller, briefing: Briefing) -> None:
    """Replace the briefing's memory with what the step needs from it."""
    parts, budgets = briefing.memory, briefing.context.budgets
    briefing.set_memory(parts, budgets.memory_tokens * EXTRACTION_FACTOR)
    words = round(min(budgets.memory_tokens, budgets.output_tokens) / TOKENS_PER_WORD)
    write = partial(caller.write, observer(Purpose.EXTRACT))
    text = (await briefing.ask(Purpose.EXTRACT, write, lambda: {"words": words})).text.strip()
    steps = tuple(step for part in parts for step in part.steps)
    briefing.set_memory([MemoryPart(kind="extract", text=text, steps=steps)] if text else parts)


async def adapt(
    caller: Caller, context: AttemptContext, design: Design, cause: Step, result: Result, tools: Collection[str]
) -> tuple[Design, str]:
    """A design in which only what follows from `cause` differs, and the reason."""
    later = Graph(design.steps).descendants(cause.id)

    def use(revision: Revision) -> tuple[Design, str]:
        adapted, _ = gathered(revised(design, revision), design)  # the diff shows the person any repair
        if faults := new_errors(design, adapted, tools) or _overreach(design, adapted, cause.id, later):
            raise Unusable("\n".join(faults))
        return adapted, revision.reason

    narrowed = {
        "remove_agents": None,
        **dict.fromkeys(f"steps.{name}" for name in ("checks", "fields", "for_each", "when")),
        "agents.tools": {"enum": list(tools)} if tools else None,
    }
    ask = render(
        "execution/adaptation", design=design, cause=cause, later=later, result=result, output=clip(result.output, 800)
    )
    messages = [system(render("execution/task", task=filled(design).task, context=context)), user(ask)]
    schema = schema_of(Revision, sizes.limits() if (sizes := sizes_for(context.budgets)) else {}, narrowed)
    return await caller.decide(observer(Purpose.ADAPTATION), messages, Revision, schema, use)


def _overreach(old: Design, new: Design, cause: str, later: Collection[str]) -> list[str]:
    fixed = {*old.agents_by_id(), *old.steps_by_id()} - {*later}
    faults = [f"'{old.label(c.target)}' may not be changed." for c in diff(old, new) if c.target in fixed]
    checked = {step.id: step.checks for step in old.steps if step.checks}
    kept = {step.id: step.checks for step in new.steps}
    faults += [f"'{old.label(id_)}' has checks, which must stay." for id_ in checked if kept.get(id_) != checked[id_]]
    follow = {*Graph(new.steps).descendants(cause), *fixed}
    faults += [
        f"Step '{step.id}' must need '{cause}' or a step after it." for step in new.steps if step.id not in follow
    ]
    if new.result_step.id in fixed and old.result_step.id not in fixed:
        faults.append("The plan must keep a last step that delivers the result.")
    return list(dict.fromkeys(faults))


def observer(purpose: Purpose) -> Speaker:
    return Speaker("observer", NAME, purpose)
