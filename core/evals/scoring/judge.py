"""Judging two answers as FairEval does: reasons before scores, three times in each order, and the higher mean wins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import Field

from autoagents_studio.prompts import render

from ...design.revision import Form
from ...design.step_fields import FieldType
from ...documents.gaps import reading_notes
from ...execution.field_values import read_fields
from ...llm.caller import Caller
from ...llm.messages import Speaker, user
from ...llm.models.profile import Budgets
from ...llm.purposes import Purpose
from ...llm.schema import schema_of
from ...text.fitting import Fitted, fit
from ...text.tokens import tokens
from .grades import AnswerFields, Judgement, Opinion, RubricGrade, Unread, UnreadKind

MOST_NAMED = 6
HEADING_TOKENS = 25
"""For the words and tags around a document, and the mark at its cut."""

Documents = Mapping[str, str | None]
"""Texts by name. None stands for a file that cannot be read as text."""
TIMES_IN_EACH_ORDER = 3
SCALE = {"type": "integer", "enum": list(range(1, 11))}


# MERGED: What a judge reads: the answers, the files that came with them, and the task's attachments.
@dataclass(frozen=True)
class Answer:
    text: str
    files: Documents = field(default_factory=dict)


@dataclass(frozen=True)
class Material:
    task: str
    answers: Sequence[Answer]
    attachments: Documents = field(default_factory=dict)
    unread: tuple[Unread, ...] = ()


def fitted(whole: Material, budgets: Budgets) -> Material:
    """The answers come first. Their files and the attachments share the room that is left."""
    room = budgets.prompt_tokens and max(0, budgets.prompt_tokens - tokens(whole.task))
    answers = fit([answer.text for answer in whole.answers], room, keep_end=True)
    rest = 2 * budgets.memory_tokens if room is None else max(0, room - sum(tokens(one.text) for one in answers))
    *files, attachments = groups = [*(answer.files for answer in whole.answers), whole.attachments]
    *fitted_files, fitted_attachments = _shared_out(groups, rest)
    unread = [_unread("answer", "", answer) for answer in answers if answer.left_out]

    def shown(kind: UnreadKind, documents: Documents, pieces: Mapping[str, Fitted]) -> Documents:
        missed = [name for name, text in documents.items() if pieces[name].left_out or _has_gaps(name, text)]
        unread.extend(_unread(kind, name, pieces[name]) for name in missed)
        return {name: None if name in missed and not piece.kept else piece.text for name, piece in pieces.items()}

    with_files = [
        Answer(answer.text, shown("file", documents, pieces))
        for answer, documents, pieces in zip(answers, files, fitted_files, strict=True)
    ]
    return Material(whole.task, with_files, shown("attachment", attachments, fitted_attachments), tuple(unread))


def _shared_out(groups: Sequence[Documents], budget: int) -> list[dict[str, Fitted]]:
    """The groups take turns, or the files of the second answer would always be the first to be left out."""
    turns = sorted((turn, at, name) for at, group in enumerate(groups) for turn, name in enumerate(group))
    headings = sum(tokens(name) + HEADING_TOKENS for *_, name in turns)
    texts = [groups[at][name] or "" for _, at, name in turns]
    pieces: list[dict[str, Fitted]] = [{} for _ in groups]
    for (_, at, name), piece in zip(turns, fit(texts, max(budget - headings, budget // 2)), strict=True):
        pieces[at][name] = piece
    return pieces


def _has_gaps(name: str, text: str | None) -> bool:
    return text is None or bool(reading_notes(name, text))


def _unread(kind: UnreadKind, name: str, piece: Fitted) -> Unread:
    return Unread(kind=kind, name=name, kept=piece.kept, left_out=piece.left_out)


def unread_notice(unread: Sequence[Unread]) -> str:
    """Empty if the judge read everything."""
    more = f"; and not all of {len(unread) - MOST_NAMED:,} more" if unread[MOST_NAMED:] else ""
    return f"The judge read {'; '.join(map(_in_words, unread[:MOST_NAMED]))}{more}." if unread else ""


def _in_words(unread: Unread) -> str:
    named = "one result" if unread.kind == "answer" else f"the {unread.kind} '{unread.name}'"
    if unread.kept and not unread.left_out:
        return f"only the text that could be drawn from {named}"
    if unread.kept:
        return f"only {unread.kept:,} of the {unread.kept + unread.left_out:,} characters of {named}"
    return f"nothing of {named}, which {'did not fit' if unread.left_out else 'it cannot read'}"


class Scores(Form):
    reasons: str = Field(description="how the two compare, in at most three sentences")
    score_a: float = Field(ge=1, le=10, description="1 to 10")
    score_b: float = Field(ge=1, le=10, description="1 to 10")


class Grade(Form):
    reasons: str = Field(description="what the answer meets and misses, in at most three sentences")
    score: float = Field(ge=1, le=10, description="1 to 10")


async def judge(caller: Caller, material: Material) -> Judgement:
    schema, opinions = schema_of(Scores, {"score_a": SCALE, "score_b": SCALE}), []
    for swapped in (False, True):
        order = slice(None, None, -1 if swapped else 1)
        answers = material.answers[order]
        prompt = render("evals/judge", task=material.task, attachments=material.attachments, answers=answers)
        for _ in range(TIMES_IN_EACH_ORDER):
            speaker = Speaker("observer", "Judge", Purpose.JUDGE)
            scores = await caller.decide(speaker, [user(prompt)], Scores, schema, lambda scores: scores)
            for_first, for_second = [scores.score_a, scores.score_b][order]
            opinions.append(Opinion(swapped=swapped, reasons=scores.reasons, first=for_first, second=for_second))
    return Judgement(opinions=tuple(opinions), unread=material.unread)


async def grade(caller: Caller, material: Material, rubric: str) -> RubricGrade:
    prompt = render("evals/grade", task=material.task, answer=material.answers[0], rubric=rubric)
    speaker, schema = Speaker("observer", "Judge", Purpose.GRADE), schema_of(Grade, {"score": SCALE})
    given = await caller.decide(speaker, [user(prompt)], Grade, schema, lambda given: given)
    return RubricGrade(reasons=given.reasons, score=given.score, unread=material.unread)


async def read_answer(caller: Caller, material: Material, fields: Mapping[str, FieldType]) -> AnswerFields:
    """As a team's fields are read from its output, by the agents' model."""
    prompt = render("evals/fields", task=material.task, answer=material.answers[0])
    values = await read_fields(caller, Speaker("agent", "Reader", Purpose.FIELDS), list(fields.items()), [user(prompt)])
    return AnswerFields(values=values, unread=[one for one in material.unread if one.kind == "answer"])
