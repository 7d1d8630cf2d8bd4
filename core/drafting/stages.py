"""What one stage of drafting is given, and what it hands back."""

from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Self

from ..design.merge import Pin
from ..design.model import Agent, Design
from ..design.repairs import Repair
from ..documents.table_description import describe_table
from ..llm.caller import Caller, Decision, Overflow
from ..llm.messages import Json, Message, Speaker
from ..llm.models.profile import USUAL_MEMORY_TOKENS, USUAL_OUTPUT_TOKENS, Budgets
from ..llm.schema import Form, Sizes, sizes_for
from ..text.fitting import fit
from ..text.tokens import tokens
from ..values import Value
from .findings import Finding, ObserverName

OPENINGS_TOKENS = 1200
OPENING_CHARACTERS = 600
HEADING_TOKENS = 15
"""Of the words and tags around an opening in a prompt."""


# MERGED: What the Planner and the observers are shown of the attachments.
class Opening(Value):
    """The first lines of an attachment, or the description of a table."""

    name: str
    text: str
    large: bool
    """The attachments are too large for a step's prompt, so only a search reaches all of them."""
    of_characters: int = 0
    """The length of the whole, where `text` is only its beginning."""
    is_table: bool = False


def openings(texts: Mapping[str, str], budgets: Budgets) -> tuple[Opening, ...]:
    """Of as many attachments as have room. `texts` has each one's text by its name."""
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


class StageInputs(Value):
    """Frozen when the stage begins, so that it can be replayed while the person goes on editing."""

    design: Design
    findings: tuple[Finding, ...] = ()
    pins: frozenset[Pin] = frozenset()
    tools: dict[str, str] = {}  # noqa: RUF012
    """The tools that are switched on, with what each does."""
    openings: tuple[Opening, ...] = ()
    saved_agents: tuple[Agent, ...] = ()
    budgets: Budgets = Budgets(memory_tokens=USUAL_MEMORY_TOKENS, output_tokens=USUAL_OUTPUT_TOKENS)

    @property
    def sizes(self) -> Sizes | None:
        return sizes_for(self.budgets)

    @property
    def has_several_attachments(self) -> bool:
        return len(self.design.attachments) > 2

    @property
    def has_long_text(self) -> bool:
        """No one prompt holds the attachments, and not all of them are tables."""
        return any(opening.large and not opening.is_table for opening in self.openings)

    def shortened_by(self, excess: int) -> Self:
        """Without the last opening, and as many before it as make up that many tokens."""
        totals = list(accumulate(tokens(opening.name + opening.text) + HEADING_TOKENS for opening in self.openings))
        return self.but(openings=self.openings[: sum(total <= totals[-1] - max(1, excess) for total in totals)])

    def findings_that_are(self, *states: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.state in states]

    def pins_against(self, design: Design) -> frozenset[Pin]:
        """Those of rows that the person deleted, and that this design brings back."""
        added = {*design.agents_by_id(), *design.steps_by_id()}
        added -= {*self.design.agents_by_id(), *self.design.steps_by_id()}
        return frozenset(pin for pin in self.pins if pin[0] in added)


class Redraft(Value):
    """The Planner's design, still to be merged with what the person did meanwhile."""

    design: Design
    note: str
    applied: tuple[int, ...] = ()
    """The findings that it answers."""
    released: frozenset[Pin] = frozenset()
    """Fields that the person edited, and that a finding or a request has opened to change."""
    repairs: tuple[Repair, ...] = ()


class Review(Value):
    observers: tuple[ObserverName, ...]
    findings: tuple[Finding, ...]
    passed: bool = False
    """The design may run as it is. Any findings are then remarks for the person, and call for no revision."""


# MERGED: Asking the Planner or an observer for a decision, in a prompt that fits the model.
async def decide(
    caller: Caller,
    speaker: Speaker,
    inputs: StageInputs,
    messages: Callable[[StageInputs], list[Message]],
    form: type[Form],
    schema: Json,
    use: Callable[[Form], Decision],
) -> Decision:
    """A prompt that is too long is asked again with fewer of the attachments' openings, for as long as it has any."""
    while True:
        try:
            return await caller.decide(speaker, messages(inputs), form, schema, use)
        except Overflow as overflow:
            if not inputs.openings:
                raise
            inputs = inputs.shortened_by(overflow.excess)
