"""What a sweep is asked, and what it finds. A run folder stores these fields by name."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from ratecalc.networks.prediction import Prediction, predict_boundary_rate, predict_rate

ARCHITECTURES = ("difference", "general", "symmetric")
LOSSES = ("squared", "hinge")


@dataclass(frozen=True)
class Settings:
    """Everything that decides a sweep's numbers."""

    r: Fraction
    d: int
    B: float
    target_r: Fraction
    architecture: str
    freeze_size: bool
    seed: int
    seeds: int
    sizes: tuple[int, ...]
    # Older folders lack the fields below.
    W: str | None = None
    """The user's formula in n for the budget."""
    depth: int | None = None
    width: int | None = None
    target: str | None = None
    """The user's formula, or the name of their Python callable."""
    target_fingerprint: str | None = None
    """A hash of a callable target's values."""
    at_n: bool = False
    """Whether W varies, at the one size in `sizes`."""
    oversize: bool = False
    classical: bool = False
    loss: str = "squared"
    best_W: bool = False
    """Whether each size searches for its best W, with networks trained to the minimum."""
    beta: str | None = None
    """The variance exponent, as a fraction, of classes on either side of the target's graph."""
    pooled_ranking: bool = False
    """Whether ranking trains on cells of points. It does, unless its folder was begun without."""

    @property
    def is_ranking(self) -> bool:
        return self.loss == "hinge" and self.architecture != "symmetric" and not self.beta

    @property
    def inputs(self) -> int:
        """The number of inputs of the primitive network."""
        coordinates = self.d + 1 if self.beta else self.d
        return coordinates if self.architecture == "difference" else 2 * coordinates

    def predict(self) -> Prediction:
        if self.beta:
            return predict_boundary_rate(self.r, self.d, Fraction(self.beta))
        return predict_rate(self.r, self.d, self.loss, self.architecture)

    @property
    def eta(self) -> float:
        """The clip: 2B for the squared loss (Lemma 3), and 1 for a hinge."""
        return 2 * self.B if self.loss == "squared" else 1


@dataclass(frozen=True)
class TargetFacts:
    deviation: float
    noise_deviation: float
    holder_bound: float | None


@dataclass(frozen=True)
class Fit:
    """One trained network. `seed` counts from 0 within the sweep, and `W` is the budget."""

    n: int
    seed: int
    W: int
    depth: int
    width: int
    parameters: int
    diverged: bool


@dataclass(frozen=True)
class Run(Fit):
    """A fit of the sweep, scored against the target."""

    training_loss: float
    excess_risk: float
    oracle_risk: float | None
    target_loss: float | None = None
    """The training loss that the true rule has on the same sample."""
    held_out_loss: float | None = None
    """On fresh noisy data. Only a search for the best W has it."""


@dataclass(frozen=True)
class CalibrationTrial(Fit):
    """A fit of the calibration, scored on blocks of held-out noisy data."""

    held_out_losses: tuple[float, ...]


@dataclass(frozen=True)
class BudgetCandidate:
    """A budget's held-out loss above the best one's, and how much of that could be chance."""

    W: int
    loss_above_best: float
    margin: float


@dataclass(frozen=True)
class Calibration:
    """The budget W chosen at sample size n."""

    n: int
    W: int
    candidates: tuple[BudgetCandidate, ...]
