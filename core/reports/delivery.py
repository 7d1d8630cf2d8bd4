"""What a run has delivered so far: its result, its files, and the warnings about them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..design import rules
from ..design.model import Attachment
from ..design.parameters import unused_values
from ..documents.attachments import Blobs, attachment_notes
from ..documents.file_types import PICTURES, suffix
from ..documents.gaps import OCR_NOTE
from ..execution.controls import Controls
from ..execution.memory.long_term import CheckResult, CriterionResult
from ..execution.scheduling.build import Build
from ..execution.verification.checking import checks_as_delivered
from ..llm.messages import Json
from ..reserved import step_of
from ..text.strings import one_line
from ..warnings import StudioWarning, WarningCode
from .notices import describe_edits
from .result_warnings import FAILED_CHECKS, figure_warnings, step_warnings
from .run_view import RunView


@dataclass(frozen=True)
class Delivery:
    result: str | None
    warnings: list[StudioWarning]
    files: dict[str, str]
    checks_by_step: Mapping[str, Sequence[CheckResult]]
    """Check results by step or item id, for the files as delivered."""
    criteria_by_step: Mapping[str, Sequence[CriterionResult]]
    read_in_part: int
    """How many steps got some of their material only in part."""
    figures_to_check: tuple[str, ...] | None
    attachments: tuple[Attachment, ...]
    data: Json | list[Json | None] | None
    """The last step's fields."""

    @property
    def checks(self) -> list[CheckResult]:
        return [check for checks in self.checks_by_step.values() for check in checks]

    @property
    def criteria(self) -> list[CriterionResult]:
        return [criterion for criteria in self.criteria_by_step.values() for criterion in criteria]

    @property
    def other_warnings(self) -> list[StudioWarning]:
        """The warnings other than unsupported figures, for views that list those separately."""
        return [warning for warning in self.warnings if warning.code is not WarningCode.UNSOURCED_FIGURES]

    @property
    def has_blocking_failure(self) -> bool:
        """Whether a failure found by code prevents verification, whatever a verdict or the user says."""
        return any(warning.code in (*FAILED_CHECKS, WarningCode.NO_ATTACHMENTS) for warning in self.warnings)

    def is_verified(self, view: RunView) -> bool:
        return view.is_all_passed and not self.has_blocking_failure


def delivery_of(build: Build, controls: Controls, blobs: Blobs) -> Delivery:
    """The build must contain the last step's result, and those with files, checks, warnings or edits."""
    design = build.design
    ids = sorted((id_ for id_ in build.done if step_of(id_) in build.order), key=lambda id_: build.order[step_of(id_)])
    results = {id_: build.done[id_].result for id_ in ids}
    labels = {
        id_: ": ".join(filter(None, [build.graph.steps[step_of(id_)].label, one_line(result.item)]))
        for id_, result in results.items()
    }
    last = results.get(design.result_step.id) if design.steps else None
    warnings = figure_warnings(last.figures_to_check if last else None)
    checks = {id_: result.checks for id_, result in results.items()}
    for id_, result in results.items():
        if not result.item_lengths:  # a for-each step's warnings come from its items
            warnings += step_warnings(labels[id_], result, build.done[id_].hashes.key in controls.overruled)
        if id_ in build.order:
            checks[id_], changed = checks_as_delivered(build, id_)
            warnings += _broken_checks(labels[id_], changed, [one for one in checks[id_] if one not in result.checks])
    warnings += _edit_warnings(build, controls, labels)
    warnings += _input_warnings(build, blobs)
    if last and last.tests_failed and not any(result.failed_checks or result.flags for result in results.values()):
        warnings.append(WarningCode.TESTS_FAILED.of())
    return Delivery(
        result=last.output if last else None,
        warnings=warnings,
        files=build.folder().files,
        checks_by_step=checks,
        criteria_by_step={id_: result.criteria for id_, result in results.items()},
        read_in_part=sum(any(not one.excused for one in result.partly_read) for result in results.values()),
        figures_to_check=last.figures_to_check if last else None,
        attachments=design.attachments,
        data=last.data if last else None,
    )


def _broken_checks(label: str, changed: Sequence[str], checks: Sequence[CheckResult]) -> Iterator[StudioWarning]:
    if details := " ".join(check.detail for check in checks if not check.passed):
        yield WarningCode.BROKEN_CHECK.of(files=one_line(", ".join(changed), 200), step=label, detail=details)


def _edit_warnings(build: Build, controls: Controls, labels: Mapping[str, str]) -> Iterator[StudioWarning]:
    for id_, label in labels.items():
        hashes, edits = build.done[id_].hashes, controls.steering.get(id_)
        if not (edits and hashes.steering):
            continue
        if id_ in controls.inherited:
            yield WarningCode.EARLIER_EDIT.of(step=label, edits=describe_edits(edits))
        if edits.memory is not None and edits.basis != hashes.basis:
            yield WarningCode.STALE_MEMORY.of(step=label)


def _input_warnings(build: Build, blobs: Blobs) -> Iterator[StudioWarning]:
    for item in build.design.attachments:
        for note in attachment_notes(item, blobs):
            if suffix(item.name) not in PICTURES or note.startswith(OCR_NOTE):  # each step says if it saw a picture
                yield WarningCode.UNREADABLE.of(name=item.name, note=note)
    for problem in rules.steps_without_attachments(build.design):
        yield WarningCode.NO_ATTACHMENTS.of(step=build.design.label(problem.target))
    yield from unused_values(build.as_written)
