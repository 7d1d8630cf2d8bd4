"""The warnings about one step's result, or about an answer."""

from collections.abc import Iterable, Iterator, Sequence

from ..design.model import Step
from ..design.step_fields import format_field_value
from ..execution.evidence.cells import Row
from ..execution.evidence.table import fate_of
from ..execution.memory.long_term import PartlyRead, Result
from ..text.strings import count, one_line
from ..warnings import StudioWarning, WarningCode

NOUNS = {"attachment": "the attachment", "input": "the output of", "draft": "the draft by"}
PLURALS = {"attachment": "these attachments:", "input": "the outputs of", "draft": "the drafts by"}
FAILED_CHECKS = (WarningCode.FAILED_CHECK, WarningCode.BROKEN_CHECK)
INHERITED_BY_ANSWERS = (
    *FAILED_CHECKS,
    WarningCode.NOT_PASSED,
    WarningCode.FLAGGED,
    WarningCode.TESTS_FAILED,
    WarningCode.UNPROVEN_VALUE,
)


def figure_warnings(figures: Sequence[str] | None) -> list[StudioWarning]:
    if not figures:
        return []
    return [WarningCode.UNSOURCED_FIGURES.of(number=count(len(figures), "figure"), figures="; ".join(figures))]


def answer_warnings(answer: Result, of_run: Iterable[StudioWarning]) -> list[StudioWarning]:
    """Returns an answer's warnings. It repeats the run's work, so it inherits the warnings about errors in that."""
    return [
        *figure_warnings(answer.figures_to_check),
        *(WarningCode.FLAGGED_ANSWER.of(detail=flag) for flag in answer.flags),
        *_coverage_warnings(answer, subject="The answer", work="The answer"),
        *(warning for warning in of_run if warning.code in INHERITED_BY_ANSWERS),
    ]


def output_warnings(result: Result) -> list[StudioWarning]:
    """Returns the warnings shown beside a step's output. Its verdict and checks are shown separately."""
    return [
        *figure_warnings(result.figures_to_check),
        *_coverage_warnings(result, subject="This step", work="This step"),
    ]


def step_warnings(label: str, result: Result, is_accepted: bool) -> Iterator[StudioWarning]:
    """Yields a step's warnings. Failed checks and unread material remain after the user accepts its output."""
    names = {"subject": f"The step '{label}'", "work": f"The work on '{label}'"}
    if result.verdict == "left_out":
        yield WarningCode.LEFT_OUT.of(step=label)
        return
    if (
        not is_accepted
        and result.verdict == "unverified"
        and not result.failed_checks
        and (result.objections or not result.rows)
    ):
        yield WarningCode.NOT_PASSED.of(detail=result.objections, **names)
    elif not is_accepted:
        yield from (WarningCode.FLAGGED.of(detail=flag, **names) for flag in result.flags)
    if not is_accepted and result.plan_change_failed:
        yield WarningCode.PLAN_UNCHANGED.of(**names)
    yield from (WarningCode.FAILED_CHECK.of(detail=check.detail, **names) for check in result.failed_checks)
    yield from _coverage_warnings(result, **names)


def row_warnings(step: Step, rows: Sequence[Row]) -> Iterator[StudioWarning]:
    """Yields a warning for each value that lacks its proof, and for each row that `keep` could not decide."""
    for row in rows:
        label = ": ".join(filter(None, [step.label, one_line(row.item)]))
        names = {"subject": f"The step '{label}'", "work": f"The work on '{label}'"}
        for field, cell in row.cells.items():
            if cell.needs_look:
                value = f" ({one_line(format_field_value(cell.value), 60)})" if cell.value is not None else ""
                yield WarningCode.UNPROVEN_VALUE.of(field=field, value=value, detail=cell.doubt, **names)
        if step.keep and fate_of(step, row) == "undecided":
            first = one_line(format_field_value(row.value(step.fields[0].name)), 60) if step.rows else ""
            fields = " or ".join(f"'{name}'" for name, _ in step.keep)
            yield WarningCode.UNDECIDED_ROW.of(name=first and f" ({first})", fields=fields, **names)


def _coverage_warnings(result: Result, **names: str) -> Iterator[StudioWarning]:
    groups: dict[tuple[str, bool], list[PartlyRead]] = {}
    for material in result.partly_read:
        groups.setdefault((material.kind, material.excused), []).append(material)
    yield from (_partly_read(materials, **names) for materials in groups.values())
    yield from (WarningCode.INPUT_CONDENSED.of(input=label, **names) for label in result.condensed)
    if result.out_of_tool_turns:
        yield WarningCode.OUT_OF_TOOL_TURNS.of(**names)


def _partly_read(materials: list[PartlyRead], **names: str) -> StudioWarning:
    first, is_one = materials[0], len(materials) == 1
    listed = ", ".join(f"'{material.name}' ({_share(material)})" for material in materials)
    match first.kind:
        case "memory":
            return WarningCode.MEMORY_TRUNCATED.of(share=_share(first), **names)
        case "note":
            return WarningCode.NOTE_TRUNCATED.of(share=_share(first), **names)
        case "file" if first.excused:
            return WarningCode.FILE_NOT_REVIEWED.of(what=", ".join(repr(one.name) for one in materials), **names)
        case "file":
            return WarningCode.FILE_PARTLY_REVIEWED.of(what=listed, **names)
        case "reference":
            return WarningCode.PARTLY_READ.of(what=f"the {'reference' if is_one else 'references'} {listed}", **names)
        case "tool_result":
            return WarningCode.TOOL_RESULT_TRUNCATED.of(what=f"{'tool' if is_one else 'tools'} {listed}", **names)
    code = WarningCode.PARTLY_READ_BUT_SEARCHED if first.excused else WarningCode.PARTLY_READ
    return code.of(
        what=f"{(NOUNS if is_one else PLURALS)[first.kind]} {listed}", it="it" if is_one else "them", **names
    )


def _share(material: PartlyRead) -> str:
    if material.unit == "picture":
        return "a picture without text, which its model was not shown"
    if material.unit != "character":
        return f"{material.read:,} of {material.whole:,} {material.unit}s"
    percent = 100 * material.read // material.whole
    return f"{percent}%" if percent else "under 1%" if material.read else "none"
