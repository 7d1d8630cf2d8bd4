"""What a run may use, from one in which every first draft is short and passes to one that hits every round limit."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ..design.model import Design, Step
from ..design.step_fields import SOURCES
from ..llm.connections import ChosenModel, Connections
from ..llm.messages import Usage
from ..reserved import step_of
from ..tokens import tokens

WORDING_TOKENS = 200
SHORT_DRAFT_TOKENS = 200
LONG_DRAFT_TOKENS = 1500
VERDICT_TOKENS = 100
TOOL_TURNS = 4
GUESSED_ITEMS = (1, 10)
"""Of a list that is not written yet."""

Place = tuple[str, str]


@dataclass(frozen=True)
class Spend:
    calls: int = 0
    tokens: int = 0
    cost: float | None = None
    """None if a price is unknown."""

    def times(self, number: int) -> "Spend":
        return Spend(self.calls * number, self.tokens * number, None if self.cost is None else self.cost * number)


@dataclass(frozen=True)
class Estimate:
    low: Spend
    high: Spend


def estimate(
    design: Design,
    connections: Connections,
    sizes: Mapping[str, int],
    kept: Collection[str] = (),
    items: Mapping[str, int] | None = None,
    written: Collection[str] = (),
) -> Estimate:
    """`sizes` gives each attachment's tokens, and `items` how many a step has left to do, where that is known.

    `written` are the steps and items whose output the person wrote. Retries and changes of plan are not counted.
    """
    steps = [step for step in design.steps if step.id not in kept]
    return Estimate(
        *(
            _Guess(design, connections, sizes, items or {}, high).of(steps, Counter(map(step_of, written)))
            for high in (False, True)
        )
    )


class _Guess:
    def __init__(
        self, design: Design, connections: Connections, sizes: Mapping[str, int], items: Mapping[str, int], high: bool
    ) -> None:
        self._design, self._connections, self._sizes, self._high = design, connections, sizes, high
        settings, budgets = design.settings, connections.budgets(design.settings)
        longest = min(budgets.output_tokens, LONG_DRAFT_TOKENS)
        self._draft = longest if high else min(longest, SHORT_DRAFT_TOKENS)
        self._budget = budgets.memory_tokens
        self._rounds = settings.step_rounds if high and settings.verify else 1
        self._calls, self._read, self._written = Counter[Place](), Counter[Place](), Counter[Place]()
        self._for_each_steps = [step for step in design.steps if step.for_each]
        self._items, self._times = items, 1
        self._models: dict[Place, ChosenModel] = {}

    def of(self, steps: list[Step], written: Counter[str]) -> Spend:
        for step in steps:
            if step.for_each or not written[step.id]:
                self._add_merging(step)
            self._times = 0 if step.when and not self._high else max(0, self._number_of_items(step) - written[step.id])
            self._add_step(step)
            self._times = written[step.id]
            self._add_adoption(step)
        costs = [self._cost(place) for place in +self._calls]
        cost = None if None in costs or not costs else sum(filter(None, costs))
        return Spend(self._calls.total(), self._read.total() + self._written.total(), cost)

    def _cost(self, place: Place) -> float | None:
        """By its mean call, since a request as large as all of them together may have a higher rate."""
        calls = self._calls[place]
        mean = Usage(prompt_tokens=self._read[place] // calls, completion_tokens=self._written[place] // calls)
        cost = self._models[place].cost(mean)
        return cost and cost * calls

    def _number_of_items(self, step: Step) -> int:
        return self._items.get(step.id, GUESSED_ITEMS[self._high]) if step.for_each else 1

    def _add_merging(self, step: Step) -> None:
        self._times = 1
        for source in (other for other in self._for_each_steps if other.id in step.needs):
            if (size := self._number_of_items(source) * self._draft) > self._budget:
                self._add(
                    self._connections.model_for("observer"),
                    -(-size // self._budget) * 4 // 3,
                    self._budget,
                    self._draft,
                )

    def _add_step(self, step: Step) -> None:
        design, settings, observer = self._design, self._design.settings, self._connections.model_for("observer")
        attached = sum(self._sizes.get(item.name, 0) for item in design.attachments_of(step))
        attached //= max(1, self._number_of_items(step)) if step.for_each in SOURCES else 1
        recalled = len(step.needs) * self._draft
        brief = WORDING_TOKENS + tokens(design.task + step.instruction + step.inputs + step.expected_output)
        brief += min(attached, self._budget) + min(recalled, self._budget)
        too_long = settings.dynamic_memory == "digests" and recalled > self._budget
        if step.needs and (settings.dynamic_memory == "extract" or too_long):
            self._add(observer, 1, brief, self._draft)
        for agent in design.agents_of(step)[: None if settings.collaborate else 1]:
            model = self._connections.model_for("agent", agent)
            drafts = self._rounds + 2 * settings.self_critique
            role = tokens(agent.profile + agent.goal + agent.constraints + agent.suggestions)
            self._add(model, 1, brief + role, self._draft)
            self._add(model, drafts - 1, brief + role + self._draft, self._draft)
            if agent.tools and self._high:
                self._add(model, drafts * min(TOOL_TURNS, settings.tool_turns), brief + self._draft, SHORT_DRAFT_TOKENS)
        for agent in design.agents_of(step)[-1:] if step.fields else ():
            self._add(self._connections.model_for("agent", agent), 1, brief + self._draft, VERDICT_TOKENS)
        if settings.verify:
            self._add(observer, self._rounds, brief + self._draft, VERDICT_TOKENS)

    def _add_adoption(self, step: Step) -> None:
        """An output that the person wrote still gets a digest, and its fields are read from it."""
        brief = WORDING_TOKENS + tokens(self._design.task + step.instruction) + self._draft
        for agent in self._design.agents_of(step)[-1:] if step.fields else ():
            self._add(self._connections.model_for("agent", agent), 1, brief, VERDICT_TOKENS)
        if self._design.settings.verify:
            self._add(self._connections.model_for("observer"), 1, brief, VERDICT_TOKENS)

    def _add(self, model: ChosenModel, calls: int, prompt: int, reply: int) -> None:
        self._models[model.place], calls = model, calls * self._times
        self._calls[model.place] += calls
        self._read[model.place] += calls * prompt
        self._written[model.place] += calls * reply
