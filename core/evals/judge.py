"""Judging two answers as FairEval does: reasons before scores, three times in each order, and the higher mean wins."""

from collections.abc import Mapping

from pydantic import Field

from autoagents_studio.prompts import render

from ..design.revision import Form
from ..design.step_fields import FieldType
from ..execution.field_values import read_fields
from ..llm.caller import Caller
from ..llm.messages import Speaker, user
from ..llm.purposes import Purpose
from ..llm.schema import schema_of
from ..scoring import AnswerFields, Judgement, Opinion, RubricGrade
from .material import Material

TIMES_IN_EACH_ORDER = 3
SCALE = {"type": "integer", "enum": list(range(1, 11))}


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
