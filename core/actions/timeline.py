"""What ran when in a run, and what each step waited for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..design.model import Design
from ..store.attempts import AttemptState
from ..store.calls import Call

DRAFTING = "@drafting"
# Shorter gaps are the engine's own bookkeeping.
SHORTEST_WAIT = 0.3


@dataclass(frozen=True)
class Span:
    step: str
    start: float
    end: float
    """Both in seconds since the run began."""
    kind: str
    detail: str


def timeline(
    design: Design, attempts: Mapping[str, AttemptState], calls: Sequence[Call], began: float, now: float
) -> list[Span]:
    by_step: dict[str, list[Call]] = {}
    for call in calls:
        by_step.setdefault(DRAFTING if call.step.startswith("@") else call.step, []).append(call)
    drafted = max((call.ended or now for call in by_step.get(DRAFTING, ())), default=began)

    def spans(step: str, needs: Sequence[str], cursor: float) -> Iterator[Span]:
        inputs = {need: attempts[need].ended or now for need in needs if need in attempts}
        if inputs and (ready := min(max(inputs.values()), by_step[step][0].started)) - cursor > SHORTEST_WAIT:
            last = design.label(max(inputs, key=inputs.__getitem__))
            yield Span(step, cursor - began, ready - began, "Waiting for inputs", f"Waited for '{last}'")
            cursor = ready
        cause = "Waited for a free slot, or for you"
        for call in by_step[step]:
            if call.started - cursor > SHORTEST_WAIT:
                yield Span(step, cursor - began, call.started - began, "Held up", cause)
            end = call.ended or (now if call.state == "open" else call.started)
            kind = "Failed call" if call.error else "Model call" if call.to_model else "Tool call"
            yield Span(step, call.started - began, end - began, kind, f"{call.speaker}: {call.purpose}")
            cursor, cause = max(cursor, end), "Waited to try again" if call.error else "Waited for you, or for a cap"

    rows = [(DRAFTING, (), began), *((step.id, step.needs, drafted) for step in design.steps)]
    return [span for step, needs, start in rows if step in by_step for span in spans(step, needs, start)]
