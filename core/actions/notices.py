"""Why a job has stopped, in words for the person."""

from ..llm.halts import CapHit, PauseCause, PauseReason
from ..store.jobs import Job
from ..text import count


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
