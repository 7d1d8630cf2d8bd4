"""Estimates of calls, tokens and cost. Low: every first draft is short and passes. High: every round limit is hit."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from ..design.model import Design, Step
from ..design.settings import Settings
from ..design.step_fields import PARTS, SOURCES
from ..documents.file_types import TABLES, suffix
from ..execution.local_edits import MAX_EDITS
from ..execution.prompting.shown_attachments import MAX_COMPUTED_TOKENS, attachments_budget
from ..llm.messages import Usage
from ..llm.models.connections import ChosenModel, Connections
from ..reserved import step_of
from ..text.tokens import tokens

WORDING_TOKENS = 200
SHORT_DRAFT_TOKENS = 200
LONG_DRAFT_TOKENS = 1500
VERDICT_TOKENS = 100
DESCRIPTION_TOKENS = 400
TOOL_TURNS = 4
GUESSED_ITEMS = (1, 10)
"""The low and high item counts assumed for a list that is not written yet."""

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

    def times(self, number: int) -> "Estimate":
        return Estimate(self.low.times(number), self.high.times(number))


class Tally:
    """Adds up the calls of one bound of an estimate, by model, and prices them. Every estimate is made with this."""

    def __init__(self, connections: Connections, high: bool) -> None:
        self.connections = connections
        self.high = high
        self._calls, self._read, self._written = Counter[Place](), Counter[Place](), Counter[Place]()
        self._models: dict[Place, ChosenModel] = {}

    def add(self, model: ChosenModel, calls: int, prompt: int, reply: int) -> None:
        """`prompt` and `reply` are the tokens of each call."""
        self._models[model.place] = model
        self._calls[model.place] += calls
        self._read[model.place] += calls * prompt
        self._written[model.place] += calls * reply

    def add_prompt_tokens(self, model: ChosenModel, prompt: int) -> None:
        """Adds prompt tokens to calls that are counted elsewhere."""
        self._models[model.place] = model
        self._read[model.place] += prompt

    def draft_tokens(self, settings: Settings) -> int:
        longest = min(self.connections.budgets(settings).output_tokens, LONG_DRAFT_TOKENS)
        return longest if self.high else min(longest, SHORT_DRAFT_TOKENS)

    def total(self) -> Spend:
        costs = [self._cost(place) for place in +self._calls]
        cost = None if None in costs or not costs else sum(filter(None, costs))
        return Spend(self._calls.total(), self._read.total() + self._written.total(), cost)

    def _cost(self, place: Place) -> float | None:
        """Prices the mean call, since a request as large as all of them together may have a higher rate."""
        calls = self._calls[place]
        mean = Usage(prompt_tokens=self._read[place] // calls, completion_tokens=self._written[place] // calls)
        cost = self._models[place].cost(mean)
        return cost and cost * calls


def estimate_with(connections: Connections, add_calls: Callable[[Tally], None]) -> Estimate:
    """Calls `add_calls` once for each bound."""
    low, high = Tally(connections, high=False), Tally(connections, high=True)
    add_calls(low)
    add_calls(high)
    return Estimate(low.total(), high.total())


@dataclass(frozen=True)
class RunFacts:
    """What is known of a run besides its design."""

    attachment_tokens: Mapping[str, int] = field(default_factory=dict)
    kept: Collection[str] = ()
    """The steps whose results are reused."""
    open_items: Mapping[str, int] = field(default_factory=dict)
    """How many items a step has left to do, where that is known."""
    edited: Collection[str] = ()
    """The steps and items whose output the user wrote."""


def estimate_run(design: Design, connections: Connections, facts: RunFacts) -> Estimate:
    return estimate_with(connections, lambda tally: RunCalls(tally, design, facts).add())


class RunCalls:
    """Adds the calls of a run to a tally. Retries and changes of plan are not counted."""

    def __init__(self, tally: Tally, design: Design, facts: RunFacts, runs: int = 1) -> None:
        self._tally, self._design, self._facts, self._runs = tally, design, facts, runs
        self._connections, self._high, settings = tally.connections, tally.high, design.settings
        self._draft = tally.draft_tokens(settings)
        self._budget = tally.connections.budgets(settings).memory_tokens
        self._rounds = settings.step_rounds if tally.high and settings.verify else 1
        self._for_each_steps = [step for step in design.steps if step.for_each]
        self._times = 1

    def add(self) -> None:
        edited = Counter(map(step_of, self._facts.edited))
        for step in (step for step in self._design.steps if step.id not in self._facts.kept):
            if step.for_each or not edited[step.id]:
                self._add_merging(step)
            self._times = 0 if step.when and not self._high else max(0, self._number_of_items(step) - edited[step.id])
            self._add_step(step)
            self._times = edited[step.id]
            self._add_edited_output(step)

    def _number_of_items(self, step: Step) -> int:
        return self._facts.open_items.get(step.id, GUESSED_ITEMS[self._high]) if step.for_each else 1

    def _joined_by(self, step: Step) -> list[Step]:
        """The for-each steps of which this one gets all items. Of one that runs over the same things, it gets one."""
        return [one for one in self._for_each_steps if one.id in step.needs and one.for_each != step.for_each]

    def _add_merging(self, step: Step) -> None:
        self._times = 1
        for source in self._joined_by(step):
            if (size := self._number_of_items(source) * self._draft) > self._budget:
                self._add(
                    self._connections.model_for("observer"),
                    -(-size // self._budget) * 4 // 3,
                    self._budget,
                    self._draft,
                )

    def _add_step(self, step: Step) -> None:
        design, settings, observer = self._design, self._design.settings, self._connections.model_for("observer")
        attached = sum(self._shown_tokens(step, item.name) for item in design.material_of(step))
        attached //= max(1, self._number_of_items(step)) if step.for_each in SOURCES else 1
        attached += sum(self._facts.attachment_tokens.get(item.name, 0) for item in design.references)
        outputs = len(step.needs) + sum(max(0, self._number_of_items(one) - 1) for one in self._joined_by(step))
        recalled = outputs * self._draft
        brief = WORDING_TOKENS + tokens(design.task + step.instruction + step.inputs + step.expected_output)
        brief += min(attached, self._budget) + min(recalled, self._budget)
        too_long = settings.dynamic_memory == "digests" and len(step.needs) * self._draft > self._budget
        if step.needs and (settings.dynamic_memory == "extract" or too_long):
            self._add(observer, 1, brief, self._draft)
        for agent in design.agents_of(step)[:1] if step.questions else ():
            room = attachments_budget(self._connections.budgets(settings), settings, min(recalled, self._budget))
            parts, reply = max(1, -(-attached // room)), len(step.questions) * VERDICT_TOKENS
            asked = brief - min(attached, self._budget) + attached // parts
            self._add(self._connections.model_for("agent", agent), parts * (1 + self._high), asked, reply)
        if design.only_answers(step):
            return
        for agent in design.agents_of(step)[: None if settings.collaborate else 1]:
            model = self._connections.model_for("agent", agent)
            drafts = self._rounds + 2 * settings.self_critique
            role = tokens(agent.profile + agent.goal + agent.constraints + agent.suggestions)
            self._add(model, 1, brief + role, self._draft)
            self._add(model, drafts - 1, brief + role + self._draft, self._draft)
            if self._high and agent.id != step.agents[0]:  # the choice before a rewrite, and the author's answer
                self._add(model, 2 * self._rounds, brief + role + self._draft, VERDICT_TOKENS)
            if agent.tools and self._high:
                self._add(model, drafts * min(TOOL_TURNS, settings.tool_turns), brief + self._draft, SHORT_DRAFT_TOKENS)
        is_edited = self._high and settings.step_rounds > 1 and step.checks and not step.checks.files
        for agent in design.agents_of(step)[:1] if is_edited else ():
            model = self._connections.model_for("agent", agent)
            self._add(model, self._rounds * MAX_EDITS, VERDICT_TOKENS, VERDICT_TOKENS // 2)
        for agent in design.agents_of(step)[-1:] if len(step.fields) > len(step.questions) else ():
            self._add(self._connections.model_for("agent", agent), 1, brief + self._draft, VERDICT_TOKENS)
        if settings.verify:
            self._add(observer, self._rounds, brief + self._draft, VERDICT_TOKENS)

    def _shown_tokens(self, step: Step, name: str) -> int:
        size = self._facts.attachment_tokens.get(name, 0)
        is_described = size > MAX_COMPUTED_TOKENS and suffix(name) in TABLES and not step.questions
        computes = is_described and any("run_python" in agent.tools for agent in self._design.agents_of(step))
        return DESCRIPTION_TOKENS if computes and step.for_each != PARTS else size

    def _add_edited_output(self, step: Step) -> None:
        """Adds the calls for an output that the user wrote: its digest and its fields."""
        brief = WORDING_TOKENS + tokens(self._design.task + step.instruction) + self._draft
        for agent in self._design.agents_of(step)[-1:] if step.fields else ():
            self._add(self._connections.model_for("agent", agent), 1, brief, VERDICT_TOKENS)
        if self._design.settings.verify:
            self._add(self._connections.model_for("observer"), 1, brief, VERDICT_TOKENS)

    def _add(self, model: ChosenModel, calls: int, prompt: int, reply: int) -> None:
        self._tally.add(model, calls * self._times * self._runs, prompt, reply)
