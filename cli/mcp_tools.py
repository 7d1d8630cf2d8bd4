"""The tools that `autoagents mcp` lists: one for each saved team, and three for runs that outlast a call."""

import re
from collections import Counter
from typing import Annotated, ClassVar, Self

from mcp.types import Tool, ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.library.library import ListedDesign
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.text.strings import fold, one_line, suggest
from autoagents_studio.core.views import Design, Json

MAX_TEAMS = 500
# Team tool names never contain a hyphen, so these cannot collide with them.
START_RUN, GET_RUN, CANCEL_RUN = "start-run", "get-run", "cancel-run"
MAX_WAIT_SECONDS = 50
"""Most clients time out a call after 60 seconds."""

Task = Annotated[str, Field(description="What the team should deliver, with all it must know.")]
RunId = Annotated[str, Field(description=f"The run's id, as {START_RUN} gave it.")]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")
    usage: ClassVar[str]

    @classmethod
    def read(cls, arguments: Json) -> Self:
        try:
            return cls.model_validate(arguments)
        except ValidationError:
            raise BadInput(cls.usage) from None


class CallTeam(Arguments):
    usage = "Give one argument, 'task': the text that says what the team should deliver."
    task: Task


def _input_schema(team: Design) -> Json:
    """The input schema of a team's tool: its parameters, with an optional task, or else just the task."""
    if not team.parameters:
        return CallTeam.model_json_schema()
    properties = {
        one.name: {"type": "string", "description": one.description}
        | ({} if one.default is None else {"default": one.default})
        for one in team.parameters
    }
    properties["task"] = {"type": "string", "description": "Only to replace the team's own task."}
    required = [one.name for one in team.parameters if one.default is None]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


class StartRun(Arguments):
    usage = "Give 'team', the name of a team's tool, and either 'task', a text, or 'parameters', if the team has any."
    team: str = Field(description="The name of the team's own tool.")
    task: Task = ""
    parameters: Json = Field({}, description="As the team's own tool takes them.")


class GetRun(Arguments):
    usage = f"Give the run's 'id', and if you wish 'wait_seconds', from 0 to {MAX_WAIT_SECONDS}."
    id: RunId
    wait_seconds: float = Field(30, ge=0, le=MAX_WAIT_SECONDS, description="How long to wait for the run to end.")


class CancelRun(Arguments):
    usage = "Give one argument: the run's 'id'."
    id: RunId


def listed(actions: Actions) -> list[Tool]:
    download = f" {download_notice(actions)}".rstrip()
    team_tools = [
        Tool(
            name=name,
            title=row.title,
            description=_tool_description(row, team := actions.library.content(row)) + download,
            input_schema=_input_schema(team),
        )
        for name, row in teams(actions).items()
    ]
    start = Tool(
        name=START_RUN,
        title="Start a run",
        description=f"Gives a task to a team, and returns the run's id without waiting. The run goes on after this "
        f"connection ends. Fetch its result with {GET_RUN}.{download}",
        input_schema=StartRun.model_json_schema(),
    )
    get = Tool(
        name=GET_RUN,
        title="Get a run's result",
        description="Returns a run's result, or how far it is. Call it again while the run is queued or running.",
        input_schema=GetRun.model_json_schema(),
        annotations=ToolAnnotations(read_only_hint=True),
    )
    cancel = Tool(
        name=CANCEL_RUN,
        title="Cancel a run",
        description="Stops a run for good. Its finished steps are kept.",
        input_schema=CancelRun.model_json_schema(),
    )
    return [*team_tools, start, get, cancel]


def teams(actions: Actions) -> dict[str, ListedDesign]:
    """Saved teams by tool name. Teams that share a name all get an id suffix, so a name never moves between teams."""
    rows = actions.library.designs("team", limit=MAX_TEAMS)[0]
    stems = {row.id: "_".join(re.findall(r"[a-z0-9]+", fold(row.title)))[:48] for row in rows}
    uses = Counter(stems.values())
    return {
        stem if stem and uses[stem] == 1 else f"{stem or 'team'}_{row.id}": row
        for row, stem in zip(rows, stems.values(), strict=True)
    }


def team_named(actions: Actions, name: str) -> ListedDesign:
    if name not in (offered := teams(actions)):
        raise BadInput(f"There is no saved team '{one_line(name)}'. {suggest(name, offered)}")
    return offered[name]


def download_notice(actions: Actions) -> str:
    """Empty unless a run would first download the built-in model."""
    try:
        download = actions.configuration.next_download()
    except BadInput:  # a bad endpoint is reported when a run starts
        return ""
    return download.notice if download else ""


def _tool_description(row: ListedDesign, team: Design) -> str:
    agents = one_line(", ".join(agent.label for agent in team.agents), 200)
    steps = one_line("; ".join(step.label for step in team.steps), 300)
    example = f" It was designed for: {one_line(team.task, 300)}" if team.task.strip() else ""
    return (
        f"Gives a task to the team '{row.title}' ({agents}), and returns its result. Giving up on this call cancels "
        f"the run, so use {START_RUN} if it may take over a minute. Its steps: {steps}.{example}"
    )
