"""The hinge losses of ranking and of metric learning, on sampled pairs.

Both are max(0, 1 - s t), for a pair's sign s and a score t in [-1, 1]. In ranking, s is the sign of
y - y' and t the network. In metric learning, a point's class is the sign of its label, s is 1
within a class, and t is 1 minus the network's distance.

The hinge's minimiser is a step function, and descending it directly stalls. So training descends
the smooth log(1 + exp(-s t)), whose minimiser has the Bayes rule's sign, and then sharpens the
network until the clip makes it a step. That ends at a lower hinge loss on the training sample.
"""

from __future__ import annotations

from abc import abstractmethod

import torch
from torch import Tensor

from ratecalc.networks.architectures import (
    DifferenceNetwork,
    PairwiseNetwork,
    SiameseNetwork,
    SymmetricNetwork,
    Twins,
)

from .objectives import Objective, mean_over_shifts, on_shifted_pairs
from .samples import LabelledSample, cuts_for, pooled_with_labels

_PARTNERS_IN_A_BATCH = 8
_MOST_LABELS_IN_A_CELL = 32  # A step compares each of them.


class SmoothedHinge(Objective):
    """The target g is given only to the methods that score a finished fit."""

    scales_labels = False
    sharpening = 1000.0

    @abstractmethod
    def signs(self, labels: Tensor, partners: Tensor) -> Tensor:
        """s, from a pair's labels."""

    @abstractmethod
    def mean_signs(self, g: Tensor, partners: Tensor, reach: float) -> Tensor:
        """E[s | x, x'], for noise uniform on [-reach, reach]. The Bayes rule is its sign."""

    def scores(self, network: Twins, points: Tensor, shift: int) -> Tensor:
        return on_shifted_pairs(network, points, shift)

    def risk(self, network: Twins, sample: LabelledSample) -> float:
        points, labels = sample
        return mean_over_shifts(
            lambda k: 1 - self.signs(labels, labels.roll(k)) * self.scores(network, points, k)
        )

    def excess_risk(
        self, network: Twins, noiseless: LabelledSample, reach: float, weights: Tensor | None = None
    ) -> float:
        """On [-1, 1] the loss is linear, so the noise can be averaged out exactly."""
        points, g = noiseless

        def excess(shift: int) -> Tensor:
            means = self.mean_signs(g, g.roll(shift), reach)
            if weights is not None:
                means *= weights * weights.roll(shift)
            return means.abs() - means * self.scores(network, points, shift)

        return mean_over_shifts(excess)

    def bayes_loss(self, labels: Tensor, g: Tensor) -> float:
        """The Bayes rule predicts the sign that a pair would have without noise."""
        return mean_over_shifts(
            lambda k: 1 - self.signs(labels, labels.roll(k)) * self.signs(g, g.roll(k))
        )


class RankingHinge(SmoothedHinge):
    """One pair's sign is so noisy that a batch of pairs hides the excess risk of a large sample.

    So a batch holds cells of points. A cell keeps its labels, since a sign is not linear in them.
    """

    def __init__(self, pools: bool = True) -> None:
        self._pools = pools

    def pooled(self, table: Tensor, parameters: int, batch: int) -> Tensor:
        n = table.shape[1]
        cuts = cuts_for(n, len(table) - 1, parameters, max(batch, n // _MOST_LABELS_IN_A_CELL))
        return pooled_with_labels(table, cuts) if cuts and self._pools else table

    def signs(self, labels: Tensor, partners: Tensor) -> Tensor:
        return (labels - partners).sign_()

    def mean_signs(self, g: Tensor, partners: Tensor, reach: float) -> Tensor:
        gap = (g - partners) / (2 * reach)  # The difference of two noises is triangular.
        return gap.sign() * (1 - (1 - gap.abs().clamp(max=1)).square())

    def _signs_in_batch(self, labels: Tensor, shift: int) -> Tensor:
        """Labels are [network, point], or [network, label, cell] for the mean sign of two cells."""
        signs = self.signs(labels, labels.roll(shift, -1))
        return signs.mean(1) if labels.ndim == 3 else signs


class DifferenceRanking(RankingHinge):
    """Pairs each point with several neighbours in a shuffled batch, reusing their outputs."""

    network = DifferenceNetwork

    def gradient(self, outputs: Tensor, labels: Tensor, eta: Tensor) -> Tensor:
        gradient = torch.zeros_like(outputs)
        for shift in range(1, _PARTNERS_IN_A_BATCH + 1):
            signs = self._signs_in_batch(labels, shift)
            pulls = _pulls(signs, outputs - outputs.roll(shift, 1))
            gradient += pulls.roll(-shift, 1) - pulls
        return gradient.div_(_PARTNERS_IN_A_BATCH * labels.shape[-1])


class GeneralRanking(RankingHinge):
    """Pairs each point with its neighbour in a shuffled batch."""

    network = PairwiseNetwork

    def gradient(self, outputs: Tensor, labels: Tensor, eta: Tensor) -> Tensor:
        forwards, backwards = outputs.chunk(2, 1)
        pulls = _pulls(self._signs_in_batch(labels, 1), forwards - backwards)
        return torch.cat([-pulls, pulls], 1).div_(labels.shape[-1])


class MetricLearning(SmoothedHinge):
    """A pair's sign is the product of its classes, -1 or 1, so classes may be averaged."""

    network: type[Twins] = SymmetricNetwork

    def encoded(self, labels: Tensor) -> Tensor:
        return torch.where(labels > 0, 1, -1).to(labels.dtype)

    def gradient(self, outputs: Tensor, labels: Tensor, eta: Tensor) -> Tensor:
        forwards, backwards = outputs.chunk(2, 1)
        pulls = _pulls(labels * labels.roll(1, 1), -(forwards + backwards))
        return torch.cat([pulls, pulls], 1).div_(labels.shape[1])

    def signs(self, labels: Tensor, partners: Tensor) -> Tensor:
        return self.encoded(labels) * self.encoded(partners)

    def mean_signs(self, g: Tensor, partners: Tensor, reach: float) -> Tensor:
        return (g / reach).clamp(-1, 1) * (partners / reach).clamp(-1, 1)

    def scores(self, network: Twins, points: Tensor, shift: int) -> Tensor:
        return 1 - on_shifted_pairs(network, points, shift)


class SiameseMetric(MetricLearning):
    """Where the clipped g is -1 or 1, a pair's score is the product of its two values.

    The hinge over all pairs is then 1 minus the squared mean of class times g. So it is least where
    the fewest points get the wrong class, and training descends the smooth loss of each point.
    """

    network = SiameseNetwork

    def gradient(self, outputs: Tensor, labels: Tensor, eta: Tensor) -> Tensor:
        return _pulls(labels, outputs).div_(-labels.shape[1])


def _pulls(signs: Tensor, scores: Tensor) -> Tensor:
    """Minus the derivative of log(1 + exp(-s t)) in t, in a form that is linear in s."""
    return (1 + signs) / 2 - scores.sigmoid()


HINGES: dict[str, SmoothedHinge] = {
    "difference": DifferenceRanking(),
    "general": GeneralRanking(),
    "symmetric": MetricLearning(),
}
BOUNDARY_HINGES: dict[str, SmoothedHinge] = {
    "difference": SiameseMetric(),
    "symmetric": MetricLearning(),
}
UNPOOLED_RANKING: dict[str, SmoothedHinge] = {
    "difference": DifferenceRanking(pools=False),
    "general": GeneralRanking(pools=False),
}
