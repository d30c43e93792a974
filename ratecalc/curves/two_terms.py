"""The law error = floor + a x^p n^(-q) + b x^(-s), in a model's size x and a sample size n.

With p = q = 1 it is the trade-off a W/n + b W^(-s). With p = 0 it is a scaling law, in which each
size has a term of its own. It is fitted by least squares on the log of the error.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares
from scipy.special import fdtrc

from ratecalc.errors import InputError

from .law import LARGEST
from .regression import Array, Basis, IntervalEstimate, student_quantile

_POWERS = np.outer([1, -1], np.geomspace(0.06, 4, 9)).ravel()
"""Where the search for each exponent starts."""
_STARTS, _PAIRS_FOR_STARTS = 4, 60
_FALSE_ALARM = 0.01
_NEGLIGIBLE = 1e-3
"""A departure from the law, as a share of the log errors' standard deviation."""


class Numbers(NamedTuple):
    """A law, with sizes and errors in units of their geometric means."""

    floor: float
    log_a: float
    log_b: float
    p: float
    q: float
    s: float


def fit_two_terms(
    x: ArrayLike,
    n: ArrayLike,
    errors: ArrayLike,
    seeds: Iterable[Hashable] | None = None,
    *,
    p: float | None = 1,
    q: float | None = 1,
    s: float | None = None,
    floor: float | None = 0,
) -> TwoTerms:
    """Each of p, q, s and the floor is fitted if it is None. A fitted floor is at least 0.

    The arguments have one entry a measurement. Those that share a seed may depend on each other.
    """
    columns = [np.asarray(each, np.float64) for each in (x, n, errors)]
    if len({column.shape for column in columns}) > 1 or columns[0].ndim != 1:
        raise InputError("the two sizes and the errors need one entry for each measurement")
    for column in columns:
        for value in column[~((column > 0) & (column < LARGEST))][:1]:
            raise InputError(f"sizes and errors must be above 0 and below {LARGEST:g}, not {value}")
    return TwoTerms(np.array(columns), seeds, (floor, None, None, p, q, s))


class TwoTerms:
    """A fitted law. A number that was given has no interval.

    Intervals leave out one seed at a time, or one row. Where the law does not hold, they also allow
    for an unseen departure as large as the one that is seen.
    """

    def __init__(
        self, table: Array, seeds: Iterable[Hashable] | None, given: tuple[float | None, ...]
    ) -> None:
        self.x, self.n, self.errors = table
        pairs, self._cells, self._counts = np.unique(
            table[:2], axis=1, return_inverse=True, return_counts=True
        )
        self._cells, self.pairs = self._cells.ravel(), pairs.T
        self._is_free = np.array([value is None for value in given])
        self.freedom = len(self.pairs) - int(self._is_free.sum())
        if self.freedom < 1:
            raise InputError(
                f"this law needs more than {self._is_free.sum()} different pairs of sizes, and "
                f"there are {len(self.pairs)}"
            )
        self._units = np.log(table).mean(axis=1)
        self._logs = np.log(table) - self._units[:, None]
        self._given = np.array([value or 0 for value in given], float)
        self._given[0] /= math.exp(self._units[2])

        labels: dict[Hashable, int] = {}
        groups = [labels.setdefault(seed, len(labels)) for seed in (() if seeds is None else seeds)]
        self.basis: Basis = "repeats" if self._counts.min() > 1 else "residuals"
        if 1 < len(labels) < len(self.errors):
            self.basis = "seeds"
        self._groups = np.array(groups) if self.basis == "seeds" else np.arange(len(self.errors))

        rough = (self._refined(start, 20) for start in self._starts())
        best, *self._rivals = sorted(rough, key=self._squares)
        self.numbers = self._refined(best, 200)
        fitted, gradients = _log_law(self.numbers, *self._logs[:2])
        self._residuals, self._columns = self._logs[2] - fitted, gradients[:, self._is_free]

    @cached_property
    def parameters(self) -> dict[str, IntervalEstimate]:
        """By the names floor, a, p, q, b and s, in the table's units."""
        x, n, error = self._units
        floor = self.estimate(lambda law: law.floor * math.exp(error))
        if floor.interval:
            floor = IntervalEstimate(floor.value, (max(floor.interval[0], 0), floor.interval[1]))
        return {
            "floor": floor,
            "a": _exp(self.estimate(lambda law: law.log_a + error - law.p * x + law.q * n)),
            "p": self.estimate(lambda law: law.p),
            "q": self.estimate(lambda law: law.q),
            "b": _exp(self.estimate(lambda law: law.log_b + error + law.s * x)),
            "s": self.estimate(lambda law: law.s),
        }

    @property
    def value_exponent(self) -> IntervalEstimate:
        """The power of n in the x at which the two terms are of one order."""
        return self.estimate(lambda law: law.q / (law.p + law.s))

    @property
    def error_exponent(self) -> IntervalEstimate:
        """The power of n in the error above the floor, at that x."""
        return self.estimate(lambda law: -law.q * law.s / (law.p + law.s))

    def fitted(self, x: ArrayLike, n: ArrayLike) -> Array:
        logs = np.broadcast_arrays(np.log(x) - self._units[0], np.log(n) - self._units[1])
        return np.exp(_log_law(self.numbers, *logs)[0] + self._units[2])

    def error_at(self, x: float, n: float) -> IntervalEstimate:
        """The typical error. The interval is for the law, not for one more run."""
        logs = np.log([x, n]) - self._units[:2]
        return _exp(self.estimate(lambda law: _log_law(law, *logs)[0] + self._units[2]))

    def best_at(self, n: float) -> IntervalEstimate | None:
        """The x with the least error at this n. There is none unless the terms pull apart."""
        if self.numbers.p * self.numbers.s <= 0:
            return None

        def log_best(law: Numbers) -> float:
            ratio = math.log(abs(law.s / law.p)) + law.log_b - law.log_a
            return (ratio + law.q * (math.log(n) - self._units[1])) / (law.p + law.s)

        return _exp(self.estimate(lambda law: log_best(law) + self._units[0]))

    def estimate(self, quantity: Callable[[Numbers], float]) -> IntervalEstimate:
        """Any smooth function of the law, with its interval by the delta method."""
        value, nudges = float(quantity(self.numbers)), 1e-6 * np.eye(6)[self._is_free]
        moved = [quantity(Numbers(*(self.numbers + nudge))) for nudge in nudges]
        gradient = (np.array(moved) - value) / 1e-6
        if not gradient.any():
            return IntervalEstimate(value, None)
        if self._deviations is None:
            return IntervalEstimate(value, (-math.inf, math.inf))
        freedom = len(self._deviations) - (1 if self.basis == "seeds" else len(gradient))
        margin = student_quantile(freedom) * float(np.linalg.norm(self._deviations @ gradient))
        if self.holds is False:
            reach = np.linalg.norm(gradient @ np.linalg.pinv(self._columns))
            margin = math.hypot(margin, reach * self.misfit * math.sqrt(len(self.errors)))
        return IntervalEstimate(value, (value - margin, value + margin))

    @cached_property
    def cell_errors(self) -> Array:
        """The geometric mean at each of the `pairs`."""
        return np.exp(self._cell_means(self._logs[2]) + self._units[2])

    @cached_property
    def misfit(self) -> float:
        """The root mean square of log(error / law), once each pair's repeats are averaged."""
        return math.sqrt(np.mean(self._cell_means(self._residuals)[self._cells] ** 2))

    @property
    def unexplained(self) -> float:
        """The misfit, as a share of the log errors' standard deviation."""
        return self.misfit / max(float(self._logs[2].std()), 1e-12)

    @cached_property
    def noise(self) -> float | None:
        """The misfit that the scatter between repeats would give alone."""
        spare = len(self.errors) - len(self.pairs)
        if spare < 2:
            return None
        within = self._residuals - self._cell_means(self._residuals)[self._cells]
        if self.basis == "seeds" and spare > 2 * self._groups.max():
            within -= (np.bincount(self._groups, within) / np.bincount(self._groups))[self._groups]
            spare -= int(self._groups.max())
        return math.sqrt(within @ within / spare * self.freedom / len(self.errors))

    @cached_property
    def holds(self) -> bool | None:
        """An F test of the misfit at 1%, against repeats or else against a smooth correction.

        None where there are too few pairs of sizes for that.
        """
        if self.unexplained < _NEGLIGIBLE:
            return True
        if self.noise:
            spare = len(self.errors) - len(self.pairs)
            # Sizes and a seed's errors move together, so only a few directions count as free.
            test = min(self.freedom, 5), spare, (self.misfit / self.noise) ** 2
            return bool(fdtrc(*test) > _FALSE_ALARM)
        x, n = self._logs[:2] / (self._logs[:2].std(axis=1, keepdims=True) + 1e-12)
        corrections = [x * n, x * x, n * n, x, n, x * x * n, x * n * n, (x * n) ** 2, x**3, n**3]
        columns = np.column_stack([self._columns, *corrections[: (self.freedom + 1) // 2]])
        fit, _, rank, _ = np.linalg.lstsq(columns, self._residuals, rcond=1e-9)
        added, left = int(rank) - self._columns.shape[1], len(self.pairs) - int(rank)
        if min(added, left) < 1:
            return None
        rest = np.sum((self._residuals - columns @ fit) ** 2) + 1e-300
        gain = np.sum((columns @ fit) ** 2)
        return bool(fdtrc(added, left, gain / added / (rest / left)) > _FALSE_ALARM)

    def is_clearly_better(self, simpler: TwoTerms) -> bool:
        """An F test at 0.5% against a fit to the same table with fewer free numbers."""
        added = simpler.freedom - self.freedom
        gain = max((simpler.misfit / (self.misfit + 1e-12)) ** 2 - 1, 0) * self.freedom / added
        return simpler.unexplained > 1e-6 and bool(fdtrc(added, self.freedom, gain) < 0.005)

    @cached_property
    def has_rival(self) -> bool:
        """Whether a law with exponents far outside the intervals fits about as well."""
        spare = len(self.errors) - self._columns.shape[1]
        most = self._squares(self.numbers) * (1 + student_quantile(spare) ** 2 / spare) + 1e-18
        ends = {name: each.interval for name in "pqs" if (each := self.parameters[name]).interval}
        return any(
            abs(getattr(law, name) - sum(span) / 2) > span[1] - span[0] + 1e-3
            for law in self._rivals
            for name, span in ends.items()
            if span and self._squares(law) <= most
        )

    @cached_property
    def _deviations(self) -> Array | None:
        """Their Gram matrix is the free numbers' covariance. None if the data don't fix them."""
        units = np.linalg.norm(self._columns, axis=0) + 1e-300
        basis, sizes, turn = np.linalg.svd(self._columns / units, full_matrices=False)
        if sizes[-1] < 1e-7 or units.min() < 1e-7:
            return None
        count, free = self._groups.max() + 1, len(units)
        grams, scores = np.zeros((count, free, free)), np.zeros((count, free, 1))
        np.add.at(grams, self._groups, basis[:, :, None] * basis[:, None, :])
        np.add.at(scores, self._groups, (basis * self._residuals[:, None])[:, :, None])
        # At a floor of 0 the scores need not sum to 0.
        scores -= grams @ scores.sum(axis=0)
        shifts = (np.linalg.pinv(np.eye(free) - grams, rcond=1e-9) @ scores)[:, :, 0]
        return (shifts - shifts.mean(axis=0)) / sizes @ turn / units * math.sqrt(1 - 1 / count)

    def _cell_means(self, values: Array) -> Array:
        return np.asarray(np.bincount(self._cells, values) / self._counts, float)

    def _squares(self, law: Numbers) -> float:
        return float(np.sum((self._logs[2] - _log_law(law, *self._logs[:2])[0]) ** 2))

    def _starts(self) -> list[Numbers]:
        """At given exponents the law is linear. The best of a grid, in several regions of it."""
        some = np.unique(np.linspace(0, len(self.pairs) - 1, _PAIRS_FOR_STARTS, dtype=int))
        x, n, errors = (self._cell_means(logs)[some] for logs in self._logs)
        grids = [_POWERS if self._is_free[i] else [self._given[i]] for i in (3, 4, 5)]
        p, q, s = np.array([*itertools.product(*grids)]).T[:, :, None]
        logs = np.stack([0 * p * x, p * x - q * n, -s * x], axis=2) - errors[:, None]
        peaks = logs.max(axis=1)
        terms = np.exp(logs - peaks[:, None])
        first = int(not self._is_free[0])
        wanted, free = 1 - self._given[0] * np.exp(-errors), terms[:, :, first:]
        gram = free.transpose(0, 2, 1) @ free + 1e-9 * np.eye(3 - first)
        weights = np.maximum(np.linalg.solve(gram, (wanted @ free)[:, :, None]), 1e-4)
        squares = np.sum(np.log((free @ weights)[:, :, 0] + (1 - wanted)) ** 2, axis=1)
        heights = np.log(weights[:, :, 0]) - peaks[:, first:]
        best: dict[tuple[bool, ...], Numbers] = {}
        for i in np.argsort(squares):
            floor = self._given[0] if first else math.exp(heights[i, 0])
            law = Numbers(floor, heights[i, -2], heights[i, -1], p[i, 0], q[i, 0], s[i, 0])
            best.setdefault((law.p > 0, law.q > 0, law.s > 0, law.q > law.s), law)
            if len(best) == _STARTS:
                break
        return [*best.values()]

    def _refined(self, start: Numbers, steps: int) -> Numbers:
        def law(free: Array) -> Numbers:
            numbers = self._given.copy()
            numbers[self._is_free] = free
            return Numbers(*numbers.tolist())

        x, n, errors = (self._cell_means(logs) for logs in self._logs)
        weights = np.sqrt(self._counts)
        found = least_squares(
            lambda free: weights * (_log_law(law(free), x, n)[0] - errors),
            np.array(start)[self._is_free],
            lambda free: weights[:, None] * _log_law(law(free), x, n)[1][:, self._is_free],
            bounds=(np.array([0, *[-np.inf] * 5])[self._is_free], np.inf),
            x_scale="jac",
            ftol=1e-10,
            gtol=1e-14,
            max_nfev=steps,
        )
        best = law(found.x)
        is_at_zero = self._is_free[0] and best.floor < 1e-6 * math.exp(errors.min())
        return best._replace(floor=0.0) if is_at_zero else best


def _log_law(law: Numbers, x: Array, n: Array) -> tuple[Array, Array]:
    """The log error at log sizes, and its derivatives by each of the numbers."""
    first, second = law.log_a + law.p * x - law.q * n, law.log_b - law.s * x
    total = np.logaddexp(np.logaddexp(first, second), math.log(law.floor or 1e-300))
    a, b = np.exp(first - total), np.exp(second - total)
    return total, np.stack([np.exp(-total), a, b, a * x, -a * n, -b * x], axis=-1)


def _exp(logs: IntervalEstimate) -> IntervalEstimate:
    with np.errstate(over="ignore"):
        value, *ends = np.exp([logs.value, *(logs.interval or ())]).tolist()
    return IntervalEstimate(value, (ends[0], ends[1]) if ends else None)
