"""The user's commands to a job, and the `Controls` state that results from applying them in order."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter

from ..llm.halts import Answer, Question, Waiting
from ..values import Value
from .carry_over import PastToolCall
from .evidence.cells import CellReview
from .memory.long_term import Result


class Steering(Value):
    """The user's edits of one step. They apply as long as the step's `basis` is unchanged."""

    basis: str
    memory: str | None = None
    output: str | None = None
    draft: str = ""
    """The output that was sent back."""
    notes: tuple[str, ...] = ()
    written: dict[str, str | None] = {}  # noqa: RUF012
    """The files kept from the result that was edited or sent back."""
    sources: tuple[str, ...] = ()
    ran_code: bool = False
    tool_calls: tuple[PastToolCall, ...] = ()
    """Earlier tool results and user answers, which the step is shown again."""
    left_out: bool = False
    numbers: tuple[str, ...] = ()
    """The figures in the user's edits and in the step's earlier tool results."""

    def with_work(self, result: Result, tool_calls: Iterable[PastToolCall]) -> Self:
        """Returns a copy with the step's files, tool results and user answers.

        Calls are marked as not run, so that repeating one runs the tool on the current files.
        """
        past_calls = [call.but(record=call.record.but(ran=False)) for call in tool_calls if call.record]
        kept = result.model_dump(include={"written", "sources", "ran_code"})
        return self.but(**kept, tool_calls=[*self.tool_calls, *past_calls]).with_numbers(result.numbers)

    def with_numbers(self, numbers: Iterable[str]) -> Self:
        return self.but(numbers=sorted({*self.numbers, *numbers}))

    def sent_back(self, output: str, note: str) -> Self:
        return self.but(output=None, draft=output, notes=[*self.notes, note])


class FormerSettings(Value):
    """The old settings hash that a step's key keeps after a settings change, until another input changes."""

    basis: str
    settings: str


class Pause(Value):
    do: Literal["pause"] = "pause"
    now: bool = False
    """Drop the calls in flight, instead of letting them finish."""


class Resume(Value):
    do: Literal["resume"] = "resume"
    stepwise: bool = False
    is_trial: bool = False
    """Pause once each table has its first few items."""
    up_to: str = ""
    """Run only this step and those that lead to it, and then pause."""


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
    """Keeps the work on these steps valid across a settings change."""

    do: Literal["keep_keys"] = "keep_keys"
    steps: dict[str, FormerSettings]


class Overrule(Value):
    """Accept a result that the Action Observer did not."""

    do: Literal["overrule"] = "overrule"
    key: str
    holds: bool = True
    """False once that result is discarded, so that the next one with the same key is not accepted unseen."""


class ReviewCells(Value):
    do: Literal["review"] = "review"
    cells: dict[str, CellReview | None]
    """By cell id. None withdraws a review."""


class Reply(Value):
    do: Literal["reply"] = "reply"
    question: str
    answer: Answer = Answer()


Command = Pause | Resume | Cancel | Break | Steer | KeepKeys | Overrule | ReviewCells | Reply
COMMAND: TypeAdapter[Command] = TypeAdapter(Annotated[Command, Field(discriminator="do")])


class Controls(Value):
    pause: Pause | None = None
    cancelled: bool = False
    stepwise: bool = False
    is_trial: bool = False
    up_to: str = ""
    breakpoints: frozenset[str] = frozenset()
    reviews: dict[str, CellReview] = {}  # noqa: RUF012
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
            case Resume():
                return {"pause": None, **command.model_dump(exclude={"do"})}
            case ReviewCells(cells=cells):
                return {"reviews": {id_: review for id_, review in (self.reviews | cells).items() if review}}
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
    """Returns the id of a step's breakpoint question. Editing the step's memory does not change it."""
    return f"start {step} {basis}"
