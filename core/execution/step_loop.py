"""The execution loop of the method, for one step. Read `StepRunner._run_step` first."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial

from autoagents_studio.prompts import edition

from ..design.diff import diff
from ..design.model import Design, Step
from ..documents.attachments import Blobs
from ..errors import StudioError
from ..llm.caller import Caller, ReplayMismatch, UnusableReplies
from ..llm.client import Clients
from ..llm.halts import Answer, Halt, Paused, Question
from ..llm.models.connections import Connections
from ..reserved import step_of
from ..tools.toolbox import Toolbox
from ..tracing import traced
from ..values import fingerprint
from . import action_observer
from .active_step import ActiveStep
from .assignment import Assignment, context_for
from .controls import breakpoint_id
from .evidence.reading import answer_questions, result_of_answers
from .memory.long_term import Finished, Result
from .memory.merging import SharedMerges
from .memory.short_term import ACTION_OBSERVER, PERSON, Entry, Trace
from .refinement import keep_best, refine
from .run_store import Adaptation, Attempt, RunStore
from .tool_use import Person, ToolAccess
from .verification.completion import complete_result


def setup_hash(design: Design, step: Step, connections: Connections, tools: Collection[str]) -> str:
    """Hashes the models, tools and prompts that run a step. They are not part of its key."""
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
    """The names of the enabled tools."""
    blobs: Blobs
    person: Person
    plan_changes_wait: bool
    today: date
    _adapting: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def _run_step(self, step: ActiveStep, attempt: Attempt) -> Finished:
        """Recall, refine, verify, adapt, remember."""
        assignment, steering = step.assignment, step.assignment.steering
        edited = steering.output if steering else None
        if edited is None or assignment.step.questions:
            # The Action Observer draws a dynamic memory from long-term memory. The user may stop to edit it.
            await action_observer.recall(step, self._merges)
            self._wait_at_breakpoint(step)
            _add_notes(step)
        # Questions are answered from the attachments, each with a quote. That may be all of the step's work.
        rows = await answer_questions(step, self.store.earlier) if assignment.step.questions else []
        if assignment.design.only_answers(assignment.step):
            result = result_of_answers(step, rows)
        else:
            work = _refine_until_passed(step) if edited is None else action_observer.accept_edit(step, edited)
            result = await complete_result(step, await work, rows)
        # The result goes into long-term memory, in one transaction with the change of plan that it calls for.
        if not (step.calls_for_new_plan and step.assignment.used_by) or step.assignment.item:
            return attempt.add_to_long_term_memory(result, step.prompts.trace(), None)
        async with self._adapting:
            result, adaptation = await self._adapt(step, result)
            return attempt.add_to_long_term_memory(result, step.prompts.trace(), adaptation)

    @cached_property
    def _merges(self) -> SharedMerges:
        return SharedMerges(self.clients, self.store.shared_journal)

    def setup(self, design: Design, step: Step) -> str:
        return setup_hash(design, step, self.clients.connections, self.tools)

    async def run(
        self, assignment: Assignment, result_without_model: Callable[[], Result | None]
    ) -> Finished | Halt | StudioError:
        """Begins or resumes an attempt. Returns its result, or the reason why it stopped."""
        setup = self.setup(assignment.design, assignment.step)
        context = context_for(assignment, self.clients.connections, setup, self.today)
        attempt = self.store.begin(assignment.step.id, assignment.hashes, context)
        try:
            if result := result_without_model():
                return attempt.add_to_long_term_memory(result, Trace(), None)
            agents = ", ".join(agent.name for agent in assignment.agents)
            with traced("invoke_agent", agents, {"gen_ai.agent.name": agents, "autoagents.step": assignment.step.id}):
                try:
                    return await self._run_attempt(assignment, attempt)
                except ReplayMismatch:
                    attempt.start_over()
                    return await self._run_attempt(assignment, attempt)
        except (Halt, StudioError) as cause:
            attempt.stop(cause)
            return cause
        except asyncio.CancelledError:
            attempt.stop(Paused())
            raise

    async def _run_attempt(self, assignment: Assignment, attempt: Attempt) -> Finished:
        steering, context = assignment.steering, attempt.context
        past_calls = [*(steering.tool_calls if steering and steering.output is None else ()), *attempt.carried_over]
        access = ToolAccess(self.toolbox, self.tools, self.person, self._ask)
        with Caller(self.clients, attempt.journal, context.budgets.output_tokens, uses_tools=True).attempt() as caller:
            step = ActiveStep(assignment, context, caller, self.blobs, access, attempt.show, past_calls)
            return await self._run_step(step, attempt)

    def _ask(self, question: Question) -> Answer:
        return self.store.controls().answer(question)

    def _wait_at_breakpoint(self, step: ActiveStep) -> None:
        controls, row = self.store.controls(), step.assignment.step
        if controls.stepwise or step_of(row.id) in controls.breakpoints:
            step.prompts.publish()
            id_ = breakpoint_id(row.id, step.assignment.hashes.basis)
            self._ask(Question(id=id_, kind="breakpoint", text=f"'{row.label}' is ready to start.", step=row.id))

    async def _adapt(self, step: ActiveStep, result: Result) -> tuple[Result, Adaptation | None]:
        """Asks the Action Observer for a change of plan, and the user for approval where the run requires it."""
        step.prompts.publish()
        design, row = self.store.design(), step.assignment.step
        notice = partial(step.short_term_memory.add_notice, speaker=ACTION_OBSERVER)
        if self.store.plan_changes() >= design.settings.plan_changes:
            if design.settings.plan_changes:
                notice("A change of plan was called for, but the run has made all that it may.")
            return result, None
        try:
            adapted, reason = await action_observer.adapt(step.caller, step.context, design, row, result, self.tools)
        except UnusableReplies as failure:
            notice(f"A change of plan was called for, and failed. {failure}")
            return result.but(plan_change_failed=True), None
        if not (changes := diff(design, adapted)):
            notice("Considered a change of plan, and found none to make.")
            return result, None
        if self.plan_changes_wait:
            question = Question(
                id=step.assignment.hashes.hashed_with(changes),
                kind="plan",
                text=reason or f"The result of '{row.label}' calls for a change of plan.",
                step=row.id,
                detail={"changes": [change.model_dump() for change in changes]},
            )
            if not self._ask(question).approved:
                notice(f"You overrode a change of plan: {reason}")
                return result, None
        notice(f"Changed the plan: {reason}")
        return result, Adaptation(base=design, design=adapted, reason=reason)


async def _refine_until_passed(step: ActiveStep) -> Result:
    """The agents refine the work in their short-term memory, and the Action Observer verifies it."""
    results: list[Result] = []
    for number in range(1, step.settings.step_rounds + 1):
        step.short_term_memory.round = number
        # A model that has made the same fault twice will copy it again, so it starts afresh.
        is_stuck = number > 2 and results[-1].objections == results[-2].objections
        results.append(await action_observer.verify(step, await refine(step, afresh=is_stuck)))
        if results[-1].verdict != "unverified" or step.is_out_of_tries:
            break
    return keep_best(step, results)


def _add_notes(step: ActiveStep) -> None:
    """Seeds a step that the user sent back with its earlier output and their notes."""
    if (steering := step.assignment.steering) and steering.notes:
        step.short_term_memory.add(Entry(kind="draft", speaker=step.assignment.agents[0].name, text=steering.draft))
        for note in steering.notes:
            step.short_term_memory.add(Entry(kind="note", speaker=PERSON, text=note))
