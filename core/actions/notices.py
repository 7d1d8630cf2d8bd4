"""Why a job has stopped, why a step is redone and what drafting left open, in words for the person."""

from collections.abc import Iterable

from ..drafting.findings import Finding
from ..execution.controls import Steering
from ..execution.redo import Redo, RedoCause
from ..llm.halts import CapHit, PauseCause, PauseReason
from ..store.jobs import Job
from ..store.outcomes import OpenFindings
from ..text import count

REDO_CAUSES = {
    RedoCause.NO_RESULT: "it has no result yet",
    RedoCause.SETUP: "the model, its tools or its prompts changed",
    RedoCause.FRESH_RUN: "it is done afresh",
    RedoCause.TASK: "the task changed",
    RedoCause.ROW: "the step was edited",
    RedoCause.AGENTS: "its agents changed",
    RedoCause.ATTACHMENTS: "its attachments changed",
    RedoCause.SETTINGS: "the settings changed",
    RedoCause.INPUTS: "an input changed",
    RedoCause.FILES: "the files that it gets changed",
    RedoCause.STEERING: "you steered it",
}


def why_redone(redo: Redo, edits: Steering | None = None) -> str:
    """`edits` are the person's, of that step."""
    if redo.cause is RedoCause.INPUT_REDONE:
        return f"its input '{redo.input_label}' is redone"
    if redo.cause is RedoCause.STEERING and edits:
        if edits.output is not None:
            return "you edited its output"
        return "you sent it back" if edits.notes else "you edited its memory"
    return REDO_CAUSES[redo.cause]


def open_findings(job: Job) -> list[Finding]:
    return list(job.outcome.findings) if isinstance(job.outcome, OpenFindings) else []


def drafting_notices(job: Job, findings: Iterable[Finding]) -> list[str]:
    """What a person who attended the drafting would have seen on the Design page."""
    repaired = [f"The plan was repaired: {one.problem} {one.suggestion}" for one in findings if one.is_repair]
    return [*repaired, *(f"Still open after review: {one.problem}" for one in open_findings(job))]


def why_stopped(job: Job) -> str:
    return job.error or pause_notice(job)


def pause_notice(job: Job) -> str:
    """Empty unless it is paused, and where the person paused it or is shown its question."""
    match job.pause_cause:
        case PauseCause(reason=PauseReason.LOST_PROCESS):
            return "It stopped when its process ended. Nothing that was saved is lost."
        case PauseCause(reason=PauseReason.OWN_CAP, cap=CapHit() as cap):
            return _reached(cap, "its cap")
        case PauseCause(reason=PauseReason.EVALUATION_CAP, cap=CapHit() as cap):
            return f"{_reached(cap, 'the cap')} That cap is its evaluation's, so raise it there."
        case PauseCause(reason=PauseReason.PART_CAP, cap=CapHit() as cap):
            return f"One of its runs has a cap of its own, so raise it there. {_reached(cap, 'that cap')}"
        case PauseCause(reason=PauseReason.ALLOWANCE, cap=CapHit() as cap):
            return f"{_reached(cap, 'your monthly allowance')} An administrator can raise it in Settings."
    return ""


def _reached(cap: CapHit, name: str) -> str:
    match cap.unit:
        case "calls":
            return f"It has reached {name} of {count(int(cap.limit), 'call')}."
        case "tokens":
            return f"The next call could take it to {cap.needed:,.0f} tokens, past {name} of {cap.limit:,.0f}."
        case "cost":
            return f"The next call could take it to ${cap.needed:,.4f}, past {name} of ${cap.limit:,.4f}."
