"""The edits that a page passes to `Designs.edit`, queries about their effects, and edit conflicts.

An edit is a function, so that it can be applied to the version that the user saw and then merged.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from pydantic import ValidationError

from ...design import edits, material, parameters, references, rules
from ...design.checks import MAX_ENTRIES, Checks
from ...design.diff import Change
from ...design.fields import explain
from ...design.graph import Graph
from ...design.model import Agent, Design, Parameter, Step
from ...design.step_fields import StepField, format_field_value
from ...errors import BadInput, Conflict
from ...text.strings import one_line
from .. import amounts

CHECK_PREFIX = "checks."
FIELD_PREFIX = "fields."
NAME_WORDS = 3
Edit = Callable[[Design], Design]


def change(changes: Sequence[tuple[str, Mapping[str, object]]]) -> Edit:
    """Each change is the id of an agent or a step, and the fields to set in it."""

    def edit(design: Design) -> Design:
        for target, fields in changes:
            step = design.steps_by_id().get(target)
            if step and fields.get("title") and step.instruction == step.title:
                fields = {"instruction": fields["title"], **fields}  # a new step's title, until one is written
            try:
                design = edits.change(design, target, _with_table(design, target, _with_checks(design, target, fields)))
            except ValidationError as error:
                reason = explain(error.errors()[0])
                raise BadInput(f"{reason[0].upper()}{reason[1:]}.") from None
        return design

    return edit


def form_values(row: Agent | Step) -> dict[str, object]:
    """Returns a row's form values. Each check is a separate plain-text field, such as `checks.files`."""
    checks = dict(row.checks) if isinstance(row, Step) else {}
    typed = {
        name: "\n".join(value) if isinstance(value, tuple) else amounts.format_amount(value)
        for name, value in checks.items()
    }
    listed = _table_values(row) | {"criteria": "\n".join(row.criteria)} if isinstance(row, Step) else {}
    return dict(row) | listed | {f"{CHECK_PREFIX}{name}": text for name, text in typed.items()}


def _table_values(step: Step) -> dict[str, object]:
    """Each field's parts, such as `fields.0.name`, an empty field to add to, and the first condition of `keep`."""
    values: dict[str, object] = {}
    for number, field in enumerate([*step.fields, StepField(name="")]):
        parts = dict(field) | {"choices": "; ".join(field.choices)}
        values |= {f"{FIELD_PREFIX}{number}.{name}": value for name, value in parts.items()}
    name, value = step.keep[0] if step.keep else ("", "")
    return values | {"keep.field": name, "keep.value": format_field_value(value)}


def add_parameter(name: str, replacing: str) -> Edit:
    """Declares a parameter, and substitutes it for `replacing` in the design's texts."""

    def edit(design: Design) -> Design:
        new = Parameter(name=name.strip(), value=replacing.strip() or None)
        declared = design.but(parameters=[*design.parameters, new])
        known = {error for error, _ in parameters.parameter_problems(design)}
        rules.refuse(
            error for error, blocks in parameters.parameter_problems(declared) if blocks and error not in known
        )
        if not new.value:
            return declared
        if (changed := parameters.with_new_parameter(design, new)) == design:
            raise BadInput(
                f"No text of this design says '{one_line(replacing)}'. Copy the words exactly, or leave that empty."
            )
        return changed

    return edit


def change_parameter(name: str, field: str, text: str) -> Edit:
    value = text if field == "description" else text or None
    return lambda design: design.but(
        parameters=[one.but(**{field: value}) if one.name == name else one for one in design.parameters]
    )


def remove_parameter(name: str) -> Edit:
    """Removes a parameter, and writes its value into the design's texts."""

    def edit(design: Design) -> Design:
        alone = parameters.filled(design.but(parameters=[one for one in design.parameters if one.name == name]))
        return alone.but(parameters=[one for one in design.parameters if one.name != name])

    return edit


def reference_options(design: Design, step: Step, kind: str) -> dict[str, str]:
    """Returns the choices for `for_each` or `when`. The current one stays, even if invalid, for the rules to report."""
    options = references.options(design, step, kind)
    return options | {getattr(step, kind): options.get(getattr(step, kind), getattr(step, kind))}


def detach(name: str) -> Edit:
    return lambda design: material.detach(design, name)


def describe_attachment(name: str, **role: object) -> Edit:
    return lambda design: material.describe(design, name, **role)


def steps_left_with_all_attachments(design: Design, detached: str) -> list[Step]:
    return material.steps_naming_only(design, detached)


def possible_inputs(design: Design, step: Step) -> set[str]:
    """The steps that this one needs already, and those that it could need without making a cycle."""
    return design.steps_by_id().keys() - {step.id, *Graph(design.steps).descendants(step.id)} | set(step.needs)


def _with_checks(design: Design, target: str, fields: Mapping[str, object]) -> Mapping[str, object]:
    typed = {key.removeprefix(CHECK_PREFIX): str(text) for key, text in fields.items() if key.startswith(CHECK_PREFIX)}
    others = {name: value for name, value in fields.items() if not name.startswith(CHECK_PREFIX)}
    if not typed or not (step := design.steps_by_id().get(target)):
        return others
    values: dict[str, object] = {}
    for name, text in typed.items():
        title = f"'{Checks.model_fields[name].title}'"
        entries = re.split(r"[\n,;]" if name in ("files", "tests") else r"\n", text)
        if len(entries) > MAX_ENTRIES:
            raise BadInput(f"{title} has {len(entries):,} entries, and the limit is {MAX_ENTRIES}. Remove some.")
        values[name] = (
            amounts.parse_integer(text, title, unit=name.rpartition("_")[2].removesuffix("s"))
            if Checks.is_number(name)
            else entries
        )
    return others | {"checks": step.checks.but(**values)}


def _with_table(design: Design, target: str, values: Mapping[str, object]) -> Mapping[str, object]:
    """Puts the form's values for `fields` and `keep` together. A field without a name and a question is removed."""
    typed = {key: value for key, value in values.items() if key.startswith((FIELD_PREFIX, "keep."))}
    others = {key: value for key, value in values.items() if key not in typed}
    if not typed or not (step := design.steps_by_id().get(target)):
        return others
    form = _table_values(step) | typed
    fields, renamed = [], {}
    for number, old in enumerate([*step.fields, StepField(name="")]):
        name, type_, question, choices = (
            str(form[f"{FIELD_PREFIX}{number}.{part}"]) for part in StepField.model_fields
        )
        if f"{FIELD_PREFIX}{number}.remove" in typed or not (name + question).strip() + (
            choices if not old.name else ""
        ):
            renamed[old.name] = ""
            continue
        name = renamed[old.name] = (
            name.strip() or " ".join(re.findall(r"\w+", question)[-NAME_WORDS:])[:64] or f"field {number + 1}"
        )
        listed = re.split(";" if ";" in choices else ",", choices)
        type_ = "choice" if choices.strip() and not old.choices and type_ == "text" else type_
        fields.append((name, {"type": type_, "question": question, "choices": listed}))
    first = (
        [(str(form["keep.field"]), form["keep.value"])]
        if "keep.field" in typed or "keep.value" in typed
        else step.keep[:1]
    )
    keep = [(new, value) for name, value in (*first, *step.keep[1:]) if name and (new := renamed.get(name, name))]
    return others | {"fields": fields, "keep": keep}


def default_agents(design: Design) -> list[str]:
    """The first agent without a step, or else whoever does the last step."""
    busy = {agent for step in design.steps for agent in step.agents}
    idle = [agent.id for agent in design.agents if agent.id not in busy]
    return idle[:1] or [agent for step in design.steps[-1:] for agent in step.agents[:1]]


class Clash(Conflict):
    """A change would undo one made elsewhere, so the user has to choose."""

    def __init__(self, theirs: str, changes: Sequence[Change]) -> None:
        super().__init__(f"This was changed elsewhere in the meantime. {theirs}.")
        self.changes = tuple(changes)
        """What overwriting would change. To overwrite, repeat the action with these as its `overwrite`."""


def refuse_clash(theirs: str, changes: Sequence[Change], overwrite: Sequence[Change]) -> None:
    """Raises `Clash` unless the user agreed to overwrite exactly these changes."""
    if tuple(changes) != tuple(overwrite):
        raise Clash(theirs, changes)
