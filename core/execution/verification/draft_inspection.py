"""Turns a draft into a step's result: runs its checks, and flags what code can see is wrong."""

from ...design.checks import Checks
from ...documents.citations import places_in, urls_in
from ...documents.file_types import BINARY, TABLES, suffix
from ...llm.schema import sizes_for
from ...text import figures
from ...text.fitting import clip
from ...text.strings import one_line
from ...tools.sandbox.run_python import font_warnings
from ..active_step import ActiveStep
from ..memory.long_term import DIGEST_TOKENS, CriterionResult, Result
from ..memory.short_term import CHECKS, PERSON, Entry
from . import checking, claims
from .completion import unsourced_figures
from .criteria import NOT_JUDGED

REPEATS_PROMPT = "It repeats the prompt, instead of doing what it asks."
CUT_OFF = "It was cut off at the limit of tokens per reply, so its end is missing."


async def inspect_draft(step: ActiveStep, draft: Entry) -> Result:
    """Builds a result from a draft, with its check results and flags. No model is called."""
    assignment, workspace, tools = step.assignment, step.workspace, step.tools
    checks = step.checks and await checking.check(step.checks, draft.text, workspace, tools.run_tests)
    for check in checks or ():
        step.short_term_memory.add(Entry(kind="check", speaker=CHECKS, text=check.detail, ok=check.passed))
    inputs = [result for _, result in assignment.inputs]
    read = [
        *(source for result in inputs for source in result.sources),
        *step.prompts.coverage.sources(),
        *tools.sources,
    ]
    source_text = " ".join(_source_texts(step))
    result = Result(
        output=draft.text,
        digest=clip(draft.text, DIGEST_TOKENS),
        written=workspace.written,
        sources=tuple(dict.fromkeys([*read, *urls_in(source_text)])),
        ran_code=tools.ran_code or any(result.ran_code for result in inputs),
        tests_failed=not tools.last_tests.ok if tools.last_tests else any(result.tests_failed for result in inputs),
        checks=checks or (),
        criteria=[CriterionResult(text=text, met=None, detail=NOT_JUDGED) for text in assignment.step.criteria],
    )
    return result if draft.speaker == PERSON else result.but(flags=await _flags(draft, result, step, source_text))


async def with_limit(step: ActiveStep, result: Result, limit: Checks) -> Result:
    """Adds a limit that the plan forgot to the step's checks. It holds for the one document, or else the output."""
    documents = list(await step.workspace.prose(step.workspace.files))
    if not step.checks.files and documents[1:]:
        return result  # code cannot tell which of them is meant, so the verdict's word stands
    limit = limit.but(files=step.checks.files or documents)
    step.checks = step.checks.but(**limit.chosen())
    checked = await checking.check(limit, result.output, step.workspace, step.tools.run_tests)
    added = [check for check in checked if check.name != "files"]
    for check in added:
        step.short_term_memory.add(Entry(kind="check", speaker=CHECKS, text=check.detail, ok=check.passed))
    return result.but(checks=[*result.checks, *added])


def is_echo(step: ActiveStep, draft: Entry) -> bool:
    return claims.repeats_prompt(draft.text, step.assignment.design.task, step.assignment.step.instruction)


async def _flags(draft: Entry, result: Result, step: ActiveStep, source_text: str) -> list[str]:
    workspace, attachments = step.workspace, [item.name for item in step.assignment.design.attachments]
    documents = await workspace.open(path for path in workspace.own_files if suffix(path) in BINARY)
    prose = await workspace.prose(workspace.own_files)
    # A step may point to a place in a document that it wrote itself.
    read = [*result.sources, *(place for path, one in documents.items() for place in places_in(path, one.text or ""))]
    texts, cited = {"": draft.text} | prose, {item.name: item for item in step.assignment.design.attachments}

    printed = [entry.text for entry in step.short_term_memory.standing if entry.tool == "run_python"]

    def text_of(name: str) -> str:
        return workspace.text_of(cited[name])

    return [
        *([] if draft.ok else [CUT_OFF]),
        *([REPEATS_PROMPT] if is_echo(step, draft) else []),
        *_figures_of_failed_code(draft.text, step, source_text),
        *font_warnings(printed, workspace.own_files),
        *claims.made_up_transcript(draft.text, source_text),
        *claims.stray_thoughts(draft.text, source_text),
        *(flag for path, text in texts.items() for flag in claims.false_citations(text, read, attachments, path)),
        *(flag for path, text in texts.items() for flag in claims.false_quotations(text, cited, text_of, path)),
        *(await doubtful_figures("\n".join(texts.values()), step)).values(),
        *(one.fault for one in documents.values() if one.fault and not result.failed_checks),
    ]


def _source_texts(step: ActiveStep) -> list[str]:
    """Returns the texts that this step got from the design, the user and tools, excluding what models wrote."""
    assignment, entries = step.assignment, step.short_term_memory.standing
    return [
        assignment.design.task,
        *([assignment.item.name] if assignment.item else []),
        *(value for row in (assignment.step, *assignment.agents) for _, value in row if isinstance(value, str)),
        *(part.text for part in step.prompts.dynamic_memory if part.kind == "edited"),
        *(entry.text for entry in entries if entry.speaker == PERSON or (entry.kind == "tool" and entry.ok)),
    ]


async def doubtful_figures(text: str, step: ActiveStep) -> dict[str, str]:
    """The figures that are surely wrong, as they are written, each with its flag. A small model's verdict cannot tell.

    Those are a source's figure that is given as a count of something else and, from a model that is too small to work
    out figures without code, any that no source has.
    """
    design, text_of = step.assignment.design, step.workspace.text_of
    if not design.attachments or step.tools.ran_code or any(one.ran_code for _, one in step.assignment.inputs):
        return {}
    sources = [text_of(item) for item in design.attachments if suffix(item.name) not in TABLES]
    found = {
        words: f'It gives "{words}", and the attachments have that figure only here: "{one_line(line, 200)}"'
        for words, line in figures.misnamed_figures(text, sources).items()
    }
    if sizes_for(step.context.budgets) and step.settings.verify:
        given = [str(step.context.today), *_source_texts(step), *(part.text for part in step.prompts.dynamic_memory)]
        unsourced = await unsourced_figures(text, design, figures.numbers_in(given), text_of)
        found |= {figure: f"It gives {figure}, which no attachment has." for figure in unsourced}
    return found


def _figures_of_failed_code(draft: str, step: ActiveStep, source_text: str) -> list[str]:
    """Flags unsupported figures after failed code: a model then invents the number, and a verdict cannot tell."""
    if not (failed := step.short_term_memory.failed_code) or claims.tests_failed(failed.text) is not None:
        return []
    sources = [
        source_text,
        failed.text,
        *step.workspace.attachment_texts.values(),
        *(part.text for part in step.prompts.dynamic_memory),
    ]
    listed = one_line(", ".join(figures.unsupported_figures(claims.CODE_BLOCK.sub("", draft), sources)))
    return [f"It gives {listed}, which nothing has worked out: its last run of code failed."] if listed else []
