"""Allocates an improvement's caps to its child jobs, leaving enough to score the team that the search finds."""

from collections.abc import Iterable, Sequence

from ..store.caps import MIN_CAPPED_REPLY_TOKENS
from ..store.job_kinds import JobKind
from ..store.job_store import Caps, Job, Spent


def allocate_caps(
    parent: Job, so_far: Iterable[Job], now: Sequence[JobKind], later: Sequence[JobKind]
) -> dict[JobKind, Caps] | None:
    """Returns caps, by kind, for the jobs that start `now`. None if they would leave too little for `later`.

    A job is expected to use as much as the costliest of its kind so far. Its caps keep it within what is spare.
    """
    ended = [job for job in so_far if job.spent.calls and job.status != "failed"]
    allocated: dict[JobKind, dict[str, float]] = {kind: {} for kind in now}
    for unit, cap in parent.caps:
        if cap is None or not ended or not now:
            continue
        peak = {kind: _peak_usage(ended, kind, unit) for kind in {*now, *later}}
        spare = cap - (getattr(parent.spent, unit) or 0) - sum(peak[kind] for kind in later)
        if spare < (wanted := sum(peak[kind] for kind in now)):
            return None
        for kind in allocated if wanted else ():
            share = spare * peak[kind] / wanted
            allocated[kind][unit] = share if unit == "cost" else int(share)
    return {kind: Caps.model_validate(caps) for kind, caps in allocated.items()}


def add_spent(spent: Spent, caps: Caps) -> Caps:
    """Adds what a job has spent to `caps`, since a cap counts from the job's start."""
    return caps.but(**{unit: cap + (getattr(spent, unit) or 0) for unit, cap in caps if cap is not None})


def _peak_usage(jobs: Sequence[Job], kind: JobKind, unit: str) -> float:
    """Returns the highest usage among jobs of this kind, plus the headroom that a request needs for its reply."""
    alike = [job.spent for job in jobs if job.kind is kind] or [job.spent for job in jobs]
    return float(
        max(
            (getattr(spent, unit) or 0) * (1 if unit == "calls" else 1 + MIN_CAPPED_REPLY_TOKENS / max(spent.tokens, 1))
            for spent in alike
        )
    )
