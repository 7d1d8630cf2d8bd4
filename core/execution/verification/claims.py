"""Holds a draft against the record of what was read and done."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal

from pydantic import Field

from ...design.revision import ReplyModel
from ...documents.citations import citing_claims, unmatched_citations
from ...documents.sections import without_place_marks
from ...llm.protocols.replies import MARKUP, start_of_call
from ...text.quotes import find_quotation, find_quote, quotations_in
from ...text.strings import fold, one_line
from ...tools.tool_settings import SUMMARIES
from ..memory.long_term import Result

THOUGHTS = re.compile(r"^[ \t]*<(think|thinking)>", re.I | re.M)
# The totals of pytest and unittest, and a bare `assert`.
TEST_SUMMARY = re.compile(r"^.*\b\d+ (?:passed|failed|errors?)\b.* in [\d.]+s\b|^OK\b|^FAILED \(|^AssertionError", re.M)
FAILURE = re.compile(r"failed|error", re.I)
FILE_NAME = re.compile(r"[\w-]+\.[A-Za-z][A-Za-z\d]{1,4}\b")
CODE_BLOCK = re.compile(r"```.*?```", re.S)
# The markup in which models are trained to write tool calls and their results: ReAct's, and the tags of chat templates.
ACTION = re.compile(r"\bAction(?: \d+| Input)?[*_ ]*:|<tool_call>", re.I)
OBSERVATION = re.compile(r"\bObservation(?: \d+)?[*_ ]*:|<tool_(?:response|result)>", re.I)


class Claim(ReplyModel):
    """A draft's report on its own work, as the verdict reads it."""

    quote: str = Field(description="words of the draft")
    says: Literal["saved_a_file", "ran_code", "tests_pass"]


def tests_failed(output: str) -> bool | None:
    """Whether a program's output reports failed tests. None if it ran no tests."""
    summaries = TEST_SUMMARY.findall(output)
    return bool(FAILURE.search(summaries[-1].replace("xfailed", ""))) if summaries else None


def false_claims(claims: Sequence[Claim], result: Result, files: Collection[str]) -> Iterator[str]:
    """Yields a flag for each claim that the draft really makes, and that the tool log refutes."""
    names = [fold(PurePosixPath(path).name) for path in files]
    for claim in (one for one in claims if find_quote(one.quote, result.output)):
        if claim.says == "saved_a_file":
            for name in FILE_NAME.findall(claim.quote):
                if not any(known.endswith(fold(name)) for known in names):
                    yield f"It says that {name} was written, and no tool call wrote it."
        elif not result.ran_code:
            yield "It says that code or tests were run, and no tool call ran any."
        elif claim.says == "tests_pass" and result.tests_failed:
            yield "It says that the tests pass, and their last run failed."


def stray_thoughts(draft: str, source_text: str) -> list[str]:
    """Flags <think> tags left inside a draft (leading ones are stripped earlier), unless `source_text` has the tag."""
    found = THOUGHTS.search(CODE_BLOCK.sub("", draft))
    return [f"It holds thoughts between <{found[1]}> tags."] if found and f"<{found[1]}>" not in source_text else []


def repeats_prompt(draft: str, *texts: str) -> bool:
    """Whether the draft has one of these texts between tags, as only a prompt does."""
    return any(re.search(rf"<(\w+)>\s*{re.escape(text.strip())}\s*</\1>", draft) for text in texts if text.strip())


def false_citations(draft: str, read: Collection[str], attachments: Collection[str], file: str = "") -> list[str]:
    where = f" in {file}" if file else ""
    return [
        f"The citation {cited}{where} matches nothing that was read."
        for cited in unmatched_citations(draft, read, attachments)
    ]


def false_quotations(text: str, names: Collection[str], text_of: Callable[[str], str], file: str = "") -> list[str]:
    """Flags each quotation that stands before a citation, and is in none of the files that are cited for it."""
    cited = defaultdict[str, list[str]](list)
    for claim, name, _ in citing_claims(text, names):
        for quotation in quotations_in(claim):
            cited[quotation].append(name)
    where = f" in {file}" if file else ""
    return [
        f'The quotation "{one_line(quotation, 120)}"{where} is not in {" or ".join(dict.fromkeys(files))}.'
        for quotation, files in cited.items()
        if not any(find_quotation(quotation, without_place_marks(name, text_of(name))) for name in files)
    ]


def made_up_transcript(draft: str, source_text: str) -> list[str]:
    """Flags tool calls acted out as text, unless `source_text` (from the user and tools) has such lines too."""
    prose = CODE_BLOCK.sub("", draft)
    action, observation = ACTION.search(prose), OBSERVATION.search(prose)
    # An inspector's report has the same two words, but it observes first and then acts.
    if action and observation and action.start() < observation.start() and not OBSERVATION.search(source_text):
        return [
            "It acts out tool calls and their results as text. They never took place, so what they show is made up."
        ]
    if start_of_call(draft, SUMMARIES) is not None and not MARKUP.search(source_text):
        return ["It writes a tool call as text. That call never took place."]
    return []
