"""From a draft to a step's result: what code finds in it, and in the files beside it, before any model judges."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from .. import figures
from ..design.model import Attachment, Design
from ..design.step_fields import in_words
from ..fitting import clip
from ..reserved import step_of
from ..text import one_line
from ..tools.citations import places_in, urls_in
from ..tools.opened import PROSE
from ..tools.sections import BINARY, TABLES, suffix
from . import checking, evidence
from .briefing import Briefing
from .carry_over import ASK_USER
from .rechecking import changed_files
from .records import DIGEST_TOKENS, PERSON, Entry, Recheck, Result
from .tool_use import ToolUse

CUT_OFF = "It was cut off at the limit of tokens per reply, so its end is missing."
TYPING_TOOLS = ("write_file", "edit_file")
# What these give back is a model's own text, and so vouches for no figure.
ECHOING_TOOLS = (*TYPING_TOOLS, "list_files", "read_input")


async def result_of(draft: Entry, briefing: Briefing, use: ToolUse) -> Result:
    assignment, work = briefing.assignment, briefing.work
    checks = assignment.step.checks and await checking.check(assignment.step.checks, draft.text, work, use.run_tests)
    for check in checks or ():
        briefing.remember(Entry(kind="check", speaker=checking.NAME, text=check.detail, ok=check.passed))
    inputs = [result for _, result in assignment.inputs]
    read = [*(source for result in inputs for source in result.sources), *briefing.reading.sources(), *use.sources]
    given = " ".join(briefing.given())
    result = Result(
        output=draft.text,
        digest=clip(draft.text, DIGEST_TOKENS),
        written=work.written,
        sources=tuple(dict.fromkeys([*read, *urls_in(given)])),
        ran_code=use.ran_code or any(result.ran_code for result in inputs),
        tests_failed=not use.last_tests.ok if use.last_tests else any(result.tests_failed for result in inputs),
        checks=checks or (),
    )
    return result if draft.speaker == PERSON else result.but(flags=await _flags(draft, result, briefing, given))


async def with_rechecks(result: Result, briefing: Briefing, use: ToolUse) -> Result:
    """Where no later step can run them, it runs the checks of each ancestor whose files have changed since."""
    assignment, work = briefing.assignment, briefing.work
    if assignment.item or not all(later.for_each for later in assignment.used_by):
        return result
    rechecks = []
    for step, earlier in reversed(assignment.ancestors):
        is_due = earlier.checks and step.checks != assignment.step.checks
        if is_due and (changed := changed_files(step, assignment.files_after(step.id), work.files)):
            run_tests = partial(use.run_tests, attachments=assignment.design.attachments_of(step))
            checks = await checking.check(step.checks, earlier.output, work, run_tests)
            rechecks.append(Recheck(step=step.id, files=changed, checks=checks))
            for check in checks:
                outcome = "passed" if check.passed else "failed"
                briefing.notice(f"A check of '{step.label}' ran again, and {outcome}. {check.detail}", checking.NAME)
    return result.but(rechecks=rechecks) if rechecks else result


async def with_figures(result: Result, briefing: Briefing) -> Result:
    """Where a run works from attachments, its last step's figures are looked for in all that it was really given."""
    assignment, design, work = briefing.assignment, briefing.assignment.design, briefing.work
    if not design.attachments:
        return result
    typed = {str(entry.arguments.get("path")) for entry in briefing.entries if entry.ok and entry.tool in TYPING_TOOLS}
    own_words = typed | {path for _, ancestor in assignment.ancestors for path in ancestor.typed_files}
    given = [_vouched(entry) for entry in briefing.entries if _vouches(entry, own_words)]
    numbers = sorted(figures.numbers_in([*given, *(assignment.steering.numbers if assignment.steering else ())]))
    if step_of(assignment.step.id) != design.result_step.id:
        return result.but(numbers=numbers, typed_files=sorted(typed))
    own = assignment.item and assignment.item.attachment
    earlier = [number for _, ancestor in assignment.ancestors for number in ancestor.numbers]
    text = "\n\n".join([result.output, *(await work.prose(work.own_files if assignment.item else work.files)).values()])
    if isinstance(result.data, dict):  # a model reads the fields from the output, and may add to it
        text = "\n\n".join([*figures.not_held("; ".join(map(in_words, result.data.values())), [text]), text])
    sourced = design.but(attachments=assignment.attachments) if own else design
    found = await unsourced_figures(text, sourced, [str(briefing.context.today), *numbers, *earlier], work.text_of)
    return result.but(numbers=numbers, figures_to_check=found)


async def unsourced_figures(
    text: str, design: Design, given: Sequence[str], text_of: Callable[[Attachment], str]
) -> list[str]:
    """The figures of a text that are not in a run's task, its rows, its attachments or what it was `given`."""
    rows = figures.without(design.row_texts(), design.drafted_figures)
    # In a table's row, 120,450 may be two cells.
    cells = (text_of(item).replace(",", ";") for item in design.attachments if suffix(item.name) in TABLES)
    sources = chain(["; ".join([design.task, rows, *given])], map(text_of, design.attachments), cells)
    return await asyncio.to_thread(figures.not_held, text, sources)


async def _flags(draft: Entry, result: Result, briefing: Briefing, given: str) -> list[str]:
    work, attachments = briefing.work, [item.name for item in briefing.assignment.design.attachments]
    documents = await work.open(path for path in work.own_files if suffix(path) in BINARY)
    prose = await work.prose(work.own_files)
    # A step may point to a place in a document that it wrote itself.
    read = [*result.sources, *(place for path, one in documents.items() for place in places_in(path, one.text or ""))]
    return [
        *([] if draft.ok else [CUT_OFF]),
        *evidence.false_claims(draft.text, work.files, result.ran_code, result.tests_failed),
        *_figures_of_failed_code(draft.text, briefing, given),
        *evidence.made_up_transcript(draft.text, given),
        *evidence.stray_thoughts(draft.text, given),
        *evidence.false_citations(draft.text, read, attachments),
        *(flag for path, text in prose.items() for flag in evidence.false_citations(text, read, attachments, path)),
        *(one.fault for one in documents.values() if one.fault and not result.failed_checks),
    ]


def _figures_of_failed_code(draft: str, briefing: Briefing, given: str) -> list[str]:
    """When its calculation fails, a model makes up the number, and a verdict cannot tell."""
    if not (failed := briefing.failed_code) or evidence.tests_failed(failed.text) is not None:
        return []
    sources = [given, failed.text, *briefing.documents.texts.values(), *(part.text for part in briefing.memory)]
    unheld = one_line(", ".join(figures.not_held(evidence.CODE_BLOCK.sub("", draft), sources)))
    return [f"It gives {unheld}, which nothing has worked out: its last run of code failed."] if unheld else []


def _vouched(entry: Entry) -> str:
    """An answer that repeats the question's figure does not make it the person's."""
    if entry.tool != ASK_USER:
        return entry.text
    return "; ".join(figures.not_held(entry.text, [str(entry.arguments.get("question"))]))


def _vouches(entry: Entry, typed: set[str]) -> bool:
    """`typed` are the files whose text a model wrote out."""
    path = str(entry.arguments.get("path", ""))
    is_own_prose = entry.tool == "read_file" and (suffix(path) in PROSE or path in typed)
    return entry.kind == "tool" and entry.ok and entry.tool not in ECHOING_TOOLS and not is_own_prose
