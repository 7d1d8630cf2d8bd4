"""Changes to a design's attachments. Material differs from run to run, while references stay with the team."""

from collections.abc import Collection, Iterable, Sequence

from ..text.strings import fold
from ..warnings import StudioWarning, WarningCode
from .model import Attachment, Design, Step, is_pattern

ANY = "*"


def attach(design: Design, attachments: Iterable[Attachment]) -> Design:
    """Add attachments. One whose name exists replaces that file, and keeps its spelling, its role and its group."""
    by_name = {fold(item.name): item for item in design.attachments}
    for item in attachments:
        old = by_name.get(fold(item.name), item)
        by_name[fold(item.name)] = old.but(original=item.original, text=item.text, group=old.group or item.group)
    return design.but(attachments=list(by_name.values()))


def describe(design: Design, name: str, **role: object) -> Design:
    """Set an attachment's `is_reference` or `group`."""
    return design.but(attachments=[item.but(**role) if item.name == name else item for item in design.attachments])


def detach(design: Design, name: str) -> Design:
    return design.but(
        attachments=[item for item in design.attachments if item.name != name],
        steps=[step.but(attachments=[kept for kept in step.attachments if kept != name]) for step in design.steps],
    )


def steps_naming_only(design: Design, name: str) -> list[Step]:
    """The steps that name only this attachment. Without it they name none, and so get all the others."""
    return [step for step in design.steps if step.attachments == (name,) and len(design.material) > 1]


def replace_attachment(design: Design, name: str, file: Attachment) -> Design:
    """Replace the attachment `name` with `file`, also in the steps that name it."""
    steps = [
        step.but(attachments=[file.name if one == name else one for one in step.attachments]) for step in design.steps
    ]
    kept = [item for item in design.attachments if fold(item.name) not in (fold(name), fold(file.name))]
    is_reference = any(item.name == name for item in design.references)
    return design.but(attachments=[*kept, file.but(is_reference=is_reference)], steps=steps)


def for_other_task(design: Design, attachments: Sequence[Attachment]) -> Design:
    """Replace all material, whatever the team expects. A step that names none of the new files gets them all."""
    design = attach(design.but(attachments=design.references, patterns=()), attachments)
    names = {fold(item.name): item.name for item in design.attachments}
    names |= {
        fold(name): name
        for step in design.steps
        for name in step.attachments
        if is_pattern(name) and any(item.is_named_by(name) for item in attachments)
    }
    steps = [
        step.but(attachments=[names[fold(name)] for name in step.attachments if fold(name) in names])
        for step in design.steps
    ]
    return design.but(steps=steps)


def named_in_plan(design: Design) -> list[Attachment]:
    """The material that a step names or is tested by, or that is still expected. Other files do not replace it."""
    names = {fold(name) for step in design.steps for name in (*step.attachments, *step.checks.tests)}
    return [item for item in design.material if fold(item.name) in names or not item.original]


def with_material(design: Design, supplied: Sequence[Attachment]) -> Design:
    """Replace the material with what is `supplied`. A file that the plan names stays, unless one takes its place."""
    if not (
        new := [item for item in supplied if not any(fold(item.name) == fold(one.name) for one in design.references)]
    ):
        return attach(design, supplied)
    named, names = named_in_plan(design), {fold(item.name) for item in new}
    is_only_file = len(named) == len(design.material) == len(new) == 1 and not design.patterns
    if is_only_file and not any(step.checks.tests for step in design.steps):
        design = replace_attachment(design, named[0].name, new[0])
    kept = [item for item in design.attachments if item.is_reference or item in named or fold(item.name) in names]
    return attach(design.but(attachments=kept), supplied)


def as_team(design: Design) -> Design:
    """The design as it is saved for reuse: with its references and its tests, and asking for all other material."""
    tests = {fold(name) for step in design.steps for name in step.checks.tests}
    named, attachments, patterns = named_in_plan(design), [], design.patterns
    for item in design.attachments:
        if item.is_reference or not item.original:
            attachments.append(item)
        elif item in named:
            attachments.append(item.but(is_reference=True) if fold(item.name) in tests else Attachment(name=item.name))
        else:
            patterns = patterns or (ANY,)
    return design.but(attachments=attachments, patterns=patterns)


def carried_over(design: Design, earlier: Design, supplied: Collection[str]) -> list[StudioWarning]:
    """Warns of material that comes from `earlier` and was not among the names `supplied`."""
    given, old = set(map(fold, supplied)), {item.original for item in earlier.material if item.original}
    names = [item.name for item in design.material if item.original in old and fold(item.name) not in given]
    return [WarningCode.CARRIED_OVER.of(names=", ".join(names))] if names else []


def with_groups_of(earlier: Design, design: Design) -> Design:
    groups = {fold(item.name): item.group for item in earlier.material}
    return design.but(
        attachments=[item.but(group=item.group or groups.get(fold(item.name), "")) for item in design.attachments]
    )
