"""The Planner: drafts the team, then the plan, and revises both."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from pydantic import Field

from autoagents_studio.prompts import render

from ..design import material, parameters, repairs, requirements
from ..design.diff import diff
from ..design.fields import Names, field_name
from ..design.merge import changed_fields
from ..design.model import Agent, Design, Parameter
from ..design.repairs import Repaired
from ..design.requirements import Requirement
from ..design.revision import (
    AgentDraft,
    ReplyModel,
    Revision,
    StepDraft,
    new_errors,
    revised,
    rows_named,
    with_agents,
    with_steps,
)
from ..design.rules import READING_TOOLS
from ..design.step_fields import ATTACHMENTS, FOLDERS, PARTS
from ..llm.caller import Caller, Decision
from ..llm.messages import Json, Message, Speaker, system, user
from ..llm.purposes import Purpose
from ..llm.schema import Unusable, schema_of
from ..text.strings import fold, one_line
from ..tools.tool_settings import PACKAGES
from . import scope, table_plan
from .demands import LIMITS, Demands
from .findings import Finding
from .stages import Redraft, StageInputs, decide
from .table_plan import TablePlan

Reply = TypeVar("Reply", bound=ReplyModel)

MAX_QUESTIONS = 3


class OnlyStep(ReplyModel):
    title: str = Field("", description="a few words")
    instruction: str = Field("", description="what to write")
    expected_output: str = Field("", description="what kind of text it delivers, in a few words")


class Group(ReplyModel):
    name: str = Field("", description="a few words")
    attachments: Names = Field([], description="name of an attachment")


class Team(ReplyModel):
    demands: Demands = Demands()
    """What a small model gives in place of `requirements`."""
    references: Names = Field([], description="name of an attachment")
    groups: list[Group] = Field([])
    agents: list[AgentDraft] = Field(min_length=1)
    requirements: list[Requirement] = Field([])
    only_step: OnlyStep | None = None
    """The whole plan of a small task, which then needs no call of its own."""
    questions: Names = Field([], description="a question for the person")


@dataclass(frozen=True)
class DraftedTeam:
    design: Design
    requirements: Sequence[Requirement]
    only_step: OnlyStep | None
    questions: list[str]
    """For the user."""


class Plan(ReplyModel):
    steps: list[StepDraft] = Field(min_length=1)


class Request(Revision):
    about: Names = Field([], description="name of an agent or id of a step that the request is about")


class ParameterDraft(ReplyModel):
    name: str = Field(description="one word")
    description: str = Field("", description="what to fill in, in a few words")
    value: str = Field(description="the words that the task has for it now")


class Parameters(ReplyModel):
    parameters: list[ParameterDraft] = Field([])


async def draft_team(caller: Caller, inputs: StageInputs, may_ask: bool) -> DraftedTeam:
    tries, examples = count(), fixed_opening(inputs)
    may_be_small = not (inputs.design.steps or inputs.has_several_attachments or inputs.has_long_text)

    def use(team: Team) -> DraftedTeam:
        if len({fold(agent.name) for agent in team.agents}) < len(team.agents) and not next(tries):
            raise Unusable("Two agents have the same name.")  # if they do so again, they become one agent
        if _copies_example(team, examples) and not next(tries):
            raise Unusable("These experts are from an example, which is about another task. Choose some for this one.")
        design = _with_roles(_with_saved_agents(with_agents(inputs.design, team.agents), inputs), team)
        _require_valid(inputs, design)
        is_small = may_be_small and len(design.agents) == 1 and team.only_step and team.only_step.instruction
        questions = team.questions[:MAX_QUESTIONS] if may_ask else []
        demands = [*team.demands.requirements(design.task, examples), *team.requirements]
        return DraftedTeam(design, demands, team.only_step if is_small else None, questions)

    own: dict[str, Json | None] = {
        "requirements" if inputs.sizes else "demands": None,
        "questions": {"maxItems": MAX_QUESTIONS} if may_ask else None,
        "only_step": {} if may_be_small else None,
        "references": {} if inputs.asks_for_roles else None,
        "groups": {} if inputs.asks_for_roles and inputs.has_several_attachments else None,
    }
    if inputs.sizes:
        own["only_step"] = {"type": "object"} if may_be_small else None  # left to choose, it splits one expert's work
        own |= LIMITS
    schema = _schema(Team, inputs, own)
    return await _ask(caller, Purpose.TEAM, inputs, Team, schema, use, may_ask=may_ask, may_be_small=may_be_small)


async def draft_plan(caller: Caller, inputs: StageInputs, drafted: DraftedTeam) -> Redraft:
    """Draft the plan. An error in its dependencies goes back to the Planner once; after that, code repairs it."""
    team, tries = drafted.design, count()

    def use(plan: Plan) -> Redraft:
        is_first = not next(tries)
        if len({fold(step.id) for step in plan.steps}) < len(plan.steps) and is_first:
            raise Unusable("Two steps have the same id.")
        design = repairs.without_attachments_as_needs(with_steps(team, _with_unique_ids(plan.steps)))
        design, unwired = (design, []) if is_first else repairs.without_impossible_needs(design, team)
        design, wired = repairs.with_named_inputs(design, team)
        design, joined = repairs.connect_dangling_steps(design, team)
        design, untabled = repairs.without_stray_questions(design, team)
        design, unguessed = repairs.without_guessed_answers(design, team, [one.text for one in inputs.openings])
        design, unasked = requirements.without_unasked_checks(design, team)
        design, unquoted = requirements.with_requirements(design, drafted.requirements)
        design, dropped = repairs.without_contradictory_checks(design, team)
        design, equipped = repairs.with_tool_to_save(design, team) if "write_file" in inputs.tools else (design, [])
        design, removed = repairs.without_idle_agents(_with_tools_to_read(design, inputs), inputs.design)
        _require_valid(inputs.but(design=team), design)
        return Redraft(
            design=design,
            note="Drafted the team and the plan",
            released=inputs.pins_of_restored_rows(design)
            | changed_fields(inputs.design, inputs.design.but(attachments=design.attachments)),
            repairs=(
                *unwired,
                *wired,
                *joined,
                *untabled,
                *unguessed,
                *unasked,
                *unquoted,
                *dropped,
                *equipped,
                *removed,
            ),
        )

    if only := drafted.only_step:
        step = {**dict(only), "id": only.title or "result", "agents": [team.agents[0].name]}
        return use(Plan(steps=[StepDraft.model_validate(step)]))
    if inputs.sizes and inputs.has_several_attachments and not team.steps:
        names, speaker = [agent.name for agent in team.agents], Speaker("planner", "Planner", Purpose.TABLE)

        def use_table(plan: TablePlan) -> Redraft | None:
            return (
                use(Plan(steps=table_plan.steps_of(plan.table, names, team.task, _each(team)))) if plan.table else None
            )

        request, schema = [user(render("drafting/table", task=team.task))], schema_of(TablePlan, table_plan.LIMITS)
        if redraft := await caller.decide(speaker, request, TablePlan, schema, use_table):
            return redraft
    agents: Json = {"enum": [agent.name for agent in team.agents], "minItems": 1}
    agents |= {"maxItems": inputs.sizes.agents_per_step} if inputs.sizes else {}
    schema = _schema(Plan, inputs, {"steps.agents": agents})
    shown = inputs.but(design=_with_tools_to_read(team, inputs))
    return await _ask(caller, Purpose.PLAN, shown, Plan, schema, use, requirements=drafted.requirements)


async def revise(caller: Caller, inputs: StageInputs, findings: Sequence[Finding]) -> Redraft:
    def use(revision: Revision) -> Redraft:
        design, repaired = _apply_revision(inputs, revision, " ".join(" ".join(one.wording) for one in findings))
        released = scope.pins_released_by_findings(findings, diff(inputs.design, design), inputs.pins)
        accepted = any(finding.state == "accepted" for finding in findings)
        return Redraft(
            design=design,
            note=revision.reason or "Applied the accepted findings",
            applied=tuple(finding.id for finding in findings),
            released=released | inputs.pins_of_restored_rows(design) if accepted else released,
            repairs=tuple(repaired),
        )

    schema = _schema(Revision, inputs, may_check=any(finding.kind in ("unchecked", "own") for finding in findings))
    return await _ask(caller, Purpose.REVISION, inputs, Revision, schema, use, findings=findings)


async def follow_request(caller: Caller, inputs: StageInputs, request: str) -> Redraft:
    old = inputs.design

    def use(revision: Request) -> Redraft:
        # The user may have asked for a step's output to be left out, so only new steps are wired up.
        design, repaired = _apply_revision(inputs, revision, request, spared=old.steps_by_id())
        about = rows_named(old, revision.about, revision.about)
        released = scope.pins_released_by_request(
            request, about, diff(old, design), inputs.pins
        ) | inputs.pins_of_restored_rows(design)
        return Redraft(design=design, note=request, released=released, repairs=tuple(repaired))

    schema = _schema(Request, inputs, may_check=True)
    return await _ask(caller, Purpose.REQUEST, inputs, Request, schema, use, request=request)


async def propose_parameters(caller: Caller, inputs: StageInputs, note: str) -> Redraft:
    """Have the Planner name parameters. Code inserts the placeholders, so the filled-in design is unchanged."""

    def use(proposed: Parameters) -> Redraft:
        design = inputs.design
        for one in sorted(proposed.parameters, key=lambda one: -len(one.value)):
            design = parameters.with_new_parameter(
                design, Parameter(name=field_name(one.name), description=one.description, value=one.value)
            )
        if proposed.parameters and design == inputs.design:
            raise Unusable("None of these values stands in the task letter for letter, or their names are taken.")
        return Redraft(design=design, note=note, released=changed_fields(inputs.design, design))

    schema = schema_of(Parameters, {"parameters": {"maxItems": inputs.sizes.steps}} if inputs.sizes else {})
    return await _ask(caller, Purpose.PARAMETERS, inputs, Parameters, schema, use)


async def _ask(
    caller: Caller,
    purpose: Purpose,
    inputs: StageInputs,
    form: type[Reply],
    schema: Json,
    use: Callable[[Reply], Decision],
    **values: object,
) -> Decision:
    """Prompt the Planner. The system message is the same for every task, so that a model server can cache it."""

    def messages(inputs: StageInputs) -> list[Message]:
        ask = render(f"drafting/{purpose}", inputs=inputs, design=inputs.design, **values)
        return [system(_opening(inputs, drafts_team=purpose is Purpose.TEAM)), user(ask)]

    return await decide(caller, Speaker("planner", "Planner", purpose), inputs, messages, form, schema, use)


def fixed_opening(inputs: StageInputs) -> str:
    """What the first prompt of every draft begins with."""
    return _opening(inputs, drafts_team=True)


def _opening(inputs: StageInputs, drafts_team: bool) -> str:
    return render("drafting/planner", inputs=inputs, packages=PACKAGES, drafts_team=drafts_team)


def _schema(
    form: type[ReplyModel], inputs: StageInputs, own: dict[str, Json | None] | None = None, may_check: bool = False
) -> Json:
    """A small model fills in every check that it is offered, so it gets them only where one may be wanted."""
    tools = {"enum": list(inputs.tools), "maxItems": len(inputs.tools)} if inputs.tools else None
    limits = inputs.sizes.limits() | _short_limits(inputs) if inputs.sizes else {}
    limits |= {"steps.checks": None, "steps.criteria": None} if inputs.sizes and not may_check else {}
    limits |= {} if inputs.asks_for_roles else {"steps.attachments": None}
    return schema_of(form, limits, {"agents.tools": tools}, own or {})


def _copies_example(team: Team, examples: str) -> bool:
    """Whether it is an example's team of several. One expert, such as a programmer, may well suit another task."""
    agents = [dict(one) for one in team.agents]
    return bool(agents[1:]) and all('"{name}", "profile": "{profile}"'.format(**one) in examples for one in agents)


def _each(design: Design) -> str:
    return FOLDERS if any(item.group for item in design.material) else ATTACHMENTS


def _short_limits(inputs: StageInputs) -> dict[str, Json | None]:
    """Schema limits for short replies: no `fields` or `when`, and `for_each` only over attachments or parts."""
    sources = [*[_each(inputs.design)] * inputs.has_several_attachments, *[PARTS] * inputs.has_long_text]
    for_each = {"enum": [None, *sources]} if sources else None
    return {"steps.for_each": for_each, **dict.fromkeys(("steps.fields", "steps.rows", "steps.keep", "steps.when"))}


def _apply_revision(inputs: StageInputs, revision: Revision, request: str, spared: Collection[str] = ()) -> Repaired:
    design = repairs.without_attachments_as_needs(revised(inputs.design, revision))
    design, repaired = repairs.connect_dangling_steps(design, inputs.design, spared)
    design, unasked = requirements.without_unasked_checks(design, inputs.design, request)
    design, dropped = repairs.without_contradictory_checks(design, inputs.design)
    _require_valid(inputs, design)
    return design, [*repaired, *unasked, *dropped]


def _require_valid(inputs: StageInputs, design: Design) -> None:
    assigned = {tool for agent in inputs.design.agents for tool in agent.tools}
    if errors := new_errors(inputs.design, design, {*inputs.tools, *assigned}):
        raise Unusable("\n".join(errors))


def _with_unique_ids(steps: Sequence[StepDraft]) -> list[StepDraft]:
    """Make duplicate step ids unique, since the second step would overwrite the first."""
    ids = [fold(step.id) for step in steps]
    return [
        step.model_copy(update={"id": f"{step.id} {at + 1}"}) if ids[at] in ids[:at] else step
        for at, step in enumerate(steps)
    ]


def _with_roles(design: Design, team: Team) -> Design:
    """Marks the references and groups that the Planner proposes. A name that is not attached is passed over."""
    names = {fold(item.name): item.name for item in design.material if not item.group}
    for group in team.groups:
        for name in group.attachments if group.attachments[1:] else ():
            design = material.describe(design, names.get(fold(name), ""), group=one_line(group.name))
    for name in team.references:
        design = material.describe(design, names.get(fold(name), ""), is_reference=True, group="")
    return design


def _with_saved_agents(design: Design, inputs: StageInputs) -> Design:
    """Substitute saved agents by name, and keep only the tools that are switched on."""
    saved = {fold(agent.name): agent for agent in inputs.saved_agents}
    agents = []
    for drafted in design.agents:
        agent = saved.get(fold(drafted.name), drafted)
        tools = [tool for tool in agent.tools if tool in inputs.tools]
        agents.append(agent.but(id=drafted.id, suggestions=drafted.suggestions, tools=tools))
    return design.but(agents=agents)


def _with_tools_to_read(design: Design, inputs: StageInputs) -> Design:
    """Give agents a tool for attachments that exceed a prompt. One that only answers questions is shown every part."""
    can_compute = "run_python" in inputs.tools
    large = [opening for opening in inputs.openings if opening.large]
    needed = ["run_python" if opening.is_table and can_compute else "search_attachments" for opening in large]
    if inputs.sizes and inputs.openings and all(opening.is_table for opening in inputs.openings):
        needed.append("run_python")  # a small model makes up the figures of even a short table
    needed = [tool for tool in needed if tool in inputs.tools]
    answering = {
        agent for step in design.steps if step.questions for agent in step.agents
    } - inputs.design.agents_by_id().keys()

    drafting = {agent for step in design.steps if not step.questions or not inputs.sizes for agent in step.agents}

    def tools(agent: Agent) -> list[str]:
        if agent.id in answering:  # any tool would make it draft a text for each document as well
            return [tool for tool in agent.tools if tool not in READING_TOOLS and agent.id in drafting]
        return list(dict.fromkeys([*agent.tools, *needed]))

    return design.but(agents=[agent.but(tools=tools(agent)) for agent in design.agents])
