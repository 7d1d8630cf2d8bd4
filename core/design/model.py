"""The design: a task, its team and their plan. It may be incomplete; `rules` validates it."""

import re
from collections.abc import Container
from fnmatch import fnmatchcase
from typing import Annotated

from .. import reserved
from ..errors import BadInput
from ..sampling import ChosenReasoning, ChosenTemperature
from ..text.strings import fold, one_line
from ..values import Value
from .checks import Checks, Criteria
from .fields import FieldSpec, OptionalName
from .settings import Settings
from .step_fields import SOURCES, Conditions, DraftedCondition, DraftedFields, Reference, StepField, StepFields

MAX_TASK_CHARACTERS = 100_000
MAX_AGENTS = 100
MAX_STEPS = 1_000
MAX_ATTACHMENTS = 500

PREDEFINED_TOOLS = (
    "read_file",
    "write_file",
    "list_files",
    "run_python",
    "search_attachments",
    "web_search",
    "fetch_page",
    "ask_user",
    "read_input",
    "edit_file",
)


class Agent(Value):
    id: str
    """Hidden and stable, so that a rename breaks neither a step nor a merge."""
    name: Annotated[str, FieldSpec("Name", ask="job title", required=True)] = ""
    profile: Annotated[str, FieldSpec("Profile", "Who it is, and what it knows", ask="their expertise")] = ""
    goal: Annotated[str, FieldSpec("Goal", "What it must achieve", ask="what they must achieve")] = ""
    constraints: Annotated[str, FieldSpec("Constraints", "What it must keep to", ask="what they must keep to")] = ""
    description: Annotated[str, FieldSpec("Description", "Its part in the team", ask="their part")] = ""
    tools: Annotated[tuple[str, ...], FieldSpec("Tools", "None", ask="")] = ()
    suggestions: Annotated[str, FieldSpec("Suggestions", "Tips for this task", ask="a tip")] = ""
    model: Annotated[
        OptionalName,
        FieldSpec("Model", "As in Settings", help="Empty means the model that Settings has for its connection."),
    ] = None
    connection: Annotated[OptionalName, FieldSpec("Connection", "The main one", omit_default=True)] = None
    """The connection's name. Its address and key stay in Settings."""
    temperature: Annotated[ChosenTemperature, FieldSpec("Temperature", "As in Settings", omit_default=True)] = None
    reasoning: Annotated[ChosenReasoning, FieldSpec("Reasoning effort", "As in Settings", omit_default=True)] = None

    @property
    def label(self) -> str:
        return one_line(self.name) or "Unnamed agent"


class Step(Value):
    id: Annotated[str, FieldSpec("Id", ask="one word", required=True)]
    title: Annotated[str, FieldSpec("Title", ask="a few words")] = ""
    instruction: Annotated[
        str, FieldSpec("Instruction", "What to do in this step", ask="what to write", required=True)
    ] = ""
    agents: Annotated[
        tuple[str, ...],
        FieldSpec(
            "Agents",
            "Who does it",
            help="Several agents take turns on the step until they agree.",
            ask="agent name",
            required=True,
            holds_ids=True,
        ),
    ] = ()
    """Agent ids. A name that matched no agent stays as it was written, for the rules to report."""
    needs: Annotated[
        tuple[str, ...],
        FieldSpec("Input steps", "None: it starts at once", ask="id of an earlier step", holds_ids=True),
    ] = ()
    inputs: Annotated[str, FieldSpec("What it takes from them", "Optional", ask="what it takes from those steps")] = ""
    expected_output: Annotated[
        str, FieldSpec("Expected output", "What the result is judged against", ask="the text that it delivers")
    ] = ""
    attachments: Annotated[
        tuple[str, ...],
        FieldSpec(
            "Attachments that it gets",
            "All of them",
            ask="name of an attachment, where it needs only some",
            omit_default=True,
            keep_column=True,
            when_empty="all attachments",
        ),
    ] = ()
    checks: Annotated[Checks, FieldSpec("Checks", ask="", omit_default=True, when_empty="none")] = Checks()
    criteria: Annotated[
        Criteria,
        FieldSpec(
            "Criteria",
            "One on each line, such as\nIt names each contract that renews.",
            help="What the work must do, beyond what code can check. The Action Observer judges each, and says where.",
            ask="a short statement that must be true of its work",
            omit_default=True,
            when_empty="none",
            is_prose=True,
        ),
    ] = ()
    fields: Annotated[
        StepFields,
        FieldSpec(
            "Fields that it returns",
            ask="",
            omit_default=True,
            is_prose=True,
            drafted_as=DraftedFields,
        ),
    ] = ()
    rows: Annotated[
        str,
        FieldSpec(
            "One row for",
            "Such as: each invoice",
            help="Where a document holds several things to list. Left empty, each document gives one row.",
            ask="null, or what one row is, where a document gives several",
            omit_default=True,
            when_empty="the whole",
        ),
    ] = ""
    keep: Annotated[
        Conditions,
        FieldSpec("Rows that it passes on", ask="", omit_default=True, when_empty="all", drafted_as=DraftedCondition),
    ] = ()
    for_each: Annotated[
        str,
        FieldSpec(
            "Runs",
            ask='null, "attachments", "folders", "parts" or "step id.list field"',
            omit_default=True,
            when_empty="once",
        ),
    ] = ""
    when: Annotated[
        str, FieldSpec("Only when", ask='null or "step id.yes_no field"', omit_default=True, when_empty="always")
    ] = ""
    no_attachments: Annotated[bool, FieldSpec("It gets no attachments", omit_default=True)] = False

    @property
    def questions(self) -> list[StepField]:
        """The fields that are answered from the attachments."""
        return [field for field in self.fields if field.question]

    def references(self) -> dict[str, Reference]:
        """The references to other steps' fields in `for_each` and `when`, keyed by those names."""
        named = {"for_each": "" if self.for_each in SOURCES else self.for_each, "when": self.when}
        return {kind: Reference.read(text, self.needs) for kind, text in named.items() if text}

    @property
    def label(self) -> str:
        return one_line(self.title) or self.id


class Attachment(Value):
    name: str
    original: str = ""
    """The blob of the original file. Empty if a team file names it and it has not been supplied."""
    text: str = ""
    """The blob of the extracted text."""
    is_reference: bool = False
    """A reference stays with the team, is never an item, and is open to every step. All else is material."""
    group: str = ""
    """Material of one group is one item, as that of one folder is."""

    @property
    def folder(self) -> str:
        """The name of its item in a step that runs for each folder."""
        return self.group or self.name.partition("/")[0]

    def is_named_by(self, name: str) -> bool:
        """`name` may be a pattern, in which only `*` is special. It crosses folders, and matches only material."""
        if not is_pattern(name):
            return name == self.name
        pattern = fold(name).replace("[", "[[]").replace("?", "[?]")
        return not self.is_reference and fnmatchcase(fold(self.name), pattern)


def is_pattern(name: str) -> bool:
    return "*" in name


class Parameter(Value):
    name: str
    description: str = ""
    default: str | None = None
    """A parameter with a default is optional."""
    value: str | None = None
    """The value for the next run. It is never written to a team file."""

    @property
    def in_force(self) -> str | None:
        return self.default if self.value is None else self.value


class Design(Value):
    task: str = ""
    attachments: tuple[Attachment, ...] = ()
    patterns: tuple[str, ...] = ()
    """The material that the team takes, where it does not expect files by name. Each must match at least one."""
    agents: tuple[Agent, ...] = ()
    steps: tuple[Step, ...] = ()
    settings: Settings = Settings()
    parameters: tuple[Parameter, ...] = ()
    drafted_figures: tuple[str, ...] = ()
    """Figures that a model wrote into the agents or steps. They do not count as sources for the result."""

    @property
    def result_step(self) -> Step:
        """The step whose output is the run's result. The plan must have a step."""
        return self.steps[-1]

    @property
    def material(self) -> list[Attachment]:
        return [item for item in self.attachments if not item.is_reference]

    @property
    def references(self) -> list[Attachment]:
        return [item for item in self.attachments if item.is_reference]

    def row_texts(self) -> str:
        """The text of all agents and steps, except expected outputs, which are guesses."""
        rows: tuple[Agent | Step, ...] = (*self.agents, *self.steps)
        return "; ".join(str(value) for row in rows for name, value in row if name != "expected_output")

    def agents_by_id(self) -> dict[str, Agent]:
        return {agent.id: agent for agent in self.agents}

    def steps_by_id(self) -> dict[str, Step]:
        return {step.id: step for step in self.steps}

    def rows_by_id(self) -> dict[str, Agent | Step]:
        return {**self.agents_by_id(), **self.steps_by_id()}

    def agents_of(self, step: Step) -> list[Agent]:
        team = self.agents_by_id()
        return [team[agent] for agent in step.agents if agent in team]

    def only_answers(self, step: Step) -> bool:
        """Whether the answers to its questions are all of the step's work, so that nobody drafts a text."""
        has_more = step.checks or step.criteria or any(agent.tools for agent in self.agents_of(step))
        return bool(step.fields) and len(step.questions) == len(step.fields) and not has_more

    def attachments_of(self, step: Step) -> list[Attachment]:
        """The step's material, and then the references."""
        return [] if step.no_attachments else [*self.material_of(step), *self.references]

    def material_of(self, step: Step) -> list[Attachment]:
        """Naming none means all, unless an ancestor went through the attachments."""
        if step.attachments:
            return [item for item in self.material if any(map(item.is_named_by, step.attachments))]
        if not self.attachments or step.no_attachments:
            return []
        return [] if step.for_each not in SOURCES and self._follows_attachment_loop(step) else self.material

    def _follows_attachment_loop(self, step: Step) -> bool:
        if not (readers := {other.id for other in self.steps if other.for_each in SOURCES}):
            return False
        needs, earlier = {other.id: other.needs for other in self.steps}, list(step.needs)
        for id_ in earlier:
            earlier += needs.pop(id_, ())
        return not readers.isdisjoint(earlier)

    def label(self, target: str) -> str:
        """The display name of an agent or step by id. An item's id gives its step's name."""
        rows: tuple[Agent | Step, ...] = (*self.agents, *self.steps)
        return next((row.label for row in rows if row.id in (target, reserved.step_of(target))), target)


def new_agent_id(name: str, taken: Container[str]) -> str:
    """Derives an id from the agent's original name, so the same file or reply always gives the same design.

    The prefix avoids collisions with step ids, since edits address both kinds of row by id.
    """
    return _unique_id(reserved.PREFIX + fold(name), taken)


def new_step_id(title: str, taken: Container[str]) -> str:
    return _unique_id("-".join(re.findall(r"\w+", fold(title))[:4])[:40] or "step", taken)


def _unique_id(stem: str, taken: Container[str]) -> str:
    candidate, number = stem, 1
    while candidate in taken:
        number += 1
        candidate = f"{stem}-{number}"
    return candidate


def refuse_oversize(task: str = "", agents: int = 0, steps: int = 0, attachments: int = 0) -> None:
    if len(task) > MAX_TASK_CHARACTERS:
        raise BadInput(
            f"The task has {len(task):,} characters, and the limit is {MAX_TASK_CHARACTERS:,}. "
            "Shorten it, and attach the long parts as files."
        )
    if agents > MAX_AGENTS:
        raise BadInput(f"The team has {agents:,} agents, and the limit is {MAX_AGENTS}. Merge or remove some.")
    if steps > MAX_STEPS:
        raise BadInput(f"The plan has {steps:,} steps, and the limit is {MAX_STEPS:,}. Split it into several plans.")
    if attachments > MAX_ATTACHMENTS:
        raise BadInput(f"There are {attachments:,} attachments, and the limit is {MAX_ATTACHMENTS}. Remove some.")


def require_task(task: str) -> None:
    refuse_oversize(task)
    if not task.strip():
        raise BadInput("The task is empty. Describe what the team should deliver, in a sentence or two.")
