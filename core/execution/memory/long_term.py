"""Long-term memory: the results of finished steps. `Attempt.add_to_long_term_memory` writes it."""

from typing import Literal

from ...llm.messages import Json
from ...values import Value
from ..scheduling.keys import InputHashes

DIGEST_TOKENS = 150


class PartlyRead(Value):
    """Material that a step got only in part."""

    kind: Literal["attachment", "input", "memory", "note", "draft", "tool_result", "file"]
    name: str
    """Of the attachment, the input's step, the draft's author, the tool, or the file that a verdict was to read."""
    read: int
    whole: int
    unit: Literal["character", "page", "slide", "picture"] = "character"
    excused: bool = False
    """It only warns, and leaves the step verified: the step searched it or computed on it, or it is a tool's result."""


class CheckResult(Value):
    name: str
    """Its key among the step's checks."""
    passed: bool
    detail: str


class Recheck(Value):
    """An earlier step's checks, run again because the files that they look at have changed since."""

    step: str
    files: dict[str, str | None]
    """The changed ones, as they were then. None for one that was deleted."""
    checks: tuple[CheckResult, ...]


class Result(Value):
    """A step's part of long-term memory."""

    output: str
    digest: str = ""
    verdict: Literal[
        "passed", "unverified", "unchecked", "edited", "passed_in_part", "skipped", "no_items", "left_out"
    ] = "unchecked"
    """`passed_in_part` is a pass that does not verify the step, because some of its material was never read.

    `left_out` is of an item that the person chose to go on without.
    """
    objections: str = ""
    flags: tuple[str, ...] = ()
    """What code found wrong with the output."""
    written: dict[str, str | None] = {}  # noqa: RUF012
    """The files that the step wrote, and with None those that it deleted."""
    sources: tuple[str, ...] = ()
    """The passages and pages that this step or an ancestor read."""
    ran_code: bool = False
    """This step or an ancestor did."""
    plan_change_failed: bool = False
    """The verdict called for a change of plan, and the Action Observer could not write a usable one."""
    partly_read: tuple[PartlyRead, ...] = ()
    out_of_tool_turns: bool = False
    """An agent had to write its last draft because it had used all of its tool turns."""
    checks: tuple[CheckResult, ...] = ()
    rechecks: tuple[Recheck, ...] = ()
    tests_failed: bool = False
    """In the latest run of tests, by this step or else by one of its inputs."""
    numbers: tuple[str, ...] = ()
    """Those that its tools and the person gave it, where the run works from attachments."""
    typed_files: tuple[str, ...] = ()
    """Those whose text its models wrote out, where the run works from attachments. They are no source of figures."""
    figures_to_check: tuple[str, ...] | None = None
    """Those that no attachment, tool result or text of the person's holds. None where nobody looked for them."""
    data: Json | list[Json | None] | None = None
    """Its fields. A step that ran for each item has a list of those."""
    item: str = ""
    """Its name, where this is the result of one item."""
    item_lengths: tuple[int, ...] = ()
    """Of a step that ran for each item: how many characters of the output each one has."""
    condensed: tuple[str, ...] = ()
    """The labels of the steps whose items' outputs had to be merged to fit."""

    @property
    def failed_checks(self) -> list[CheckResult]:
        return [check for check in self.checks if not check.passed]

    @property
    def doubt(self) -> str:
        """Why a later step should not simply trust it. Empty if nothing speaks against it."""
        if self.verdict == "unverified":
            return self.objections or "It was not passed."
        if not (self.flags or self.checks or self.partly_read):  # each step asks this of all its ancestors
            return ""
        in_part = [material.name or material.kind for material in self.partly_read if not material.excused]
        reasons = [*self.flags, *(check.detail for check in self.failed_checks)]
        return " ".join([*reasons, *([f"Only a part of {', '.join(in_part)} was read."] if in_part else [])])


class Finished(Value):
    hashes: InputHashes
    setup: str
    """The step's `setup_hash`. Another one redoes the step in a new run, but not in its own."""
    result: Result

    @property
    def key_inputs(self) -> tuple[object, ...]:
        """The parts that enter the keys of the steps that depend on this one."""
        result = self.result
        fields = [] if result.data is None else [result.data]
        return self.hashes.key, result.output, result.digest, result.written, *fields
