"""Validates a step's `for_each` and `when` references, and updates them when ids change."""

from collections.abc import Iterator, Mapping

from ..text.strings import fold, one_line, suggest
from .fields import field_specs
from .model import Design, Step
from .step_fields import ATTACHMENTS, FOLDERS, PARTS, SOURCES

SOURCE_LABELS = {
    ATTACHMENTS: "Each attachment",
    FOLDERS: "Each group of attachments",
    PARTS: "Each part of the attachments",
}
TYPES = {"for_each": "list", "when": "yes_no"}


def rename_references(step: Step, ids: Mapping[str, str]) -> Step:
    """Rewrite the step ids in `for_each` and `when`. `ids` maps folded names to ids."""
    changes = {"for_each": fold(step.for_each)} if fold(step.for_each) in SOURCES else {}
    for kind, reference in step.references().items():
        if reference.step and kind not in changes:
            changes[kind] = str(reference._replace(step=ids.get(fold(reference.step), reference.step)))
    return step.but(**changes) if changes else step


def options(design: Design, step: Step, kind: str) -> dict[str, str]:
    """The allowed values of `for_each` or `when`, each with its display label."""
    inputs = [other for other in design.steps if other.id in step.needs and not (other.for_each or other.rows)]
    fields = [(other, one.name) for other in inputs for one in other.fields if one.type == TYPES[kind]]
    if kind == "for_each":
        lists = {f"{other.id}.{name}": f"Each of the {name} from '{other.label}'" for other, name in fields}
        return {"": "Once"} | SOURCE_LABELS | lists
    return {"": "Always"} | {
        f"{opening}{other.id}.{name}": f"Only if '{other.label}' says {answer} to {name}"
        for other, name in fields
        for opening, answer in (("", "yes"), ("not ", "no"))
    }


def describe(design: Design, step: Step) -> Iterator[str]:
    """How often and when the step runs, in words. Yields nothing for a step that always runs once."""
    if step.for_each in SOURCES:
        yield f"for {SOURCE_LABELS[step.for_each].lower()}"
    for kind, reference in step.references().items():
        source = design.label(reference.step)
        if kind == "for_each":
            yield f"for each of the {reference.field} from {source}"
        else:
            yield f"only if {source} says {'no' if reference.is_negated else 'yes'} to {reference.field}"


def reference_errors(step: Step, steps: Mapping[str, Step], is_last: bool) -> Iterator[str]:
    if step.when and is_last:
        yield "the last step always runs, so it can have no 'when'. Remove that."
    if step.no_attachments and (step.attachments or step.for_each in SOURCES):
        yield "'no_attachments' is set, and yet it names attachments or runs over them. Remove one of the two."
    for kind, reference in step.references().items():
        named, source = f"its '{kind}' is '{one_line(getattr(step, kind))}'", steps.get(reference.step)
        types = {fold(one.name): one.type for one in source.fields} if source else {}
        if not reference.step or (reference.is_negated and kind == "for_each"):
            others = ", or 'attachments', 'folders' or 'parts'" if kind == "for_each" else ", or 'not' and those"
            yield f"{named}. Write a step's id and one of its fields, such as scope.risks{others}."
        elif source is None:
            label = field_specs(Step)[kind].label
            yield f"{named}, and there is no step '{one_line(reference.step)}'. Change its '{kind}' ({label})."
        elif source.id not in step.needs:
            yield f"{named}, and '{source.label}' is not among the steps that it needs. Add it there."
        elif source.for_each:
            yield f"{named}, and '{source.id}' itself runs for each item. Name a step that runs once."
        elif source.rows:
            yield f"{named}, and '{source.id}' gives several rows. Name a step that gives one value."
        elif fold(reference.field) not in types:
            yield f"{named}, and '{source.id}' has no field '{reference.field}'. {suggest(reference.field, types)}"
        elif (type_ := types[fold(reference.field)]) != TYPES[kind]:
            yield f"{named}, whose type is {type_}. It must be {TYPES[kind]}."
