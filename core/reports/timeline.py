"""What ran when in a run, and what each step waited for."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ..design.model import Design
from ..reserved import Stage, is_reserved, step_of
from ..store.attempt_store import AttemptState
from ..store.exchanges import Call

# Shorter gaps are the engine's own bookkeeping.
MIN_WAIT = 0.3
# A pause of days would make the bars of the calls too thin to see.
MAX_PAUSE = 10


class SpanKind(Enum):
    MODEL_CALL = auto()
    TOOL_CALL = auto()
    FAILED_CALL = auto()
    WAITING_FOR_INPUTS = auto()
    HELD_UP = auto()


@dataclass(frozen=True)
class Span:
    step: str
    start: float
    end: float
    """Both in seconds since the run began, with long pauses shortened."""
    seconds: float
    """How long it really took."""
    kind: SpanKind
    detail: str


def timeline(
    design: Design, attempts: Mapping[str, AttemptState], calls: Sequence[Call], began: float, now: float
) -> list[Span]:
    steps, by_step = design.steps_by_id(), dict[str, list[Call]]()
    for call in calls:
        by_step.setdefault(Stage.DRAFTING if is_reserved(call.step) else step_of(call.step), []).append(call)
    drafted = max((_end(call, now) for call in by_step.get(Stage.DRAFTING, ())), default=began)
    clock = _clock(calls, began, now)

    def span(step: str, start: float, end: float, kind: SpanKind, detail: str) -> Span:
        return Span(step, clock(start), clock(end), end - start, kind, detail)

    def spans(step: str, needs: Sequence[str], cursor: float) -> Iterator[Span]:
        inputs = {need: attempts[need].ended or now for need in needs if need in attempts}
        if inputs and (ready := min(max(inputs.values()), by_step[step][0].started)) - cursor > MIN_WAIT:
            last = steps[max(inputs, key=inputs.__getitem__)].label
            yield span(step, cursor, ready, SpanKind.WAITING_FOR_INPUTS, f"Waited for '{last}'")
            cursor = ready
        cause = "Waited for a free slot, or for you"
        for call in by_step[step]:
            if call.started - cursor > MIN_WAIT:
                yield span(step, cursor, call.started, SpanKind.HELD_UP, cause)
            end = _end(call, now)
            kind = SpanKind.FAILED_CALL if call.error else SpanKind.MODEL_CALL if call.to_model else SpanKind.TOOL_CALL
            yield span(step, call.started, end, kind, f"{call.speaker}: {call.purpose}")
            cursor, cause = max(cursor, end), "Waited to try again" if call.error else "Waited for you, or for a cap"

    rows = [(Stage.DRAFTING, (), began), *((step.id, step.needs, drafted) for step in design.steps)]
    return [one for step, needs, start in rows if step in by_step for one in spans(step, needs, start)]


def _end(call: Call, now: float) -> float:
    return call.ended or (now if call.state == "open" else call.started)


def _clock(calls: Sequence[Call], began: float, now: float) -> Callable[[float], float]:
    """Maps a time to its chart position, shortening long stretches without a call."""
    pauses, busy_until = [], began
    for call in sorted(calls, key=lambda call: call.started):
        if call.started - busy_until > MAX_PAUSE:
            pauses.append((busy_until + MAX_PAUSE, call.started))
        busy_until = max(busy_until, _end(call, now))
    return lambda moment: moment - began - sum(min(moment, end) - start for start, end in pauses if moment > start)
