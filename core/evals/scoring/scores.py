"""Aggregates the rows (one per task and method) into a score per method, with 95% intervals for small samples."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from statistics import NormalDist, fmean, stdev
from typing import Literal

from ...text.strings import money

Interval = tuple[float, float]

Z = NormalDist().inv_cdf(0.975)
# Student's t for 1 to 4 degrees of freedom. From 5 on, the series in `_t_critical` is within 0.005.
T_TABLE = (12.706, 4.303, 3.182, 2.776)


def mean_interval(values: Sequence[float], lowest: float = 0) -> Interval | None:
    """Student's interval for a mean of percentages, or of their paired differences.

    None if all values are equal: a width of 0 would claim false certainty.
    """
    if len(set(values)) < 2:
        return None
    mean, margin = fmean(values), _t_critical(len(values) - 1) * stdev(values) / sqrt(len(values))
    return max(lowest, mean - margin), min(100, mean + margin)


def wilson_interval(hits: int, tries: int) -> Interval | None:
    """Wilson's interval, in percent."""
    if not tries:
        return None
    middle, margin = hits + Z**2 / 2, Z * sqrt(hits * (tries - hits) / tries + Z**2 / 4)
    return max(0, 100 * (middle - margin) / (tries + Z**2)), min(100, 100 * (middle + margin) / (tries + Z**2))


def _t_critical(freedom: int) -> float:
    if freedom <= len(T_TABLE):
        return T_TABLE[freedom - 1]
    terms = (Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96, (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


@dataclass(frozen=True)
class Row:
    task: int
    title: str
    method: str
    status: Literal["pending", "queued", "running", "paused", "done", "failed", "cancelled", "unjudged"] = "pending"
    score: float | None = None
    """None until the row has ended, and where the judge failed. A row whose run failed has one."""
    note: str = ""
    calls: int = 0
    tokens: int = 0
    cost: float | None = None
    run: str = ""
    rival_run: str = ""
    tie: bool = False

    @property
    def has_ended(self) -> bool:
        return self.score is not None or self.status in ("done", "unjudged")


@dataclass(frozen=True)
class Score:
    name: str
    title: str
    n: int
    score: float | None
    interval: Interval | None = None
    change: float | None = None
    """In points, against the first method on the same tasks."""
    change_interval: Interval | None = None
    failed: int | None = None
    ties: int | None = None
    tokens: float | None = None
    """This and the next two are means per task."""
    calls: float | None = None
    cost: float | None = None


def complete_rows_by_method(rows: Sequence[Row]) -> Mapping[str, list[Row]]:
    """The rows, by method, of the tasks that every method has scored, so that a stopped evaluation is fair."""
    unfinished, by_method = {row.task for row in rows if row.score is None}, defaultdict(list)
    for row in rows:
        if row.task not in unfinished:
            by_method[row.method].append(row)
    return by_method


def share(name: str, title: str, hits: int, tries: int) -> Score:
    return Score(name, title, tries, 100 * hits / tries if tries else None, wilson_interval(hits, tries))


def table(listed: Sequence[Score], with_ties: bool) -> list[tuple[str, ...]]:
    """The scores as rows of text, with a header and without empty columns."""

    def shown(form: str, *values: float | None) -> str:
        return " to ".join(format(value, form) for value in values if value is not None)

    columns = {
        "Method": [one.title for one in listed],
        "n": [str(one.n) for one in listed],
        "Score, %": [shown(".1f", one.score) for one in listed],
        "95% interval": [shown(".1f", *one.interval or ()) for one in listed],
        "Change": [shown("+.1f", one.change) for one in listed],
        "Its 95% interval": [shown("+.1f", *one.change_interval or ()) for one in listed],
        "Ties": [shown("d", one.ties if with_ties else None) for one in listed],
        "Failed": [shown("d", one.failed) for one in listed],
        "Tokens a task": [shown(",.0f", one.tokens) for one in listed],
        "Cost a task": ["" if one.cost is None else money(one.cost) for one in listed],
    }
    return list(zip(*([name, *cells] for name, cells in columns.items() if any(cells)), strict=True))


def win_rate(name: str, title: str, rows: list[Row]) -> Score:
    return _with_spending(share(name, title, sum(row.score == 100 for row in rows), len(rows)), rows)


def mean_score(name: str, title: str, rows: list[Row], reference: list[Row]) -> Score:
    values = [row.score or 0 for row in rows]
    score = Score(name, title, len(rows), fmean(values) if rows else None, mean_interval(values))
    if rows and rows is not reference:
        changes = [value - (row.score or 0) for value, row in zip(values, reference, strict=True)]
        score = replace(score, change=fmean(changes), change_interval=mean_interval(changes, lowest=-100))
    return _with_spending(score, rows)


def _with_spending(score: Score, rows: list[Row]) -> Score:
    if not rows:
        return score
    unpriced = any(row.cost is None and row.tokens for row in rows) or not any(row.tokens for row in rows)
    return replace(
        score,
        failed=sum(row.status == "failed" for row in rows),
        ties=sum(row.tie for row in rows),
        tokens=fmean(row.tokens for row in rows),
        calls=fmean(row.calls for row in rows),
        cost=None if unpriced else fmean(row.cost or 0 for row in rows),
    )
