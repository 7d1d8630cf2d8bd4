"""Long-term memory: the results of finished steps. `Attempt.add_to_long_term_memory` writes it."""

from typing import Literal

from ...llm.messages import Json
from ...text.strings import one_line
from ...values import Value
from ..evidence.cells import Row
from ..scheduling.keys import InputHashes

DIGEST_TOKENS = 150


class PartlyRead(Value):
    """Material that a step got only in part."""

    kind: Literal["attachment", "input", "memory", "note", "draft", "tool_result", "file", "reference"]
    name: str
    """The name of the attachment, input step, draft author, tool, or file under review."""
    read: int
    whole: int
    unit: Literal["character", "page", "slide", "picture"] = "character"
    excused: bool = False
    """If true, the step stays verified with a warning: it searched or computed on this, or it is a tool result."""


class CheckResult(Value):
    name: str
    """Its key among the step's checks."""
    passed: bool
    detail: str
    shortfall: int = 0
    """How far it is from passing, in words, phrases, pages or tests."""
    cannot_run: bool = False
    """This computer lacks what it needs, so no other draft would pass it."""


class CriterionResult(Value):
    text: str
    met: bool | None
    """None if no verdict has judged it."""
    detail: str
    """Where the work meets it, or why it does not."""


class Recheck(Value):
    """An earlier step's checks, run again because the files that they look at have changed since."""

    step: str
    files: dict[str, str | None]
    """The changed files at the time of the recheck. None marks a deleted file."""
    checks: tuple[CheckResult, ...]


class Result(Value):
    """A step's part of long-term memory."""

    output: str
    digest: str = ""
    verdict: Literal[
        "passed", "unverified", "unchecked", "edited", "passed_in_part", "skipped", "no_items", "left_out"
    ] = "unchecked"
    """`passed_in_part` is a pass that does not verify the step, because some of its material was never read.

    `left_out` marks an item that the user chose to continue without.
    """
    objections: str = ""
    flags: tuple[str, ...] = ()
    """What code found wrong with the output."""
    written: dict[str, str | None] = {}  # noqa: RUF012
    """The files that the step wrote. None marks a deleted file."""
    sources: tuple[str, ...] = ()
    """The passages and pages that this step or an ancestor read."""
    ran_code: bool = False
    """Whether this step or an ancestor ran code."""
    plan_change_failed: bool = False
    """The verdict called for a change of plan, and the Action Observer could not write a usable one."""
    partly_read: tuple[PartlyRead, ...] = ()
    out_of_tool_turns: bool = False
    """An agent had to write its last draft because it had used all of its tool turns."""
    checks: tuple[CheckResult, ...] = ()
    rechecks: tuple[Recheck, ...] = ()
    criteria: tuple[CriterionResult, ...] = ()
    tests_failed: bool = False
    """Whether the latest test run failed, in this step or else in one of its inputs."""
    numbers: tuple[str, ...] = ()
    """The numbers that came from its tools and the user. Recorded only in runs with attachments."""
    typed_files: tuple[str, ...] = ()
    """Files whose text a model wrote, so they cannot support a figure. Recorded only in runs with attachments."""
    figures_to_check: tuple[str, ...] | None = None
    """Figures not found in any attachment, tool result or user text. None if they were not checked."""
    data: Json | list[Json | None] | None = None
    """The step's field values. A for-each step has a list of them."""
    rows: tuple[Row, ...] = ()
    """The same values with their evidence, if the step has questions or keeps only some rows."""
    item: str = ""
    """The item's name, if this is the result of one item."""
    item_lengths: tuple[int, ...] = ()
    """For a for-each step, how many characters of the output belong to each item."""
    condensed: tuple[str, ...] = ()
    """The labels of the steps whose items' outputs had to be merged to fit."""

    pages_seen: dict[str, tuple[int, int]] = {}  # noqa: RUF012
    """For each document whose pages the verdict saw as pictures: how many, and how many it has."""

    @property
    def failed_checks(self) -> list[CheckResult]:
        return [check for check in self.checks if not check.passed]

    @property
    def warning(self) -> str:
        """A warning for later steps that rely on this result, or an empty string."""
        doubts = [
            f"{row.item} {name}".strip() for row in self.rows for name, one in row.cells.items() if one.needs_look
        ]
        if doubts:
            return f"These values lack proof: {one_line('; '.join(doubts), 300)}. {self.objections}".strip()
        if self.verdict == "unverified" and (self.objections or not self.rows):
            return self.objections or "It was not passed."
        if not (self.flags or self.checks or self.partly_read):  # each step asks this of all its ancestors
            return ""
        in_part = [material.name or material.kind for material in self.partly_read if not material.excused]
        reasons = [*self.flags, *(check.detail for check in self.failed_checks)]
        return " ".join([*reasons, *([f"Only a part of {', '.join(in_part)} was read."] if in_part else [])])


class Finished(Value):
    hashes: InputHashes
    setup: str
    """The step's `setup_hash`. A change redoes the step in a new run, but not within the same run."""
    result: Result

    @property
    def key_inputs(self) -> tuple[object, ...]:
        """The parts that enter the keys of the steps that depend on this one."""
        result = self.result
        fields = [] if result.data is None else [result.data]
        return self.hashes.key, result.output, result.digest, result.written, *fields
