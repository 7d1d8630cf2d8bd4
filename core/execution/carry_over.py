"""What a new attempt keeps of one whose journal cannot be replayed: tool results, files and the person's answers."""

from collections.abc import Mapping, Sequence

from ..llm.halts import Answer, Question
from ..llm.messages import Json
from ..tools.tool import Outcome
from ..values import Value

ASK_USER = "ask_user"


class ToolRecord(Value):
    """How a tool call is saved in the journal."""

    outcome: Outcome
    ran: bool
    """False if a person answered or refused in the tool's place."""


class PastToolCall(Value):
    speaker: str
    tool: str
    arguments: Json
    record: ToolRecord | None
    """None if it was interrupted, so that nobody knows whether it had its effect."""


def answered(answer: Answer) -> Outcome:
    return Outcome(text=answer.text or "The person gave no answer. Use your own judgement.")


def with_answer(
    calls: Sequence[PastToolCall], question: Question | None, answers: Mapping[str, Answer]
) -> tuple[PastToolCall, ...]:
    """The answer to the question that an attempt stopped at enters its journal only once a replay gets that far."""
    if question is None or question.kind != "ask" or question.id not in answers:
        return tuple(calls)
    record = ToolRecord(outcome=answered(answers[question.id]), ran=False)
    if any(call.tool == ASK_USER and call.record == record for call in calls):
        return tuple(calls)
    asked = {"question": question.text}
    return *calls, PastToolCall(speaker=question.detail["agent"], tool=ASK_USER, arguments=asked, record=record)
