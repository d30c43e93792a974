"""Least squares on the rows of a learning curve, with a covariance that respects its seeds."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import stdtrit

Array: TypeAlias = NDArray[np.float64]
Basis = Literal["seeds", "repeats", "residuals"]
"""Where an interval comes from: differences between seeds, independent rows at each size, or the
scatter of a single curve about its fit."""

_NESTED = 0.5
"""Means of the first n and the first m draws have the correlation (n/m)^(1/2)."""
_DEPENDENCES = ((0, 0), (0.5, _NESTED), (1, _NESTED), (1, _NESTED / 2), (1, _NESTED / 4))
"""What a single curve's noise may be like: the share that sizes have in common, and the power of
n/m at which its correlation falls."""
_MOST_BINS = 40


def student_quantile(freedom: int, level: float = 0.95) -> float:
    """How many standard errors Student's two-sided interval reaches to each side."""
    return float(stdtrit(freedom, (1 + level) / 2))


@dataclass(frozen=True)
class IntervalEstimate:
    value: float
    interval: tuple[float, float] | None
    """At 95%. An end may be infinite. None where there are no more points than parameters."""


@dataclass(frozen=True, eq=False)
class Spread:
    """The uncertainty of fitted parameters."""

    deviations: Array
    """Their covariance is deviations.T @ deviations."""
    influences: Array
    """How each row's value moves them."""
    freedom: int

    def margin(self, gradient: Array, level: float = 0.95) -> float:
        """Half the width of Student's interval for gradient @ parameters."""
        quantile = student_quantile(self.freedom, level)
        return quantile * float(np.linalg.norm(self.deviations @ gradient))

    def allowance(self, gradient: Array) -> float:
        """How far the sum of squares rises at the ends of that interval."""
        return (self.margin(gradient) / float(np.linalg.norm(self.influences @ gradient))) ** 2


class Grouping:
    """Which rows of a curve belong together.

    Each seed has a height of its own, so a seed that lacks some sizes does not tilt the curve. The
    covariance comes from leaving out one seed at a time. Where every seed has every size, that is
    exactly Student's t on one slope a seed, as in `Slope`.
    """

    def __init__(self, sizes: Array, seeds: Iterable[Hashable] | None, parameters: int) -> None:
        self._sizes, self._labels = sizes, None if seeds is None else list(seeds)
        numbers: dict[Hashable, int] = {}
        labels = [0] * len(sizes) if self._labels is None else self._labels
        groups = np.array([numbers.setdefault(label, len(numbers)) for label in labels])
        reach = np.bincount([group for group, _ in set(zip(groups, sizes, strict=True))])
        self.seeds = int(np.sum(reach > 1))
        self.may_be_nested = len(numbers) < len(sizes) and np.sum(reach >= parameters) < 2
        """Whether rows may share data in a way that no seeds account for."""
        repeats = np.unique(sizes, return_counts=True)[1]
        self.basis: Basis = "repeats" if repeats.min() > 1 else "residuals"
        if np.sum(reach >= parameters) > 1:
            self.basis = "seeds"
        else:
            groups = np.arange(len(sizes))
        self._groups, self._counts = groups, np.bincount(groups)
        self._sums = csr_array((np.ones(len(sizes)), (groups, np.arange(len(sizes)))))

    def with_parameters(self, parameters: int) -> Grouping:
        return Grouping(self._sizes, self._labels, parameters)

    def levelled(self, columns: Array) -> Array:
        """With each seed moved to the common height. This is an orthogonal projection."""
        if self.basis != "seeds":
            return columns
        heights = (self._sums @ columns) / self._counts[:, None]
        return columns - heights[self._groups] + columns.mean(axis=0)

    def solve(self, columns: Array, values: Array) -> Array:
        return np.asarray(np.linalg.lstsq(self.levelled(columns), values, rcond=None)[0], float)

    def spread(self, columns: Array, residuals: Array) -> Spread | None:
        """`columns` holds the derivatives of the fitted values by each parameter."""
        rows, parameters = columns.shape
        freedom = self.seeds - 1 if self.basis == "seeds" else rows - parameters
        if freedom < 1:
            return None
        # In common units, or a small column would pass for rounding error.
        units = np.abs(columns).max(axis=0)
        columns = columns / units
        levelled = self.levelled(columns)
        root = np.linalg.pinv(levelled)
        if self.basis == "residuals":
            deviations = root.T * math.sqrt(residuals @ residuals / freedom)
        else:
            products = (levelled[:, :, None] * columns[:, None, :]).reshape(rows, -1)
            grams = (self._sums @ products).reshape(-1, parameters, parameters)
            scores = self._sums @ (levelled * residuals[:, None])
            others = scores.sum(axis=0) - scores
            shifts = (np.linalg.pinv(grams.sum(axis=0) - grams) @ others[:, :, None])[:, :, 0]
            deviations = (shifts.mean(axis=0) - shifts) * math.sqrt(1 - 1 / len(shifts))
        return Spread(deviations / units, root.T / units, freedom)

    def cautious_spread(
        self, columns: Array, residuals: Array, scales: Sequence[Array] = ()
    ) -> Spread | None:
        """As `spread`, but rows without seeds may be nested, unless each has a label of its own.

        A few residuals can't tell which noise a curve has, so the covariance is averaged over
        `_DEPENDENCES` and `scales`, each weighted by its restricted likelihood. `scales` are the
        ways in which the noise may vary from row to row. By default it is even.
        """
        plain = self.spread(columns, residuals)
        is_settled = not self.may_be_nested and (self.basis != "residuals" or not scales)
        if plain is None or is_settled:
            return plain
        bins = _bins(np.log(self._sizes))
        sums = csr_array((np.ones(len(bins)), (bins, np.arange(len(bins)))))
        counts = np.bincount(bins)
        places = sums @ np.log(self._sizes) / counts
        distances, influences = np.abs(places[:, None] - places), sums @ plain.influences
        if self.basis == "repeats":
            _, sizes, repeats = np.unique(self._sizes, return_inverse=True, return_counts=True)
            within = residuals - (np.bincount(sizes, residuals) / repeats)[sizes]
            noise = sums @ np.sqrt(np.bincount(sizes, within**2) / repeats / (repeats - 1))[sizes]
            covariance = np.outer(noise / counts, noise / counts) * np.exp(-_NESTED * distances)
            # The scatter of a few repeats is itself uncertain, so half the plain variance is added.
            deviations = np.vstack([_root(covariance) @ influences, plain.deviations / 2**0.5])
            return replace(plain, deviations=deviations)
        freedom = len(counts) - columns.shape[1]
        if freedom < 1:
            return plain
        binned = sums @ (columns / np.abs(columns).max(axis=0)) / counts[:, None]
        contrasts = np.linalg.svd(binned)[0][:, -freedom:]
        seen = contrasts.T @ (sums @ residuals / counts)
        own, found, evidence = np.diag(np.median(counts) / counts), [], []
        for share, power in _DEPENDENCES[: None if self.may_be_nested else 1]:
            for scale in [sums @ each / counts for each in scales] or [np.ones(len(counts))]:
                shape = (1 - share + 1e-6) * own + share * np.exp(-power * distances)
                scale = np.maximum(scale / scale.max(), 1e-3)
                shape *= np.outer(scale, scale)
                expected = contrasts.T @ shape @ contrasts
                variance = seen @ np.linalg.solve(expected, seen) / freedom + 1e-300
                found.append(variance * shape)
                evidence.append(-np.linalg.slogdet(expected)[1] - freedom * math.log(variance))
        weights = np.exp((evidence - np.max(evidence)) / 2)
        covariance = np.average(found, axis=0, weights=weights)
        return Spread(_root(covariance) @ influences, plain.influences, freedom)


def _bins(log_sizes: Array) -> NDArray[np.intp]:
    """A number for each row. A long curve's neighbours share one, as they share much noise."""
    distinct, ranks = np.unique(log_sizes, return_inverse=True)
    if len(distinct) <= _MOST_BINS:
        return ranks
    places = (log_sizes - distinct[0]) / np.ptp(distinct) + ranks / len(distinct)
    return np.unique(np.floor(places * _MOST_BINS / 2), return_inverse=True)[1]


def _root(covariance: Array) -> Array:
    variances, directions = np.linalg.eigh(covariance)
    return np.asarray((directions * np.sqrt(np.maximum(variances, 0))).T, float)
