"""One step's work: self-refinement by one agent, or collaborative refinement by several, until the verdict passes."""

from ..llm.caller import Caller
from ..text import clip
from ..tools.citations import urls_in
from . import action_observer, evidence, memory
from .action_observer import DIGEST_TOKENS, NAME, Verdict
from .briefing import Briefing
from .records import PERSON, Entry, Result
from .tool_use import ToolUse
from .turn import Turn

CUT_OFF = "It was cut off at the limit of tokens per reply, so its end is missing."


class Refinement:
    def __init__(self, caller: Caller, briefing: Briefing, use: ToolUse) -> None:
        self._caller = caller
        self._briefing = briefing
        self._use = use
        self._assignment = briefing.assignment
        self._settings = self._assignment.design.settings
        self.calls_for_new_plan = False

    async def recall(self) -> None:
        """Draw the dynamic memory. This comes before a breakpoint, so that the person can read and edit it."""
        briefing = self._briefing
        briefing.memory = memory.recalled(self._assignment)
        if memory.needs_extraction(self._assignment, briefing.memory, briefing.budget):
            await action_observer.extract(self._caller, briefing)

    async def work(self) -> Result:
        briefing, settings, steering = self._briefing, self._settings, self._assignment.steering
        if steering and steering.notes:
            briefing.remember(Entry(kind="draft", speaker=self._assignment.agents[-1].name, text=steering.draft))
            for note in steering.notes:
                briefing.remember(Entry(kind="note", speaker=PERSON, text=note))
        turn, draft = await self._round()
        standing: Verdict | None = None
        added = False
        while settings.verify:
            result = self._result(draft)
            verdict = standing or await action_observer.judge(self._caller, briefing, result.flags, turn.prompt)
            result = self._judged(result, verdict)
            if result.verdict == "passed" or briefing.round == settings.step_rounds or self._is_stuck():
                return result
            if not (missing := self._left_out(draft)) and added:  # a rewrite would lose the points again
                return result
            briefing.round += 1
            if missing:
                # A pass outlasts an addition. Asked again, a small model may fail it.
                draft, standing, added = await turn.add(missing), verdict if verdict.verdict == "pass" else None, True
            else:
                turn, draft = await self._round()
        return self._result(draft)

    async def _round(self) -> tuple[Turn, Entry]:
        """Each agent drafts in turn, and the last draft stands."""
        for agent in self._assignment.agents:
            turn = Turn(agent, self._caller, self._briefing, self._use)
            draft = await turn.draft()
            if self._settings.self_critique and self._briefing.round == 1:
                await turn.criticise()
                draft = await turn.draft()
        return turn, draft

    async def adopt(self, output: str) -> Result:
        """The person's own output needs no verdict, only a new digest."""
        draft = Entry(kind="draft", speaker=PERSON, text=output)
        self._briefing.remember(draft)
        result = self._result(draft).but(verdict="edited", flags=())
        if not self._settings.verify:
            return result
        return result.but(digest=await action_observer.digest(self._caller, self._briefing))

    def _is_stuck(self) -> bool:
        """A small model that has not met an objection in one round only writes the same draft again."""
        objections = [entry.text for entry in self._briefing.entries if entry.kind == "verdict"]
        return self._caller.small and objections[-1] in objections[:-1]

    def _left_out(self, draft: Entry) -> list[str]:
        points = [] if self._use.written else self._briefing.points()  # the work may be in a file
        return evidence.left_out(draft.text, points, self._assignment.design.task)

    def _result(self, draft: Entry) -> Result:
        inputs = [result for _, result in self._assignment.inputs]
        read = [*(s for result in inputs for s in result.sources), *self._briefing.sources_shown(), *self._use.sources]
        read += urls_in(" ".join(self._briefing.given()))
        ran_code = self._use.ran_code or any(result.ran_code for result in inputs)
        attachments = [item.name for item in self._assignment.design.attachments]
        flags = [
            *([] if draft.ok else [CUT_OFF]),
            *evidence.false_claims(draft.text, self._use.files, ran_code),
            *evidence.false_citations(draft.text, read, attachments),
            *(f'It leaves out the point "{point}"' for point in self._left_out(draft)),
        ]
        return Result(
            output=draft.text,
            digest=clip(draft.text, DIGEST_TOKENS),
            flags=tuple(flags),
            written=self._use.written,
            sources=tuple(dict.fromkeys(read)),
            ran_code=ran_code,
        )

    def _judged(self, result: Result, verdict: Verdict) -> Result:
        passed = verdict.verdict == "pass" and not result.flags
        feedback = " ".join([*result.flags, verdict.feedback]).strip()
        self._briefing.remember(Entry(kind="verdict", speaker=NAME, text=feedback, ok=passed))
        self.calls_for_new_plan = verdict.plan == "change"
        return result.but(
            verdict="passed" if passed else "unverified",
            objections="" if passed else feedback,
            digest=verdict.digest or result.digest,
        )
