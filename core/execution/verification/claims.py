"""Detects false claims in a draft by pattern matching, without a model."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from ...documents.citations import unmatched_citations
from ...llm.protocols.replies import MARKUP, start_of_call
from ...tools.tool_settings import SUMMARIES

# Only an agent's report on its own work counts: "run the tests" and "she wrote diary.txt" claim nothing.
RAN_CODE = re.compile(
    r"\b(?:I|we)(?:'ve| have)?(?: also| just| then)? (?:ran|run|executed) (?:\w+ ){0,3}(?:tests?|pytest|code|script)\b",
    re.I,
)
TESTS_PASS = re.compile(
    r"(?:^[-*>#\s]*|[.!:,;]\s+|\b(?:and|now) )[*_]*(?:(?:all|the|every) (?:\w+ ){0,3})?tests? (?:now |have |all |are )*"
    r"(?:pass(?:e[sd]|ing)?|green)(?: successfully| now)?[*_]*\s*(?:[.!]|, and\b|$)",
    re.I | re.M,
)
# After a failed test run, a looser match suffices: any unhedged sentence that says all tests pass.
ALL_PASS = re.compile(
    r"\b(?:all|every) (?:\w+ ){0,3}tests? (?:\w+ ){0,2}pass|\bpass\w* (?:all|every) (?:\w+ ){0,3}test", re.I
)
HEDGE = re.compile(r"\b(?:not|if|when|once|until|unless|should|must|except|but|other|remaining)\b|n't", re.I)
THOUGHTS = re.compile(r"^[ \t]*<(think|thinking)>", re.I | re.M)
# The totals of pytest and unittest, and a bare `assert`.
TEST_SUMMARY = re.compile(r"^.*\b\d+ (?:passed|failed|errors?)\b.* in [\d.]+s\b|^OK\b|^FAILED \(|^AssertionError", re.M)
FAILURE = re.compile(r"failed|error", re.I)
WROTE_FILE = re.compile(
    r"(?:\b(?:I|we)(?:'ve| have)?(?: also| just| then)?|\b(?:has|have) been) (?:saved|wrote|written|created) "
    r"(?:[\w']+ ){0,6}?[`'\"*]*(?P<path>[\w/-]+\.(?:py|md|txt|csv|json|html|ya?ml|toml|xlsx|docx|pdf|png|svg))\b",
    re.I,
)
CODE_BLOCK = re.compile(r"```.*?```", re.S)
ACTION = re.compile(r"\bAction(?: \d+| Input)?[*_ ]*:|<tool_call>", re.I)
OBSERVATION = re.compile(r"\bObservation(?: \d+)?[*_ ]*:|<tool_(?:response|result)>", re.I)


def tests_failed(output: str) -> bool | None:
    """Whether a program's output reports failed tests. None if it ran no tests."""
    summaries = TEST_SUMMARY.findall(output)
    return bool(FAILURE.search(summaries[-1].replace("xfailed", ""))) if summaries else None


def false_claims(draft: str, files: Collection[str], ran_code: bool, has_failed_tests: bool) -> list[str]:
    prose, names = CODE_BLOCK.sub("", draft), {PurePosixPath(path).name for path in files}
    claimed = dict.fromkeys(claim["path"] for claim in WROTE_FILE.finditer(prose))
    flags = [
        f"It says that {path} was written, and no tool call wrote it."
        for path in claimed
        if PurePosixPath(path).name not in names
    ]
    if not ran_code and (RAN_CODE.search(prose) or TESTS_PASS.search(prose)):
        flags.append("It says that code or tests were run, and no tool call ran any.")
    elif has_failed_tests and (TESTS_PASS.search(prose) or _says_all_pass(prose)):
        flags.append("It says that the tests pass, and their last run failed.")
    return flags


def _says_all_pass(prose: str) -> bool:
    return any(ALL_PASS.search(one) and not HEDGE.search(one) for one in re.split(r"(?<=[.!?])\s+|\n", prose))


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
