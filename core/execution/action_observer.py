"""The Action Observer: draws a step's dynamic memory, judges its drafts, and adapts the rest of the plan."""

from collections.abc import Collection, Sequence
from typing import Literal

from pydantic import Field

from autoagents_studio.prompts import render

from ..design.diff import diff
from ..design.graph import Graph
from ..design.model import Design, Step
from ..design.revision import Form, Revision, new_errors, revised
from ..llm.caller import Caller
from ..llm.messages import Json, Speaker, system, user
from ..llm.schema import Unusable, schema_of, sentence
from ..text import clip
from .briefing import Briefing
from .records import Part, Result

NAME = "Action Observer"
DIGEST_TOKENS = 150
# The call that extracts a memory may read this many times the memory's budget.
EXTRACTION_FACTOR = 4


class Verdict(Form):
    verdict: Literal["pass", "revise"]
    feedback: str = Field("", description="what must change, or empty")
    digest: str = Field("", description="the draft's key facts, and any doubts, in two sentences")
    plan: Literal["keep", "change"] = "keep"


class Glance(Form):
    """All that a small model can judge. Asked for faults it invents them, and its changes of plan do harm."""

    summary: str
    fits: bool

    def verdict(self) -> Verdict:
        feedback = "" if self.fits else "It does not do what the step asks."
        return Verdict(verdict="pass" if self.fits else "revise", feedback=feedback, digest=self.summary)


async def judge(caller: Caller, briefing: Briefing, faults: Sequence[str], draft_prompt: list[Json]) -> Verdict:
    speaker, agents = _observer("Gives a verdict"), briefing.assignment.agents

    async def ask() -> Verdict:
        if caller.small:
            messages = briefing.after_draft(draft_prompt, "guided_verdict")
            schema = schema_of(Glance, {"summary": sentence(about="what the draft says")})
            return await caller.decide(speaker, messages, Glance, schema, Glance.verdict)
        tools = any(agent.tools for agent in agents)
        messages = briefing.messages("verdict", faults=faults, several=len(agents) > 1, tools=tools)
        return await caller.decide(speaker, messages, Verdict, schema_of(Verdict), lambda verdict: verdict)

    verdict = await briefing.fitting(ask)
    return verdict.model_copy(update={"digest": clip(verdict.digest, DIGEST_TOKENS)})


async def digest(caller: Caller, briefing: Briefing) -> str:
    reply = await briefing.fitting(lambda: caller.write(_observer("Writes a digest"), briefing.messages("digest")))
    return clip(reply.text.strip(), DIGEST_TOKENS)


async def extract(caller: Caller, briefing: Briefing) -> None:
    """Replace the briefing's memory with what the step needs from it."""
    kept, parts = briefing.budget, briefing.memory
    briefing.budget = kept * (2 if caller.small else EXTRACTION_FACTOR)
    reply = await briefing.fitting(
        lambda: caller.write(_observer("Draws the dynamic memory"), briefing.messages("extract", words=kept // 2))
    )
    briefing.budget = min(kept, briefing.budget)
    if reply.text.strip():
        steps = tuple(step for part in parts for step in part.steps)
        briefing.memory = [Part(kind="extract", text=reply.text.strip(), steps=steps)]


async def adapt(
    caller: Caller, design: Design, cause: Step, result: Result, tools: Collection[str]
) -> tuple[Design, str]:
    """A design in which only what follows from `cause` differs, and the reason."""
    later = Graph(design.steps).descendants(cause.id)

    def use(revision: Revision) -> tuple[Design, str]:
        adapted = revised(design, revision)
        if faults := new_errors(design, adapted, tools) or _overreach(design, adapted, cause.id, later):
            raise Unusable("\n".join(faults))
        return adapted, revision.reason

    narrowed = {"remove_agents": None, "agents.tools": {"enum": list(tools)} if tools else None}
    ask = render(
        "execution/adapt", design=design, cause=cause, later=later, result=result, output=clip(result.output, 800)
    )
    messages = [system(render("execution/task", task=design.task)), user(ask)]
    return await caller.decide(_observer("Adapts the plan"), messages, Revision, schema_of(Revision, narrowed), use)


def _overreach(old: Design, new: Design, cause: str, later: Collection[str]) -> list[str]:
    fixed = {*old.agents_by_id(), *old.steps_by_id()} - {*later}
    faults = [f"'{old.label(c.target)}' may not be changed." for c in diff(old, new) if c.target in fixed]
    follow = {*Graph(new.steps).descendants(cause), *fixed}
    faults += [
        f"Step '{step.id}' must need '{cause}' or a step after it." for step in new.steps if step.id not in follow
    ]
    if new.steps[-1].id in fixed and old.steps[-1].id not in fixed:
        faults.append("The plan must keep a last step that delivers the result.")
    return list(dict.fromkeys(faults))


def _observer(purpose: str) -> Speaker:
    return Speaker("observer", NAME, purpose)
