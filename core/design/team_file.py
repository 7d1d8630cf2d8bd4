"""The team file: a design as JSON or YAML. It holds no key, endpoint, command or path."""

import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from ..errors import BadInput
from ..text import decode, fold, suggest
from .model import Agent, Attachment, Design, Step, new_agent_id, refuse_oversize
from .rules import refuse
from .settings import Settings

FORMAT = 1
MAX_BYTES = 5_000_000


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) and value != "" else value or []


Names = Annotated[list[str], BeforeValidator(_listed)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: Any) -> Any:
        """Field names match in any case, and a field that is left empty counts as left out."""
        if not isinstance(given, dict):
            return given
        names = [field_name(key) if field_name(key) in cls.model_fields else key for key in given]
        if len(set(names)) < len(names):
            raise ValueError(f"the field '{max(names, key=names.count)}' is given twice")
        return {
            name: value
            for name, value in zip(names, given.values(), strict=True)
            if value is not None or name not in cls.model_fields
        }


class AgentEntry(_Section):
    name: str
    profile: str = ""
    goal: str = ""
    constraints: str = ""
    description: str = ""
    tools: Names = []
    suggestions: str = ""
    model: str | None = None


class StepEntry(_Section):
    id: str
    title: str = ""
    instruction: str
    agents: Names
    needs: Names = []
    inputs: str = ""
    expected_output: str = ""
    attachments: Names = []


class _TeamFile(_Section):
    format: int = FORMAT
    task: str
    attachments: Names = []
    agents: list[AgentEntry]
    steps: list[StepEntry]
    settings: dict[str, Any] = {}


def field_name(written: object) -> str:
    return fold(str(written)).replace(" ", "_").replace("-", "_")


def refuse_large(size: int) -> None:
    if size > MAX_BYTES:
        raise BadInput("The team file is larger than the limit of 5 MB. Move long texts into attachments.")


def loads(data: bytes) -> Design:
    """Read JSON or YAML. The result has the right shape; `rules` says whether it can run."""
    refuse_large(len(data))
    return from_dict(_parse(decode(data)))


def from_dict(document: object) -> Design:
    if not isinstance(document, Mapping):
        raise BadInput("This is not a team file. It should be JSON or YAML with 'task', 'agents' and 'steps'.")
    _refuse_early({field_name(key): value for key, value in document.items()})
    try:
        team = _TeamFile.model_validate(dict(document))
    except ValidationError as error:
        refuse(map(_explained, error.errors()))
    agents: dict[str, Agent] = {}
    for entry in team.agents:
        id_ = new_agent_id(entry.name, agents)
        tidied = {"name": entry.name.strip(), "model": (entry.model or "").strip() or None}
        agents[id_] = Agent(**dict(entry) | tidied | {"id": id_, "tools": resolved(entry.tools, {}, fold_rest=True)})
    agent_ids = {fold(agent.name): agent.id for agent in agents.values()}
    step_ids = {fold(entry.id): entry.id.strip() for entry in team.steps}
    attached = {fold(name): name.strip() for name in team.attachments}
    attached = {fold(name): name.strip() for entry in team.steps for name in entry.attachments} | attached
    return Design(
        task=team.task,
        attachments=tuple(Attachment(name=name) for name in attached.values()),
        agents=tuple(agents.values()),
        steps=tuple(
            Step(
                **dict(entry)
                | {
                    "id": entry.id.strip(),
                    "agents": resolved(entry.agents, agent_ids),
                    "needs": resolved(entry.needs, step_ids),
                    "attachments": resolved(entry.attachments, attached),
                }
            )
            for entry in team.steps
        ),
        settings=Settings().overridden({field_name(name): value for name, value in team.settings.items()}),
    )


def resolved(names: Iterable[str], known: Mapping[str, str], *, fold_rest: bool = False) -> tuple[str, ...]:
    """Look names up whatever their case or spaces, once each. An unknown name stays, for the rules to report."""
    found = (known.get(fold(name), fold(name) if fold_rest else name.strip()) for name in names)
    return tuple(dict.fromkeys(name for name in found if name))


def to_dict(design: Design) -> dict[str, Any]:
    names = {agent.id: agent.name for agent in design.agents}
    attachments = {"attachments": [item.name for item in design.attachments]} if design.attachments else {}
    return {
        "format": FORMAT,
        "task": design.task,
        **attachments,
        "agents": [agent.model_dump(mode="json", exclude={"id"}) for agent in design.agents],
        "steps": [
            step.model_dump(mode="json", exclude=set() if step.attachments else {"attachments"})
            | {"agents": [names.get(agent, agent) for agent in step.agents]}
            for step in design.steps
        ],
        "settings": design.settings.chosen(),
    }


def dumps(design: Design, syntax: Literal["json", "yaml"] = "json") -> str:
    if syntax == "yaml":
        return yaml.dump(to_dict(design), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    return json.dumps(to_dict(design), indent=2, ensure_ascii=False) + "\n"


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # YAML reads these three as line breaks unless they are escaped, which only double quotes do.
        unusual = any(mark in value for mark in "\x85\u2028\u2029")
        return super().represent_scalar(tag, value, '"' if unusual else "|" if "\n" in value else style)


class _Loader(yaml.SafeLoader):
    """Reads every scalar but null as the text that was typed, so that a step called `no` or `1.10` keeps its name."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [resolver for resolver in resolvers if resolver[0].endswith(":null")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):  # type: ignore[no-untyped-call]
            raise BadInput(f"Line {self.line + 1} uses a YAML alias, which a team file may not. Write the value out.")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        return _once_each(self.construct_pairs(node, deep))  # type: ignore[no-untyped-call]


def _once_each(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if str(name) in fields:
            raise BadInput(f"The field '{name}' is given twice in one place. Keep one of them.")
        fields[str(name)] = value
    return fields


def _parse(text: str) -> object:
    try:
        if text.lstrip().startswith("{"):
            return json.loads(text, object_pairs_hook=_once_each)
        return yaml.load(text, _Loader)
    except json.JSONDecodeError as error:
        raise BadInput(f"The JSON is broken at line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"The YAML is broken{place}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise BadInput("This is not a team file: it cannot be read as JSON or YAML text.") from None


def _refuse_early(document: Mapping[str, Any]) -> None:
    """A newer format explains any unknown field, and a huge list is not worth validating."""
    if str(document.get("format") or FORMAT) not in (str(FORMAT), f"{FORMAT}.0"):
        raise BadInput(
            f"The team file has format {document['format']}, and this version reads format {FORMAT}. "
            "Upgrade AutoAgents Studio, or correct the 'format' field."
        )
    agents, steps = (rows if isinstance(rows := document.get(name), list) else [] for name in ("agents", "steps"))
    refuse_oversize(str(document.get("task", "")), len(agents), len(steps))


def _explained(fault: ErrorDetails) -> str:
    path, where = list(fault["loc"]), "The team file"
    section: type[_Section] = _TeamFile
    if len(path) > 1 and path[0] in ("agents", "steps"):
        section, noun = (AgentEntry, "Agent") if path[0] == "agents" else (StepEntry, "Step")
        where, path = f"{noun} {int(path[1]) + 1}", path[2:]
    field = str(path[0]) if path else ""
    match fault["type"]:
        case "extra_forbidden":
            return f"{where} has the unknown field '{field}'. {suggest(field, section.model_fields)}"
        case "missing":
            return f"{where} lacks the field '{field}'. Add it."
        case "model_type":
            return f"{where} should be a set of fields, such as '{next(iter(section.model_fields))}'."
    return f"{where}{f', field {field!r}' if field else ''}: {fault['msg'].removeprefix('Value error, ')}."
