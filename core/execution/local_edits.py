"""Brings a draft within its limits on words and wording, one sentence at a time.

A model that writes the whole text again mostly copies its fault. So code picks the sentence, asks for that one alone,
and keeps the reply only if it brings the draft closer to its checks.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from autoagents_studio.prompts import render

from ..design.checks import MAX_ENTRIES, Checks
from ..llm.messages import user
from ..llm.purposes import Purpose
from ..text.figures import unsupported_figures
from ..text.fitting import clip
from ..text.matching import find_phrases
from ..text.strings import fold
from ..text.words import count_words, sentences
from .active_agent import ActiveAgent
from .memory.short_term import Entry

MAX_EDITS = 8
MAX_FAILURES_IN_A_ROW = 3
PHRASE_WEIGHT = 15
"""A missing or forbidden phrase counts as much as a miss of so many words, which is about one sentence."""
MAX_WORD_GAP = 80
"""A draft that is further from its limit is written again."""
MIN_SHARE_KEPT = 1 / 3
ADDED_WORDS = (8, 25)
PARAGRAPH_TOKENS = 300
# Code and tables stay as they are. So does the mark that starts a heading, a list's item or a quotation.
NOT_PROSE = re.compile(
    r"(^[ \t]*(?:```|~~~).*?(?:^[ \t]*(?:```|~~~)[^\n]*|\Z)|^[ \t]*\|[^\n]*"
    r"|^[ \t]*(?:(?:[-*+>]|#+|\d+[.)])[ \t]+)+|\s*\n)",
    re.M | re.S,
)
CITATION = re.compile(r"\[[^\[\]\n]+\]")
TAG = re.compile(r"</?(?:sentence|text)>")


@dataclass(frozen=True)
class Edit:
    goal: Literal["avoid", "include", "shorten", "add"]
    at: int
    """The index of the sentence to replace, or to add one after."""
    phrase: str = ""
    words: int = 0
    keep: tuple[str, ...] = ()
    """The required phrases that the reply must have."""

    def __str__(self) -> str:
        purposes = {"avoid": f'To avoid "{self.phrase}"', "include": f'To include "{self.phrase}"'}
        return purposes.get(self.goal) or f"To make it {'longer' if self.goal == 'add' else 'shorter'}"


@dataclass(frozen=True)
class Text:
    pieces: tuple[str, ...]
    """They join to the draft."""
    editable: tuple[int, ...]
    """The indexes of the pieces that are sentences."""

    @classmethod
    def of(cls, draft: str) -> "Text":
        pieces, editable = list[str](), list[int]()
        for number, stretch in enumerate(NOT_PROSE.split(draft)):
            for piece in [stretch] if number % 2 else sentences(stretch):
                editable += [len(pieces)] if not number % 2 and count_words(piece) else []
                pieces.append(piece)
        return cls(tuple(pieces), tuple(editable))

    def __str__(self) -> str:
        return "".join(self.pieces)

    def after(self, edit: Edit, reply: str) -> "Text":
        old = self.pieces[edit.at]
        new = f"{old.rstrip()} {reply}" if edit.goal == "add" else old[: len(old) - len(old.lstrip())] + reply
        return Text.of("".join([*self.pieces[: edit.at], new + old[len(old.rstrip()) :], *self.pieces[edit.at + 1 :]]))


async def edit_to_limits(author: ActiveAgent, draft: Entry, wrong_figures: Collection[str]) -> None:
    """Adds each edit to the short-term memory, and then the edited draft, if any edit helped."""
    memory, checks = author.step.short_term_memory, author.step.checks
    checks = checks.but(excludes=[*checks.excludes, *wrong_figures][:MAX_ENTRIES])
    if not (checks and _distance(checks, Text((draft.text,), ()))):
        return
    text, failures, tries = Text.of(draft.text), 0, Counter[tuple[str, str]]()
    for _ in range(MAX_EDITS):
        if failures == MAX_FAILURES_IN_A_ROW or not (edits := list(_possible_edits(checks, text))):
            break
        # After a failure, another sentence is tried if there is one.
        edit = min(edits, key=lambda one: tries[one.goal + one.phrase, text.pieces[one.at]])
        old = text.pieces[edit.at].strip()
        tries[edit.goal + edit.phrase, text.pieces[edit.at]] += 1
        reply = await _ask(author, text, edit, checks, is_figure=edit.phrase in wrong_figures)
        edited = text.after(edit, reply)
        helps = _is_faithful(edit, old, reply, draft.text) and _distance(checks, edited) < _distance(checks, text)
        change = f"+ {reply}" if edit.goal == "add" else f"- {old}\n+ {reply}"
        memory.add(Entry(kind="edit", speaker=author.agent.name, text=f"{edit}:\n{change}", ok=helps))
        text, failures = (edited, 0) if helps else (text, failures + 1)
    if str(text) != draft.text:
        memory.add(draft.but(text=str(text)))


async def _ask(author: ActiveAgent, text: Text, edit: Edit, checks: Checks, is_figure: bool) -> str:
    paragraph = "".join(text.pieces[: edit.at + 1]).strip().rpartition("\n")[2]
    values = {"sentence": text.pieces[edit.at].strip(), "paragraph": clip(paragraph, PARAGRAPH_TOKENS), **vars(edit)}
    values["avoid"] = [phrase for phrase in checks.excludes if phrase != edit.phrase]
    author.step.prompts.publish()
    request = [user(render("execution/edit", is_figure=is_figure, **values))]
    reply = await author.step.caller.write(author.speaker(Purpose.EDIT), request, stop=author.stop_at("\n\n"))
    sentence = TAG.sub("", reply.text).strip()
    is_wrapped = re.fullmatch(r'["“][^"“”]+["”]', sentence) and not values["sentence"].startswith(('"', "“"))
    return "" if reply.finish == "length" else sentence[1:-1] if is_wrapped else sentence


def _possible_edits(checks: Checks, text: Text) -> Iterator[Edit]:
    """Yields the most promising first. Wording comes before length, since it changes the length."""
    whole, lengths = str(text), {at: count_words(text.pieces[at]) for at in text.editable}
    gap, present = checks.word_gap(count_words(whole)), find_phrases(whole, [*checks.contains, *checks.excludes])
    if abs(gap) > MAX_WORD_GAP:
        return
    # A sentence that has a required phrase comes last, since an edit may lose it.
    required = {at: tuple(sorted(find_phrases(text.pieces[at], checks.contains))) for at in text.editable}
    longest_first = sorted(lengths, key=lambda at: (bool(required[at]), -lengths[at]))[:MAX_EDITS]
    edits = [
        Edit("avoid", at, phrase)
        for phrase in checks.excludes
        if phrase in present
        for at in text.editable
        if find_phrases(text.pieces[at], [phrase])
    ]
    edits += [
        Edit("include", at, phrase) for phrase in checks.contains if phrase not in present for at in longest_first
    ]
    if gap > 0:
        edits += [Edit("add", at, words=min(max(gap, ADDED_WORDS[0]), ADDED_WORDS[1])) for at in longest_first]
    elif gap < 0:
        edits += [Edit("shorten", at, words=max(lengths[at] + gap, lengths[at] // 2, 1)) for at in longest_first]
    yield from (edit if edit.goal == "add" else replace(edit, keep=required[edit.at]) for edit in edits)


def _is_faithful(edit: Edit, old: str, reply: str, draft: str) -> bool:
    """A reply is one line, repeats no sentence, invents no figure and keeps its sentence's citations."""
    if not reply or "\n" in reply or unsupported_figures(reply, [draft, edit.phrase]):
        return False
    if edit.goal == "add":
        return not any(fold(sentence) in fold(draft) for sentence in sentences(reply))
    if edit.goal != "shorten" and count_words(reply) < count_words(old) * MIN_SHARE_KEPT:
        return False  # told to do without commas, a model may drop the spaces too
    return set(CITATION.findall(old)) == set(CITATION.findall(reply))


def _distance(checks: Checks, text: Text) -> int:
    whole = str(text)
    missing = len(checks.contains) - len(find_phrases(whole, checks.contains))
    present = list(find_phrases(whole, checks.excludes))
    forbidden = len(present) + sum(len(find_phrases(text.pieces[at], present)) for at in text.editable)
    return PHRASE_WEIGHT * (missing + forbidden) + abs(checks.word_gap(count_words(whole)))
