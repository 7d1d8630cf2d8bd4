"""The Action Observer's verdict on a step's work: its draft, the files that it wrote, and its last test output."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from operator import attrgetter
from typing import Literal

from pydantic import Field

from ...design.checks import Checks
from ...design.requirements import states_limit
from ...design.revision import ReplyModel
from ...documents.citations import passages_behind
from ...documents.table_description import describe_table
from ...llm.messages import Json, Message
from ...llm.purposes import Purpose
from ...llm.schema import Unusable, schema_of, sizes_for
from ...text.fitting import Fitted, clip, fit
from ...text.quotes import find_quote
from ...text.relevance import closest_sentences
from ...text.tokens import tokens
from ...text.words import count_words
from ..active_step import ActiveStep, observer
from ..memory.long_term import DIGEST_TOKENS, CriterionResult, Result
from ..memory.short_term import Entry
from ..prompting.builder import Ending
from ..prompting.shown_attachments import MAX_COMPUTED_TOKENS
from .claims import Claim
from .completion import TEXT_WRITING_TOOLS
from .criteria import NOT_SHOWN, CriterionVerdict, by_criterion, criterion_result, openings

MAX_PARTS = 20
"""Work that needs more calls than this stays unverified, and those calls are not made."""
MAX_FILES_NAMED = 50
MAX_CLAIMS = 3
MAX_QUOTES = 120
CLOSEST_SENTENCES = 3
LIMIT_QUOTE_CHARACTERS = 80
DRAFT = ""
"""The draft's key among the file paths."""


class WordLimit(ReplyModel):
    quote: str = Field("", description="words of the task")
    min_words: int | None = None
    max_words: int | None = None


class CriteriaVerdict(ReplyModel):
    criteria: list[CriterionVerdict] = Field([])


class Verdict(CriteriaVerdict):
    claims: list[Claim] = Field([])
    word_limit: WordLimit | None = None
    digest: str = Field("", description="the main facts that the draft states, in at most 40 words")
    verdict: Literal["pass", "revise"]
    feedback: str = Field("", description='what must change, or "" if it passes')
    plan: Literal["keep", "change"] = "keep"


class WorkReview:
    def __init__(self, step: ActiveStep, result: Result) -> None:
        self._step = step
        self._result = result
        self._criteria = step.assignment.step.criteria
        self._last_tests = step.tools.last_tests
        self._files: dict[str, str] = {}
        self._read: dict[str, int] = {}
        """How many characters of the draft and of each file have been shown."""
        self._verdicts: list[Verdict] = []
        """On the whole work, and on each of its parts."""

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

    def criteria(self, *more: Verdict) -> list[CriterionResult]:
        """What the verdicts so far have established about each criterion."""
        judged = [by_criterion(self._criteria, verdict.criteria) for verdict in (*self._verdicts, *more)]
        tool_results = (entry.text for entry in self._step.short_term_memory.standing if entry.kind == "tool")
        work = [self._result.output, *self._files.values(), *self._step.workspace.files, *tool_results]
        return [criterion_result(text, [one[text] for one in judged if text in one], work) for text in self._criteria]

    def stated_limit(self) -> Checks:
        """The limit on words that a verdict has read in the task, if its quote is there and has its numbers."""
        task = self._step.assignment.design.task
        for limit in (verdict.word_limit for verdict in self._verdicts if self._may_lack_limit()):
            if limit and (span := find_quote(limit.quote, task)):
                values = {"min_words": limit.min_words or 0, "max_words": limit.max_words or 0}
                quoted = {
                    name: words
                    for name, words in values.items()
                    if words > 0 and states_limit(task[slice(*span)], words)
                }
                if not any((checks := Checks.model_validate(quoted)).faults()):
                    return checks
        return Checks()

    def _may_lack_limit(self) -> bool:
        """Whether this is the result, and nothing checks its length. A note from the user may have set another."""
        step, steering = self._step, self._step.assignment.steering
        saving = (other.checks for other in step.assignment.design.steps if other.checks.files)
        is_checked = any(one.min_words or one.max_words for one in (step.checks, *saving))
        has_number = any(map(str.isdigit, step.assignment.design.task))
        return step.context.is_result and has_number and not (is_checked or (steering and steering.notes))

    def _may_claim(self) -> bool:
        """A small model finds claims where there are none, so it is only shown the tool log."""
        return not sizes_for(self._step.context.budgets)

    def _is_brief(self) -> bool:
        """Each token takes a small model's time, and no later step needs the result's digest or another plan."""
        return self._step.context.is_result and not (self._step.assignment.item or self._may_claim())

    def _quotes_to_choose_from(self, criterion: str) -> Json:
        """A small model quotes the criterion in place of the work, unless its grammar allows only the work's words."""
        work = "\n\n".join([self._result.output, *self._files.values()])
        closest = [work[start:end] for start, end in closest_sentences(criterion, work, CLOSEST_SENTENCES)]
        quotes = openings(closest or [work])
        return {"title": "Quote", "enum": [*quotes, ""]} if len(quotes) <= MAX_QUOTES else {}

    def _text_to_show(self, path: str, text: str) -> str:
        """Returns a file's text, or a description in place of a long table."""
        is_computed = self._step.tools.ran_code and tokens(text) > MAX_COMPUTED_TOKENS
        return ((is_computed or tokens(text) > self._step.prompts.budget) and describe_table(path, text)) or text

    def _unread(self) -> dict[str, str]:
        texts = {DRAFT: self._result.output} | self._files
        return {name: text[self._read[name] :] for name, text in texts.items() if self._read[name] < len(text)}

    async def _judge_whole(self, parts: Sequence[Verdict]) -> Verdict:
        step, shown, cited = self._step, dict[str, Fitted](), await asyncio.to_thread(self._unseen_passages)

        def ending() -> dict[str, object]:
            shown.update(zip(self._files, fit(list(self._files.values()), step.prompts.budget), strict=True))
            tests = self._last_tests and fit([self._last_tests.text], step.prompts.budget // 4, keep_end=True)[0].text
            files = {path: one.text for path, one in shown.items() if one.text}
            passages = fit(list(cited.values()), step.prompts.budget // 2)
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
                "cited": {place: one.text for place, one in zip(cited, passages, strict=True) if one.text},
                "met": [one for one in self.criteria() if one.met] if parts else [],
                "may_claim": self._may_claim(),
                "is_brief": self._is_brief(),
                "may_lack_limit": self._may_lack_limit(),
            }

        entries = [entry for entry in step.short_term_memory.standing if not self._is_shown_anyway(entry)]
        verdict = await self._ask(ending, entries)
        if not parts:
            self._read = {DRAFT: step.prompts.coverage.drafts_judged[self._result.output]}
            self._read |= {path: one.kept for path, one in shown.items()}
        return verdict

    def _unseen_passages(self) -> dict[str, str]:
        """The passages that the work cites, from the attachments that the prompt does not show whole."""
        workspace, coverage = self._step.workspace, self._step.prompts.coverage
        unseen = {one.name: one for one in self._step.assignment.design.attachments if not coverage.is_whole(one.name)}
        work = "\n".join([self._result.output, *self._files.values()])
        return passages_behind(work, unseen, lambda name: workspace.text_of(unseen[name])) if unseen else {}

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
        speaker, tries, number = observer(Purpose.VERDICT), count(), len(self._criteria)
        narrowed: dict[str, Json | None] = {
            "criteria": {"minItems": number, "maxItems": number} if number else None,
            "claims": {"maxItems": MAX_CLAIMS} if entries and self._may_claim() else None,
            "word_limit.quote": {"maxLength": LIMIT_QUOTE_CHARACTERS},
            "word_limit": {} if entries and self._may_lack_limit() else None,
            **dict.fromkeys(("digest", "plan") if self._is_brief() and not self._read else ()),
        }

        def use(verdict: Verdict) -> Verdict:
            unshown = [one.text for one in self.criteria(verdict) if one.detail == NOT_SHOWN]
            if unshown and not (next(tries) or self._step.is_led_by_grammar(speaker)):  # it would answer the same
                raise Unusable(
                    f"Give a state, and a quote that the work has letter for letter, for: {'; '.join(unshown)}"
                )
            self._verdicts.append(verdict)
            return verdict

        async def decide(messages: list[Message]) -> Verdict:
            ask = partial(self._step.caller.decide, speaker, messages, Verdict)
            if messages[-1].cache_points and self._may_claim():  # a schema is part of the prefix that is cached
                narrowed.update({name: narrowed[name] or {} for name in ("criteria", "claims", "word_limit")})
            if not (number and self._step.is_led_by_grammar(speaker)):
                return await ask(schema_of(Verdict, narrowed), use)
            # In one reply, a small model judges criteria of its own, and copies each one's state from the one before.
            *firsts, last = (
                narrowed | _only(criterion) | {"criteria.quote": self._quotes_to_choose_from(criterion)}
                for criterion in self._criteria
            )
            judged = list[CriterionVerdict]()
            for one in firsts:
                schema = schema_of(CriteriaVerdict, one)
                judged += await self._step.caller.decide(
                    speaker, messages, CriteriaVerdict, schema, attrgetter("criteria")
                )
            return await ask(schema_of(Verdict, last), lambda one: use(_with_criteria(one, judged)))

        def sees_pictures() -> bool:
            return bool(entries and self._step.caller.profile(speaker).sees_pictures)

        return await self._step.prompts.ask(Purpose.VERDICT, decide, ending, entries, sees_pictures=sees_pictures)


def _only(criterion: str) -> dict[str, Json | None]:
    return {"criteria": {"minItems": 1, "maxItems": 1}, "criteria.criterion": {"enum": [criterion]}}


def _with_criteria(verdict: Verdict, earlier: Sequence[CriterionVerdict]) -> Verdict:
    return verdict.model_copy(update={"criteria": [*earlier, *verdict.criteria]})
