"""What a sweep of a user's trial found: the slope of its error, and the best tuning value."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ratecalc.curves.best_value import BestValues, best_values
from ratecalc.curves.cautions import cautions, without_advice
from ratecalc.curves.curve import Curve, Request, slopes_between
from ratecalc.curves.expected import Expected
from ratecalc.curves.points import Points
from ratecalc.curves.regression import Array, IntervalEstimate, student_quantile
from ratecalc.curves.slope import Verdict
from ratecalc.result import Result

from .trial_folder import TrialSettings
from .trials import TrialPoint

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FOLDS = 5
"""Groups of seeds, each scored at the tuning value that the others choose."""
_DIVERGED = 1000
"""Times the least mean error. The scatter of such errors would drown that near the minimum."""
_CAP = 1e12
"""Likewise, for a neighbour of the best value, which is kept. Its square must not overflow."""


class TrialRun(NamedTuple):
    n: int
    seed: int
    value: float | None
    error: float


class TrialFailure(NamedTuple):
    n: int
    seed: int
    value: float | None
    reason: str


@dataclass(frozen=True)
class TrialSweep(Result):
    """The answer of `sweep`. With a tuning argument, the error is that at its best value."""

    settings: TrialSettings
    runs: tuple[TrialRun, ...] = field(repr=False)
    failures: tuple[TrialFailure, ...] = field(repr=False)
    expected: Expected | None = field(repr=False)
    expected_best: Expected | None = field(repr=False)
    folder: Path = field(compare=False)

    @property
    def slope(self) -> float | None:
        return self.curve.slope

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.curve.interval

    @property
    def local_slopes(self) -> tuple[float, ...]:
        means = np.array([mean.value for mean in self.mean_errors.values()])
        return tuple(slopes_between(np.array(self.curve.x), means).tolist())

    @property
    def verdict(self) -> Verdict | None:
        return "inconclusive" if self.expected and self.obstacle else self.curve.verdict

    @property
    def best_exponent(self) -> IntervalEstimate | None:
        """The power of n in the best value of the tuning argument."""
        return self.best_less_log.exponent if self.best_less_log else None

    @property
    def best_verdict(self) -> Verdict | None:
        if not (self.expected_best and self.best_less_log):
            return None
        if self.failures_matter:
            return "inconclusive"
        return self.best_less_log.verdict(self.expected_best.power, self.expected_best.tolerance)

    def figure(self) -> Figure:
        """The error against n on log-log axes, beside the best value if one was tuned."""
        return self._figure()

    @property
    def obstacle(self) -> str | None:
        """Why the slope may not be that of the method, and so gets no verdict."""
        if self.failures_matter:
            return "the trials that failed may have had any error"
        return next(self._gaps(), None)

    def _gaps(self) -> Iterator[str]:
        if left_out := sorted(set(self._grids) - set(self.errors_by_size)):
            yield f"almost every error is 0 at n = {_listed(left_out)}, which has no logarithm"
        sizes = self.best.by_size if self.best else ()
        if edges := [int(size.n) for size in sizes if size.minimum.startswith("at_")]:
            yield f"the best {self.settings.argument} may lie off the grid at n = {_listed(edges)}"

    @cached_property
    def failures_matter(self) -> bool:
        """They don't at tuning values that a worse one parts from the best, as in divergence."""
        if not self.best:
            return bool(self.failures)
        place = {value: index for index, value in enumerate(self.settings.values)}
        least = {s.n: place[s.values[int(np.argmin(s.errors))]] for s in self.best.by_size}
        used = {(size.n, value) for size in self.best.by_size for value in size.values}
        return any(
            n not in least or (n, value) in used or abs(place[value or 0] - least[n]) < 2
            for n, _, value, _ in self.failures
        )

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        found = []
        if self.failures:
            first = self.failures[0]
            bias = "The slope is that of the others alone, and may be biased."
            found.append(
                f"{len(self.failures)} of {len(self.failures) + len(self.runs)} trials failed, the "
                f"first at {TrialPoint(*first[:3]).named(self.settings.argument)}: it "
                f"{first.reason}. "
                + (bias if self.failures_matter else "None is at or beside a best value.")
            )
        found += [f"{gap}, so the slope may be biased." for gap in self._gaps()]
        if self.best and self.best.unbracketed:
            found.append(f"some sizes show no best value: {self.best.unbracketed}.")
        own = (without_advice(text) for text in cautions(self.curve))
        return (*found, *(text for text in own if "pairs of seed" not in text))

    @cached_property
    def best(self) -> BestValues | None:
        return best_values(self._candidates) if self.settings.argument else None

    @cached_property
    def best_less_log(self) -> BestValues | None:
        """With the log factor of the expected best value divided out."""
        if not (self.expected_best and (power := self.expected_best.log_power)):
            return self.best
        return best_values((n, x / math.log(n) ** power, *rest) for n, x, *rest in self._candidates)  # type: ignore[misc]

    @cached_property
    def _candidates(self) -> list[tuple[float, float, int, float]]:
        """A value at which some seed failed is none, since its mean error is unknown."""
        failed = {(n, value) for n, _, value, _ in self.failures}
        candidates = []
        for n, by_value in self._grids.items():
            values = [value for value in by_value if (n, value) not in failed]
            values = sorted(values if len(values) > 2 else by_value)
            means = [np.mean([*by_value[value].values()]) for value in values]
            lowest = int(np.argmin(means))
            candidates += [
                (float(n), value, seed, min(error, _CAP * means[lowest] or error))
                for index, value in enumerate(values)
                if abs(index - lowest) < 2 or means[index] <= _DIVERGED * means[lowest]
                for seed, error in by_value[value].items()
            ]
        return candidates

    @cached_property
    def _grids(self) -> dict[int, dict[float, dict[int, float]]]:
        """The errors by n, then by tuning value (0 if there is none), then by seed."""
        grids: dict[int, dict[float, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
        for n, seed, value, error in self.runs:
            grids[n][value or 0][seed] = error
        return {n: dict(by_value) for n, by_value in grids.items()}

    @cached_property
    def errors_by_size(self) -> dict[int, dict[int, float]]:
        """Each seed's error, at the sizes where their mean has a logarithm."""
        found = {n: dict(by_value.get(0, {})) for n, by_value in self._grids.items()}
        if self.settings.argument:
            for n, seed, error in self._scored_on_other_seeds():
                found[n][seed] = error
        return {
            n: errors
            for n, errors in found.items()
            if errors and np.count_nonzero([*errors.values()]) >= min(len(errors), 2)
        }

    def _scored_on_other_seeds(self) -> Iterator[tuple[int, int, float]]:
        """Each seed's error at the value that others find best, so its luck can't choose it."""
        folds = min(self.settings.seeds, _FOLDS)
        for fold in range(folds):
            others = (trial for trial in self._candidates if trial[2] % folds != fold)
            for size in best_values(others).by_size:
                nearest = int(np.argmin(np.abs(np.log(size.values) - math.log(size.best.value))))
                # What the others gain by the step from the grid to the minimum between its points.
                gain = size.least_error.value / size.errors[nearest] if size.errors[nearest] else 1
                for seed, error in self._grids[int(size.n)][size.values[nearest]].items():
                    if seed % folds == fold:
                        yield int(size.n), seed, error * gain

    @cached_property
    def has_zeros(self) -> bool:
        """If so, the slope is that of the mean error, and not of the geometric mean."""
        return any(0 in errors.values() for errors in self.errors_by_size.values())

    @cached_property
    def curve(self) -> Curve:
        by_size = self.errors_by_size
        x = np.array([float(n) for n, errors in by_size.items() for _ in errors])
        seeds = np.array([str(seed) for errors in by_size.values() for seed in errors])
        columns = [np.array([*errors.values()]) for errors in by_size.values()]
        values = np.concatenate([*map(_pseudo_values, columns)] if self.has_zeros else columns)
        rows = np.arange(len(x))
        points = Points("", x, values, seeds, rows, rows * 0, "error", False, ())
        log_power = self.expected.log_power if self.expected else 0
        request = Request("n", "error", False, self.expected, None, 0, log_power, None, None)
        return Curve(points, request)

    @cached_property
    def mean_errors(self) -> dict[int, IntervalEstimate]:
        """What the slope is fitted to, at each size."""
        points, found = self.curve.points, {}
        for n in self.errors_by_size:
            logs = np.log(points.values[points.x == n])
            mean = math.exp(logs.mean())
            found[n] = IntervalEstimate(mean, None)
            if len(logs) > 1:
                margin = student_quantile(len(logs) - 1) * logs.std(ddof=1) / math.sqrt(len(logs))
                factor = math.exp(min(margin, 50))
                found[n] = IntervalEstimate(mean, (mean / factor, mean * factor))
        return found


def _listed(sizes: Iterable[int]) -> str:
    return ", ".join(map(str, sizes))


def _pseudo_values(errors: Array) -> Array:
    """Positive numbers whose geometric mean is the mean error, with its jackknife's spread."""
    if len(errors) < 2:
        return errors
    without_each = np.log([np.delete(errors, seed).mean() for seed in range(len(errors))])
    deviations = np.clip((len(errors) - 1) * (without_each.mean() - without_each), -50, 50)
    return np.asarray(errors.mean() * np.exp(deviations - deviations.mean()))
