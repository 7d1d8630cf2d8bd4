"""What a person does to a job, as commands, and the state that a list of them adds up to."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter

from ..llm.halts import Answer, Question, Waiting
from ..values import Value
from .carry_over import PastToolCall
from .memory.long_term import Result


class Steering(Value):
    """The person's edits of one step. They hold for as long as the step's `basis` stays the same."""

    basis: str
    memory: str | None = None
    output: str | None = None
    draft: str = ""
    """The output that was sent back."""
    notes: tuple[str, ...] = ()
    written: dict[str, str | None] = {}  # noqa: RUF012
    """The files of the result that was edited or sent back, which stay."""
    sources: tuple[str, ...] = ()
    ran_code: bool = False
    tool_calls: tuple[PastToolCall, ...] = ()
    """What the tools and the person gave the step before, which it is told again."""
    left_out: bool = False
    """The run goes on without this item."""
    numbers: tuple[str, ...] = ()
    """The figures that the person put into these edits, and those that the step's tools had given it."""

    def with_work(self, result: Result, tool_calls: Iterable[PastToolCall]) -> Self:
        """With the step's files, and all that the tools and the person gave it.

        No call counts as run, so that a tool which is called in the same way again works on the files as they are.
        """
        told = [call.but(record=call.record.but(ran=False)) for call in tool_calls if call.record]
        kept = result.model_dump(include={"written", "sources", "ran_code"})
        return self.but(**kept, tool_calls=[*self.tool_calls, *told]).with_numbers(result.numbers)

    def with_numbers(self, numbers: Iterable[str]) -> Self:
        return self.but(numbers=sorted({*self.numbers, *numbers}))

    def sent_back(self, output: str, note: str) -> Self:
        return self.but(output=None, draft=output, notes=[*self.notes, note])


class FormerSettings(Value):
    """The settings' hash that stays in a step's key after they have changed, for as long as nothing else does."""

    basis: str
    settings: str


class Pause(Value):
    do: Literal["pause"] = "pause"
    now: bool = False
    """Drop the calls in flight, instead of letting them finish."""


class Resume(Value):
    do: Literal["resume"] = "resume"
    stepwise: bool = False


class Cancel(Value):
    do: Literal["cancel"] = "cancel"


class Break(Value):
    do: Literal["break"] = "break"
    steps: frozenset[str]


class Steer(Value):
    do: Literal["steer"] = "steer"
    step: str
    steering: Steering | None
    inherited: bool = False
    """The edits come from an earlier run, which never acted on them."""


class KeepKeys(Value):
    """The settings change, and the work on these steps still holds."""

    do: Literal["keep_keys"] = "keep_keys"
    steps: dict[str, FormerSettings]


class Overrule(Value):
    """Accept a result that the Action Observer did not."""

    do: Literal["overrule"] = "overrule"
    key: str
    holds: bool = True
    """False once that result is discarded, so that the next one with the same key is not accepted unseen."""


class Reply(Value):
    do: Literal["reply"] = "reply"
    question: str
    answer: Answer = Answer()


Command = Pause | Resume | Cancel | Break | Steer | KeepKeys | Overrule | Reply
COMMAND: TypeAdapter[Command] = TypeAdapter(Annotated[Command, Field(discriminator="do")])


class Controls(Value):
    pause: Pause | None = None
    cancelled: bool = False
    stepwise: bool = False
    breakpoints: frozenset[str] = frozenset()
    steering: dict[str, Steering] = {}  # noqa: RUF012
    inherited: frozenset[str] = frozenset()
    former_settings: dict[str, FormerSettings] = {}  # noqa: RUF012
    overruled: frozenset[str] = frozenset()
    answers: dict[str, Answer] = {}  # noqa: RUF012

    def after(self, commands: Iterable[Command]) -> Self:
        controls = self
        for command in commands:
            controls = controls.model_copy(update=controls._changes(command))
        return controls

    def _changes(self, command: Command) -> dict[str, object]:
        match command:
            case Pause():
                return {"pause": command}
            case Resume(stepwise=stepwise):
                return {"pause": None, "stepwise": stepwise}
            case Cancel():
                return {"cancelled": True}
            case Break(steps=steps):
                return {"breakpoints": steps}
            case Steer(step=step, steering=steering, inherited=inherited):
                others = {id_: kept for id_, kept in self.steering.items() if id_ != step}
                return {
                    "steering": others | ({step: steering} if steering else {}),
                    "inherited": self.inherited | {step} if inherited else self.inherited - {step},
                }
            case KeepKeys(steps=kept):
                return {"former_settings": self.former_settings | kept}
            case Overrule(key=key, holds=holds):
                return {"overruled": self.overruled | {key} if holds else self.overruled - {key}}
            case Reply(question=question, answer=answer):
                return {"answers": self.answers | {question: answer}}

    def answer(self, question: Question) -> Answer:
        if question.id not in self.answers:
            raise Waiting(question)
        return self.answers[question.id]


NO_CONTROLS = Controls()


def breakpoint_id(step: str, basis: str) -> str:
    """The question that a step asks at a breakpoint. An edit of its memory does not make it a new one."""
    return f"start {step} {basis}"
