"""Completes a result after its last round: fields, unread material, unsupported figures and rechecks."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain

from ...design.model import Attachment, Design
from ...design.step_fields import format_field_value
from ...documents.file_types import PROSE, TABLES, suffix
from ...reserved import step_of
from ...text import figures
from ..active_step import ActiveStep
from ..carry_over import ASK_USER
from ..evidence.cells import Row
from ..evidence.reading import with_answers
from ..evidence.table import shaped
from ..field_values import field_values
from ..memory.long_term import Recheck, Result
from ..memory.short_term import CHECKS, Entry
from . import checking
from .checking import changed_files

TEXT_WRITING_TOOLS = ("write_file", "edit_file")
# These tools return a model's own text, so they are no source for figures.
ECHOING_TOOLS = (*TEXT_WRITING_TOOLS, "list_files", "read_input")


async def complete_result(step: ActiveStep, result: Result, answers: Sequence[Row] = ()) -> Result:
    """Adds what is computed once, after the last round: fields, unread material, figures and rechecks."""
    item = step.assignment.item
    update = {"item": item.name if item else "", "condensed": tuple(step.condensed)}
    result = _with_coverage(await _with_fields(result.model_copy(update=update), step, answers), step)
    if step.doubt and result.verdict != "edited":
        objections = f"{step.doubt} {result.objections}".strip()
        result = result.but(verdict="unverified", flags=[step.doubt, *result.flags], objections=objections)
    return await _with_rechecks(await _with_figures(result, step), step)


async def _with_fields(result: Result, step: ActiveStep, answers: Sequence[Row]) -> Result:
    """`answers`: the rows for the fields with a question. The other fields are read from the output."""
    row = step.assignment.step
    if len(row.questions) == len(row.fields):
        return with_answers(step, result, answers) if row.fields else result
    values = await field_values(step, result.output)
    if not (row.questions or row.keep):
        return result.but(data=shaped(row, values, is_item=True))
    return with_answers(step, result, [Row(values=one, cells=answers[0].cells if answers else {}) for one in values])


def _with_coverage(result: Result, step: ActiveStep) -> Result:
    """Records partly read material, and downgrades a pass. Another round would show no more, so none is run."""
    if not (partly_read := step.prompts.coverage.partly_read()):
        return result
    is_partial = result.verdict == "passed" and not all(material.excused for material in partly_read)
    return result.but(partly_read=partly_read, verdict="passed_in_part" if is_partial else result.verdict)


async def _with_rechecks(result: Result, step: ActiveStep) -> Result:
    """Reruns the checks of each ancestor whose files have changed, if no later step can run them."""
    assignment, workspace = step.assignment, step.workspace
    if assignment.item or not all(later.for_each for later in assignment.used_by):
        return result
    rechecks = []
    for ancestor, earlier in reversed(assignment.ancestors):
        is_due = earlier.checks and ancestor.checks != assignment.step.checks
        if is_due and (changed := changed_files(ancestor, assignment.files_after(ancestor.id), workspace.files)):
            run_tests = partial(step.tools.run_tests, attachments=assignment.design.attachments_of(ancestor))
            checks = await checking.check(ancestor.checks, earlier.output, workspace, run_tests)
            rechecks.append(Recheck(step=ancestor.id, files=changed, checks=checks))
            for check in checks:
                outcome = "passed" if check.passed else "failed"
                step.short_term_memory.add_notice(
                    f"A check of '{ancestor.label}' ran again, and {outcome}. {check.detail}", CHECKS
                )
    return result.but(rechecks=rechecks) if rechecks else result


async def _with_figures(result: Result, step: ActiveStep) -> Result:
    """In a run with attachments, records each step's sourced numbers and finds the last step's unsupported figures."""
    assignment, design, workspace = step.assignment, step.assignment.design, step.workspace
    if not design.attachments:
        return result
    typed = {
        str(entry.arguments.get("path"))
        for entry in step.short_term_memory.standing
        if entry.ok and entry.tool in TEXT_WRITING_TOOLS
    }
    own_words = typed | {path for _, ancestor in assignment.ancestors for path in ancestor.typed_files}
    texts = [_as_source(entry) for entry in step.short_term_memory.standing if _is_source(entry, own_words)]
    numbers = sorted(figures.numbers_in([*texts, *(assignment.steering.numbers if assignment.steering else ())]))
    if step_of(assignment.step.id) != design.result_step.id:
        return result.but(numbers=numbers, typed_files=sorted(typed))
    own = assignment.item and assignment.item.attachments
    earlier = [number for _, ancestor in assignment.ancestors for number in ancestor.numbers]
    text = "\n\n".join(
        [result.output, *(await workspace.prose(workspace.own_files if assignment.item else workspace.files)).values()]
    )
    if isinstance(result.data, dict):  # a model reads the fields from the output, and may add to it
        text = "\n\n".join(
            [*figures.unsupported_figures("; ".join(map(format_field_value, result.data.values())), [text]), text]
        )
    sourced = design.but(attachments=assignment.attachments) if own else design
    found = await unsourced_figures(text, sourced, [str(step.context.today), *numbers, *earlier], workspace.text_of)
    return result.but(numbers=numbers, figures_to_check=found)


async def unsourced_figures(
    text: str, design: Design, extra_sources: Iterable[str], text_of: Callable[[Attachment], str]
) -> list[str]:
    """Returns the figures in `text` that are not in the task, agents, steps, attachments or `extra_sources`."""
    rows = figures.remove_figures(design.row_texts(), design.drafted_figures)
    # In a table's row, 120,450 may be two cells.
    cells = (text_of(item).replace(",", ";") for item in design.attachments if suffix(item.name) in TABLES)
    sources = chain([f"{design.task}; {rows}"], map(text_of, design.attachments), cells)
    return await asyncio.to_thread(figures.unsupported_figures, text, sources, extra_sources)


def _as_source(entry: Entry) -> str:
    """Returns the entry's text as a source. A figure that the user's answer repeats from the question is dropped."""
    if entry.tool != ASK_USER:
        return entry.text
    return "; ".join(figures.unsupported_figures(entry.text, [str(entry.arguments.get("question"))]))


def _is_source(entry: Entry, typed: set[str]) -> bool:
    """Whether an entry can support a figure. `typed`: the files whose text a model wrote."""
    path = str(entry.arguments.get("path", ""))
    is_own_prose = entry.tool == "read_file" and (suffix(path) in PROSE or path in typed)
    return entry.kind == "tool" and entry.ok and entry.tool not in ECHOING_TOOLS and not is_own_prose
