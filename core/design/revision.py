"""The schemas in which a model writes agents and steps, and how they are applied. A revision lists only changes."""

from collections.abc import Collection, Iterable, Sequence

from pydantic import BaseModel, ConfigDict, Field

from ..text.strings import fold
from . import edits, references
from .fields import Names, with_fields_of
from .files.team_file import resolve_names
from .graph import Graph
from .model import MAX_AGENTS, MAX_STEPS, Agent, Design, Step, new_agent_id, new_step_id
from .rules import errors


class ReplyModel(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    def filled_in(self) -> dict[str, object]:
        """The fields to update. "" and "None" keep the old value; an empty list does not, so inputs can be cleared."""
        return {
            name: value
            for name, value in self
            if name in self.model_fields_set and value not in ("", "None", "null", None)
        }


@with_fields_of(Agent, for_planner=True)
class AgentDraft(ReplyModel):
    name: str


@with_fields_of(Step, for_planner=True)
class StepDraft(ReplyModel):
    id: str
    title: str = ""


class Revision(ReplyModel):
    reason: str = Field("", description="what you change, in one sentence")
    agents: list[AgentDraft] = []
    steps: list[StepDraft] = []
    remove_agents: Names = Field([], description="agent name")
    remove_steps: Names = Field([], description="step id")


def with_agents(design: Design, drafts: Sequence[AgentDraft]) -> Design:
    team, named = design.agents_by_id(), _agent_ids(design)
    for draft in drafts:
        id_ = named.setdefault(fold(draft.name), new_agent_id(draft.name, team))
        agent = team.get(id_) or Agent(id=id_, name=draft.name)
        agent = agent.but(**draft.filled_in() | {"name": agent.name})
        team[id_] = agent.but(tools=resolve_names(agent.tools, {}, fold_rest=True))
    return design.but(agents=list(team.values()))


def with_steps(design: Design, drafts: Sequence[StepDraft]) -> Design:
    """Add or update steps. A new step goes before the result step, unless it depends on that step."""
    steps, named, agents = design.steps_by_id(), _step_ids(design), _agent_ids(design)
    for draft in drafts:
        if _name_of(draft) not in named:
            named[_name_of(draft)] = new_step_id(_name_of(draft), named.values())
    titled = {fold(draft.title): named[_name_of(draft)] for draft in drafts} | named
    for draft in drafts:
        id_ = named[_name_of(draft)]
        step = steps.get(id_, Step(id=id_)).but(**draft.filled_in() | {"id": id_})
        step = references.rename_references(step, titled)
        named_steps = [one.step for one in step.references().values() if one.step in titled.values()]
        needs = [need for need in resolve_names([*step.needs, *named_steps], titled) if need != id_]
        files = resolve_names(step.attachments, {fold(item.name): item.name for item in design.attachments})
        steps[id_] = step.but(agents=resolve_names(step.agents, agents), needs=needs, attachments=files)
    if design.steps:
        steps[design.result_step.id] = steps.pop(design.result_step.id)
    return design.but(steps=Graph(steps.values()).ordered())


def revised(design: Design, revision: Revision) -> Design:
    """Apply a revision. A row that is both rewritten and removed is rewritten: models use that to mean 'replace'."""
    removed = rows_named(design, revision.remove_agents, revision.remove_steps)
    removed -= rows_named(design, (draft.name for draft in revision.agents), map(_name_of, revision.steps))
    design = with_steps(with_agents(design, revision.agents), revision.steps)
    for id_ in sorted(removed):
        design = edits.delete(design, id_)
    return design


def rows_named(design: Design, agents: Iterable[str], steps: Iterable[str]) -> set[str]:
    """The ids of the rows that a model refers to by these names. Unknown names are skipped."""
    lists = (_agent_ids(design), agents), (_step_ids(design), steps)
    return {ids[fold(name)] for ids, names in lists for name in names if fold(name) in ids}


def new_errors(before: Design, after: Design, tools: Collection[str]) -> list[str]:
    """The errors that a model's change introduced. Those already in `before`, from unfinished edits, are ignored."""
    if len(after.agents) > MAX_AGENTS or len(after.steps) > MAX_STEPS:
        return [f"A team has at most {MAX_AGENTS} agents and a plan at most {MAX_STEPS} steps."]
    known = {(problem.target, problem.message) for problem in errors(before, tools)}
    return [str(problem) for problem in errors(after, tools) if (problem.target, problem.message) not in known]


def _agent_ids(design: Design) -> dict[str, str]:
    return {fold(agent.name): agent.id for agent in design.agents}


def _step_ids(design: Design) -> dict[str, str]:
    """Step ids by folded id and by folded title, since models use either."""
    titles = {fold(step.title): step.id for step in design.steps if fold(step.title)}
    return titles | {fold(step.id): step.id for step in design.steps}


def _name_of(draft: StepDraft) -> str:
    return fold(draft.id or draft.title)
