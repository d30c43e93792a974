"""The power of n in a learning curve, its 95% interval, and whether it agrees with a prediction."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ratecalc.errors import InputError

from .regression import student_quantile

Verdict = Literal["confirmed", "slower", "faster", "inconclusive"]

TOLERANCE = 0.1
MOST_SEEDS = 1000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Slope:
    """The mean of one log-log slope for each seed.

    A seed's samples are nested, so its points are not independent, and an interval from pooling
    them would be too narrow. Different seeds are independent, so Student's t applies to them.
    """

    by_seed: tuple[float, ...]

    @property
    def estimate(self) -> float:
        return statistics.fmean(self.by_seed)

    @property
    def interval(self) -> tuple[float, float]:
        margin = self.margin_with(len(self.by_seed))
        return self.estimate - margin, self.estimate + margin

    def margin_with(self, seeds: int) -> float:
        """Half the width of the 95% interval from so many seeds, at the spread seen here."""
        return student_quantile(seeds - 1) * statistics.stdev(self.by_seed) / math.sqrt(seeds)


def fit_slope(sizes: Sequence[float], errors_by_seed: Sequence[Sequence[float]]) -> Slope:
    """The slope of curves that each give one error for every size."""
    if len(errors_by_seed) < 2:
        raise InputError("an interval needs the curves of at least 2 seeds")
    return Slope(tuple(log_log_slope(sizes, errors) for errors in errors_by_seed))


def log_log_slope(sizes: Sequence[float], errors: Sequence[float]) -> float:
    """The least-squares slope of log error against log size."""
    if len(sizes) != len(errors):
        raise InputError(f"there are {len(sizes)} sizes but {len(errors)} errors")
    for name, values in (("sizes", sizes), ("errors", errors)):
        for value in values:
            if not 0 < value < math.inf:
                raise InputError(f"{name} must be finite and above 0, not {value}")
    if len(set(sizes)) < 2:
        raise InputError("a slope needs at least 2 different sizes")
    return statistics.linear_regression([*map(math.log, sizes)], [*map(math.log, errors)]).slope


def judge(slope: Slope, predicted: float, tolerance: float = TOLERANCE) -> Verdict:
    """`confirmed` needs the whole interval within the tolerance of the prediction.

    `slower` and `faster` need an interval that excludes it, and an estimate beyond the tolerance.
    """
    return judge_interval(slope.estimate, slope.interval, predicted, tolerance)


def judge_interval(
    estimate: float, interval: tuple[float, float], predicted: float, tolerance: float = TOLERANCE
) -> Verdict:
    """As `judge`, for an interval that need not be symmetric."""
    gap, low, high = (value - predicted for value in (estimate, *interval))
    if -tolerance <= low and high <= tolerance:
        return "confirmed"
    if abs(gap) > tolerance and not low <= 0 <= high:
        return "slower" if gap > 0 else "faster"
    return "inconclusive"


def excludes_prediction(interval: tuple[float, float] | None, predicted: float) -> bool | None:
    """None without an interval. A `confirmed` slope is near the prediction, but may exclude it."""
    if interval is None:
        return None
    return not interval[0] - _ROUNDING <= predicted <= interval[1] + _ROUNDING


def seeds_to_settle(slope: Slope, predicted: float, tolerance: float = TOLERANCE) -> int | None:
    """The fewest seeds that give a verdict if estimate and spread hold; None past MOST_SEEDS."""
    estimate = slope.estimate
    for seeds in range(len(slope.by_seed), MOST_SEEDS + 1):
        margin = slope.margin_with(seeds)
        interval = estimate - margin, estimate + margin
        if judge_interval(estimate, interval, predicted, tolerance) != "inconclusive":
            return seeds
    return None
