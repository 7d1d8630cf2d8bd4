"""What a new attempt keeps of one whose journal cannot be replayed: tool results, files and the user's answers."""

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
    """False if the tool did not run, because the user answered or refused instead."""


class PastToolCall(Value):
    speaker: str
    tool: str
    arguments: Json
    record: ToolRecord | None
    """None if the call was interrupted, so its effect is unknown."""


def answered(answer: Answer) -> Outcome:
    return Outcome(text=answer.text or "The person gave no answer. Use your own judgement.")


def refused(answer: Answer) -> Outcome:
    return Outcome(text=f"The person refused this call. {answer.text}".strip(), ok=False)


def with_answer(
    calls: Sequence[PastToolCall], question: Question | None, answers: Mapping[str, Answer]
) -> tuple[PastToolCall, ...]:
    """Appends the answer to the question that an attempt stopped at. The journal gets it only during a replay."""
    if question is None or (answer := answers.get(question.id)) is None:
        return tuple(calls)
    if question.kind == "ask":
        tool, arguments, outcome = ASK_USER, {"question": question.text}, answered(answer)
    elif question.kind == "approve" and not answer.approved:  # an approval is asked for again
        tool, arguments, outcome = question.detail["tool"], question.detail["arguments"], refused(answer)
    else:
        return tuple(calls)
    record = ToolRecord(outcome=outcome, ran=False)
    if any((call.tool, call.arguments, call.record) == (tool, arguments, record) for call in calls):
        return tuple(calls)
    speaker = question.detail.get("agent", "An agent")
    return *calls, PastToolCall(speaker=speaker, tool=tool, arguments=arguments, record=record)
