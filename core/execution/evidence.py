"""What code can tell is untrue or missing in a draft, whatever a model makes of it."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from ..tools.citations import unmatched

# Only an agent's report on its own work counts: "run the tests" and "she wrote diary.txt" claim nothing.
RAN_TESTS = re.compile(
    r"\b(?:I|we)(?:'ve| have)?(?: also| just| then)? (?:ran|run|executed) (?:\w+ ){0,3}(?:tests?|pytest|code|script)\b"
    r"|(?:^|[.!:]\s+|\band )(?:all|the) (?:\w+ ){0,2}tests (?:now |have )?pass(?:ed)?(?: successfully)?\s*(?:[.!]|$)",
    re.I | re.M,
)
WROTE_FILE = re.compile(
    r"(?:\b(?:I|we)(?:'ve| have)?(?: also| just| then)?|\b(?:has|have) been) (?:saved|wrote|written|created) "
    r"(?:[\w']+ ){0,6}?[`'\"*]*(?P<path>[\w/-]+\.(?:py|md|txt|csv|json|html|ya?ml|toml|xlsx|docx|pdf|png|svg))\b",
    re.I,
)
CODE_BLOCK = re.compile(r"```.*?```", re.S)
# A figure, or the start of a word that is long enough to mean something, so that its ending may differ.
STEM = re.compile(r"\d+|\b[^\W\d]{4,5}")


def false_claims(draft: str, files: Collection[str], ran_code: bool) -> list[str]:
    prose, names = CODE_BLOCK.sub("", draft), {PurePosixPath(path).name for path in files}
    claimed = dict.fromkeys(claim["path"] for claim in WROTE_FILE.finditer(prose))
    faults = [
        f"It says that {path} was written, and no tool call wrote it."
        for path in claimed
        if PurePosixPath(path).name not in names
    ]
    if not ran_code and RAN_TESTS.search(prose):
        faults.append("It says that code or tests were run, and no tool call ran any.")
    return faults


def false_citations(draft: str, read: Collection[str], attachments: Collection[str]) -> list[str]:
    return [f"The citation {cited} matches nothing that was read." for cited in unmatched(draft, read, attachments)]


def left_out(draft: str, points: Sequence[str], task: str) -> list[str]:
    """The points of which the draft has less than half the words that they add to the task."""
    given, written = _stems(task), _stems(draft)
    news = {point: _stems(point) - given for point in points}
    return [point for point, stems in news.items() if 2 * len(stems & written) < len(stems)]


def _stems(text: str) -> set[str]:
    return set(STEM.findall(text.casefold()))
