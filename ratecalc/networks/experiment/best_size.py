"""The result of `validate` with `best_W`: whether the best size grows as Theorem 3 prescribes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, geometric_mean

from ratecalc.curves.best_value import BestAtSize, BestValues, best_values
from ratecalc.curves.slope import Slope, Verdict, fit_slope
from ratecalc.curves.two_terms import TwoTerms, fit_two_terms
from ratecalc.errors import InputError
from ratecalc.theory.measured import MeasuredConstants

from .forecast import measured_constants
from .records import Run
from .results import Fits, SweepPoint

_LEAST_FREEDOM = 0.5
_FEWEST_FOR_LAW = 5


@dataclass(frozen=True)
class RiskValley:
    """The networks at one sample size."""

    found: BestAtSize
    chosen: SweepPoint
    """The network with the least held-out loss."""
    largest: SweepPoint
    freedom: float
    """The chosen network's degrees of freedom, for each of its parameters."""


class BestSize(Fits):
    """A network's size is its count of parameters, and the best has the least held-out loss."""

    @cached_property
    def best(self) -> BestValues:
        return best_values((r.n, r.parameters, r.seed, r.held_out_loss or 0) for r in self.runs)

    @property
    def predicted(self) -> float:
        """The prescribed power of n in W."""
        return float(self.prediction.size_power)

    @property
    def slope(self) -> float | None:
        """The measured power of n in the best W. None if too few sizes show a minimum."""
        return self.best.exponent.value if self.best.exponent else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.best.exponent.interval if self.best.exponent else None

    @property
    def verdict(self) -> Verdict:
        """`faster` and `slower` say how the best W grows."""
        return self.best.verdict(self.predicted)

    @property
    def excludes_prediction(self) -> bool | None:
        return self.best.excludes(self.predicted)

    @cached_property
    def valleys(self) -> tuple[RiskValley, ...]:
        valleys = []
        for found in self.best.by_size:
            points = [point for point in self.curve if point.n == found.n]
            chosen = points[found.errors.index(min(found.errors))]
            valleys.append(RiskValley(found, chosen, points[-1], self._freedom(chosen)))
        return tuple(valleys)

    @property
    def risk_slope(self) -> Slope:
        """Of the chosen networks, on test points apart from the held-out ones."""
        risks = [[run.excess_risk for run in self._runs_at(v.chosen)] for v in self.valleys]
        return fit_slope(self.settings.sizes, [*zip(*risks, strict=True)])

    @cached_property
    def law(self) -> TwoTerms | None:
        """a W/n + b W^(-s), at the s = 2r/d for which its terms balance as predicted."""
        return self._law(float(-self.prediction.power / self.prediction.size_power))

    @cached_property
    def free_law(self) -> TwoTerms | None:
        """The same with s fitted."""
        return self._law(None)

    @property
    def size_constant(self) -> float | None:
        inner = [size for size in self.best.by_size if size.minimum == "bracketed"]
        constants = [size.best.value / size.n**self.predicted for size in inner]
        return geometric_mean(constants) if self.best.exponent else None

    @property
    def constants(self) -> MeasuredConstants:
        """What `optimal` and `samples` take from this run."""
        if self.size_constant is None:
            raise InputError(f"`run` found no best W, since {self.best.why_no_exponent}")
        # A budget holds somewhat fewer parameters than it allows.
        slack = geometric_mean(point.W / point.parameters for point in self.curve)
        chosen = [run for valley in self.valleys for run in self._runs_at(valley.chosen)]
        return measured_constants(self, self.size_constant * slack, chosen)

    @property
    def warnings(self) -> tuple[str, ...]:
        early = [str(v.chosen.n) for v in self.valleys if v.freedom < _LEAST_FREEDOM]
        stopped = (
            f"At n = {', '.join(early)} the best network used under {_LEAST_FREEDOM} degrees of "
            "freedom a parameter, so training may have stopped short of the minimum."
        )
        return *([stopped] if early else []), *super().warnings

    def _runs_at(self, point: SweepPoint) -> list[Run]:
        return [run for run in self.runs if (run.n, run.W) == (point.n, point.W)]

    def _freedom(self, point: SweepPoint) -> float:
        """Least squares in k dimensions has a risk 2 k sigma^2/n above its training loss.

        Pairs double that. Early stopping takes in less noise, as a smaller network would.
        """
        optimism = fmean(
            run.excess_risk - run.training_loss + (run.target_loss or 0)
            for run in self._runs_at(point)
        )
        return point.n * optimism / (4 * self.target.noise_deviation**2 * point.parameters)

    def _law(self, s: float | None) -> TwoTerms | None:
        if len(self.curve) < _FEWEST_FOR_LAW:
            return None
        rows = [(run.parameters, run.n, run.excess_risk, run.seed) for run in self.runs]
        return fit_two_terms(*zip(*rows, strict=True), s=s)
