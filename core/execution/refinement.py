"""One step's work: self-refinement by one agent, or collaborative refinement by several, until it passes."""

from ..design.model import Agent
from ..llm.caller import Caller
from ..text import one_line
from . import action_observer, memory
from .action_observer import NAME
from .briefing import Briefing
from .field_values import field_values
from .merging import condense
from .records import PERSON, Entry, Result
from .results import result_of, with_figures, with_rechecks
from .tool_use import ToolUse
from .turn import Turn
from .verdict import VerdictCalls


class Refinement:
    def __init__(self, caller: Caller, briefing: Briefing, use: ToolUse) -> None:
        self._caller = caller
        self._briefing = briefing
        self._use = use
        self._assignment = briefing.assignment
        self._settings = self._assignment.design.settings
        self._is_out_of_tool_turns = False
        self._condensed: list[str] = []
        self.calls_for_new_plan = False

    async def recall(self) -> None:
        """Draw the dynamic memory. This comes before a breakpoint, so that the person can read and edit it."""
        briefing = self._briefing
        briefing.set_memory(memory.recalled(self._assignment))
        self._condensed = await condense(self._caller, briefing)
        if memory.needs_extraction(self._assignment, briefing.memory, briefing.context.budgets.memory_tokens):
            await action_observer.extract(self._caller, briefing)

    async def work(self) -> Result:
        briefing, settings, steering = self._briefing, self._settings, self._assignment.steering
        if steering and steering.notes:
            briefing.remember(Entry(kind="draft", speaker=self._assignment.agents[0].name, text=steering.draft))
            for note in steering.notes:
                briefing.remember(Entry(kind="note", speaker=PERSON, text=note))
        while True:
            result = await self._round()
            if failed := result.failed_checks:  # no model can overrule a check, so none is asked
                objections = " ".join([*result.flags, *(check.detail for check in failed)])
                result = result.but(verdict="unverified", objections=objections)
            elif settings.verify:
                result = await self._judged(result)
            if result.verdict != "unverified" or briefing.round >= settings.step_rounds:
                return await self._completed(result)
            briefing.round += 1

    async def adopt(self, output: str) -> Result:
        """The person's own output needs no verdict, only its checks and a new digest."""
        draft = Entry(kind="draft", speaker=PERSON, text=output)
        self._briefing.remember(draft)
        result = (await result_of(draft, self._briefing, self._use)).but(verdict="edited")
        if self._settings.verify:
            result = result.but(digest=await action_observer.digest(self._caller, self._briefing))
        return await self._completed(result)

    async def _round(self) -> Result:
        """Each agent drafts or comments in turn. The last draft stands, once its author has answered any objection."""
        self._briefing.reading.forget_drafts()
        self._is_out_of_tool_turns = False
        agents, objections = self._assignment.agents, list[Entry]()
        for agent in agents:
            said = await self._turn(agent, self._settings.self_critique and self._briefing.round == 1)
            objections = [] if said.kind == "draft" else objections if said.ok else [*objections, said]
        if objections:
            disputed = self._draft
            await self._turn(next(agent for agent in agents if agent.name == disputed.speaker))
            objections = objections if self._draft.text == disputed.text else []
        result = await result_of(self._draft, self._briefing, self._use)
        # With a verdict, it is the Action Observer who weighs an objection that the author did not follow.
        unmet = [
            f"{one.speaker} objected, and the draft stayed as it was: {one_line(one.text, 300)}" for one in objections
        ]
        flags = result.flags if self._settings.verify else (*result.flags, *unmet)
        return result.but(flags=flags, out_of_tool_turns=self._is_out_of_tool_turns)

    @property
    def _draft(self) -> Entry:
        assert self._briefing.draft, "a step's first turn is always a draft"
        return self._briefing.draft

    async def _turn(self, agent: Agent, criticises_itself: bool = False) -> Entry:
        turn = Turn(agent, self._caller, self._briefing, self._use)
        said = await turn.take()
        if criticises_itself and said.kind == "draft":
            await turn.criticise()
            said = await turn.take()
        self._is_out_of_tool_turns |= turn.is_out_of_tool_turns
        return said

    async def _judged(self, result: Result) -> Result:
        verdict = await VerdictCalls(self._caller, self._briefing, result, self._use.last_tests).verdict()
        passed = verdict.verdict == "pass" and not result.flags
        feedback = " ".join([*result.flags, verdict.feedback]).strip()
        self._briefing.remember(Entry(kind="verdict", speaker=NAME, text=feedback, ok=passed))
        self.calls_for_new_plan = verdict.plan == "change"
        return result.but(
            verdict="passed" if passed else "unverified",
            objections="" if passed else feedback,
            digest=verdict.digest or result.digest,
        )

    async def _completed(self, result: Result) -> Result:
        step, item = self._assignment.step, self._assignment.item
        data = await field_values(self._caller, self._briefing) if step.fields else None
        result = result.model_copy(
            update={"data": data, "item": item.name if item else "", "condensed": tuple(self._condensed)}
        )
        result = await with_figures(self._with_what_was_not_read(result), self._briefing)
        return await with_rechecks(result, self._briefing, self._use)

    def _with_what_was_not_read(self, result: Result) -> Result:
        """A verdict cannot vouch for what nobody was shown, and another round would show no more."""
        if not (partly_read := self._briefing.reading.partly_read()):
            return result
        is_doubtful = result.verdict == "passed" and not all(material.excused for material in partly_read)
        return result.but(partly_read=partly_read, verdict="passed_in_part" if is_doubtful else result.verdict)
