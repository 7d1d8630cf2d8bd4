"""Sharing out an improvement's caps, so that its search leaves enough to score the team that it finds."""

from collections.abc import Iterable, Sequence

from ..store.caps import SHORTEST_REPLY_TOKENS
from ..store.job_kinds import JobKind
from ..store.job_store import Caps, Job, Spent


def shares(
    whole: Job, so_far: Iterable[Job], now: Sequence[JobKind], later: Sequence[JobKind]
) -> dict[JobKind, Caps] | None:
    """The caps for each of the jobs that start `now`, by its kind. None if they would leave too little for `later`.

    A job is expected to use what the dearest of its kind has used. Its own caps stop it from using more than is spare.
    """
    ended = [job for job in so_far if job.spent.calls and job.status != "failed"]
    given: dict[JobKind, dict[str, float]] = {kind: {} for kind in now}
    for unit, cap in whole.caps:
        if cap is None or not ended or not now:
            continue
        dearest = {kind: _dearest(ended, kind, unit) for kind in {*now, *later}}
        spare = cap - (getattr(whole.spent, unit) or 0) - sum(dearest[kind] for kind in later)
        if spare < (wanted := sum(dearest[kind] for kind in now)):
            return None
        for kind in given if wanted else ():
            share = spare * dearest[kind] / wanted
            given[kind][unit] = share if unit == "cost" else int(share)
    return {kind: Caps.model_validate(caps) for kind, caps in given.items()}


def on_top_of(spent: Spent, caps: Caps) -> Caps:
    """A cap counts from its job's start."""
    return caps.but(**{unit: cap + (getattr(spent, unit) or 0) for unit, cap in caps if cap is not None})


def _dearest(jobs: Sequence[Job], kind: JobKind, unit: str) -> float:
    """A request also needs room for a longer reply than it may get."""
    alike = [job.spent for job in jobs if job.kind is kind] or [job.spent for job in jobs]
    return float(
        max(
            (getattr(spent, unit) or 0) * (1 if unit == "calls" else 1 + SHORTEST_REPLY_TOKENS / max(spent.tokens, 1))
            for spent in alike
        )
    )
