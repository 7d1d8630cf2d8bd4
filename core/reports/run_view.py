"""The current state of a run, its steps and their items."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from ..design.model import Design, Step
from ..execution.controls import Controls
from ..execution.memory.dynamic import MemoryPart
from ..execution.scheduling.build import Build
from ..llm.halts import Question
from ..reserved import step_of
from ..store.attempt_store import AttemptState
from ..store.exchanges import Call
from ..store.job_kinds import RunSpec
from ..store.job_store import Job
from ..text.strings import count, one_line
from ..text.words import count_words
from .notices import NO_WORK_VERDICTS, USER_VERDICTS

StepStatus = Literal["pending", "running", "waiting", "done", "failed", "blocked", "skipped"]
STATUS_PRIORITY: tuple[StepStatus, ...] = ("running", "waiting", "failed")
"""A for-each step takes the first of these statuses that any of its items has."""
OPENING_WIDTH = 300
ACCEPTED = ("passed", "edited", "overruled")


@dataclass(frozen=True)
class Progress:
    job: Job
    questions: list[Question]
    in_flight: list[Call]
    """Each with the text that has streamed in so far."""
    retrying: list[Call]
    controls: Controls

    @property
    def unanswered(self) -> list[Question]:
        """The questions other than breakpoints, which need only a go-ahead."""
        return [question for question in self.questions if question.kind != "breakpoint"]

    @property
    def pausing(self) -> bool:
        """A pause was asked for, and the calls in flight are finishing."""
        return self.job.is_active and self.controls.pause is not None


@dataclass(frozen=True)
class StepState:
    step: Step
    """For an item, a copy of its step with the item's id and a title that names both."""
    status: StepStatus
    verdict: str = ""
    """As in `Result`, or `overruled` where the user accepted an unverified output."""
    reused: bool = False
    error: str = ""
    halted: bool = False
    """Whether it has started, and will continue from there when the run resumes."""
    item: str = ""


@dataclass(frozen=True)
class Handover:
    """What one step was given of another's work."""

    label: str
    opening: str

    @classmethod
    def of(cls, part: MemoryPart) -> Self:
        kinds = {"digest": "a digest", "extract": "an extract", "edited": "your text"}
        return cls(kinds.get(part.kind) or count(count_words(part.text), "word"), one_line(part.text, OPENING_WIDTH))


@dataclass(frozen=True)
class RunView:
    progress: Progress
    design: Design
    """With the values of its parameters filled in."""
    as_written: Design
    steps: dict[str, StepState]
    items: dict[str, dict[str, StepState]]
    """The item states of each for-each step, by step id and item id."""

    @property
    def controls(self) -> Controls:
        return self.progress.controls

    @property
    def job(self) -> Job:
        return self.progress.job

    @property
    def is_all_passed(self) -> bool:
        """Whether a verdict or the user accepted every step. Pages tell the two apart."""
        verdicts = {state.verdict for state in self.work()} - set(NO_WORK_VERDICTS)
        return self.job.status == "done" and bool(verdicts) and verdicts <= set(ACCEPTED)

    @property
    def awaits_revision(self) -> bool:
        """Whether the user asked for a revision, and the result is still the earlier run's."""
        is_asked = self.job.spec_as(RunSpec).revision and self.job.status != "done"
        return bool(is_asked and self.steps[self.design.result_step.id].reused)

    def find(self, id_: str) -> StepState | None:
        return self.steps.get(id_) or self.items.get(step_of(id_), {}).get(id_)

    def work(self) -> Iterator[StepState]:
        """Yields each step's state, or its items' states if it has items."""
        for id_, state in self.steps.items():
            yield from self.items[id_].values() if id_ in self.items else [state]


def run_view(progress: Progress, build: Build, attempts: Mapping[str, AttemptState]) -> RunView:
    asked = {question.step for question in progress.questions}

    def state_of(step: Step) -> StepState:
        return _state(step, attempts.get(step.id), progress, asked)

    steps, items = {step.id: state_of(step) for step in build.design.steps}, {}
    for step in (step for step in build.design.steps if step.for_each and build.items(step.id)):
        items[step.id] = {
            id_: replace(state_of(step.model_copy(update={"id": id_, "title": build.label(id_)})), item=item.name)
            for id_, item in build.items(step.id).items()
        }
        steps[step.id] = _state_from_items(steps[step.id], items[step.id].values())
    for cause in [id_ for id_, state in steps.items() if state.status == "failed"]:
        steps |= {id_: StepState(build.graph.steps[id_], "blocked") for id_ in build.graph.descendants(cause)}
    return RunView(progress, build.design, build.as_written, steps, items)


def _state(step: Step, attempt: AttemptState | None, progress: Progress, asked: set[str]) -> StepState:
    match attempt and attempt.status:
        case "done" if attempt:
            verdict = "overruled" if attempt.key in progress.controls.overruled else attempt.verdict
            is_skipped = attempt.verdict in ("skipped", "left_out")
            return StepState(
                step, "skipped" if is_skipped else "done", attempt.verdict if is_skipped else verdict, attempt.reused
            )
        case "failed" if attempt and progress.job.status != "queued":
            return StepState(step, "failed", error=attempt.error)
        case "running" if progress.job.is_active:
            return StepState(step, "running")
    is_halted = bool(attempt and attempt.status == "paused")
    return StepState(step, "waiting" if step.id in asked else "pending", halted=is_halted)


def _state_from_items(state: StepState, items: Collection[StepState]) -> StepState:
    statuses, verdicts = {item.status for item in items}, {item.verdict for item in items}
    if state.status == "done":
        own = [verdict for verdict in USER_VERDICTS if verdict in verdicts and verdicts <= set(ACCEPTED)]
        verdict = own[0] if own else "unverified" if "unverified" in verdicts else state.verdict
        return replace(state, verdict=verdict, reused=all(item.reused for item in items))
    if status := next((status for status in STATUS_PRIORITY if status in statuses), None):
        errors = [f"{item.item}: {item.error}" for item in items if item.error]
        return StepState(state.step, status, error=errors[0] if status == "failed" else "")
    return replace(state, halted="done" in statuses)
