"""Scores, which rise to a ceiling. Their rate is that of the gap: ceiling - score = c n^slope.

The distance of a score from any number above it is an error with a floor. So the laws of errors
serve, and a floor of at least 0 keeps the ceiling and every forecast below that number.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ratecalc.errors import Undecided
from ratecalc.tables.columns import quoted

from .bend import BENT, Shape, shape_of
from .curve import Curve
from .law import Law, fit_floor, fit_power
from .regression import Array, IntervalEstimate

STEEPEST_SCORE = 0.25
"""The steepest log-log slope of a score. Beyond it, values triple as x grows a hundredfold."""
_SLOWEST_GAP = 0.05
"""A gap that closes as a smaller power can't be told from a logarithm, which has no ceiling."""
_FAR = 1000
"""Without a natural limit, ceilings are sought up to so many times the scores' range above them."""


@dataclass(frozen=True, eq=False, repr=False)
class ScoreCurve(Curve):
    """Its `errors` and forecasts are scores, and its slopes are those of the gap."""

    limit: float = math.inf
    """What the score can't pass by its nature, such as 1 for an AUC."""
    known_ceiling: float | None = None

    @cached_property
    def errors(self) -> tuple[float, ...]:
        return tuple(self.points.means(self.points.values)[:: self.question.sign].tolist())

    @cached_property
    def law(self) -> Law:
        """The law of the distance below `_top`. Where no ceiling is found, it is only a trend."""
        points, log_power = self.fitted_points, self.question.log_power
        sizes, distances = points.x**self.question.sign, self._top - points.values
        if self.known_ceiling is not None:
            return fit_power(sizes, distances, points.runs, log_power=log_power)
        if len(self.fitted_x) > 2:
            try:
                return fit_floor(
                    sizes, distances, points.runs, log_power=log_power, offset=self._offset
                )
            except Undecided:
                pass
        return fit_power(sizes, distances + self._offset, points.runs, log_power=log_power)

    @cached_property
    def ceiling(self) -> IntervalEstimate | None:
        """None if it was to be fitted, and the score does not clearly rise or has two points."""
        if self.known_ceiling is not None:
            return IntervalEstimate(self.known_ceiling, None)
        return self._as_scores(self.law.floor) if self.law.fits_floor else None

    @property
    def floor(self) -> None:
        return None

    @cached_property
    def shape(self) -> Shape:
        """A fitted ceiling takes up most of a bend, so the rest does not show which way it goes."""
        if not self.has_slope:
            return "untested"
        shape = shape_of(self.law, self.question.tolerance * self.bend_scale)
        return "wavers" if shape in BENT and self.law.fits_floor else shape

    @property
    def has_slope(self) -> bool:
        return self.ceiling is not None

    @property
    def forecasting_law(self) -> Law:
        return self.law

    def as_error(self, value: float) -> float:
        return self._top - value

    def as_value(self, error: float) -> float:
        return self._top - error

    def gaps(self, values: Array) -> Array:
        gaps = (self.ceiling.value if self.ceiling else math.nan) - values
        return np.where(gaps > 0, gaps, math.nan)

    def value_at(self, x: float) -> IntervalEstimate | None:
        if not self.has_slope:
            return None
        found = self._as_scores(self.law.error_at(x**self.question.sign))
        # Followed back before the data, the law sinks without limit.
        is_possible = found.value >= 0 or self.points.values.min() < 0
        return found if is_possible else None

    @property
    def bend_scale(self) -> float:
        if self.known_ceiling is not None:
            return 1
        values = self.fitted_points.values
        return float(np.ptp(values) / (self._top - values.mean() + self._offset)) / 2

    def _last_slope(self) -> float:
        return math.nan if self.known_ceiling is None else super()._last_slope()

    @cached_property
    def _top(self) -> float:
        if self.known_ceiling is not None:
            return self.known_ceiling
        values = self.fitted_points.values
        return min(self.limit, float(values.max() + _FAR * (np.ptp(values) or 1)))

    @cached_property
    def _offset(self) -> float:
        """A proportion's noise shrinks as it nears 1, but more slowly than its distance from 1.

        So the fit is to log(distance + offset), which also admits a perfect score.
        """
        distances = self._top - self.fitted_points.values
        return float(np.abs(distances).mean() + 2 * max(-distances.min(), 0)) or 1.0

    def _as_scores(self, errors: IntervalEstimate) -> IntervalEstimate:
        if errors.interval is None:
            return IntervalEstimate(self._top - errors.value, None)
        low, high = errors.interval
        return IntervalEstimate(
            self._top - errors.value, (self._top - high, self._top - low if low else self.limit)
        )


def as_score(curve: Curve, ceiling: float | None = None) -> ScoreCurve:
    """The natural limit is 1 or 100 for a proportion, and for any score whose data allow it."""
    points = curve.points
    score = ScoreCurve(points, replace(curve.question, floor=0), known_ceiling=ceiling)
    limit = points.natural_limit
    if points.quantity != "proportion" and ceiling is None and limit < math.inf:
        free = score.ceiling
        if free and free.interval and free.interval[0] > limit and score.shape == "fits":
            return score
    return replace(score, limit=limit)


def with_scores(curves: Sequence[Curve]) -> list[Curve]:
    """Turn the curves that are scores into `ScoreCurve`s. A doubtful one follows the others."""
    findings = [_is_score(curve) for curve in curves]
    return [
        as_score(curve) if finding or (finding is None and any(findings)) else curve
        for curve, finding in zip(curves, findings, strict=True)
    ]


def score_notes(curves: Sequence[Curve], has_floor: bool) -> list[str]:
    scores = [curve for curve in curves if isinstance(curve, ScoreCurve)]
    guessed = [c.name or c.question.y for c in scores if c.points.quantity == "unknown"]
    notes = []
    if scores and has_floor:
        notes.append("`floor` does not apply to a score, whose limit is a ceiling")
    if guessed:
        listed = ", ".join(map(quoted, guessed))
        hint = "`ceiling='none'` gives the plain slope"
        notes.append(f"going by the data, taken as a score with a ceiling: {listed}. {hint}")
    return notes


def _is_score(curve: Curve) -> bool | None:
    points, question = curve.points, curve.question
    rise = question.sign * points.clear_trend
    should_rise = question.expected and question.sign * question.expected.power > 0
    if points.quantity in ("error", "cost") or (rise < 0 and points.values.min() > 0):
        return False
    if points.quantity == "proportion" and points.natural_limit < math.inf:
        return True
    if should_rise or (points.quantity == "unknown" and question.floor):
        return False
    is_named, is_steep = points.quantity != "unknown", abs(points.trend) >= STEEPEST_SCORE
    if is_named and (points.values.min() <= 0 or points.values.max() <= 1 or not is_steep):
        return True
    if rise <= 0:
        return is_named or None
    score = as_score(curve)
    if not score.has_slope:
        return None
    gap_closes = max(score.law.slope.interval or [score.law.slope.value]) < -_SLOWEST_GAP
    if points.values.min() <= 0:
        return gap_closes
    if _has_levelled_off(curve):
        return True
    # With no telling name, the gap must describe the data better than a rising power does.
    gap_misfit, power_misfit = _misfit(score), _misfit(curve.asked(floor=0))
    if not is_steep and points.values.max() <= 1:
        return gap_misfit < 2 * power_misfit or None
    levels_off = gap_closes and (is_named or abs(points.trend) < 2 * STEEPEST_SCORE)
    return True if levels_off and gap_misfit < power_misfit else False if is_steep else None


def _has_levelled_off(curve: Curve) -> bool:
    """Whether it levels off after a slow start, as an accuracy does, and so fits neither law."""
    late = curve.points.where(np.isin(curve.points.x, curve.x[len(curve.x) // 2 - 1 :]))
    is_level = curve.points.values.max() <= 1 or abs(late.trend) < abs(curve.points.trend) / 3
    return is_level and abs(late.trend) < STEEPEST_SCORE and curve.asked(floor=0).shape in BENT


def _misfit(curve: Curve) -> float:
    """The sum of squared relative residuals of the mean values."""
    fitted = [curve.as_value(curve.law.fitted(x**curve.question.sign)) for x in curve.fitted_x]
    return float(np.sum((np.array(fitted) / curve.errors[-len(fitted) :] - 1) ** 2))
