"""One curve of a user's table: its slope, its shape, and its verdict."""

from __future__ import annotations

import contextlib
import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ratecalc.errors import InputError, Undecided

from .bend import BENT, Shape, hints_at_floor, shape_of
from .law import Law, fit_floor, fit_power
from .points import Points
from .regression import Array, IntervalEstimate
from .slope import TOLERANCE, Slope, Verdict, excludes_prediction, judge_interval, seeds_to_settle

if TYPE_CHECKING:
    from .expected import Expected

SHORT_RANGE = 10
"""Within a smaller span, most smooth curves look straight."""
_FLOOR_THAT_MATTERS = 0.25
"""As a share of the last error."""


@dataclass(frozen=True)
class Request:
    """What was asked of a curve."""

    x: str
    y: str
    shrinking: bool
    expected: Expected | None
    tail: int | None
    floor: float | None
    """None where it is to be fitted."""
    log_power: float
    target: float | None
    at: float | None
    may_have_floor: bool = False
    """Whether the floor is 0 only because none was given."""

    @property
    def tolerance(self) -> float:
        return self.expected.tolerance if self.expected else TOLERANCE

    @property
    def sign(self) -> int:
        """Laws are fitted against the size x**sign, which grows."""
        return -1 if self.shrinking else 1


@dataclass(frozen=True, eq=False)
class Curve:
    """Slopes are against x itself. Lists run in the direction in which x grows or shrinks."""

    points: Points = field(repr=False)
    question: Request = field(repr=False)

    def __repr__(self) -> str:
        return f"Curve(name={self.name!r}, slope={self.slope}, interval={self.interval})"

    @property
    def name(self) -> str:
        return self.points.name

    @cached_property
    def x(self) -> tuple[float, ...]:
        return tuple(np.unique(self.points.x)[:: self.question.sign].tolist())

    @cached_property
    def errors(self) -> tuple[float, ...]:
        """The geometric mean at each x."""
        means = self.points.means(np.log(self.points.values))
        return tuple(np.exp(means)[:: self.question.sign].tolist())

    @property
    def local_slopes(self) -> tuple[float, ...]:
        """Between neighbours, on the errors as they were measured."""
        return tuple(slopes_between(np.array(self.x), self.gaps(np.array(self.errors))).tolist())

    def gaps(self, values: Array) -> Array:
        """What local slopes are taken of. NaN where there is no logarithm."""
        return values

    def as_error(self, value: float) -> float:
        """From the table's units to those of the law."""
        return value

    def as_value(self, error: float) -> float:
        return error

    @property
    def fitted_x(self) -> tuple[float, ...]:
        return self.x[-(self.question.tail or 0) :]

    @property
    def span(self) -> float:
        """The factor between the ends of the fitted range."""
        return max(self.fitted_x) / min(self.fitted_x)

    @cached_property
    def fitted_points(self) -> Points:
        return self.points.where(np.isin(self.points.x, self.fitted_x))

    @cached_property
    def law(self) -> Law:
        points, question = self.fitted_points, self.question
        data = points.x**question.sign, points.values, points.runs
        if question.floor is None:
            with contextlib.suppress(Undecided):
                return fit_floor(*data, log_power=question.log_power)
        return fit_power(*data, floor=question.floor or 0, log_power=question.log_power)

    @property
    def has_slope(self) -> bool:
        return True

    @property
    def slope(self) -> float | None:
        return self.question.sign * self.law.slope.value + 0 if self.has_slope else None

    @property
    def interval(self) -> tuple[float, float] | None:
        ends = self.law.slope.interval if self.has_slope else None
        return (-ends[1] + 0, -ends[0] + 0) if ends and self.question.shrinking else ends

    @property
    def derived_slope(self) -> IntervalEstimate | None:
        """Against the variable of the expected rate, where that is set to a power of x."""
        derived = self.question.expected and self.question.expected.derived
        if not derived or self.slope is None:
            return None
        ends = sorted(end / derived[1] for end in self.interval or ())
        return IntervalEstimate(self.slope / derived[1], (ends[0], ends[1]) if ends else None)

    @property
    def floor(self) -> IntervalEstimate | None:
        """The fitted floor, if one was asked for and the curve falls."""
        return self.law.floor if self.law.fits_floor else None

    @property
    def ceiling(self) -> IntervalEstimate | None:
        """Only a score has one."""
        return None

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.law, self.question.tolerance)

    @property
    def may_be_at_floor(self) -> bool:
        """Whether a floor was to be fitted, but the curve is too flat to show one."""
        return self.question.floor is None and not self.floor

    @cached_property
    def verdict(self) -> Verdict | None:
        """A curve that bends is never confirmed. It is slower or faster only if its end is too."""
        expected, slope = self.question.expected, self.law.slope
        if expected is None:
            return None
        if slope.interval is None or not self.has_slope or self.may_be_at_floor:
            return "inconclusive"
        predicted, tolerance = self.question.sign * expected.power, expected.tolerance
        verdict = judge_interval(slope.value, slope.interval, predicted, tolerance)
        if self.shape not in BENT:
            return verdict
        gap = self._last_slope() - predicted
        holds = {"slower": gap > tolerance, "faster": gap < -tolerance}
        return verdict if holds.get(verdict) else "inconclusive"

    @property
    def excludes_prediction(self) -> bool | None:
        """None without an expected rate, or without an interval."""
        expected = self.question.expected
        return excludes_prediction(self.interval, expected.power) if expected else None

    @property
    def seeds_to_settle(self) -> int | None:
        """For an inconclusive straight curve: the seeds that would decide, if its spread holds."""
        law, expected = self.law, self.question.expected
        if self.verdict != "inconclusive" or self.shape in BENT or law.grouping.basis != "seeds":
            return None
        if not self.has_slope or self.may_be_at_floor:
            return None
        assert expected and law.spread
        deviations = law.spread.deviations[:, 1]
        by_seed = law.slope.value + deviations * math.sqrt(len(deviations) * (len(deviations) - 1))
        predicted = self.question.sign * expected.power
        seeds = seeds_to_settle(Slope(tuple(by_seed)), predicted, expected.tolerance)
        return seeds if seeds and seeds > len(by_seed) else None

    def asked(self, **changes: Any) -> Curve:
        """The same measurements, under other options."""
        return replace(self, question=replace(self.question, **changes))

    @cached_property
    def forecasting_law(self) -> Law:
        """With a floor that was not asked for, if the data clearly show one.

        The plain power law would forecast errors below it.
        """
        question = self.question
        is_asked = question.may_have_floor and (question.target or question.at)
        if not (is_asked and self.law.falls and len(self.fitted_x) > 3):
            return self.law
        if self.shape not in BENT and not hints_at_floor(self.law):
            return self.law
        try:
            floored = self.asked(floor=None)
            floor = floored.floor
        except InputError:  # errors of too wide a range, which no floor that matters allows
            return self.law
        if not (floor and floor.interval) or floored.shape in BENT:
            return self.law
        is_clear = floor.interval[0] > (0 if self.shape in BENT else floor.value / 2)
        matters = floor.value > _FLOOR_THAT_MATTERS * self.errors[-1]
        return floored.law if is_clear and matters else self.law

    @cached_property
    def x_for_target(self) -> IntervalEstimate | None:
        """None for a curve that does not improve. Out of reach is inf, or 0 where x shrinks."""
        if self.question.target is None or not (self.has_slope and self.law.falls):
            return None
        target = self.as_error(self.question.target)
        size = IntervalEstimate(math.inf, (math.inf, math.inf))
        if target > 0:
            size = self.forecasting_law.size_for(target)
        if not self.question.shrinking:
            return size
        ends = size.interval
        return IntervalEstimate(1 / size.value, ends and (1 / ends[1], 1 / ends[0]))

    @cached_property
    def error_at(self) -> IntervalEstimate | None:
        return None if self.question.at is None else self.value_at(self.question.at)

    def value_at(self, x: float) -> IntervalEstimate | None:
        """None where the law gives a value that the quantity can't have."""
        found = self.forecasting_law.error_at(x**self.question.sign)
        limit = self.points.natural_limit if self.points.quantity == "proportion" else math.inf
        if found.value > limit:
            return None
        ends = found.interval
        return IntervalEstimate(found.value, ends and (ends[0], min(ends[1], limit)))

    def times_past(self, x: float) -> float:
        """By what factor x lies beyond the last of the data. It is at most 1 within them."""
        if self.question.shrinking:
            return self.x[-1] / x if x else math.inf
        return x / self.x[-1]

    @cached_property
    def disagreeing_without_log(self) -> Curve | None:
        """The curve with the log factor left in, if that gives another verdict."""
        if not (self.verdict and self.question.log_power):
            return None
        plain = self.asked(log_power=0)
        return plain if plain.verdict != self.verdict else None

    @property
    def bend_scale(self) -> float:
        """By how much the law's residuals change for a unit change in the log of the gap."""
        return 1

    def _last_slope(self) -> float:
        """The last local slope against the size, with the floor and the log factor taken out."""
        points = self.fitted_points
        residuals = np.exp(points.means(self.law.residuals))[:: self.question.sign]
        sizes = np.array(self.fitted_x) ** self.question.sign
        return self.law.slope.value + float(slopes_between(sizes, residuals)[-1])


def slopes_between(x: Array, errors: Array) -> Array:
    return np.diff(np.log(errors)) / np.log(x[1:] / x[:-1]) + 0
