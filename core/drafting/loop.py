"""The drafting loop: the Planner drafts, the observers review, the Planner revises.

It goes in stages. A stage that was filed is never done again, and one that was not replays its journal.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import count
from typing import Protocol, TypeVar

from ..design.settings import Settings
from ..llm.caller import Caller, DeadEnd
from ..llm.halts import Answer, Question
from . import planner
from .findings import Finding
from .observers import AGENT_OBSERVER, PLAN_OBSERVER, Critic
from .papers import Papers, Redraft, Review

Filed = TypeVar("Filed", Redraft, Review)

BOTH = (AGENT_OBSERVER, PLAN_OBSERVER)


class Desk(Protocol):
    def filed(self, stage: str, form: type[Filed]) -> Filed | None: ...

    def papers(self, stage: str) -> Papers:
        """The design and its findings as they were when this stage first began."""

    def caller(self, stage: str, lane: str = "") -> Caller:
        """Calls that run side by side need a lane each, so that their numbers do not depend on timing."""

    def file(self, stage: str, outcome: Redraft | Review) -> None:
        """Make the outcome part of the design."""

    def answer(self, stage: str, question: Question) -> Answer:
        """Raises `Waiting` until the person has answered."""


class Drafting:
    def __init__(self, desk: Desk, settings: Settings) -> None:
        self._desk = desk
        self._settings = settings
        self._numbers = count(1)

    async def draft(self, may_ask: bool = False) -> None:
        async def work(stage: str, papers: Papers) -> Redraft:
            with self._desk.caller(stage).attempt() as caller:
                design, questions = await planner.draft_team(caller, papers, may_ask)
                if questions and (answers := self._clarified(stage, questions)):
                    design = papers.design.but(task=f"{papers.design.task}\n\n{answers}")
                    design, _ = await planner.draft_team(caller, papers.but(design=design), may_ask=False)
                design = await planner.draft_plan(caller, papers.but(design=design))
            return Redraft(design=design, note="Drafted the team and the plan", released=papers.pins_against(design))

        await self._stage(Redraft, work)

    async def review(self, critics: Sequence[Critic] = BOTH) -> Review:
        async def by(critic: Critic, stage: str, papers: Papers) -> Review:
            with self._desk.caller(stage, critic.subject).attempt() as caller:
                return await critic.review(caller, papers)

        async def work(stage: str, papers: Papers) -> Review:
            # One observer's failure or pause must not cut off the other's reply, which is paid for.
            tasks = [asyncio.create_task(by(critic, stage, papers)) for critic in critics]
            await asyncio.gather(*tasks, return_exceptions=True)
            reviews = [task.result() for task in tasks]
            return Review(
                observers=tuple(critic.name for critic in critics),
                findings=tuple(finding for review in reviews for finding in review.findings),
                content=all(review.content for review in reviews),
            )

        return await self._stage(Review, work)

    async def apply_accepted(self) -> None:
        async def work(stage: str, papers: Papers) -> Redraft:
            with self._desk.caller(stage).attempt() as caller:
                return await planner.revise(caller, papers, papers.findings_that_are("accepted"))

        await self._stage(Redraft, work)

    async def settle(self) -> list[Finding]:
        """Review and revise with every finding accepted. Returns the findings that no review has seen put right."""
        turns = [(critic,) for critic in BOTH] if self._settings.review_in_turn else [BOTH]
        return [finding for critics in turns for finding in await self._settle(critics)]

    async def _settle(self, critics: Sequence[Critic]) -> Sequence[Finding]:
        async def work(stage: str, papers: Papers) -> Redraft:
            with suppress(DeadEnd):
                findings = papers.findings_that_are("open", "accepted")
                return await planner.revise(self._desk.caller(stage), papers, findings)
            return Redraft(design=papers.design, note="")  # a sound design is worth more than a revision that failed

        for _ in range(max(1, self._settings.review_rounds)):
            if (review := await self.review(critics)).content:
                return ()
            if not (await self._stage(Redraft, work)).applied:
                break
        return review.findings

    def _clarified(self, stage: str, questions: list[str]) -> str:
        question = Question(id=stage, kind="clarify", text="\n".join(questions), detail={"questions": questions})
        return self._desk.answer(stage, question).text.strip()

    async def _stage(self, form: type[Filed], work: Callable[[str, Papers], Awaitable[Filed]]) -> Filed:
        stage = f"@drafting {next(self._numbers)}"
        if (outcome := self._desk.filed(stage, form)) is None:
            outcome = await work(stage, self._desk.papers(stage))
            self._desk.file(stage, outcome)
        return outcome
