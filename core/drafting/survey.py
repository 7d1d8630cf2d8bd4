"""A review by a small model, which is asked one short question about each row.

Asked for faults, it finds none or invents them. Asked about several rows in one reply, it gives the second another
state than the first.
"""

from collections.abc import Sequence
from typing import Literal

from autoagents_studio.prompts import render

from ..design.model import Agent, Design
from ..design.revision import ReplyModel
from ..design.rules import READING_TOOLS
from ..llm.caller import Caller
from ..llm.messages import Speaker, user
from ..llm.schema import schema_of
from ..text.fitting import clip
from ..text.relevance import terms
from ..text.strings import one_line
from .findings import Finding, ObserverName

ROW_TOKENS = 200


class Fit(ReplyModel):
    state: Literal["related", "unrelated"] = "related"


class Feasibility(ReplyModel):
    state: Literal["desk work", "errand"] = "desk work"


async def of_team(caller: Caller, speaker: Speaker, observer: ObserverName, design: Design) -> list[Finding]:
    found = []
    for number, agent in enumerate(design.agents):
        work = [step.instruction for step in design.steps if agent.id in step.agents]
        expert = clip(f"{agent.label}. {agent.profile}", ROW_TOKENS)
        if twin := _twin(agent, design.agents[:number]):
            problem, suggestion = f"{twin.label} knows its field too.", "Remove it, and give its work to the other."
            found.append(
                Finding(observer=observer, kind="redundant", target=agent.id, problem=problem, suggestion=suggestion)
            )
        elif work and await _state(caller, speaker, Fit, expert, " ".join(work)) == "unrelated":
            problem, suggestion = (
                f'Its field does not bear on its work: "{one_line(work[0], 120)}"',
                "Give that work to an expert who fits.",
            )
            found.append(
                Finding(observer=observer, kind="unfit", target=agent.id, problem=problem, suggestion=suggestion)
            )
    return found


async def of_plan(caller: Caller, speaker: Speaker, observer: ObserverName, design: Design) -> list[Finding]:
    """A step that answers questions from attachments, or whose agents have a tool that acts, counts as feasible."""
    problem = "It needs an act in the real world, which no agent can do."
    suggestion = "Have the step write down how a person can do it."
    return [
        Finding(observer=observer, kind="inconsistent", target=step.id, problem=problem, suggestion=suggestion)
        for step in design.steps
        if not (step.questions or any(set(agent.tools) - set(READING_TOOLS) for agent in design.agents_of(step)))
        and await _state(caller, speaker, Feasibility, "", step.instruction) == "errand"
    ]


async def _state(caller: Caller, speaker: Speaker, form: type[Fit | Feasibility], expert: str, work: str) -> str:
    request = render("drafting/survey", expert=expert, work=clip(work, ROW_TOKENS))
    return await caller.decide(speaker, [user(request)], form, schema_of(form), lambda reply: reply.state)


def _twin(agent: Agent, others: Sequence[Agent]) -> Agent | None:
    """The first of the `others` whose profile has all the words of this one's."""
    own = terms(agent.profile)
    return next((other for other in others if len(own) > 1 and own <= terms(other.profile)), None)
