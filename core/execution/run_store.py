"""The storage interface that a run depends on."""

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
        """Restarts with an empty journal, carrying over tool results and the user's answers."""

    def show(self, trace: Trace) -> None: ...

    def add_to_long_term_memory(self, result: Result, trace: Trace, adaptation: Adaptation | None) -> Finished:
        """Saves the result and the change of plan that it caused in one transaction."""

    def stop(self, cause: Halt | StudioError) -> None: ...


class RunStore(Protocol):
    def design(self) -> Design:
        """Returns the same object until the design changes. So does `controls`."""

    def controls(self) -> Controls: ...

    def finished(self) -> dict[str, Finished]: ...

    def plan_changes(self) -> int: ...

    def begin(self, step: str, hashes: InputHashes, context: AttemptContext) -> Attempt:
        """Returns the unfinished attempt with these inputs, or a new one."""

    def shared_journal(self, step: str, key: str) -> Journal:
        """The journal of work that several of a step's items need. `key` is a fingerprint of that work."""

    def reuse(self, keys: Mapping[str, str], setup: str) -> dict[str, Finished]:
        """Restores the results that these items had under these keys, in this run or the one it derives from."""

    def earlier(self, step: str) -> list[Result]:
        """The latest few results that a step or an item had, valid or not, in this run or the one it derives from."""

    def retire(self, steps: Collection[str]) -> None:
        """Marks these steps' results as no longer valid, without deleting them."""
