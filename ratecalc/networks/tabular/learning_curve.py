"""The learning curve of a table: its law, the smoothness that would give it, and larger n."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean

import numpy as np

from ratecalc.curves.law import Law, fit_floor
from ratecalc.curves.regression import IntervalEstimate
from ratecalc.errors import InputError, Undecided
from ratecalc.theory.design import Design

from .dataset import Dataset
from .schedule import smoothness_for

REPEATS = 4
_SIZES, _WIDEST_RANGE, _SMALLEST = 6, 64, 20
_LEAST_TRAINING_ROWS, _LEAST_HELD_OUT = 160, 40
_FITTED_SIZES = 4
_MULTIPLES = (2, 4, 10)


@dataclass(frozen=True)
class SubsetErrors:
    """The held-out errors of the networks that were trained on n rows."""

    n: int
    design: Design
    errors: tuple[float, ...]
    """One a repeat: the risk, or for the hinge the share of pairs in the wrong order."""
    part_errors: tuple[float, ...]
    """The same, on a part of the held-out rows that no other repeat has."""

    @property
    def error(self) -> float:
        """The geometric mean, since the law is fitted to logarithms."""
        return geometric_mean(self.errors) if min(self.errors) > 0 else 0.0

    @property
    def replicates(self) -> list[float]:
        """The errors, spread as if each repeat had held-out rows of its own, to first order.

        Their geometric mean is unchanged. Without this, the test for a clear fall would miss the
        noise of the held-out rows, which all repeats share.
        """
        shifts = np.divide(self.part_errors, self.errors)
        return (self.errors * np.exp(shifts - shifts.mean())).tolist()


@dataclass(frozen=True)
class Forecast:
    n: int
    error: IntervalEstimate


@dataclass(frozen=True)
class Trend:
    """error = floor + c n^slope. All of it is estimated, since the noise floor is unknown.

    No estimate has an interval: the law's own error outweighs the noise, and can't be seen here.
    """

    slope: IntervalEstimate
    floor: IntervalEstimate
    smoothness: IntervalEstimate
    """The r whose rate has this slope. It is infinite where no r is fast enough."""
    forecasts: tuple[Forecast, ...]
    law: Law = field(repr=False, compare=False)


@dataclass(frozen=True)
class TableCurve:
    points: tuple[SubsetErrors, ...]
    trend: Trend | None
    obstacle: str | None
    """Why there is no trend."""


def curve_sizes(data: Dataset) -> list[int]:
    n, held_out = len(data.training.rows), len(data.held_out.rows)
    if n < _LEAST_TRAINING_ROWS or held_out < _LEAST_HELD_OUT:
        raise InputError(
            f"`curve` needs at least {_LEAST_TRAINING_ROWS} training rows and {_LEAST_HELD_OUT} "
            f"held out, not {n:,} and {held_out:,}"
        )
    return [round(size) for size in np.geomspace(max(_SMALLEST, n / _WIDEST_RANGE), n, _SIZES)]


def curve_through(points: Sequence[SubsetErrors], loss: str, d: int) -> TableCurve:
    if not all(point.error for point in points):
        return TableCurve(tuple(points), None, "the error reaches 0, so it follows no power law")
    try:
        law = _late_law(points, _FITTED_SIZES)
    except Undecided as obstacle:
        return TableCurve(tuple(points), None, str(obstacle))
    (r,) = smoothness_for([law.slope.value], loss, d)
    larger = (multiple * points[-1].n for multiple in _MULTIPLES)
    forecasts = tuple(Forecast(n, IntervalEstimate(law.fitted(n), None)) for n in larger)
    slope, floor, smoothness = (
        IntervalEstimate(value, None) for value in (law.slope.value, law.floor.value, r)
    )
    trend = Trend(slope, floor, smoothness, forecasts, law)
    return TableCurve(tuple(points), trend, None)


def _late_law(points: Sequence[SubsetErrors], count: int) -> Law:
    """Through the last sizes, or more if the error does not clearly fall over those.

    On the fewest rows, the error is held down by that of predicting a constant. A law through them
    falls too slowly towards too low a floor, and so promises too much.
    """
    late = points[-count:]
    runs = [(p.n, error, repeat) for p in late for repeat, error in enumerate(p.replicates)]
    sizes, errors, repeats = zip(*runs, strict=True)
    try:
        return fit_floor(sizes, errors, repeats)
    except Undecided:
        if count >= len(points):
            raise
        return _late_law(points, count + 1)
