"""95% intervals that stay honest with few tasks."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean, stdev

Interval = tuple[float, float]

Z = NormalDist().inv_cdf(0.975)
# Student's t for 1 to 4 degrees of freedom. From 5 on, the series in `_t` is within 0.005.
FIRST_TS = (12.706, 4.303, 3.182, 2.776)


def of_mean(values: Sequence[float], lowest: float = 0) -> Interval | None:
    """Student's interval for a mean of percentages, or of their paired differences.

    Values that are all the same give none: a width of 0 would claim a certainty that is not there.
    """
    if len(set(values)) < 2:
        return None
    mean, reach = fmean(values), _t(len(values) - 1) * stdev(values) / sqrt(len(values))
    return max(lowest, mean - reach), min(100, mean + reach)


def of_share(hits: int, tries: int) -> Interval | None:
    """Wilson's interval, in percent."""
    if not tries:
        return None
    middle, reach = hits + Z**2 / 2, Z * sqrt(hits * (tries - hits) / tries + Z**2 / 4)
    return max(0, 100 * (middle - reach) / (tries + Z**2)), min(100, 100 * (middle + reach) / (tries + Z**2))


def _t(freedom: int) -> float:
    if freedom <= len(FIRST_TS):
        return FIRST_TS[freedom - 1]
    terms = (Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96, (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))
