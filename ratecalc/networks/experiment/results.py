"""The results of `validate`: a sweep over n, a sweep over W, and studies of several sweeps."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from statistics import geometric_mean
from typing import TYPE_CHECKING

from ratecalc.curves.slope import (
    TOLERANCE,
    Slope,
    Verdict,
    excludes_prediction,
    fit_slope,
    judge,
    log_log_slope,
    seeds_to_settle,
)
from ratecalc.errors import InputError
from ratecalc.networks.prediction import Prediction
from ratecalc.result import Result
from ratecalc.theory.measured import MeasuredConstants

from .diagnosis import Diagnosis, diagnose
from .forecast import measured_constants
from .records import Calibration, Run, Settings, TargetFacts
from .schedule import SizeSchedule
from .settings import CONTROLS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHORTEST_RANGE = 64
_FAR_FROM_ORACLE = 10
_ORACLE_DRIFT = 0.05


@dataclass(frozen=True)
class SweepPoint:
    """All seeds at one sample size and budget. The risk is their geometric mean."""

    n: int
    W: int
    depth: int
    width: int
    parameters: int
    excess_risk: float
    oracle_risk: float | None

    @property
    def oracle_ratio(self) -> float | None:
        return self.excess_risk / self.oracle_risk if self.oracle_risk else None


@dataclass(frozen=True)
class Fits(Result):
    """What the results of sweeps over n and over W have in common."""

    settings: Settings
    prediction: Prediction
    target: TargetFacts
    calibration: Calibration | None = field(repr=False)
    """None where the user gave the size."""
    runs: tuple[Run, ...] = field(repr=False)
    folder: Path = field(compare=False)

    @cached_property
    def curve(self) -> tuple[SweepPoint, ...]:
        place = attrgetter("n", "W")
        return tuple(_point(list(runs)) for _, runs in groupby(sorted(self.runs, key=place), place))

    @property
    def size_constant(self) -> float | None:
        """The c of W = c n^power."""
        if self.calibration is None:
            return None
        power = 1 if self.settings.oversize else float(self.prediction.size_power)
        return self.calibration.W / self.calibration.n**power

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to trust the result less."""
        found = []
        if diverged := sum(run.diverged for run in self.runs):
            found.append(
                f"{diverged} of {len(self.runs)} fits diverged, and count as predicting 0."
            )
        if self.calibration and self.calibration.candidates[-1].W == self.calibration.W:
            found.append(
                "Calibration chose its largest candidate, so the networks may be too small."
            )
        if self.settings.is_ranking and not self.settings.pooled_ranking:
            found.append(
                "This folder's fits train on single pairs, whose noise slows ranking at large n. "
                "A new folder pools them."
            )
        return tuple(found)

    def figure(self) -> Figure:
        """The excess risk on log-log axes: against n, or in a sweep over W, against the size."""
        return self._figure()


def _point(runs: list[Run]) -> SweepPoint:
    first, risk = runs[0], geometric_mean(run.excess_risk for run in runs)
    parameters = round(geometric_mean(run.parameters for run in runs))  # A tuned k differs by seed.
    return SweepPoint(
        first.n, first.W, first.depth, first.width, parameters, risk, first.oracle_risk
    )


class Validation(Fits):
    """Whether the predicted rate showed up in training.

    >>> tiny = {"sizes": [32, 64], "seeds": 2, "depth": 2, "width": 9}
    >>> result = ratecalc.validate(r=2, d=1, **tiny, jobs=1, out="runs", progress=False)
    >>> low, high = result.interval
    >>> low < result.slope < high
    True
    """

    @property
    def predicted(self) -> float:
        return float(self.prediction.power)

    @property
    def slope(self) -> float:
        return self._slope.estimate

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the slope."""
        return self._slope.interval

    @property
    def verdict(self) -> Verdict:
        return judge(self._slope, self.predicted)

    @property
    def excludes_prediction(self) -> bool:
        """A `confirmed` slope is near the prediction, and may still be told apart from it."""
        return bool(excludes_prediction(self.interval, self.predicted))

    @property
    def seeds_to_settle(self) -> int | None:
        """About how many seeds a verdict needs, or None if that is more than a sweep may have."""
        return seeds_to_settle(self._slope, self.predicted)

    @property
    def consistent_with_bound(self) -> bool | None:
        """Whether the risk falls at least as fast as predicted, within the tolerance, if known."""
        if self.interval[1] <= self.predicted + TOLERANCE or self.verdict == "faster":
            return True
        return False if self.verdict == "slower" else None

    @property
    def diagnosis(self) -> Diagnosis | None:
        """Why the networks were slower, if they were."""
        return diagnose(self) if self.verdict == "slower" and not self.settings.classical else None

    @property
    def constants(self) -> MeasuredConstants:
        """What `optimal` and `samples` take from this run."""
        return measured_constants(self, self.size_constant, self.runs)

    @property
    def oracle_slope(self) -> float | None:
        risks = [point.oracle_risk for point in self.curve if point.oracle_risk]
        return log_log_slope(self.settings.sizes, risks) if risks else None

    @property
    def is_far_from_oracle(self) -> bool:
        return self._worst_ratio > _FAR_FROM_ORACLE

    @property
    def bound_slope(self) -> float:
        """The slope of Theorem 3's bound over these sizes, with its log factor."""
        sizes = self.settings.sizes
        per_log = log_log_slope(sizes, [math.log(n) for n in sizes])
        return self.predicted + float(self.prediction.log_power) * per_log

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to trust the verdict less."""
        found = []
        spread = self.settings.sizes[-1] / self.settings.sizes[0]
        if spread < _SHORTEST_RANGE:
            found.append(
                f"The sizes span a factor of {spread:.3g}; below {_SHORTEST_RANGE}, "
                "a slope says little about a rate."
            )
        if self.is_far_from_oracle:
            found.append(
                f"The risk reaches {self._worst_ratio:.0f} times the oracle's, so this target "
                "could be learned much better: the slope may reflect only the size schedule or "
                "the optimiser."
            )
        is_matched = self.settings.target_r == self.settings.r
        if (
            is_matched
            and self.oracle_slope
            and abs(self.oracle_slope - self.predicted) > _ORACLE_DRIFT
        ):
            found.append(
                f"Even the oracle has slope {self.oracle_slope:.3f} here, "
                "so this target and these sizes can't show the limiting rate."
            )
        return *found, *super().warnings

    @cached_property
    def _slope(self) -> Slope:
        risks = {(run.seed, run.n): run.excess_risk for run in self.runs}
        sizes, seeds = self.settings.sizes, range(self.settings.seeds)
        return fit_slope(sizes, [[risks[seed, n] for n in sizes] for seed in seeds])

    @property
    def _worst_ratio(self) -> float:
        return max(point.oracle_ratio or 0 for point in self.curve)


class SizeCurve(Fits):
    """Excess risk against the size of the network, which theory says is U-shaped."""

    @property
    def prescribed(self) -> SweepPoint:
        schedule = SizeSchedule(self.settings, float(self.prediction.size_power))
        W = schedule.budget(self.calibration.W if self.calibration else 0, self.settings.sizes[0])
        return next(point for point in self.curve if point.W == W)

    @property
    def constants(self) -> MeasuredConstants:
        raise InputError("`run` has one sample size, and a forecast needs several")

    @property
    def best(self) -> SweepPoint:
        """The size with the least excess risk, which only a known target can reveal."""
        return min(self.curve, key=lambda point: point.excess_risk)

    @property
    def warnings(self) -> tuple[str, ...]:
        if self.best in (self.curve[0], self.curve[-1]):
            return *super().warnings, "The least risk is at an end of the range, so no U shows."
        return super().warnings


@dataclass(frozen=True)
class Study(Result):
    sweeps: Mapping[str, Validation] = field(repr=False)
    """Each sweep, by the name of its folder."""
    folder: Path = field(compare=False)

    @property
    def warnings(self) -> tuple[str, ...]:
        """Each warning once, after the names of its sweeps unless every sweep has it."""
        names: dict[str, list[str]] = {}
        for name, sweep in self.sweeps.items():
            for warning in sweep.warnings:
                names.setdefault(warning, []).append(name)
        return tuple(
            warning if len(about) == len(self.sweeps) else f"{', '.join(about)}: {warning}"
            for warning, about in names.items()
        )

    @property
    def constants(self) -> MeasuredConstants:
        first = self.folder / next(iter(self.sweeps))
        raise InputError(f"`run` holds several sweeps; name one of them, such as {first}")

    def figure(self) -> Figure:
        return self._figure()


class Grid(Study):
    """One sweep for each r, d and beta."""


class Controls(Study):
    """The prescribed sweep, four that should fail in known ways, and a classical estimator."""

    @property
    def as_expected(self) -> dict[str, bool]:
        sweeps = self.sweeps
        return {
            "prescribed": sweeps["prescribed"].verdict == "confirmed",
            **{
                name: sweeps[name].verdict == "slower"
                for name in ("frozen", "oversized", "rougher")
            },
            "smoother": sweeps["smoother"].is_far_from_oracle,
        }


KINDS: dict[str, type[Study]] = {"grid": Grid, "controls": Controls}


def study_of(kind: str, parts: Mapping[str, Fits], folder: Path) -> Study:
    sweeps = {name: part for name, part in parts.items() if isinstance(part, Validation)}
    if len(sweeps) < len(parts) or (kind == "controls" and tuple(sweeps) != CONTROLS):
        raise InputError(f"{folder} does not hold the sweeps of its {kind}")
    return KINDS[kind](sweeps, folder)
