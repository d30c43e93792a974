"""For each architecture, how a batch of points becomes a pairwise loss."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor

from ratecalc.networks.architectures import DifferenceNetwork, PairwiseNetwork, Twins
from ratecalc.networks.losses import pairwise_squared_loss

from .samples import LabelledSample, cuts_for, pooled

_PARTNERS = 4
_POINTS_AT_ONCE = 2**15


class Objective(ABC):
    """Batches are [network, coordinate, point], and outputs and labels [network, point]."""

    network: type[Twins]
    scales_labels = True
    """Whether predictions are in the labels' units, so that training may standardise both."""
    sharpening = 1.0
    """The factor on the trained network's output."""

    def encoded(self, labels: Tensor) -> Tensor:
        """The labels as `gradient` reads them."""
        return labels

    def pooled(self, table: Tensor, parameters: int, batch: int) -> Tensor:
        """A table [coordinate or label, point] with cells for points, if they would hold enough.

        Labels are averaged, which suits a gradient that is linear in each.
        """
        cuts = cuts_for(table.shape[1], len(table) - 1, parameters, batch)
        return pooled(table, cuts) if cuts else table

    def inputs(self, points: Tensor) -> Tensor:
        """What the primitive network reads: points, or each with its neighbour in both orders."""
        if self.network.points_per_copy == 1:
            return points
        partners = points.roll(1, -1)
        return torch.cat([torch.cat([points, partners], 1), torch.cat([partners, points], 1)], 2)

    @abstractmethod
    def gradient(self, outputs: Tensor, labels: Tensor, eta: Tensor) -> Tensor:
        """The gradient of the batch's loss in the primitive network's outputs."""

    @abstractmethod
    def risk(self, network: Twins, sample: LabelledSample) -> float:
        """The mean loss of the clipped network over pairs from the sample."""


class AllPairs(Objective):
    """g(x) - g(x') on every pair of a batch, as twice the variance of the residual.

    That is the clipped loss as long as g spans less than eta. The risk always applies the clip.
    """

    network = DifferenceNetwork

    def gradient(self, outputs: Tensor, labels: Tensor, eta: Tensor) -> Tensor:
        residuals = outputs - labels
        return residuals.sub_(residuals.mean(1, keepdim=True)).mul_(4 / (labels.shape[1] - 1))

    def risk(self, network: Twins, sample: LabelledSample) -> float:
        scores = torch.cat([*map(network.primitive, sample.points.split(_POINTS_AT_ONCE))])
        return float(pairwise_squared_loss(scores.double(), sample.labels.double(), network.eta))

    def risk_of_zero(self, labels: Tensor) -> float:
        """The risk of predicting 0, over the same pairs as `risk`."""
        return 2 * float(labels.double().var())


class SampledPairs(Objective):
    """clip(f(x, x') - f(x', x)) on each point and its neighbour in a shuffled batch."""

    network = PairwiseNetwork

    def gradient(self, outputs: Tensor, labels: Tensor, eta: Tensor) -> Tensor:
        forwards, backwards = outputs.chunk(2, 1)
        predictions = forwards - backwards
        errors = (predictions - (labels - labels.roll(1, -1))) * (predictions.abs() < eta)
        return torch.cat([errors, -errors], 1).mul_(2 / labels.shape[1])

    def risk(self, network: Twins, sample: LabelledSample) -> float:
        points, labels = sample

        def errors(shift: int) -> Tensor:
            return on_shifted_pairs(network, points, shift) - (labels - labels.roll(shift))

        return mean_over_shifts(lambda shift: errors(shift).double().square())

    def risk_of_zero(self, labels: Tensor) -> float:
        errors = [labels - labels.roll(shift) for shift in range(1, _PARTNERS + 1)]
        return float(torch.cat(errors).double().square().mean())


def mean_over_shifts(losses: Callable[[int], Tensor]) -> float:
    """The mean loss of each point with those 1, 2, ... places before it."""
    return sum(float(losses(k).double().mean()) for k in range(1, _PARTNERS + 1)) / _PARTNERS


def on_shifted_pairs(network: Twins, points: Tensor, shift: int) -> Tensor:
    chunks = points.split(_POINTS_AT_ONCE), points.roll(shift, 0).split(_POINTS_AT_ONCE)
    return torch.cat([*map(network, *chunks)])


OBJECTIVES: dict[str, AllPairs | SampledPairs] = {
    "difference": AllPairs(),
    "general": SampledPairs(),
}
