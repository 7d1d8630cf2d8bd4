"""The team file: a design as JSON or YAML. It contains no key, endpoint, command or path."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from ...errors import BadInput
from ...text.strings import decode, fold, one_line
from ...warnings import StudioWarning
from .. import references
from ..fields import Names, explain, field_name, field_specs, with_fields_of
from ..model import Agent, Attachment, Design, Parameter, Step, is_pattern, new_agent_id, refuse_oversize
from ..parameters import AGENT_TEXTS, STEP_TEXTS
from ..rules import refuse, suggester
from ..settings import Settings
from . import notation

FORMAT = 1
MAX_BYTES = 5_000_000
MAX_ERRORS_LISTED = 20_000


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _normalise_fields(cls, given: Any) -> Any:
        """Field names match in any case, and a field that is left empty counts as left out."""
        if not isinstance(given, dict):
            return given
        names = [field_name(key) if field_name(key) in cls.model_fields else key for key in given]
        if len(set(names)) < len(names):
            raise ValueError(f"the field '{Counter(names).most_common(1)[0][0]}' is given twice")
        return {
            name: value
            for name, value in zip(names, given.values(), strict=True)
            if value is not None or name not in cls.model_fields
        }


@with_fields_of(Agent)
class AgentEntry(_Section):
    name: str


@with_fields_of(Step)
class StepEntry(_Section):
    pass


class ParameterEntry(_Section):
    name: str
    description: str = ""
    default: str | None = None


class _TeamFile(_Section):
    format: int = FORMAT
    task: str
    parameters: list[ParameterEntry] = []
    attachments: Names = []
    references: Names = []
    agents: list[AgentEntry]
    steps: list[StepEntry]
    settings: dict[str, Any] = {}


ENTRIES: dict[str, tuple[type[_Section], str]] = {
    "agents": (AgentEntry, "Agent"),
    "steps": (StepEntry, "Step"),
    "parameters": (ParameterEntry, "Parameter"),
}


def refuse_large(size: int) -> None:
    if size > MAX_BYTES:
        raise BadInput("The team file is larger than the limit of 5 MB. Move long texts into attachments.")


def loads(data: bytes) -> Design:
    """Read JSON or YAML. The result has the right shape; `rules` says whether it can run."""
    refuse_large(len(data))
    return from_dict(notation.parse(decode(data)))


def warnings(data: bytes) -> list[StudioWarning]:
    """Warnings about text that YAML dropped from a file. `loads` must have accepted the file."""
    return notation.comment_warnings(
        decode(data),
        ("task", "name", "default", "contains", "excludes", "criteria", "question", *AGENT_TEXTS, *STEP_TEXTS),
    )


def from_dict(document: object, places: Mapping[tuple[str, int], str] | None = None) -> Design:
    """`places`: where an entry, such as ("steps", 0), stands in the table that it came from. For messages."""
    if not isinstance(document, Mapping):
        raise BadInput("This is not a team file. It should be JSON or YAML with 'task', 'agents' and 'steps'.")
    _check_format_and_size({field_name(key): value for key, value in document.items()})
    try:
        team = _TeamFile.model_validate(dict(document))
    except ValidationError as error:
        if error.error_count() > MAX_ERRORS_LISTED:  # listing them would take a kilobyte each
            raise BadInput(f"This is not a team file: {error.error_count():,} of its values are wrong.") from None
        hint = suggester()
        refuse(_error_message(detail, hint, places or {}) for detail in error.errors(include_url=False))
    agents: dict[str, Agent] = {}
    for entry in team.agents:
        agent = Agent(id=new_agent_id(entry.name, agents), **dict(entry))
        agents[agent.id] = agent.but(name=agent.name.strip(), tools=resolve_names(agent.tools, {}, fold_rest=True))
    steps = [Step(**dict(entry)) for entry in team.steps]
    agent_ids = {fold(name): agent.id for agent in agents.values() for name in (agent.label, agent.name)}
    step_ids = {fold(step.id): step.id.strip() for step in steps}
    # A column of numbers with gaps comes out of pandas as 1.0, 2.0.
    numbers = {number: id_ for id_ in step_ids.values() if (number := id_.removesuffix(".0")).isdigit()}
    step_ids = {number + ending: id_ for number, id_ in numbers.items() for ending in ("", ".0")} | step_ids
    attached: dict[str, str] = {}
    named = [*team.attachments, *team.references, *(name for step in steps for name in step.attachments)]
    for name in (name for name in named if name.strip() and not is_pattern(name)):
        attached.setdefault(fold(name), name.strip())
    kept = set(map(fold, team.references))
    refuse(
        f"The reference '{one_line(name)}' is a pattern. Name each reference in full."
        for name in team.references
        if is_pattern(name)
    )
    refuse_oversize(attachments=len(attached))
    return Design(
        task=team.task,
        parameters=tuple(Parameter(**dict(entry) | {"name": entry.name.strip()}) for entry in team.parameters),
        attachments=tuple(Attachment(name=name, is_reference=key in kept) for key, name in attached.items()),
        patterns=tuple(dict.fromkeys(name.strip() for name in team.attachments if is_pattern(name))),
        agents=tuple(agents.values()),
        steps=tuple(
            references.rename_references(step, step_ids).but(
                id=step.id.strip(),
                agents=resolve_names(step.agents, agent_ids),
                needs=resolve_names(step.needs, step_ids),
                attachments=resolve_names(step.attachments, attached),
            )
            for step in steps
        ),
        settings=Settings().overridden(
            {field_name(name): value for name, value in team.settings.items() if value is not None}
        ),
    )


def resolve_names(names: Iterable[str], known: Mapping[str, str], *, fold_rest: bool = False) -> tuple[str, ...]:
    """Resolve and deduplicate names, ignoring case and spacing. Unknown names are kept, for `rules` to report."""
    found = (known.get(fold(name), fold(name) if fold_rest else name.strip()) for name in names)
    return tuple(dict.fromkeys(name for name in found if name))


def to_dict(design: Design) -> dict[str, Any]:
    names = {agent.id: agent.name for agent in design.agents}
    expected = [
        item.name for item in design.material if not (item.original and any(map(item.is_named_by, design.patterns)))
    ]
    files = {"attachments": [*design.patterns, *expected], "references": [item.name for item in design.references]}
    declared = [one.model_dump(exclude={"value"}, exclude_defaults=True) for one in design.parameters]
    return {
        "format": FORMAT,
        "task": design.task,
        **({"parameters": declared} if declared else {}),
        **{key: names for key, names in files.items() if names},
        "agents": [_exported(agent) for agent in design.agents],
        "steps": [
            _exported(step) | {"agents": [names.get(agent, agent) for agent in step.agents]} for step in design.steps
        ],
        "settings": design.settings.chosen(),
    }


def dumps(design: Design, syntax: Literal["json", "yaml"] = "json") -> str:
    return (notation.as_yaml if syntax == "yaml" else notation.as_json)(to_dict(design))


def _exported(row: Agent | Step) -> dict[str, Any]:
    specs, declared = field_specs(type(row)), type(row).model_fields
    unused = {
        name for name, spec in specs.items() if spec.omit_default and getattr(row, name) == declared[name].default
    }
    return row.model_dump(mode="json", include=set(specs) - unused)


def check_format(given: object) -> None:
    if str(given).strip() not in ("None", "", str(FORMAT), f"{FORMAT}.0"):
        raise BadInput(
            f"The team file has format {one_line(str(given))}, and this version reads format {FORMAT}. "
            "Upgrade AutoAgents Studio, or correct the 'format' field."
        )


def _check_format_and_size(document: Mapping[str, Any]) -> None:
    """Comes before validation, which would report a newer format as unknown fields, and be slow on a huge list."""
    check_format(document.get("format"))
    agents, steps = (rows if isinstance(rows := document.get(name), list) else [] for name in ("agents", "steps"))
    refuse_oversize(str(document.get("task", "")), len(agents), len(steps))


def _error_message(
    detail: ErrorDetails, hint: Callable[[str, Iterable[str]], str], places: Mapping[tuple[str, int], str]
) -> str:
    path, where = list(detail["loc"]), "The team file"
    section: type[_Section] = _TeamFile
    if len(path) > 1 and path[0] in ENTRIES:
        section, noun = ENTRIES[str(path[0])]
        where, path = places.get((str(path[0]), int(path[1])), f"{noun} {int(path[1]) + 1}"), path[2:]
    field = ".".join(part for part in path if isinstance(part, str))
    match detail["type"]:
        case "extra_forbidden":
            return f"{where} has the unknown field '{field}'. {hint(field, section.model_fields)}"
        case "missing":
            return f"{where} lacks the field '{field}'. Add it."
        case "string_type":
            return f"{where}, field '{field}': it should be text. Put it in quotes."
        case "list_type" | "tuple_type":
            return f"{where}, field '{field}': it should be a list."
        case "model_type":
            return f"{where} should be a set of fields, such as '{next(iter(section.model_fields))}'."
    message = explain(detail)
    return f"{where}{f', field {field!r}' if field else ''}: {message}{'' if message.endswith('?') else '.'}"
