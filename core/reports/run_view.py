"""How a run stands: the state of each of its steps, and of their items."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ..design.model import Design, Step
from ..execution.controls import Controls
from ..execution.scheduling.build import Build
from ..llm.halts import Question
from ..reserved import step_of
from ..store.attempt_store import AttemptState
from ..store.exchanges import Call
from ..store.job_store import Job
from .notices import OWN, WITHOUT_WORK

StepStatus = Literal["pending", "running", "waiting", "done", "failed", "blocked", "skipped"]
TELLING: tuple[StepStatus, ...] = ("running", "waiting", "failed")
"""A step has the first of these that one of its items has."""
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
        """The questions, but for breakpoints: those need no answer, only a go-ahead."""
        return [question for question in self.questions if question.kind != "breakpoint"]

    @property
    def pausing(self) -> bool:
        """A pause was asked for, and the calls in flight are finishing."""
        return self.job.is_active and self.controls.pause is not None


@dataclass(frozen=True)
class StepState:
    step: Step
    """For an item: its step's row, with the item's id and both their names."""
    status: StepStatus
    verdict: str = ""
    """As in `Result`, or `overruled` where the person accepted an unverified output."""
    reused: bool = False
    error: str = ""
    halted: bool = False
    """It has begun, and goes on from there when the run does."""
    item: str = ""


@dataclass(frozen=True)
class RunView:
    progress: Progress
    design: Design
    """With the values of its parameters filled in."""
    as_written: Design
    steps: dict[str, StepState]
    items: dict[str, dict[str, StepState]]
    """For each step that has any, by their ids."""

    @property
    def controls(self) -> Controls:
        return self.progress.controls

    @property
    def job(self) -> Job:
        return self.progress.job

    @property
    def is_all_passed(self) -> bool:
        """By a verdict, or by the person. Pages tell the two apart."""
        verdicts = {state.verdict for state in self.work()} - set(WITHOUT_WORK)
        return self.job.status == "done" and bool(verdicts) and verdicts <= set(ACCEPTED)

    def find(self, id_: str) -> StepState | None:
        return self.steps.get(id_) or self.items.get(step_of(id_), {}).get(id_)

    def work(self) -> Iterator[StepState]:
        """The steps, but for one with items those."""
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
        steps[step.id] = _by_its_items(steps[step.id], items[step.id].values())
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


def _by_its_items(state: StepState, items: Collection[StepState]) -> StepState:
    statuses, verdicts = {item.status for item in items}, {item.verdict for item in items}
    if state.status == "done":
        own = [verdict for verdict in OWN if verdict in verdicts and verdicts <= set(ACCEPTED)]
        return replace(state, verdict=own[0] if own else state.verdict, reused=all(item.reused for item in items))
    if status := next((status for status in TELLING if status in statuses), None):
        errors = [f"{item.item}: {item.error}" for item in items if item.error]
        return StepState(state.step, status, error=errors[0] if status == "failed" else "")
    return replace(state, halted="done" in statuses)
