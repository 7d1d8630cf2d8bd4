"""What a run has to show so far: its result, its files, and all that the person should know before relying on them."""

from dataclasses import dataclass

from ..design.model import Attachment
from ..design.parameters import unused_values
from ..design.step_fields import SOURCES
from ..execution.build import Build
from ..execution.controls import Controls
from ..execution.records import CheckResult, Result
from ..llm.messages import Json
from ..reserved import step_of
from ..text import one_line
from ..tools.gaps import OCR_NOTE
from ..tools.sections import PICTURES, suffix
from ..tools.tool import Blobs
from .attachments import notes_on
from .not_read import not_read
from .notices import edits_in_words
from .outdated_checks import changed_since_checked


@dataclass(frozen=True)
class Delivery:
    result: str | None
    warnings: list[str]
    files: dict[str, str]
    checks: list[CheckResult]
    """Of all steps, but for passes on files that have changed since."""
    read_in_part: int
    """How many steps got some of their material only in part."""
    figures_to_check: tuple[str, ...] | None
    attachments: tuple[Attachment, ...]
    data: Json | list[Json | None] | None
    """The last step's fields."""


def delivery_of(build: Build, controls: Controls, blobs: Blobs) -> Delivery:
    """The build needs the last step's result, and those with files, checks, doubts or inherited edits."""
    design = build.design
    ids = sorted((id_ for id_ in build.done if step_of(id_) in build.order), key=lambda id_: build.order[step_of(id_)])
    results = {id_: build.done[id_].result for id_ in ids}

    def label(id_: str) -> str:
        return ": ".join(filter(None, [build.graph.steps[step_of(id_)].label, one_line(results[id_].item)]))

    warnings = [
        warning
        for id_, result in results.items()
        if not result.item_lengths  # its items speak for it
        for warning in _warnings(label(id_), result, build.done[id_].hashes.key in controls.overruled)
    ]
    warnings += [
        f"The step '{label(id_)}' uses an edit from an earlier run, where {edits_in_words(controls.steering[id_])}."
        for id_ in ids
        if id_ in controls.inherited and build.done[id_].hashes.steering
    ]
    warnings += [
        f"The attachment '{item.name}': {note}"
        for item in design.attachments
        for note in notes_on(item, blobs)
        if suffix(item.name) not in PICTURES or note.startswith(OCR_NOTE)  # each step says if it saw a picture
    ]
    outdated = {id_: changed_since_checked(build, id_) for id_ in ids if id_ in build.order and results[id_].checks}
    warnings += [
        f"The step '{writer}' changed {path} after the checks of '{label(id_)}', so those no longer speak for it."
        for id_, changed in outdated.items()
        for path, writer in changed.items()
    ]
    warnings += [
        f"The step '{step.label}' goes through the attachments, and there were none."
        for step in design.steps
        if step.for_each in SOURCES and not design.attachments_of(step)
    ]
    warnings += unused_values(build.as_written)
    last = results.get(design.result_step.id) if design.steps else None
    if last and last.tests_failed and not any(result.failed_checks or result.flags for result in results.values()):
        warnings.append("The last run of tests failed.")
    return Delivery(
        result=last.output if last else None,
        warnings=warnings,
        files=build.folder().files,
        checks=[
            one for id_, result in results.items() for one in result.checks if not (one.passed and outdated.get(id_))
        ],
        read_in_part=sum(any(not one.excused for one in result.partly_read) for result in results.values()),
        figures_to_check=last.figures_to_check if last else None,
        attachments=design.attachments,
        data=last.data if last else None,
    )


def _warnings(label: str, result: Result, is_accepted: bool) -> list[str]:
    """A failed check, and what a step did not read, stay true after the person has accepted its output."""
    if result.verdict == "left_out":
        return [f"The item '{label}' was left out, as you chose, so the result lacks it."]
    lasting = [f"The step '{label}' failed a check. {check.detail}" for check in result.failed_checks]
    lasting += [f"The step '{label}' {sentence}" for sentence in not_read(result)]
    if is_accepted:
        return lasting
    if result.verdict == "unverified" and not result.failed_checks:
        warnings = [f"The step '{label}' is unverified: its last draft was not passed. {result.objections}".strip()]
    else:
        warnings = [f"The step '{label}' is flagged. {flag}" for flag in result.flags]
    if result.plan_change_failed:
        warnings.append(f"The step '{label}' called for a change of plan, which failed. The plan went on as it was.")
    return warnings + lasting
