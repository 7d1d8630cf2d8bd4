"""Carrying out one attempt at a step, from its dynamic memory to the change of plan that it may cause."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from autoagents_studio.prompts import edition

from ..design.diff import diff
from ..design.graph import Graph
from ..design.model import Design, Step
from ..llm.caller import Caller, DeadEnd
from ..llm.client import Client
from ..llm.endpoint import Endpoint
from ..llm.halts import Answer, Question
from ..tools.tool import Blobs
from ..tools.toolbox import Toolbox
from ..values import fingerprint
from . import action_observer
from .briefing import Briefing
from .controls import hold_id
from .keys import Assignment
from .ledger import Adaptation, Attempt, Ledger
from .records import Entry, Result
from .refinement import Refinement
from .tool_use import Person, ToolUse


def engine_of(design: Design, step: Step, endpoint: Endpoint, tools: Collection[str]) -> str:
    """A hash of what does a step, as opposed to what the step is told."""
    agents = design.agents_of(step)
    observed = design.settings.verify or design.settings.dynamic_memory != "direct"
    return fingerprint(
        [endpoint.model_for("agent", agent.model) for agent in agents],
        observed and endpoint.model_for("observer"),
        [tool in tools for agent in agents for tool in agent.tools],
        edition("execution", "reply"),
    )


@dataclass
class Engine:
    ledger: Ledger
    client: Client
    toolbox: Toolbox
    tools: Collection[str]
    """The names of those that are switched on."""
    blobs: Blobs
    person: Person
    plan_changes_wait: bool
    _adapting: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def carry_out(self, assignment: Assignment, attempt: Attempt) -> Result:
        step, steering = assignment.step, assignment.steering
        with Caller(self.client, attempt.journal, assignment.design.settings.output_tokens).attempt() as caller:
            briefing = Briefing(assignment, self.blobs, caller.small, attempt.show)
            use = ToolUse(self.toolbox, self.blobs, caller, briefing, self.person, self._ask)
            refinement = Refinement(caller, briefing, use)
            if steering and steering.output is not None:
                result = await refinement.adopt(steering.output)
            else:
                await refinement.recall()
                self._hold(briefing)
                result = await refinement.work()
            if not refinement.calls_for_new_plan:
                attempt.finish(result, briefing.trace(), None)
                return result
            async with self._adapting:
                briefing.publish()
                adaptation = await self._adaptation(caller, briefing, step, result)
                attempt.finish(result, briefing.trace(), adaptation)
                return result

    def _ask(self, question: Question) -> Answer:
        return self.ledger.controls().answer(question)

    def _hold(self, briefing: Briefing) -> None:
        controls, step = self.ledger.controls(), briefing.assignment.step
        if controls.stepwise or step.id in controls.breakpoints:
            briefing.publish()
            id_ = hold_id(step.id, briefing.assignment.sources.basis)
            self._ask(Question(id=id_, kind="breakpoint", text=f"'{step.label}' is ready to start.", step=step.id))

    async def _adaptation(self, caller: Caller, briefing: Briefing, step: Step, result: Result) -> Adaptation | None:
        def note(text: str) -> None:
            briefing.remember(Entry(kind="notice", speaker=action_observer.NAME, text=text))

        design = self.ledger.design()
        if self.ledger.plan_changes() >= design.settings.plan_changes or not Graph(design.steps).children[step.id]:
            return None
        adapted, reason = design, ""
        with suppress(DeadEnd):
            adapted, reason = await action_observer.adapt(caller, design, step, result, self.tools)
        if not (changes := diff(design, adapted)):
            note("Considered a change of plan, and found none to make.")
            return None
        if self.plan_changes_wait:
            question = Question(
                id=fingerprint(briefing.assignment.sources, changes),
                kind="plan",
                text=reason or f"The result of '{step.label}' calls for a change of plan.",
                step=step.id,
                detail={"changes": [change.model_dump() for change in changes]},
            )
            if not self._ask(question).approved:
                note(f"You overrode a change of plan: {reason}")
                return None
        note(f"Changed the plan: {reason}")
        return Adaptation(base=design, design=adapted, reason=reason)
