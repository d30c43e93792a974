"""The law error = floor + c n^slope through a learning curve, and what it says of larger n.

    law = fit_floor(sizes, errors, seeds)      # or fit_power, where the floor is 0 or known
    law.slope, law.floor, law.error_at(10**6), law.size_for(0.01)

Each of the four is an `IntervalEstimate`, with `value` and a 95% `interval`. The intervals take
the law for granted: they hold the measurements' noise, and not the chance that the curve changes.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from ratecalc.errors import InputError, Undecided

from .floor import FloorSearch
from .regression import Array, Grouping, IntervalEstimate, Spread

Seeds: TypeAlias = Iterable[Hashable] | None
Edge: TypeAlias = Callable[[float], float]
"""From a log size to a log error."""
LARGEST = 1e300
_WIDEST_FLOOR_RANGE = 1e30


def fit_power(
    sizes: ArrayLike,
    errors: ArrayLike,
    seeds: Seeds = None,
    *,
    floor: float = 0,
    log_power: float = 0,
) -> Law:
    """Fit error = floor + c n^slope (log n)^log_power, with a known floor, on log-log axes.

    The arguments have one entry a measurement, in any order, and a size may repeat. Measurements
    that share a seed may depend on each other, as on nested samples. Without `seeds` any may,
    which widens the intervals. A seed for each measurement says that all are independent.
    """
    sizes, errors = _checked(sizes, errors, log_power)
    if errors.min() <= floor:
        raise InputError(f"the error {errors.min():g} is not above the floor {floor:g}")
    return _KnownFloor(Grouping(sizes, seeds, 2), sizes, errors, floor, log_power)


def fit_floor(
    sizes: ArrayLike,
    errors: ArrayLike,
    seeds: Seeds = None,
    *,
    log_power: float = 0,
    offset: float = 0,
) -> Law:
    """As `fit_power`, but the floor is fitted too, and is at least 0.

    It needs 3 different sizes, and a single curve needs 4 for intervals. The slope's interval
    starts at -inf if the curve may have reached its floor at once. `Undecided` is raised where the
    curve does not clearly fall, since any floor then fits.

    With an `offset`, the noise is taken as proportional to error + offset, so an error may be 0.
    """
    sizes, errors = _checked(sizes, np.add(errors, offset), log_power)
    if len(set(sizes)) < 3:
        raise InputError("fitting a floor needs at least 3 different sizes")
    if errors.max() / _WIDEST_FLOOR_RANGE > errors.min():
        raise InputError(f"a floor is fitted to errors within a factor of {_WIDEST_FLOOR_RANGE:g}")
    plain = _KnownFloor(Grouping(sizes, seeds, 2), sizes, errors, 0, log_power)
    if plain.slope.value < 0:
        law = _FittedFloor(plain.grouping.with_parameters(3), sizes, errors, log_power, offset)
        # The plain fit takes the bend for noise, so it can miss a fall that this one sees.
        # Whether rows are nested bears on the intervals, and not on whether to fit.
        spread = plain.grouping.spread(plain.columns, plain.residuals)
        falls = spread is None or plain.slope.value + spread.margin(np.array([0, 1])) < 0
        if falls or law.slope.interval is None or law.slope.interval[1] < 0:
            return law
    raise Undecided("the curve does not clearly fall, so no floor can be fitted")


class Law(ABC):
    """A fitted learning curve."""

    slope: IntervalEstimate
    floor: IntervalEstimate
    """A known floor has no interval."""
    fits_floor = False
    falls: bool
    """Whether the error clearly falls as n grows."""
    columns: Array
    """For each row, the derivatives of the fitted log error by the parameters that were free."""
    residuals: Array
    spread: Spread | None

    def __init__(self, grouping: Grouping, sizes: Array, log_power: float) -> None:
        self.grouping, self.log_sizes, self.log_power = grouping, np.log(sizes), log_power
        self.smallest, self._start = float(sizes.min()), float(self.log_sizes.min())

    def fitted(self, size: float) -> float:
        """The law's error at a size."""
        return _exp(self._centre(math.log(size)))

    def error_at(self, size: float) -> IntervalEstimate:
        """The typical error at a size. The interval is for the curve, not for one more run."""
        if not (1 if self.log_power else 0) < size < math.inf:
            raise InputError(f"the law has no value at the size {size:g}")
        if self.spread is None:
            return IntervalEstimate(self.fitted(size), None)
        low, high = (_exp(edge(math.log(size))) for edge in self._band(self.spread, math.log(size)))
        return IntervalEstimate(self.fitted(size), (low, high))

    def size_for(self, target: float) -> IntervalEstimate:
        """The size at which the error falls to `target`, and no less than the smallest measured.

        The interval holds the sizes at which `error_at` allows the target. The value, or an end, is
        inf where the target is not reached by LARGEST, as one below the floor never is. `Undecided`
        is raised unless the law `falls`.
        """
        if not 0 < target < math.inf:
            raise InputError(f"the target must be finite and above 0, not {target}")
        if not self.falls:
            raise Undecided("the curve does not clearly fall, so it gives no size for a target")
        size = self._crossing(self._centre, target)
        if self.spread is None:
            return IntervalEstimate(size, None)
        band = self._band(self.spread, math.log(min(size, LARGEST)))
        low, high = (self._crossing(edge, target) for edge in band)
        return IntervalEstimate(size, (min(low, size), max(high, size)))

    def _crossing(self, edge: Edge, target: float) -> float:
        # A log factor can make the law rise at first, so the last crossing is the one that counts.
        places = self._start + np.append(0, np.geomspace(0.1, math.log(LARGEST) - self._start, 20))
        above = [i for i, place in enumerate(places) if edge(place) > math.log(target)]
        if not above:
            return self.smallest
        if above[-1] == len(places) - 1:
            return math.inf
        return math.exp(brentq(lambda u: edge(u) - math.log(target), *places[above[-1] :][:2]))

    def _known(self, log_sizes: float | Array) -> Array:
        """The log of the log factor, which is 0 at the smallest size."""
        ratio = np.divide(log_sizes, self._start) if self.log_power else np.ones_like(log_sizes)
        return self.log_power * np.log(ratio)

    @abstractmethod
    def _centre(self, log_size: float) -> float:
        """The fitted log error."""

    @abstractmethod
    def _band(self, spread: Spread, near: float) -> tuple[Edge, Edge]:
        """The ends of the log error's interval, for log sizes near this one."""


class _KnownFloor(Law):
    def __init__(
        self, grouping: Grouping, sizes: Array, errors: Array, floor: float, log_power: float
    ) -> None:
        super().__init__(grouping, sizes, log_power)
        values = np.log(errors - floor) - self._known(self.log_sizes)
        self.columns = np.column_stack([np.ones(len(sizes)), self.log_sizes - self._start])
        # Measured from the first value, a constant curve has a slope of exactly 0.
        fit = grouping.solve(self.columns, values - values[0])
        self._height, slope = float(fit[0] + values[0]), float(fit[1])
        self.residuals = values - values[0] - self.columns @ fit
        # Subtracting a floor may magnify the last points' noise.
        magnified = 1 + floor / (errors - floor) * np.exp(self.residuals)
        scales = [np.ones(len(sizes)), magnified] if floor else []
        self.spread = grouping.cautious_spread(self.columns, self.residuals, scales)
        margin = self.spread.margin(np.array([0, 1])) if self.spread else 0
        self.slope = IntervalEstimate(
            slope, (slope - margin, slope + margin) if self.spread else None
        )
        self.floor, self.falls = IntervalEstimate(floor, None), slope + margin < 0

    def _centre(self, log_size: float, shift: float = 0) -> float:
        excess = self._height + self.slope.value * (log_size - self._start) + self._known(log_size)
        return float(np.logaddexp(_log(self.floor.value), excess + shift))

    def _band(self, spread: Spread, near: float) -> tuple[Edge, Edge]:
        def edge(side: int) -> Edge:
            return lambda u: self._centre(u, side * spread.margin(np.array([1, u - self._start])))

        return edge(-1), edge(1)


class _FittedFloor(Law):
    """A law with a fitted floor. It takes errors with the offset added, in units of the least."""

    fits_floor = True

    def __init__(
        self, grouping: Grouping, sizes: Array, errors: Array, log_power: float, offset: float
    ) -> None:
        super().__init__(grouping, sizes, log_power)
        self._unit, self.falls = float(errors.min()), True
        values, steps = np.log(errors / self._unit), self.log_sizes - self._start
        self._search = FloorSearch(
            grouping, steps, self._known(self.log_sizes), values, offset / self._unit
        )
        self._floor, self._scale, self._slope = self._search.best()
        fitted = self._search.offset + self._floor + self._excess(self.log_sizes)
        columns = (self._derivatives(self.log_sizes) / fitted).T
        self.residuals = values - np.log(fitted)
        # With an offset, the noise may be constant, or in proportion to the excess.
        self._scales = [1 / fitted, self._excess(self.log_sizes) / fitted] if offset else []
        self.spread = grouping.cautious_spread(columns, self.residuals, self._scales)
        self.columns = columns if self._floor else columns[:, :2]

    @cached_property
    def slope(self) -> IntervalEstimate:  # type: ignore[override]
        if self.spread is None:
            return IntervalEstimate(self._slope, None)
        allowance = self._allowance(self.spread, np.array([0, 1, 0]))
        return IntervalEstimate(self._slope, self._search.slope_range(self._slope, allowance))

    @cached_property
    def floor(self) -> IntervalEstimate:  # type: ignore[override]
        if self.spread is None:
            return IntervalEstimate(self._floor * self._unit, None)
        laws = self._search.outline(self._slope, self.spread.allowance(np.array([0, 0, 1])))
        floors = np.append(laws.floor, self._floor) * self._unit
        return IntervalEstimate(
            self._floor * self._unit, (float(floors.min()), float(floors.max()))
        )

    def _allowance(self, spread: Spread, gradient: Array) -> float:
        """At a floor of 0 the fit is a plain power law, which nested seeds tilt more than bend."""
        fit = self.columns, self.residuals, self._scales
        plain = None if self._floor else self.grouping.cautious_spread(*fit)
        return max(spread.allowance(gradient), plain.allowance(gradient[:2]) if plain else 0)

    def _excess(self, log_sizes: float | Array) -> Array:
        exponent = self._slope * (log_sizes - self._start) + self._known(log_sizes)
        return self._scale * np.exp(np.minimum(exponent, 100))

    def _derivatives(self, log_sizes: float | Array) -> Array:
        """The derivatives of the error by the log of the scale, by the slope and by the floor."""
        excess = self._excess(log_sizes)
        return np.array([excess, excess * (log_sizes - self._start), np.ones_like(excess)])

    def _log_errors(self, log_size: float, *law: float | Array) -> Array:
        floor, scale, slope = law
        excess = np.log(scale) + slope * (log_size - self._start) + self._known(log_size)
        return np.logaddexp(_log(floor), excess) + math.log(self._unit)

    def _centre(self, log_size: float) -> float:
        return float(self._log_errors(log_size, self._floor, self._scale, self._slope))

    def _band(self, spread: Spread, near: float) -> tuple[Edge, Edge]:
        laws = self._search.outline(self._slope, self._allowance(spread, self._derivatives(near)))
        return (
            lambda u: float(self._log_errors(u, *laws).min()),
            lambda u: float(self._log_errors(u, *laws).max()),
        )


def _checked(sizes: ArrayLike, errors: ArrayLike, log_power: float) -> tuple[Array, Array]:
    sizes, errors = np.asarray(sizes, np.float64), np.asarray(errors, np.float64)
    if sizes.ndim != 1 or sizes.shape != errors.shape:
        raise InputError(f"sizes have the shape {sizes.shape}, but errors {errors.shape}")
    for name, values in (("sizes", sizes), ("errors", errors)):
        for value in values[~((values > 0) & (values < LARGEST))][:1]:
            raise InputError(f"{name} must be above 0 and below {LARGEST:g}, not {value}")
    if len(set(np.log(sizes))) < 2:
        raise InputError("a slope needs at least 2 different sizes")
    if log_power and sizes.min() <= 1:
        raise InputError(f"a log factor needs sizes above 1, not {sizes.min():g}")
    return sizes, errors


def _log(values: float | Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(values)


def _exp(value: float) -> float:
    return math.exp(value) if value < math.log(LARGEST) else math.inf
