"""The unit of work: a few seeds at one sample size and budget, trained and scored."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from ratecalc.networks.architectures import Twins
from ratecalc.networks.device import isolated
from ratecalc.networks.losses import pairwise_squared_loss
from ratecalc.networks.training.hinges import (
    BOUNDARY_HINGES,
    HINGES,
    UNPOOLED_RANKING,
    SmoothedHinge,
)
from ratecalc.networks.training.loop import steps_and_batch, train
from ratecalc.networks.training.objectives import OBJECTIVES, Objective
from ratecalc.networks.training.samples import LabelledSample
from ratecalc.sweeps.streams import Purpose, stream
from ratecalc.theory.design import Design

from .records import CalibrationTrial, Fit, Run, Settings
from .schedule import BLOCK_SIZE, HELD_OUT_BLOCKS, design_of
from .targets import (
    BoundaryTarget,
    CosineTarget,
    OwnTarget,
    RegressionTarget,
    noise_of_sample,
    noiseless_sample,
    noisy_sample,
)
from .user_functions import Function, formula_function

# Rounding depends on a network's place in the stack, and training amplifies it. So a seed is
# always trained in the same full group, and its result is the same whatever else was asked for.
SEEDS_PER_TASK = 4
_TEST_POINTS = 2**15
_STEP_OVERHEAD = 200_000  # A step's fixed cost, in products of a weight and a point.
_TO_SAVE_MEMORY = "use fewer processes, smaller `sizes` or smaller networks; finished fits are kept"


def target_of(settings: Settings, function: Function | None = None) -> RegressionTarget:
    if settings.beta:
        boundary = target_of(replace(settings, beta=None), function)
        return BoundaryTarget(boundary, Fraction(settings.beta), settings.B)
    if settings.target:
        return OwnTarget(function or formula_function(settings.target), settings.d, settings.B)
    return _cosine_target(float(settings.target_r), settings.d, settings.B, settings.seed)


@lru_cache(maxsize=1)  # A sweep's tasks share it, and the values that it remembers.
def _cosine_target(r: float, d: int, B: float, seed: int) -> CosineTarget:
    return CosineTarget(r, d, B, stream(seed, Purpose.TARGET))


@dataclass(frozen=True)
class Task:
    settings: Settings
    n: int
    W: int
    first_seed: int
    function: Function | None = None
    device: str = "cpu"

    @property
    def seeds(self) -> range:
        return range(self.first_seed, self.first_seed + SEEDS_PER_TASK)

    @property
    def objective(self) -> Objective:
        settings = self.settings
        if settings.is_ranking and not settings.pooled_ranking:
            return UNPOOLED_RANKING[settings.architecture]
        hinges = BOUNDARY_HINGES if settings.beta else HINGES
        return (hinges if settings.loss == "hinge" else OBJECTIVES)[settings.architecture]

    @property
    def design(self) -> Design:
        return design_of(self.settings, self.W)

    @property
    def cost(self) -> int:
        """Roughly proportional to the time it takes."""
        steps, batch = steps_and_batch(self.n, self.settings.best_W)
        return steps * (_STEP_OVERHEAD + batch * self.W)

    def stream(self, purpose: Purpose, *indices: int) -> np.random.Generator:
        return stream(self.settings.seed, purpose, *indices)


@isolated(_TO_SAVE_MEMORY)
def sweep_runs(task: Task) -> list[Run]:
    target = target_of(task.settings, task.function)
    fits = _fits(task, target, Purpose.TRAINING, Purpose.SWEEP_START)
    return [
        Run(
            **fields,
            training_loss=task.objective.risk(network, sample),
            excess_risk=excess_risk(task, target, network, fields["seed"]),
            oracle_risk=target.oracle_risk(task.n) if task.settings.loss == "squared" else None,
            target_loss=_target_loss(task, target, sample, fields["seed"]),
            held_out_loss=_held_out_loss(task, target, network, fields["seed"]),
        )
        for network, sample, fields in fits
        if fields["seed"] < task.settings.seeds
    ]


def excess_risk(task: Task, target: RegressionTarget, network: Twins, seed: int) -> float:
    """The risk above the best rule's. For the squared loss, that is the loss without noise."""
    if isinstance(task.objective, SmoothedHinge):
        points, weights = target.weighted_points(_TEST_POINTS, task.stream(Purpose.TEST, seed))
        test = LabelledSample(points, target(points))
        return task.objective.excess_risk(network, test, target.noise_reach, weights)
    return task.objective.risk(network, _test_sample(task, target, seed))


def _test_sample(task: Task, target: RegressionTarget, seed: int) -> LabelledSample:
    return noiseless_sample(target, _TEST_POINTS, task.stream(Purpose.TEST, seed))


def _held_out_loss(task: Task, target: RegressionTarget, network: Twins, seed: int) -> float | None:
    if not task.settings.best_W:
        return None
    held_out = noisy_sample(target, _TEST_POINTS, task.stream(Purpose.HELD_OUT, seed))
    return task.objective.risk(network, held_out)


def _target_loss(task: Task, target: RegressionTarget, sample: LabelledSample, seed: int) -> float:
    noise = noise_of_sample(target, task.n, task.stream(Purpose.TRAINING, seed))
    if isinstance(task.objective, SmoothedHinge):
        return task.objective.bayes_loss(sample.labels, sample.labels - noise)
    return OBJECTIVES[task.settings.architecture].risk_of_zero(noise)


@isolated(_TO_SAVE_MEMORY)
def classical_runs(task: Task) -> list[Run]:
    """Nearest neighbours, on the samples and test points that the networks get."""
    from .neighbours import neighbour_scores, tuned_neighbours

    target, eta, runs = target_of(task.settings, task.function), task.settings.eta, []
    for seed in task.seeds[: task.settings.seeds - task.first_seed]:
        sample = noisy_sample(target, task.n, task.stream(Purpose.TRAINING, seed))
        test = _test_sample(task, target, seed)
        k = tuned_neighbours(sample)
        seen = LabelledSample(sample.points[:_TEST_POINTS], sample.labels[:_TEST_POINTS])
        training_loss, risk = (
            float(pairwise_squared_loss(neighbour_scores(sample, k, points), labels.double(), eta))
            for points, labels in (seen, test)
        )
        fit = Fit(task.n, seed, W=0, depth=0, width=0, parameters=task.n // k, diverged=False)
        oracle = target.oracle_risk(task.n)
        runs.append(
            Run(**asdict(fit), training_loss=training_loss, excess_risk=risk, oracle_risk=oracle)
        )
    return runs


@isolated(_TO_SAVE_MEMORY)
def calibration_trials(task: Task) -> list[CalibrationTrial]:
    target = target_of(task.settings, task.function)
    trials = []
    for network, _, fields in _fits(task, target, Purpose.CALIBRATION, Purpose.CALIBRATION_START):
        held_out = task.stream(Purpose.HELD_OUT, fields["seed"])
        blocks = [noisy_sample(target, BLOCK_SIZE, held_out) for _ in range(HELD_OUT_BLOCKS)]
        losses = tuple(task.objective.risk(network, block) for block in blocks)
        trials.append(CalibrationTrial(**fields, held_out_losses=losses))
    return trials


def _fits(
    task: Task, target: RegressionTarget, data: Purpose, start: Purpose
) -> Iterator[tuple[Twins, LabelledSample, dict[str, Any]]]:
    """Each seed's network, its training sample, and the fields of a `Fit`."""
    design = task.design
    samples = [noisy_sample(target, task.n, task.stream(data, seed)) for seed in task.seeds]
    starts = [task.stream(start, seed, task.n, task.W) for seed in task.seeds]
    networks = train(
        task.objective,
        samples,
        starts,
        depth=design.depth,
        width=design.width,
        eta=task.settings.eta,
        device=task.device,
        to_minimum=task.settings.best_W,
    )
    for seed, network, sample in zip(task.seeds, networks, samples, strict=True):
        diverged = not all(weights.isfinite().all() for weights in network.parameters())
        if diverged:  # It stays in the results, as the network that predicts 0.
            for weights in network.parameters():
                weights.zero_()
        yield network, sample, {"n": task.n, "seed": seed, **asdict(design), "diverged": diverged}
