"""The drafting loop: the Planner drafts, the observers review, the Planner revises.

It runs in stages. On resuming, a saved stage is skipped and an unsaved one replays its journal.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import count
from typing import Protocol, TypeVar

from ..design import rules
from ..design.model import Design
from ..design.settings import Settings
from ..llm.caller import Caller, UnusableReplies
from ..llm.halts import Answer, Question
from ..reserved import Stage
from . import planner
from .findings import PENDING, Finding
from .observers import AGENT_OBSERVER, PLAN_OBSERVER, Observer
from .stages import Redraft, Review, StageInputs

Outcome = TypeVar("Outcome", Redraft, Review)

BOTH = (AGENT_OBSERVER, PLAN_OBSERVER)


def is_too_small_to_review(design: Design) -> bool:
    """Whether a review would cost more than the work. Any chosen effort or number of rounds still gets one."""
    is_default = design.settings.effort == "standard" and "review_rounds" not in design.settings.chosen()
    is_alone = len(design.steps) == len(design.agents) == 1
    return is_default and is_alone and not rules.check(design, design.agents[0].tools)


class DraftingStore(Protocol):
    def saved(self, stage: str, form: type[Outcome]) -> Outcome | None: ...

    def inputs(self, stage: str) -> StageInputs:
        """The design and its findings as they were when this stage first began."""

    def caller(self, stage: str, lane: str = "") -> Caller:
        """Concurrent calls need a lane each, so that their numbering does not depend on timing."""

    def save(self, stage: str, outcome: Redraft | Review) -> None:
        """Make the outcome part of the design."""

    def answer(self, stage: str, question: Question) -> Answer:
        """Raises `Waiting` until the user has answered."""


class Drafting:
    def __init__(self, store: DraftingStore, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._numbers = count(1)

    async def draft(self, may_ask: bool = False) -> Redraft:
        async def work(stage: str, inputs: StageInputs) -> Redraft:
            with self._store.caller(stage).attempt() as caller:
                team = await planner.draft_team(caller, inputs, may_ask)
                if team.questions and (answers := self._ask_user(stage, team.questions)):
                    design = inputs.design.but(task=f"{inputs.design.task}\n\n{answers}")
                    team = await planner.draft_team(caller, inputs.but(design=design), may_ask=False)
                return await planner.draft_plan(caller, inputs, team)

        return await self._stage(Redraft, work)

    async def review(self, observers: Sequence[Observer] = BOTH) -> Review:
        async def by(observer: Observer, stage: str, inputs: StageInputs) -> Review:
            with self._store.caller(stage, observer.subject).attempt() as caller:
                return await observer.review(caller, inputs)

        async def work(stage: str, inputs: StageInputs) -> Review:
            # One observer's failure or pause must not cut off the other's reply, which is paid for.
            tasks = [asyncio.create_task(by(observer, stage, inputs)) for observer in observers]
            await asyncio.gather(*tasks, return_exceptions=True)
            reviews = [task.result() for task in tasks]
            return Review(
                observers=tuple(observer.name for observer in observers),
                findings=tuple(finding for review in reviews for finding in review.findings),
                passed=all(review.passed for review in reviews),
            )

        return await self._stage(Review, work)

    async def apply_accepted(self) -> None:
        async def work(stage: str, inputs: StageInputs) -> Redraft:
            with self._store.caller(stage).attempt() as caller:
                return await planner.revise(caller, inputs, inputs.findings_in_state("accepted"))

        await self._stage(Redraft, work)

    async def review_and_revise(self) -> list[Finding]:
        """Review and revise, accepting every finding. Returns the findings that no review has confirmed as fixed."""
        turns = [(observer,) for observer in BOTH] if self._settings.review_in_turn else [BOTH]
        return [finding for observers in turns for finding in await self._rounds(observers)]

    async def _rounds(self, observers: Sequence[Observer]) -> Sequence[Finding]:
        async def work(stage: str, inputs: StageInputs) -> Redraft:
            with suppress(UnusableReplies):
                findings = [
                    finding for finding in inputs.findings_in_state(*PENDING) if finding.observer != "Improvement"
                ]
                return await planner.revise(self._store.caller(stage), inputs, findings)
            return Redraft(design=inputs.design, note="")  # keep the valid design if the revision fails

        for _ in range(max(1, self._settings.review_rounds)):
            if (review := await self.review(observers)).passed:
                return ()
            if not (await self._stage(Redraft, work)).applied:
                break
        return [finding for finding in review.findings if finding.is_pending]

    def _ask_user(self, stage: str, questions: list[str]) -> str:
        question = Question(id=stage, kind="clarify", text="\n".join(questions), detail={"questions": questions})
        return self._store.answer(stage, question).text.strip()

    async def _stage(self, form: type[Outcome], work: Callable[[str, StageInputs], Awaitable[Outcome]]) -> Outcome:
        stage = Stage.DRAFTING.numbered(next(self._numbers))
        if (outcome := self._store.saved(stage, form)) is None:
            outcome = await work(stage, self._store.inputs(stage))
            self._store.save(stage, outcome)
        return outcome
