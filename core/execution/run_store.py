"""All that a run needs from storage."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from ..design.model import Design
from ..errors import StudioError
from ..llm.halts import Halt
from ..llm.journal import Journal
from ..values import Value
from .assignment import AttemptContext
from .carry_over import PastToolCall
from .controls import Controls
from .memory.long_term import Finished, Result
from .memory.short_term import Trace
from .scheduling.keys import InputHashes


class Adaptation(Value):
    base: Design
    design: Design
    reason: str


class Attempt(Protocol):
    @property
    def journal(self) -> Journal: ...

    @property
    def context(self) -> AttemptContext: ...

    @property
    def carried_over(self) -> Sequence[PastToolCall]: ...

    def start_over(self) -> None:
        """Become a new attempt with an empty journal, and carry over what the tools and the person have given."""

    def show(self, trace: Trace) -> None: ...

    def add_to_long_term_memory(self, result: Result, trace: Trace, adaptation: Adaptation | None) -> Finished:
        """The result and the change of plan that it caused are saved together, or not at all."""

    def stop(self, cause: Halt | StudioError) -> None: ...


class RunStore(Protocol):
    def design(self) -> Design:
        """The same object for as long as nobody changes the design. Likewise `controls`."""

    def controls(self) -> Controls: ...

    def finished(self) -> dict[str, Finished]: ...

    def plan_changes(self) -> int: ...

    def begin(self, step: str, hashes: InputHashes, context: AttemptContext) -> Attempt:
        """The unfinished attempt with these inputs, or a new one."""

    def reuse(self, keys: Mapping[str, str], setup: str) -> dict[str, Finished]:
        """Brings back the results that these items had under these keys, in this run or in the one that it is from."""

    def retire(self, steps: Collection[str]) -> None:
        """These steps' results no longer hold. They stay on record."""
