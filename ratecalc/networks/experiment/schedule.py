"""How the budget W grows with n, the calibration of its constant, and the search for the best W."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log

import numpy as np

from ratecalc.curves.best_value import best_values
from ratecalc.errors import InputError
from ratecalc.theory.design import Design, count_parameters, design_for

from .records import BudgetCandidate, Calibration, CalibrationTrial, Run, Settings
from .user_functions import Function, budget_at

WIDEST = 256  # Training pads every layer to a square, and diagonalises it.
_LARGEST_CALIBRATION_N = 4096
_LARGEST_W = 100_000
_CANDIDATES = tuple(32 * 2**doublings for doublings in range(7))
_LIMITS = f"the limit of {_LARGEST_W} parameters, or {WIDEST} units a layer"
_FACTORS_ABOUT_PRESCRIBED = tuple(2.0**doublings for doublings in range(-4, 5))
_LEAST_RUNG_RATIO = 1.2
_NEAR_RUNGS = -3, -1, 1, 2  # Smaller networks cost less.
_FAR_RUNGS = {"flat_below": [-5], "flat_above": [4]}
TRIALS_PER_CANDIDATE = 8
HELD_OUT_BLOCKS, BLOCK_SIZE = 8, 2048


def design_of(settings: Settings, W: int) -> Design:
    """The network for a budget, with the user's depth and width where they are given."""
    inputs, depth, width = settings.inputs, settings.depth, settings.width
    if depth and width:
        return Design(W, depth, width, count_parameters(inputs, depth, width))
    if depth:
        return design_for(max(W, 2), inputs, depth_constant=(depth - 0.5) / log(max(W, 2)))
    return design_for(W, inputs)


@dataclass(frozen=True)
class SizeSchedule:
    """W = c n^power, unless the settings give a size. c is the budget at `calibration_n`."""

    settings: Settings
    power: float
    function: Function | None = field(default=None, compare=False)
    """The user's target, where it is a Python callable and so has no place in the settings."""

    def __post_init__(self) -> None:
        if self.is_calibrated and not self.candidates:
            raise InputError(
                f"`sizes` spans too wide a range for this r and d: "
                f"W grows as n^{self._growth:.2f}, and would pass {_LIMITS}"
            )
        for n in () if self.is_calibrated or self.settings.best_W else self.settings.sizes:
            if not self._is_allowed(self.budget(0, n)):
                option = "`depth` with `width`" if self.settings.width else f"`W` at n = {n}"
                raise InputError(f"{option} passes {_LIMITS}")

    @property
    def is_calibrated(self) -> bool:
        settings = self.settings
        return not (settings.W or settings.width or settings.classical or settings.best_W)

    @property
    def calibration_n(self) -> int:
        return min(self.settings.sizes[0], _LARGEST_CALIBRATION_N)

    @property
    def candidates(self) -> list[int]:
        allowed = [
            W
            for W in _CANDIDATES
            if max(256, self.calibration_n / 2) >= W
            and self._is_allowed(self.budget(W, self.settings.sizes[-1]))
        ]
        # Noisy classes can hide that a network no wider than its d + 1 coordinates is too narrow.
        narrowest = self.settings.d + 2 if self.settings.beta else 1
        wide = [W for W in allowed if design_of(self.settings, W).width >= narrowest]
        return wide or allowed[-1:]

    @property
    def anchors(self) -> tuple[object, ...]:
        """What the networks depend on in the list of sizes. Sweeps that share it can share fits."""
        settings = self.settings
        calibration = (self.calibration_n, self.candidates) if self.is_calibrated else None
        return calibration, settings.sizes[0] if settings.freeze_size or settings.at_n else None

    def budget(self, calibrated_W: int, n: int) -> int:
        settings = self.settings
        sized_for = settings.sizes[0] if settings.freeze_size else n
        if settings.classical:
            return 0
        if settings.depth and settings.width:
            return count_parameters(settings.inputs, settings.depth, settings.width)
        if settings.W:
            return budget_at(settings.W, sized_for)
        return max(1, round(calibrated_W * (sized_for / self.calibration_n) ** self._growth))

    def points(self, calibrated_W: int) -> list[tuple[int, int]]:
        """Each (n, W) that the sweep trains at."""
        if not self.settings.at_n:
            return [(n, self.budget(calibrated_W, n)) for n in self.settings.sizes]
        (n,) = self.settings.sizes
        prescribed = self.budget(calibrated_W, n)
        budgets = [max(1, round(factor * prescribed)) for factor in _FACTORS_ABOUT_PRESCRIBED]
        by_size = {design_of(self.settings, W).parameters: W for W in [*budgets, prescribed]}
        return sorted((n, W) for W in by_size.values() if self._is_allowed(W))

    def budgets_to_try(self, n: int, runs: Sequence[Run]) -> list[int]:
        """The untried budgets near the one whose `runs` at n have the least held-out loss.

        The search starts at W = 4 sqrt(n) whatever r is, so its fits owe nothing to the claim.
        """
        rungs, tried = self._rungs(n), {run.W for run in runs}

        def untried(centre: float, steps: Sequence[int]) -> list[int]:
            place = rungs.index(min(rungs, key=lambda W: abs(log(W / centre))))
            near = {rungs[min(max(place + step, 0), len(rungs) - 1)] for step in steps}
            return sorted(near - tried)

        if not runs:
            return untried(4 * n**0.5, [-1, 0, 1])
        (found,) = best_values((n, run.W, run.seed, run.held_out_loss or 0) for run in runs).by_size
        best = found.values[found.errors.index(min(found.errors))]
        return untried(best, _NEAR_RUNGS) or untried(best, _FAR_RUNGS.get(found.minimum, []))

    def _rungs(self, n: int) -> list[int]:
        """Budgets in steps of sqrt(2) up to 2n, less those whose network is hardly larger."""
        rungs: list[Design] = []
        for half_doublings in range(8, (4 * n * n).bit_length()):
            design = design_of(self.settings, round(2 ** (half_doublings / 2)))
            is_larger = not rungs or design.parameters >= _LEAST_RUNG_RATIO * rungs[-1].parameters
            if is_larger and self._is_allowed(design.W):
                rungs.append(design)
        return [design.W for design in rungs]

    @property
    def _growth(self) -> float:
        return 1 if self.settings.oversize else self.power

    def _is_allowed(self, W: int) -> bool:
        return W <= _LARGEST_W and design_of(self.settings, max(W, 1)).width <= WIDEST


def points_to_tell_by(settings: Settings) -> int | None:
    """With `beta` the classes are so noisy that n points can't tell any budget from the best."""
    return TRIALS_PER_CANDIDATE * HELD_OUT_BLOCKS * BLOCK_SIZE if settings.beta else None


def calibrate(trials: Sequence[CalibrationTrial], points: int | None = None) -> Calibration:
    """The smallest budget that held-out `points`, by default n, could not tell from the best.

    It sees held-out noisy data, and neither the target nor the prediction.
    The held-out loss is nearly flat around its minimum, so the minimiser itself is mostly noise.
    "Could not tell" means within two standard errors of the paired difference in loss.
    """
    n, budgets = trials[0].n, sorted({trial.W for trial in trials})
    in_order = sorted(trials, key=lambda trial: trial.seed)
    losses = np.array([[t.held_out_losses for t in in_order if t.W == W] for W in budgets])
    differences = losses - losses[losses.mean((1, 2)).argmin()]  # [budget, seed, block]
    standard_errors = np.sqrt(differences.var(2, ddof=1).mean(1) * BLOCK_SIZE / (points or n))
    candidates = tuple(
        BudgetCandidate(W, float(difference.mean()), 2 * float(error))
        for W, difference, error in zip(budgets, differences, standard_errors, strict=True)
    )
    return Calibration(
        n, next(c.W for c in candidates if c.loss_above_best <= c.margin), candidates
    )
