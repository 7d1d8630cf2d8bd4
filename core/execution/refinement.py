"""One step's work: self-refinement by one agent, or collaborative refinement by several, until the verdict passes."""

from ..fitting import clip
from ..llm.caller import Caller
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
        briefing.set_memory(memory.recalled(self._assignment))
        if memory.needs_extraction(self._assignment, briefing.memory, briefing.context.budgets.memory_tokens):
            await action_observer.extract(self._caller, briefing)

    async def work(self) -> Result:
        briefing, settings, steering = self._briefing, self._settings, self._assignment.steering
        if steering and steering.notes:
            briefing.remember(Entry(kind="draft", speaker=self._assignment.agents[-1].name, text=steering.draft))
            for note in steering.notes:
                briefing.remember(Entry(kind="note", speaker=PERSON, text=note))
        while True:
            result = await self._round()
            if settings.verify:
                result = self._judged(result, await action_observer.judge(self._caller, briefing, result))
            if result.verdict != "unverified" or briefing.round == settings.step_rounds:
                return self._with_what_was_not_read(result)
            briefing.round += 1

    async def _round(self) -> Result:
        """Each agent drafts in turn, and the last draft stands."""
        self._briefing.reading.forget_drafts()
        is_out_of_tool_turns = False
        for agent in self._assignment.agents:
            turn = Turn(agent, self._caller, self._briefing, self._use)
            draft = await turn.draft()
            if self._settings.self_critique and self._briefing.round == 1:
                await turn.criticise()
                draft = await turn.draft()
            is_out_of_tool_turns |= turn.is_out_of_tool_turns
        return self._result(draft).but(out_of_tool_turns=is_out_of_tool_turns)

    async def adopt(self, output: str) -> Result:
        """The person's own output needs no verdict, only a new digest."""
        draft = Entry(kind="draft", speaker=PERSON, text=output)
        self._briefing.remember(draft)
        result = self._result(draft).but(verdict="edited", flags=())
        if not self._settings.verify:
            return result
        return result.but(digest=await action_observer.digest(self._caller, self._briefing))

    def _result(self, draft: Entry) -> Result:
        inputs = [result for _, result in self._assignment.inputs]
        read = [
            *(s for result in inputs for s in result.sources),
            *self._briefing.reading.sources(),
            *self._use.sources,
        ]
        read += urls_in(given := " ".join(self._briefing.given()))
        ran_code = self._use.ran_code or any(result.ran_code for result in inputs)
        attachments = [item.name for item in self._assignment.design.attachments]
        flags = [
            *([] if draft.ok else [CUT_OFF]),
            *evidence.false_claims(draft.text, self._use.files, ran_code),
            *evidence.made_up_transcript(draft.text, given),
            *evidence.false_citations(draft.text, read, attachments),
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

    def _with_what_was_not_read(self, result: Result) -> Result:
        """A verdict cannot vouch for what nobody was shown, and another round would show no more."""
        if not (partly_read := self._briefing.reading.partly_read()):
            return result
        is_doubtful = result.verdict == "passed" and not all(material.excused for material in partly_read)
        return result.but(partly_read=partly_read, verdict="passed_in_part" if is_doubtful else result.verdict)
