"""The inputs and outcomes of a drafting stage, and `decide`, which prompts the Planner or an observer."""

from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Self

from ..design.merge import Pin
from ..design.model import Agent, Design
from ..design.repairs import Repair
from ..documents.table_description import describe_table
from ..llm.caller import Caller, Decision, Overflow
from ..llm.messages import Json, Message, Speaker
from ..llm.models.profile import DEFAULT_MEMORY_TOKENS, DEFAULT_OUTPUT_TOKENS, Budgets
from ..llm.schema import Form, ListLimits, sizes_for
from ..text.fitting import fit
from ..text.tokens import tokens
from ..values import Value
from .findings import Finding, ObserverName

SEARCH = "search_attachments"
OPENINGS_TOKENS = 1200
OPENING_CHARACTERS = 600
HEADING_TOKENS = 15
"""The prompt's overhead for each opening: its heading and tags."""


class Opening(Value):
    """What the Planner and the observers see of an attachment: its first lines, or a table's description."""

    name: str
    text: str
    large: bool
    """The attachments are too large for a step's prompt, so only a search reaches all of them."""
    of_characters: int = 0
    """The attachment's full length, if `text` is truncated."""
    is_table: bool = False


def openings(texts: Mapping[str, str], budgets: Budgets) -> tuple[Opening, ...]:
    """The openings of as many attachments as fit the budget. `texts` maps names to texts."""
    large = sum(map(tokens, texts.values())) > budgets.memory_tokens
    length = sizes.opening_characters if (sizes := sizes_for(budgets)) else OPENING_CHARACTERS
    tables = {name: describe_table(name, text, rows=1) for name, text in texts.items()}
    starts = {name: tables[name] or text[:length] for name, text in texts.items()}
    fitted = fit(list(starts.values()), min(OPENINGS_TOKENS, budgets.memory_tokens // 2))
    return tuple(
        Opening(
            name=name,
            text=start[: shown.kept],
            large=large,
            of_characters=0 if start[: shown.kept] in (texts[name], tables[name]) else len(texts[name]),
            is_table=bool(tables[name]),
        )
        for (name, start), shown in zip(starts.items(), fitted, strict=True)
        if shown.kept
    )


def planner_tools(offered: Mapping[str, str], design: Design) -> dict[str, str]:
    """A step gets `read_input` unasked when an input is cut. Search comes last, to keep the prompt's opening fixed."""
    tools = {name: purpose for name, purpose in offered.items() if name not in ("read_input", SEARCH)}
    return tools | ({SEARCH: offered[SEARCH]} if design.attachments and SEARCH in offered else {})


class StageInputs(Value):
    """A snapshot taken when the stage begins, so that it can be replayed while the user keeps editing."""

    design: Design
    findings: tuple[Finding, ...] = ()
    pins: frozenset[Pin] = frozenset()
    tools: dict[str, str] = {}  # noqa: RUF012
    """The tools that are switched on, with what each does."""
    openings: tuple[Opening, ...] = ()
    saved_agents: tuple[Agent, ...] = ()
    budgets: Budgets = Budgets(memory_tokens=DEFAULT_MEMORY_TOKENS, output_tokens=DEFAULT_OUTPUT_TOKENS)

    @property
    def sizes(self) -> ListLimits | None:
        return sizes_for(self.budgets)

    @property
    def has_several_attachments(self) -> bool:
        return len(self.design.material) > 2

    @property
    def asks_for_roles(self) -> bool:
        """Whether the Planner is to sort the attachments. A small model fills in any list that it is offered."""
        return bool(self.design.attachments) and not self.sizes

    @property
    def has_long_text(self) -> bool:
        """Whether the attachments exceed one prompt and include something other than tables."""
        return any(opening.large and not opening.is_table for opening in self.openings)

    def shortened_by(self, excess: int) -> Self:
        """Drop openings from the end, at least one, until `excess` tokens are saved."""
        totals = list(accumulate(tokens(opening.name + opening.text) + HEADING_TOKENS for opening in self.openings))
        return self.but(openings=self.openings[: sum(total <= totals[-1] - max(1, excess) for total in totals)])

    def findings_in_state(self, *states: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.state in states]

    def pins_of_restored_rows(self, design: Design) -> frozenset[Pin]:
        """The pins of rows that the user deleted and that `design` restores."""
        added = {*design.agents_by_id(), *design.steps_by_id()}
        added -= {*self.design.agents_by_id(), *self.design.steps_by_id()}
        return frozenset(pin for pin in self.pins if pin[0] in added)


class Redraft(Value):
    """The Planner's design, not yet merged with the user's concurrent edits."""

    design: Design
    note: str
    applied: tuple[int, ...] = ()
    """The ids of the findings that it addresses."""
    released: frozenset[Pin] = frozenset()
    """Pins that a finding or a request allows the Planner to overwrite."""
    repairs: tuple[Repair, ...] = ()


class Review(Value):
    observers: tuple[ObserverName, ...]
    findings: tuple[Finding, ...]
    passed: bool = False
    """The design may run as it is. Any findings are then only remarks, and trigger no revision."""


async def decide(
    caller: Caller,
    speaker: Speaker,
    inputs: StageInputs,
    messages: Callable[[StageInputs], list[Message]],
    form: type[Form],
    schema: Json,
    use: Callable[[Form], Decision],
) -> Decision:
    """Ask the Planner or an observer for a decision. On overflow, retry with fewer openings until none are left."""
    while True:
        try:
            return await caller.decide(speaker, messages(inputs), form, schema, use)
        except Overflow as overflow:
            if not inputs.openings:
                raise
            inputs = inputs.shortened_by(overflow.excess)
