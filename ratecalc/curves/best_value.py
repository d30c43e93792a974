"""The best value of a tuning argument at each sample size, and the power of n in it.

Near its minimum, the mean error at one size is taken as c + a x^p + b x^(-s). Each size has its own
c, a and b, and all share p and s. That holds a noise floor and a lopsided valley exactly, where a
parabola through three points is pulled towards the grid. Intervals leave out one seed at a time,
at every size at once, so a seed may share its data across values and sizes.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import least_squares

from ratecalc.errors import InputError

from .regression import Array, IntervalEstimate, student_quantile
from .slope import TOLERANCE, Verdict, excludes_prediction, judge_interval

Trial: TypeAlias = tuple[float, float, Hashable, float]
"""The sample size, the tuning argument's value, the seed and the error."""
Minimum = Literal["bracketed", "at_smallest", "at_largest", "flat_below", "flat_above", "untested"]
"""`at_`: the least error is at that end of the grid. `flat_`: on that side of the least, the error
does not clearly rise. `untested`: there are fewer than 3 values or 2 seeds."""
MINIMUM_IN_WORDS: dict[Minimum, str] = {
    "bracketed": "the error rises on both sides of its least",
    "at_smallest": "the least error is at the smallest value tried",
    "at_largest": "the least error is at the largest value tried",
    "flat_below": "smaller values do not clearly do worse",
    "flat_above": "larger values do not clearly do worse",
    "untested": "there are fewer than 3 values or 2 seeds",
}
_LOG_POWERS = math.log(0.1), math.log(8)
_NARROWEST_WINDOW = 1.0
"""In log x, for the Gaussian weights that keep a fit near the minimum."""


@dataclass(frozen=True)
class BestAtSize:
    n: float
    values: tuple[float, ...]
    """The grid, in rising order."""
    errors: tuple[float, ...]
    """The mean over seeds at each value."""
    minimum: Minimum
    best: IntervalEstimate
    """Unless the minimum is bracketed, the best value on the grid, with no interval."""
    least_by_seed: Mapping[Hashable, float]
    """Each seed's error at the best value."""

    @property
    def least_error(self) -> IntervalEstimate:
        errors = np.array([*self.least_by_seed.values()])
        mean, seeds = float(errors.mean()), len(errors)
        if seeds < 2:
            return IntervalEstimate(mean, None)
        margin = student_quantile(seeds - 1) * float(errors.std(ddof=1)) / math.sqrt(seeds)
        return IntervalEstimate(mean, (mean - margin, mean + margin))


@dataclass(frozen=True)
class BestValues:
    by_size: tuple[BestAtSize, ...]
    exponent: IntervalEstimate | None
    """Of n in the best value, over the sizes with a bracketed minimum. Those must be at least 3,
    and most of the sizes."""
    scale: float | None
    """The best value is about scale * n^exponent."""

    @property
    def unbracketed(self) -> str:
        """The sizes that show no minimum, and why. It is empty if all show one."""
        sizes: dict[Minimum, list[str]] = {}
        for size in self.by_size:
            sizes.setdefault(size.minimum, []).append(f"{size.n:.10g}")
        sizes.pop("bracketed", None)
        return "; ".join(
            f"at n = {', '.join(listed)}, {MINIMUM_IN_WORDS[minimum]}"
            for minimum, listed in sizes.items()
        )

    @property
    def why_no_exponent(self) -> str | None:
        if self.exponent:
            return None
        if len(self.by_size) < 3:
            return "an exponent of the best value needs at least 3 sample sizes"
        return f"too few sizes show a minimum: {self.unbracketed}"

    def verdict(self, expected: float, tolerance: float = TOLERANCE) -> Verdict:
        """`slower` and `faster` say how the best value grows, or shrinks if `expected` < 0."""
        if not (self.exponent and self.exponent.interval):
            return "inconclusive"
        # The rule is written for a quantity that falls.
        sign = -1 if expected > 0 else 1
        low, high = sorted(sign * end for end in self.exponent.interval)
        return judge_interval(sign * self.exponent.value, (low, high), sign * expected, tolerance)

    def excludes(self, expected: float) -> bool | None:
        return excludes_prediction(self.exponent.interval, expected) if self.exponent else None


def best_values(trials: Iterable[Trial]) -> BestValues:
    """Where the mean error is least at each n. Each n may have a grid of its own.

    A constant may be added to all errors of a seed at one n, as the noise in held-out data does.
    """
    cells: dict[float, dict[tuple[float, Hashable], float]] = {}
    for n, value, seed, error in trials:
        where = f"the trial at n = {n:g}, value {value:g} and seed {seed}"
        if not (0 < n < math.inf and 0 < value < math.inf and math.isfinite(error)):
            raise InputError(f"{where} needs n and a value above 0, and a finite error")
        if (value, seed) in cells.setdefault(n, {}):
            raise InputError(f"{where} is given twice")
        cells[n][value, seed] = error
    seeds = [*dict.fromkeys(seed for size in cells.values() for _, seed in size)]
    valleys = [_Valley(n, cells[n], seeds) for n in sorted(cells)]
    inner = [valley for valley in valleys if valley.minimum == "bracketed"]
    if not inner:
        return BestValues(tuple(valley.on_grid() for valley in valleys), None, None)

    for valley, place in zip(inner, _places(inner, _log_powers(inner)), strict=True):
        valley.centre_on(place)
    powers = _log_powers(inner)
    places, deviations = _places(inner, powers), _deviations(inner, powers)
    biases, shifts = _biases(inner, powers)
    found = {
        valley: valley.interpolated(powers, place, float(np.linalg.norm(deviation)), bias)
        for valley, place, deviation, bias in zip(inner, places, deviations.T, biases, strict=True)
    }
    by_size = tuple(found.get(valley) or valley.on_grid() for valley in valleys)
    if len(inner) < 3 or 2 * len(inner) <= len(valleys):
        return BestValues(by_size, None, None)
    freedom = len({seed for valley in inner for seed in valley.seeds}) - 1
    log_sizes = np.log([valley.n for valley in inner])
    return BestValues(by_size, *_line(log_sizes, places, deviations, shifts, freedom))


class _Valley:
    """The errors at one n, with a row for each seed and a column for each value."""

    def __init__(
        self, n: float, cells: Mapping[tuple[float, Hashable], float], all_seeds: Sequence[Hashable]
    ) -> None:
        self.n, self.values = n, sorted({value for value, _ in cells})
        present = {seed for _, seed in cells}
        self.seeds = [seed for seed in all_seeds if seed in present]
        self._is_present = np.array([seed in present for seed in all_seeds])
        rows = [[cells.get((value, seed), np.nan) for value in self.values] for seed in self.seeds]
        self.errors = _completed(np.array(rows))
        self.means, self.logs = self.errors.mean(axis=0), np.log(self.values)
        self.lowest = int(np.argmin(self.means))
        self.minimum = self._minimum()
        if self.minimum == "bracketed":
            self.centre_on(self.logs[self.lowest])

    def _minimum(self) -> Minimum:
        if len(self.values) < 3 or len(self.seeds) < 2:
            return "untested"
        if self.lowest in (0, len(self.values) - 1):
            return "at_largest" if self.lowest else "at_smallest"
        rises = self.errors - self.errors[:, [self.lowest]]
        if not _is_clearly_positive(rises[:, self.lowest + 1 :].mean(axis=1)):
            return "flat_above"
        if not _is_clearly_positive(rises[:, : self.lowest].mean(axis=1)):
            return "flat_below"
        return "bracketed"

    def centre_on(self, place: float) -> None:
        """Weigh down the values that are far from here, or whose errors are far above the least."""
        step = (self.logs[self.lowest + 1] - self.logs[self.lowest - 1]) / 2
        window = max(1.5 * step, _NARROWEST_WINDOW)
        self._centre, self._steps = place, np.clip(self.logs - place, -5 * window, 5 * window)
        nearness = np.exp(-((self._steps / window) ** 2) / 4)
        rises = self.means - self.means[self.lowest]
        sides = (slice(self.lowest), slice(self.lowest + 1, None))
        depth = min(np.average(rises[side], weights=nearness[side] ** 2) for side in sides)
        self._weights = nearness / (rises + 3 * depth)

    def without_each_seed(self) -> Array:
        """The means, with a row for each seed of any size."""
        means = np.tile(self.means, (len(self._is_present), 1))
        means[self._is_present] += (self.means - self.errors) / (len(self.seeds) - 1)
        return means

    def _columns(self, log_powers: Array, steps: Array) -> Array:
        rates = np.exp(log_powers) * [1, -1]
        powers = np.expm1(np.minimum(np.outer(steps, rates), 25)) / np.abs(rates)
        return np.column_stack([np.ones(len(steps)), powers])

    def fit(self, log_powers: Array, means: Array) -> tuple[Array, Array]:
        """The three coefficients, and the weighted residuals."""
        columns = self._columns(log_powers, self._steps) * self._weights[:, None]
        wanted = (means - self.means[self.lowest]) * self._weights
        units = np.abs(columns).max(axis=0)
        coefficients = np.linalg.lstsq(columns / units, wanted, rcond=None)[0] / units
        return coefficients, wanted - columns @ coefficients

    def place(self, log_powers: Array, means: Array) -> float:
        """The log of the value at which the fit is least, within the grid."""
        _, rising, falling = np.maximum(self.fit(log_powers, means)[0], 1e-300)
        step = (math.log(falling) - math.log(rising)) / np.exp(log_powers).sum()
        return float(np.clip(self._centre + step, self.logs[0], self.logs[-1]))

    def on_grid(self) -> BestAtSize:
        best = IntervalEstimate(self.values[self.lowest], None)
        return self._described(best, self.errors[:, self.lowest])

    def spline_place(self) -> float:
        between = np.linspace(self.logs[self.lowest - 1], self.logs[self.lowest + 1], 400)
        return float(between[np.argmin(CubicSpline(self.logs, self.means)(between))])

    def sensitivity(self, log_powers: Array) -> float:
        """How far the fitted minimum moves for a unit of weighted residual."""
        nudged = [self.place(log_powers, row) for row in self.means + np.diag(1e-6 / self._weights)]
        return float(np.linalg.norm(np.subtract(nudged, self.place(log_powers, self.means)))) * 1e6

    def interpolated(
        self, log_powers: Array, place: float, deviation: float, bias: float
    ) -> BestAtSize:
        margin = min(math.hypot(student_quantile(len(self.seeds) - 1) * deviation, 2 * bias), 100)
        ends = math.exp(place - margin), math.exp(place + margin)
        nearest = int(np.argmin(np.abs(self.logs - place)))
        columns = self._columns(log_powers, np.array([place, self.logs[nearest]]) - self._centre)
        least, near = columns @ self.fit(log_powers, self.means)[0] + self.means[self.lowest]
        errors = self.errors[:, nearest] * (least / near if 0 < least < near else 1)
        return self._described(IntervalEstimate(math.exp(place), ends), errors)

    def _described(self, best: IntervalEstimate, least: Array) -> BestAtSize:
        by_seed = dict(zip(self.seeds, least.tolist(), strict=True))
        grid = tuple(self.values), tuple(self.means.tolist())
        return BestAtSize(self.n, *grid, self.minimum, best, by_seed)


def _completed(errors: Array) -> Array:
    """A missing trial is its value's mean plus its seed's height, so that no floor tilts a mean."""
    missing = np.isnan(errors)
    filled = np.where(missing, np.nanmean(errors, axis=0), errors)
    for _ in range(100 * bool(missing.any())):
        additive = filled.mean(axis=0) + filled.mean(axis=1, keepdims=True) - filled.mean()
        filled = np.where(missing, additive, errors)
    return filled


def _is_clearly_positive(by_seed: Array) -> bool:
    margin = student_quantile(len(by_seed) - 1) * by_seed.std(ddof=1) / math.sqrt(len(by_seed))
    return bool(by_seed.mean() > margin)


def _residuals(valleys: Sequence[_Valley], log_powers: Array) -> Array:
    return np.concatenate([valley.fit(log_powers, valley.means)[1] for valley in valleys])


def _places(valleys: Sequence[_Valley], log_powers: Array) -> Array:
    return np.array([valley.place(log_powers, valley.means) for valley in valleys])


def _noise(valleys: Sequence[_Valley], log_powers: Array) -> float:
    residuals = _residuals(valleys, log_powers)
    freedom = max(len(residuals) - 3 * len(valleys) - 2, 1)
    return float(np.linalg.norm(residuals)) / math.sqrt(freedom) + 1e-6


def _log_powers(valleys: Sequence[_Valley]) -> Array:
    """Of p and s. Where the data say little, each is taken to be 1, give or take a factor of e."""
    starts = map(np.array, itertools.product((0.0, -1.0, 1.0), repeat=2))
    found = min(starts, key=lambda start: round(_noise(valleys, start), 9))
    for _ in range(2):
        found = least_squares(
            lambda logs, noise: np.append(_residuals(valleys, logs) / noise, logs),
            found,
            bounds=_LOG_POWERS,
            args=(_noise(valleys, found),),
            ftol=1e-3,
        ).x
    return found


def _deviations(valleys: Sequence[_Valley], log_powers: Array) -> Array:
    """The covariance of the log best values is deviations.T @ deviations.

    There is a row for each seed, and two for what the data leave unknown of p and s.
    """
    residuals, noise = _residuals(valleys, log_powers), _noise(valleys, log_powers)
    nudged = [_residuals(valleys, log_powers + nudge) for nudge in 1e-4 * np.eye(2)]
    gradients = (np.array(nudged) - residuals) / 1e-4 / noise
    unknown = np.linalg.inv(gradients @ gradients.T + np.eye(2))
    places = []
    for means in zip(*(valley.without_each_seed() for valley in valleys), strict=True):
        pairs = [*zip(valleys, means, strict=True)]
        change = np.concatenate([v.fit(log_powers, mean)[1] for v, mean in pairs]) - residuals
        # One Gauss-Newton step from the fit to all seeds.
        moved = np.clip(log_powers - unknown @ gradients @ change / noise, *_LOG_POWERS)
        places.append([valley.place(moved, mean) for valley, mean in pairs])
    shrink = np.sqrt([1 - 1 / len(valley.seeds) for valley in valleys])
    by_seed = (places - np.mean(places, axis=0)) * shrink
    others = [_places(valleys, log_powers + shift) for shift in unknown]
    return np.vstack([by_seed, others - _places(valleys, log_powers)])


def _biases(valleys: Sequence[_Valley], log_powers: Array) -> tuple[Array, Array]:
    """How far a misfit that is too large to be noise may misplace each minimum, and which way."""
    misfit, total = 0.0, 1e-300
    for valley in valleys:
        residuals = [valley.fit(log_powers, errors)[1] for errors in valley.errors]
        noise = np.var(residuals, axis=0, ddof=1).sum() / len(residuals)
        squares = np.sum(np.mean(residuals, axis=0) ** 2)
        misfit, total = misfit + squares - 2 * noise, total + squares
    sensitivities = np.array([valley.sensitivity(log_powers) for valley in valleys])
    biases = math.sqrt(max(misfit, 0) / len(valleys)) * sensitivities
    # A fit of the wrong shape can be sure of a wrong place, so a spline gives a second opinion.
    shifts = [valley.spline_place() for valley in valleys] - _places(valleys, log_powers)
    shifts *= math.sqrt(max(misfit / total, 0))
    return np.maximum(biases, np.abs(shifts)), shifts


def _line(
    log_sizes: Array, places: Array, deviations: Array, shifts: Array, freedom: int
) -> tuple[IntervalEstimate, float]:
    """The exponent and the scale.

    The interval is widened by a scatter about the line that the seeds don't explain, and by the
    tilt of the `shifts`. A shift that all sizes share does not move the exponent.
    """
    columns = np.column_stack([np.ones(len(places)), log_sizes])
    solver = np.linalg.pinv(columns)
    height, slope = solver @ places
    off_line = np.eye(len(places)) - columns @ solver
    unexplained = np.sum((off_line @ places) ** 2) - 2 * np.sum((deviations @ off_line) ** 2)
    scatter = max(unexplained, 0) / (len(places) - 2) * (solver[1] @ solver[1])
    margin = math.hypot(
        student_quantile(freedom) * np.linalg.norm(deviations @ solver[1]),
        student_quantile(len(places) - 2) * math.sqrt(scatter),
        1.5 * solver[1] @ shifts,
    )
    ends = float(slope - margin), float(slope + margin)
    return IntervalEstimate(float(slope), ends), math.exp(min(height, 700))
