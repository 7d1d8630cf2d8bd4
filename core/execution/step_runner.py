"""Running one attempt at a step, from its dynamic memory to the change of plan that it may cause."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import date

from autoagents_studio.prompts import edition

from ..design.diff import diff
from ..design.model import Design, Step
from ..errors import StudioError
from ..llm.caller import Caller, ReplayMismatch, UnusableReplies
from ..llm.clients import Clients
from ..llm.connections import Connections
from ..llm.halts import Answer, Halt, Paused, Question
from ..reserved import step_of
from ..tools.tool import Blobs
from ..tools.toolbox import Toolbox
from ..tracing import traced
from ..values import fingerprint
from . import action_observer
from .assignment import Assignment
from .briefing import Briefing
from .context import context_for
from .controls import breakpoint_id
from .records import Finished, Result, Trace
from .refinement import Refinement
from .run_store import Adaptation, Attempt, RunStore
from .tool_use import Person, ToolUse


def setup_hash(design: Design, step: Step, connections: Connections, tools: Collection[str]) -> str:
    """Of the models, tools and prompts that do a step. They are no part of its key."""
    agents = design.agents_of(step)
    return fingerprint(
        [connections.model_for("agent", agent).identity for agent in agents],
        design.settings.uses_action_observer and connections.model_for("observer").identity,
        [tool in tools for agent in agents for tool in agent.tools],
        edition("execution", "reply"),
    )


@dataclass
class StepRunner:
    store: RunStore
    clients: Clients
    toolbox: Toolbox
    tools: Collection[str]
    """The names of those that are switched on."""
    blobs: Blobs
    person: Person
    plan_changes_wait: bool
    today: date
    _adapting: asyncio.Lock = field(default_factory=asyncio.Lock)

    def setup(self, design: Design, step: Step) -> str:
        return setup_hash(design, step, self.clients.connections, self.tools)

    async def run(
        self, assignment: Assignment, result_by_code: Callable[[], Result | None]
    ) -> Finished | Halt | StudioError:
        context = context_for(
            assignment, self.clients.connections, self.setup(assignment.design, assignment.step), self.today
        )
        attempt = self.store.begin(assignment.step.id, assignment.hashes, context)
        try:
            if result := result_by_code():
                return attempt.finish(result, Trace(), None)
            agents = ", ".join(agent.name for agent in assignment.agents)
            with traced("invoke_agent", agents, {"gen_ai.agent.name": agents, "autoagents.step": assignment.step.id}):
                try:
                    return await self._work(assignment, attempt)
                except ReplayMismatch:
                    attempt.start_over()
                    return await self._work(assignment, attempt)
        except (Halt, StudioError) as cause:
            attempt.stop(cause)
            return cause
        except asyncio.CancelledError:
            attempt.stop(Paused())
            raise

    async def _work(self, assignment: Assignment, attempt: Attempt) -> Finished:
        steering, output_tokens = assignment.steering, attempt.context.budgets.output_tokens
        with Caller(self.clients, attempt.journal, output_tokens, uses_tools=True).attempt() as caller:
            briefing = Briefing(assignment, attempt.context, self.blobs, self.tools, attempt.show)
            given = steering.tool_calls if steering and steering.output is None else ()
            use = ToolUse(
                self.toolbox, self.blobs, caller, briefing, self.person, self._ask, [*given, *attempt.carried_over]
            )
            refinement = Refinement(caller, briefing, use)
            if steering and steering.output is not None:
                result = await refinement.adopt(steering.output)
            else:
                await refinement.recall()
                self._wait_at_breakpoint(briefing)
                result = await refinement.work()
            if assignment.item or not (refinement.calls_for_new_plan and assignment.used_by):
                return attempt.finish(result, briefing.trace(), None)
            async with self._adapting:
                briefing.publish()
                adaptation = None
                try:
                    adaptation = await self._adaptation(caller, briefing, result)
                except UnusableReplies as failure:
                    briefing.notice(f"A change of plan was called for, and failed. {failure}", action_observer.NAME)
                    result = result.but(plan_change_failed=True)
                return attempt.finish(result, briefing.trace(), adaptation)

    def _ask(self, question: Question) -> Answer:
        return self.store.controls().answer(question)

    def _wait_at_breakpoint(self, briefing: Briefing) -> None:
        controls, step = self.store.controls(), briefing.assignment.step
        if controls.stepwise or step_of(step.id) in controls.breakpoints:
            briefing.publish()
            id_ = breakpoint_id(step.id, briefing.assignment.hashes.basis)
            self._ask(Question(id=id_, kind="breakpoint", text=f"'{step.label}' is ready to start.", step=step.id))

    async def _adaptation(self, caller: Caller, briefing: Briefing, result: Result) -> Adaptation | None:
        design, step, name = self.store.design(), briefing.assignment.step, action_observer.NAME
        if self.store.plan_changes() >= design.settings.plan_changes:
            if design.settings.plan_changes:
                briefing.notice("A change of plan was called for, but the run has made all that it may.", name)
            return None
        adapted, reason = await action_observer.adapt(caller, briefing.context, design, step, result, self.tools)
        if not (changes := diff(design, adapted)):
            briefing.notice("Considered a change of plan, and found none to make.", name)
            return None
        if self.plan_changes_wait:
            question = Question(
                id=briefing.assignment.hashes.hashed_with(changes),
                kind="plan",
                text=reason or f"The result of '{step.label}' calls for a change of plan.",
                step=step.id,
                detail={"changes": [change.model_dump() for change in changes]},
            )
            if not self._ask(question).approved:
                briefing.notice(f"You overrode a change of plan: {reason}", name)
                return None
        briefing.notice(f"Changed the plan: {reason}", name)
        return Adaptation(base=design, design=adapted, reason=reason)
