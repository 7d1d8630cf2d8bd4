"""What a run has delivered so far: its result, its files, and the warnings about them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from ..design import rules
from ..design.checks import PAGED
from ..design.model import Attachment, Design
from ..design.parameters import unused_values
from ..documents.attachments import Blobs, attachment_notes
from ..documents.file_types import PICTURES, PROSE, suffix
from ..documents.gaps import OCR_NOTE
from ..execution.controls import Controls
from ..execution.evidence.cells import Row
from ..execution.memory.long_term import CheckResult, CriterionResult, Result
from ..execution.scheduling.build import Build
from ..execution.verification.checking import checks_as_delivered
from ..llm.messages import Json
from ..reserved import step_of
from ..text.strings import fold, one_line
from ..values import fingerprint
from ..warnings import StudioWarning, WarningCode
from .notices import describe_edits
from .result_warnings import FAILED_CHECKS, figure_warnings, row_warnings, step_warnings
from .run_view import RunView


@dataclass(frozen=True)
class Delivery:
    result: str | None
    warnings: list[StudioWarning]
    files: dict[str, str]
    checks_by_step: Mapping[str, Sequence[CheckResult]]
    """Check results by step or item id, for the files as delivered."""
    criteria_by_step: Mapping[str, Sequence[CriterionResult]]
    rows_by_step: Mapping[str, Sequence[Row]]
    """The rows of the finished steps that have questions."""
    read_in_part: int
    """How many steps got some of their material only in part."""
    figures_to_check: tuple[str, ...] | None
    confirmed_figures: int
    attachments: tuple[Attachment, ...]
    data: Json | list[Json | None] | None
    """The last step's fields."""
    asked_for: tuple[str, ...] = ()
    """The files that the task asked for: those that checks name, or else the last step's documents."""
    pages_seen: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """For each document as it is delivered, how many of its pages a verdict saw, and how many it has."""

    @property
    def document(self) -> str:
        """The one document that is the deliverable, if the result's text is only its cover note."""
        documents = [path for path in self.asked_for if suffix(path) in PROSE]
        return documents[0] if len(documents) == 1 else ""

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
        return any(
            warning.code in (*FAILED_CHECKS, WarningCode.NO_ATTACHMENTS, WarningCode.UNPROVEN_VALUE)
            for warning in self.warnings
        )

    def is_verified(self, view: RunView) -> bool:
        return view.is_all_passed and not self.has_blocking_failure


def figure_id(figure: str, result: Result) -> str:
    """Binds the user's confirmation of a figure to the text and the files that it stands in."""
    return fingerprint(figure, result.output, result.written)


def steps_to_deliver(design: Design) -> list[str]:
    """The steps whose results `delivery_of` needs, whether or not they have warnings."""
    conditions = [(step.id, step.references()["when"].step) for step in design.steps if step.when]
    tables = [step.id for step in design.steps if step.questions or step.keep]
    return [*(step.id for step in design.steps[-1:]), *tables, *chain(*conditions)]


def delivery_of(build: Build, controls: Controls, blobs: Blobs) -> Delivery:
    """The build must contain the results of `steps_to_deliver`, and those with files, checks, warnings or edits."""
    design = build.design
    ids = sorted((id_ for id_ in build.done if step_of(id_) in build.order), key=lambda id_: build.order[step_of(id_)])
    results = {id_: build.done[id_].result for id_ in ids}
    labels = {
        id_: ": ".join(filter(None, [build.graph.steps[step_of(id_)].label, one_line(result.item)]))
        for id_, result in results.items()
    }
    last = results.get(design.result_step.id) if design.steps else None
    figures = last.figures_to_check if last else None
    if last and figures:
        figures = tuple(one for one in figures if figure_id(one, last) not in controls.reviews)
    warnings = figure_warnings(figures)
    checks = {id_: result.checks for id_, result in results.items()}
    for id_, result in results.items():
        if not result.item_lengths:  # a for-each step's warnings come from its items
            warnings += step_warnings(labels[id_], result, build.done[id_].hashes.key in controls.overruled)
        if id_ in build.order:
            warnings += row_warnings(build.graph.steps[id_], result.rows)
            if result.verdict == "skipped" and (when := build.undecided_condition(id_)):
                warnings.append(WarningCode.UNDECIDED_STEP.of(step=labels[id_], field=when.field))
            checks[id_], changed = checks_as_delivered(build, id_)
            warnings += _broken_checks(labels[id_], changed, [one for one in checks[id_] if one not in result.checks])
    warnings += _edit_warnings(build, controls, labels)
    warnings += _input_warnings(build, blobs)
    if last and last.tests_failed and not any(result.failed_checks or result.flags for result in results.values()):
        warnings.append(WarningCode.TESTS_FAILED.of())
    return Delivery(
        result=last.output if last else None,
        warnings=warnings,
        files=(files := build.folder().files),
        asked_for=_asked_for(design, files, last),
        pages_seen={
            path: seen
            for one in results.values()
            for path, seen in one.pages_seen.items()
            if one.written.get(path) == files.get(path)
        },
        checks_by_step=checks,
        rows_by_step={step.id: results[step.id].rows for step in design.steps if step.questions and step.id in results},
        criteria_by_step={id_: result.criteria for id_, result in results.items()},
        read_in_part=sum(any(not one.excused for one in result.partly_read) for result in results.values()),
        figures_to_check=figures,
        confirmed_figures=len(last.figures_to_check or ()) - len(figures or ()) if last else 0,
        attachments=design.attachments,
        data=last.data if last else None,
    )


def _asked_for(design: Design, files: Mapping[str, str], last: Result | None) -> tuple[str, ...]:
    """The files that the last step must save, and any other that a check and the task both name."""
    if not last:
        return ()
    task, own = fold(design.task), design.result_step.checks.files_among(files).values()
    named = (
        path for step in design.steps for name, path in step.checks.files_among(files).items() if fold(name) in task
    )
    saved = [path for path, blob in last.written.items() if blob and suffix(path) in PAGED and not last.item_lengths]
    return tuple(dict.fromkeys(filter(None, (*own, *named)))) or tuple(saved)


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
