"""The Action Observer's verdict on a step's work: its draft, the files that it wrote, and its last test output."""

from collections.abc import Awaitable, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from ...design.revision import ReplyModel
from ...documents.table_description import describe_table
from ...llm.messages import Message
from ...llm.purposes import Purpose
from ...llm.schema import schema_of
from ...text.fitting import Fitted, clip, fit
from ...text.tokens import tokens
from ...text.words import count_words
from ..active_step import ActiveStep, observer
from ..memory.long_term import DIGEST_TOKENS, Result
from ..memory.short_term import Entry
from ..prompting.builder import Ending
from .completion import TEXT_WRITING_TOOLS

MAX_PARTS = 20
"""Work that needs more calls than this stays unverified, and those calls are not made."""
MAX_FILES_NAMED = 50
DRAFT = ""
"""The draft's key among the file paths."""


class Verdict(ReplyModel):
    digest: str = Field("", description="the main facts that the draft states, in at most 40 words")
    verdict: Literal["pass", "revise"]
    feedback: str = Field("", description='what must change, or "" if it passes')
    plan: Literal["keep", "change"] = "keep"


class WorkReview:
    def __init__(self, step: ActiveStep, result: Result) -> None:
        self._step = step
        self._result = result
        self._last_tests = step.tools.last_tests
        self._files: dict[str, str] = {}
        self._read: dict[str, int] = {}
        """How many characters of the draft and of each file have been shown."""

    async def verdict(self) -> Verdict:
        """Judges the work. If it exceeds one prompt, reads the rest in parts and judges again with their notes."""
        files = await self._step.workspace.open(self._step.workspace.own_files)
        self._files = {path: self._text_to_show(path, file.text) for path, file in files.items() if file.text}
        verdict = await self._judge_whole([])
        if parts := await self._judge_remaining_parts():
            verdict = await self._judge_whole([verdict, *parts])
            if objections := [part.feedback for part in parts if part.verdict == "revise"]:
                feedback = " ".join(dict.fromkeys([*objections, verdict.feedback]))
                verdict = verdict.model_copy(update={"verdict": "revise", "feedback": feedback.strip()})
        coverage = self._step.prompts.coverage
        for name, rest in self._unread().items():
            author = self._step.short_term_memory.draft.speaker if self._step.short_term_memory.draft else ""
            coverage.note_cut("file" if name else "draft", name or author, Fitted("", self._read[name], len(rest)))
        for path, file in files.items():
            if file.text is None and not file.fault and path not in coverage.pictures_seen[Purpose.VERDICT]:
                coverage.note_cut("file", path, Fitted("", 0, 1), only_warns=True)
        return verdict.model_copy(update={"digest": clip(verdict.digest, DIGEST_TOKENS)})

    def _text_to_show(self, path: str, text: str) -> str:
        """Returns a file's text, or a description in place of a long table."""
        return (tokens(text) > self._step.prompts.budget and describe_table(path, text)) or text

    def _unread(self) -> dict[str, str]:
        texts = {DRAFT: self._result.output} | self._files
        return {name: text[self._read[name] :] for name, text in texts.items() if self._read[name] < len(text)}

    async def _judge_whole(self, parts: Sequence[Verdict]) -> Verdict:
        step, shown = self._step, dict[str, Fitted]()

        def ending() -> dict[str, object]:
            shown.update(zip(self._files, fit(list(self._files.values()), step.prompts.budget), strict=True))
            tests = self._last_tests and fit([self._last_tests.text], step.prompts.budget // 4, keep_end=True)[0].text
            files = {path: one.text for path, one in shown.items() if one.text}
            others = [path for path in step.workspace.own_files if path not in files]
            return {
                "part": None,
                "files": files,
                "other_files": others[:MAX_FILES_NAMED],
                "tests": tests,
                "notes": [clip(f"{part.digest} {part.feedback}".strip(), DIGEST_TOKENS) for part in parts],
                "faults": self._result.flags,
                "words": count_words(self._result.output),
                "several": len(step.assignment.agents) > 1,
                "tools": any(agent.tools for agent in step.assignment.agents),
            }

        verdict = await self._ask(
            ending, [entry for entry in step.short_term_memory.entries if not self._is_shown_anyway(entry)]
        )
        if not parts:
            self._read = {DRAFT: step.prompts.coverage.drafts_judged[self._result.output]}
            self._read |= {path: one.kept for path, one in shown.items()}
        return verdict

    def _is_shown_anyway(self, entry: Entry) -> bool:
        is_last_test = self._last_tests and (entry.tool, entry.text) == (self._last_tests.tool, self._last_tests.text)
        return bool(is_last_test) or (entry.ok and entry.tool in TEXT_WRITING_TOOLS)

    async def _judge_remaining_parts(self) -> list[Verdict]:
        parts: list[Verdict] = []
        while unread := self._unread():
            if len(parts) + sum(map(tokens, unread.values())) / self._step.prompts.budget > MAX_PARTS:
                break
            parts.append(await self._judge_part(unread))
        return parts

    async def _judge_part(self, unread: dict[str, str]) -> Verdict:
        shown: dict[str, Fitted] = {}

        def ending() -> dict[str, object]:
            for name, one in zip(unread, fit(list(unread.values()), self._step.prompts.budget), strict=True):
                shown[name] = replace(one, text=unread[name][: one.kept])
            return {"part": {name: one.text for name, one in shown.items() if one.text}}

        verdict = await self._ask(ending, ())
        self._read |= {name: self._read[name] + one.kept for name, one in shown.items()}
        return verdict

    async def _ask(self, ending: Ending, entries: Sequence[Entry]) -> Verdict:
        speaker = observer(Purpose.VERDICT)

        def decide(messages: list[Message]) -> Awaitable[Verdict]:
            return self._step.caller.decide(speaker, messages, Verdict, schema_of(Verdict), lambda reply: reply)

        def sees_pictures() -> bool:
            return bool(entries and self._step.caller.profile(speaker).sees_pictures)

        return await self._step.prompts.ask(Purpose.VERDICT, decide, ending, entries, sees_pictures=sees_pictures)
