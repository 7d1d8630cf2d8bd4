"""The plan of a parent job (a batch, an evaluation or an improvement): its cases and the arms that run them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..design import material
from ..design.fields import field_name
from ..design.model import Attachment, Design
from ..design.parameters import with_values
from ..design.step_fields import FieldType
from ..tables.writing import TypedCell
from ..values import Value
from ..warnings import StudioWarning

Winner = Literal["first", "second", "tie"]

TRIAL_ROWS = 3
"""A trial batch pauses after this many rows."""


class Recipe(Value):
    """The parameters that regenerate one task."""

    family: str
    number: int
    """The task's number within its family."""
    seed: int
    size: int


class Case(Value):
    number: int = 0
    """The case's index in the data, from 0."""
    title: str
    task: str
    is_for_teams_task: bool = False
    """The case has no task, so each team does its own. `task` is then the first team's, for baselines and judges."""
    beside_task: str = ""
    """The parameter values that a team receives in its agents and steps instead of its task."""
    expected: tuple[tuple[str, ...], ...] = ()
    """What the result must mention, each with its accepted spellings."""
    rubric: str = ""
    fields: dict[str, str] = {}  # noqa: RUF012
    """What the last step's fields should be, as a user types them."""
    field_types: dict[str, FieldType] = {}  # noqa: RUF012
    attachments: tuple[Attachment, ...] = ()
    answers: tuple[str, ...] = ()
    """For checking the judge: two answers, of which people `preferred` one."""
    preferred: Winner = "tie"
    values: dict[str, str] = {}  # noqa: RUF012
    """Values for a team's parameters."""
    attachment: str = ""
    """In a batch, the name of this row's attachment among `Batch.own_attachments`."""
    cells: tuple[str, ...] = ()
    """Its row in a batch's table."""
    typed_cells: dict[int, tuple[bool | float, str]] = {}  # noqa: RUF012
    """By position, the value and the number format of those cells that are numbers or dates."""
    recipe: Recipe | None = None
    reading_tokens: int = 0
    """The tokens in its attachments, or in the files that its recipe generates."""
    computed_tokens: int = 0
    """The tokens in files that a team only computes on. A single-call baseline is sent those too."""

    @property
    def task_with_values(self) -> str:
        """The task with the parameter values appended, for a baseline, the Planner or a judge."""
        return "\n\n".join(filter(None, [self.task, self.beside_task]))

    @property
    def wanted(self) -> str:
        """A description of the expected result, including the rubric."""
        words = [f'"{spellings[0]}"' for spellings in self.expected]
        has = " and ".join([*words, *(f'the {name} "{value}"' for name, value in self.fields.items())])
        return f"{f'The right result has {has}.' * bool(has)} {self.rubric}".strip()

    def row(self) -> list[str]:
        """Its cells, with their types."""
        typed = self.typed_cells
        return [TypedCell(text, *typed[at]) if at in typed else text for at, text in enumerate(self.cells)]

    def applied_to(self, design: Design) -> Design:
        """Returns the design with this case's task, and its values for the design's parameters."""
        known = {field_name(one.name): one.name for one in design.parameters}
        values = {known[field_name(name)]: value for name, value in self.values.items() if field_name(name) in known}
        is_own = self.is_for_teams_task and design.task
        task = self.task if design.parameters else self.task_with_values
        return with_values(design, values).but(task=design.task if is_own else task or design.task)


class Arm(Value):
    """One of the methods that are compared."""

    name: str
    title: str
    design: Design
    """The design, apart from the task. If it has no steps, a team is drafted for each task."""
    baseline: str = ""


class ParentPlan(Value):
    """The work of a parent job. Each arm runs each case as a child job."""

    title: str
    cases: tuple[Case, ...]
    arms: tuple[Arm, ...]
    parallel: int
    """How many child jobs run at once."""
    input_files: tuple[str, ...] = ()
    """The files that the plan was read from, which its results must never overwrite."""
    warnings: tuple[StudioWarning, ...] = ()
    """Warnings about its results that were known before it began."""

    def design_for(self, case: Case, arm: Arm) -> Design:
        return material.for_other_task(case.applied_to(arm.design), case.attachments)


class Batch(ParentPlan):
    """One team, run once for each row of a table. Nothing is scored."""

    columns: tuple[str, ...] = ()
    """The table's header."""
    own_attachments: frozenset[str] = frozenset()
    """The team's attachments that go only to the rows that name them."""
    in_place_of: str = ""
    """The attachment that the team expects, and that a row's own one replaces."""

    def design_for(self, case: Case, arm: Arm) -> Design:
        design = case.applied_to(arm.design)
        kept = [
            item for item in design.attachments if item.name == case.attachment or item.name not in self.own_attachments
        ]
        design = design.but(attachments=kept)
        own = next((item for item in kept if item.name == case.attachment), None)
        return material.replace_attachment(design, self.in_place_of, own) if own and self.in_place_of else design

    def parts(self) -> list["Part"]:
        return [Part(case, self.arms[0]) for case in self.cases]


@dataclass(frozen=True)
class Part:
    """One child job: an arm running a case, or a model or hidden tests judging the answers to it."""

    case: Case
    arm: Arm | None = None
    """None for a judging job."""
    judged: tuple["Part", ...] = ()
    """The runs whose results a judging reads: two to compare, one to grade, or none if the case holds the answers."""
    fields: Mapping[str, FieldType] = field(default_factory=dict, compare=False)
    """The fields to extract from the one result, instead of grading it."""

    @property
    def key(self) -> str:
        """Stored with its job, so its form must not change."""
        if self.arm:
            return f"{self.case.number} run {self.arm.name}"
        return " ".join(
            [
                str(self.case.number),
                "read" if self.fields else "judge",
                *(part.arm.name for part in self.judged if part.arm),
            ]
        )

    @property
    def is_grading(self) -> bool:
        return len(self.judged) == 1
