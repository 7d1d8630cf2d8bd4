"""A model as judge: compares two answers, grades one by a rubric, or extracts its fields.

Comparison follows FairEval: reasons before scores, three times in each order, and the higher mean wins.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import Field

from autoagents_studio.prompts import render

from ...design.revision import ReplyModel
from ...design.step_fields import FieldType, StepField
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

MAX_NAMED = 6
HEADING_TOKENS = 25
"""Reserved for a document's heading, tags and truncation mark."""

Documents = Mapping[str, str | None]
"""Texts by name. None stands for a file that cannot be read as text."""
TIMES_IN_EACH_ORDER = 3
SCALE = {"type": "integer", "enum": list(range(1, 11))}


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


def fit_material(material: Material, budgets: Budgets) -> Material:
    """Truncates the material to fit. The answers come first, and their files and the attachments share the rest."""
    available = budgets.prompt_tokens and max(0, budgets.prompt_tokens - tokens(material.task))
    answers = fit([answer.text for answer in material.answers], available, keep_end=True)
    used = sum(tokens(one.text) for one in answers)
    rest = 2 * budgets.memory_tokens if available is None else max(0, available - used)
    *files, attachments = groups = [*(answer.files for answer in material.answers), material.attachments]
    *fitted_files, fitted_attachments = _fit_groups(groups, rest)
    unread = [_unread("answer", "", answer) for answer in answers if answer.left_out]

    def shown(kind: UnreadKind, documents: Documents, pieces: Mapping[str, Fitted]) -> Documents:
        missed = [name for name, text in documents.items() if pieces[name].left_out or _has_gaps(name, text)]
        unread.extend(_unread(kind, name, pieces[name]) for name in missed)
        return {name: None if name in missed and not piece.kept else piece.text for name, piece in pieces.items()}

    with_files = [
        Answer(answer.text, shown("file", documents, pieces))
        for answer, documents, pieces in zip(answers, files, fitted_files, strict=True)
    ]
    return Material(material.task, with_files, shown("attachment", attachments, fitted_attachments), tuple(unread))


def _fit_groups(groups: Sequence[Documents], budget: int) -> list[dict[str, Fitted]]:
    """Fits the groups round-robin, so that the second answer's files are not always dropped first."""
    turns = sorted((turn, index, name) for index, group in enumerate(groups) for turn, name in enumerate(group))
    headings = sum(tokens(name) + HEADING_TOKENS for *_, name in turns)
    texts = [groups[index][name] or "" for _, index, name in turns]
    pieces: list[dict[str, Fitted]] = [{} for _ in groups]
    for (_, index, name), piece in zip(turns, fit(texts, max(budget - headings, budget // 2)), strict=True):
        pieces[index][name] = piece
    return pieces


def _has_gaps(name: str, text: str | None) -> bool:
    return text is None or bool(reading_notes(name, text))


def _unread(kind: UnreadKind, name: str, piece: Fitted) -> Unread:
    return Unread(kind=kind, name=name, kept=piece.kept, left_out=piece.left_out)


def unread_notice(unread: Sequence[Unread]) -> str:
    """Empty if the judge read everything."""
    more = f"; and not all of {len(unread) - MAX_NAMED:,} more" if unread[MAX_NAMED:] else ""
    return f"The judge read {'; '.join(map(_describe_unread, unread[:MAX_NAMED]))}{more}." if unread else ""


def _describe_unread(unread: Unread) -> str:
    named = "one result" if unread.kind == "answer" else f"the {unread.kind} '{unread.name}'"
    if unread.kept and not unread.left_out:
        return f"only the text that could be extracted from {named}"
    if unread.kept:
        return f"only {unread.kept:,} of the {unread.kept + unread.left_out:,} characters of {named}"
    return f"nothing of {named}, which {'did not fit' if unread.left_out else 'it cannot read'}"


class Scores(ReplyModel):
    reasons: str = Field(description="how the two compare, in at most three sentences")
    score_a: float = Field(ge=1, le=10, description="1 to 10")
    score_b: float = Field(ge=1, le=10, description="1 to 10")


class Grade(ReplyModel):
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
    graded = await caller.decide(speaker, [user(prompt)], Grade, schema, lambda graded: graded)
    return RubricGrade(reasons=graded.reasons, score=graded.score, unread=material.unread)


async def read_answer(caller: Caller, material: Material, fields: Mapping[str, FieldType]) -> AnswerFields:
    """Extracts fields from an answer with the agents' model, as is done for a team's output."""
    prompt = render("evals/fields", task=material.task, answer=material.answers[0])
    wanted = [StepField(name=name, type="text" if type_ == "choice" else type_) for name, type_ in fields.items()]
    speaker = Speaker("agent", "Reader", Purpose.FIELDS)
    (values,) = await read_fields(caller, speaker, wanted, material.answers[0].text, [user(prompt)])
    return AnswerFields(values=values, unread=[one for one in material.unread if one.kind == "answer"])
