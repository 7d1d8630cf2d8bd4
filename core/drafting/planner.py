"""The Planner: drafts the team, then the plan, and revises both."""

from collections.abc import Sequence

from pydantic import Field

from autoagents_studio.prompts import render

from ..design.graph import Graph
from ..design.model import Design
from ..design.revision import AgentDraft, Form, Revision, StepDraft, new_errors, revised, with_agents, with_steps
from ..design.team_file import Names
from ..llm.caller import Caller
from ..llm.messages import Json, Speaker, system, user
from ..llm.schema import Unusable, schema_of
from ..text import fold
from . import guided
from .findings import Finding
from .papers import Papers, Redraft

MOST_QUESTIONS = 3


class Team(Form):
    questions: Names = Field([], description="a question for the person")
    agents: list[AgentDraft] = Field(min_length=1)


class Plan(Form):
    steps: list[StepDraft] = Field(min_length=1)


class Request(Revision):
    about: Names = Field([], description="name of an agent or id of a step that the request is about")


def briefed(papers: Papers, template: str, **values: object) -> list[Json]:
    """All drafting prompts begin alike, so that a model server reads that part once."""
    ask = render(f"drafting/{template}", papers=papers, design=papers.design, **values)
    return [system(render("drafting/brief", papers=papers)), user(ask)]


async def draft_team(caller: Caller, papers: Papers, may_ask: bool) -> tuple[Design, list[str]]:
    """The design with its team, and what the Planner would like to know."""

    def use(team: Team) -> tuple[Design, list[str]]:
        if len({fold(agent.name) for agent in team.agents}) < len(team.agents) and not caller.small:
            raise Unusable("Two agents have the same name.")
        hinted = guided.hinted_tools(papers.design.task) if caller.small else []
        drafts = guided.with_parts(team.agents) if caller.small else team.agents
        design = _equipped(with_agents(papers.design, drafts), papers, hinted)
        _require_sound(papers, design)
        return design, team.questions[:MOST_QUESTIONS] if may_ask else []

    narrowed = _tool_choice(papers) | {"questions": {"maxItems": MOST_QUESTIONS} if may_ask else None}
    narrowed |= guided.TEAM if caller.small else {}
    # Shown the attachments, a small model casts the people and firms in them as its experts.
    shown, ask = (papers.but(openings=()), "guided_team") if caller.small else (papers, "team")
    messages = briefed(shown, ask, may_ask=may_ask)
    return await caller.decide(_planner("Drafts the team"), messages, Team, schema_of(Team, narrowed), use)


async def draft_plan(caller: Caller, papers: Papers) -> Design:
    def use(steps: list[StepDraft]) -> Design:
        if len({fold(step.id) for step in steps}) < len(steps):
            raise Unusable("Two steps have the same id.")
        design = _gathered(with_steps(papers.design, steps))
        _require_sound(papers, design)
        return design

    speaker = _planner("Drafts the plan")
    if caller.small:
        schema = schema_of(guided.Outline, guided.outline_limits(papers.design.task))
        messages = briefed(papers, "guided_plan")
        return await caller.decide(speaker, messages, guided.Outline, schema, lambda it: use(it.steps(papers.design)))
    schema = schema_of(Plan, {"steps.agents": {"enum": [agent.name for agent in papers.design.agents], "minItems": 1}})
    return await caller.decide(speaker, briefed(papers, "plan"), Plan, schema, lambda plan: use(plan.steps))


async def revise(caller: Caller, papers: Papers, findings: Sequence[Finding]) -> Redraft:
    def use(revision: Revision) -> Redraft:
        design, targets = _applied(papers, revision), {finding.target for finding in findings} - {""}
        released = frozenset(pin for pin in papers.pins if pin[0] in targets)
        accepted = any(finding.state == "accepted" for finding in findings)
        return Redraft(
            design=design,
            note=revision.reason or "Applied the accepted findings",
            applied=tuple(finding.id for finding in findings),
            released=released | papers.pins_against(design) if accepted else released,
        )

    reworded = guided.revision_limits(papers, findings) if caller.small else {}
    schema = schema_of(Revision, _revision_limits(papers, caller.small) | reworded)
    messages = briefed(papers, "revise", findings=findings, request="", small=caller.small)
    return await caller.decide(_planner("Applies the findings"), messages, Revision, schema, use)


async def follow_request(caller: Caller, papers: Papers, request: str) -> Redraft:
    old = papers.design

    def use(revision: Request) -> Redraft:
        design, about = _applied(papers, revision), set(map(fold, revision.about))
        targets = {agent.id for agent in old.agents if fold(agent.name) in about}
        targets |= {step.id for step in old.steps if fold(step.id) in about}
        # A request for a new agent or step is also about the places where that one is put to use.
        added = {*design.agents_by_id(), *design.steps_by_id()} - {*old.agents_by_id(), *old.steps_by_id()}
        wired = {(s.id, field) for s in design.steps for field in ("agents", "needs") if added & {*getattr(s, field)}}
        released = frozenset(pin for pin in papers.pins if pin[0] in targets or pin in wired)
        return Redraft(design=design, note=request, released=released | papers.pins_against(design))

    schema = schema_of(Request, _revision_limits(papers, caller.small))
    messages = briefed(papers, "revise", findings=(), request=request, small=caller.small)
    return await caller.decide(_planner("Follows your request"), messages, Request, schema, use)


def _planner(purpose: str) -> Speaker:
    return Speaker("planner", "Planner", purpose)


def _tool_choice(papers: Papers) -> dict[str, Json | None]:
    return {"agents.tools": {"enum": list(papers.tools), "maxItems": len(papers.tools)} if papers.tools else None}


def _revision_limits(papers: Papers, small: bool) -> dict[str, Json | None]:
    few: Json = {"maxItems": 2}
    lists = dict.fromkeys(("agents", "steps", "remove_agents", "remove_steps", "about"), few)
    return {**guided.AGENT, **lists} if small else _tool_choice(papers)


def _applied(papers: Papers, revision: Revision) -> Design:
    design = _gathered(revised(papers.design, revision), spare=papers.design)
    _require_sound(papers, design)
    return design


def _require_sound(papers: Papers, design: Design) -> None:
    held = {tool for agent in papers.design.agents for tool in agent.tools}
    if faults := new_errors(papers.design, design, {*papers.tools, *held}):
        raise Unusable("\n".join(faults))


def _equipped(design: Design, papers: Papers, hinted: Sequence[str]) -> Design:
    """A saved agent joins as it was saved, and everyone can search an attachment that fits in no prompt."""
    saved = {fold(agent.name): agent for agent in papers.saved_agents}
    search = ["search_attachments"] if any(opening.large for opening in papers.openings) else []
    agents = []
    for drafted in design.agents:
        agent = saved.get(fold(drafted.name), drafted)
        tools = [tool for tool in dict.fromkeys([*agent.tools, *hinted, *search]) if tool in papers.tools]
        agents.append(agent.but(id=drafted.id, suggestions=drafted.suggestions, tools=tools))
    return design.but(agents=agents)


def _gathered(design: Design, spare: Design | None = None) -> Design:
    """Hand the last step whatever the Planner's steps would otherwise make for nobody."""
    if not design.steps:
        return design
    *earlier, last = design.steps
    children = Graph(design.steps).children
    loose_before = {id_ for id_, users in Graph(spare.steps[:-1] if spare else ()).children.items() if not users}
    loose_before -= set(spare.steps[-1].needs if spare and spare.steps else ())
    loose = [step.id for step in earlier if not children[step.id] and step.id not in loose_before]
    return design.but(steps=[*earlier, last.but(needs=[*last.needs, *loose])])
