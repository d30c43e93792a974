"""Trains several networks at once, with SOAP. It sees samples, never the target.

The number of steps, the batch size and the learning rate depend on n and the width alone, and never
on r or the predicted slope.

A sweep over n trains briefly, and averages neighbouring points. Both hold back a large network,
as a smaller size would. So a test of the size trains `to_minimum`: on the raw points, and for the
same number of passes at every n.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ratecalc.networks.architectures import Twins

from .initialisation import initialise, revive
from .objectives import Objective
from .samples import LabelledSample
from .soap import Soap
from .stack import Backpropagation, Stack

_STEPS_BETWEEN_REVIVALS, _REVIVING_SHARE = 50, 0.6
_PASSES_TO_MINIMUM, _BATCHES_A_PASS = 500, 8
_AUDITION_STEPS, _AUDITION_BATCH = 500, 256
_WARM_UP_STEPS, _DECAYING_SHARE = 30, 0.8


@torch.no_grad()
def train(
    objective: Objective,
    samples: Sequence[LabelledSample],
    streams: Sequence[np.random.Generator],
    *,
    depth: int,
    width: int,
    eta: float,
    device: str = "cpu",
    to_minimum: bool = False,
) -> list[Twins]:
    """For each sample, the best of a few random starts from its stream. Samples are of one size."""
    d = samples[0].points.shape[1]
    tables = torch.stack([torch.cat([x.T, objective.encoded(y)[None]]) for x, y in samples])
    means = torch.stack([table.mean(1, keepdim=True) for table in tables])
    scales = torch.stack([table.std(1, keepdim=True) for table in tables])
    if not objective.scales_labels:
        means[:, -1], scales[:, -1] = 0, 1
    tables.sub_(means).div_(scales)

    starts, n = start_count(width), tables.shape[-1]
    stack = Stack(starts * len(samples), objective.network.points_per_copy * d, depth, width)
    inputs = objective.inputs(tables[:, :-1, :512]).repeat_interleave(starts, 0)
    initialise(stack, inputs, [stream for stream in streams for _ in range(starts)])
    if not to_minimum:
        parameters = int(stack.trainable.sum())
        tables = torch.stack([objective.pooled(each, parameters, batch_size(n)) for each in tables])
    stack.move_to(device)
    tables, clips = tables.to(device), (eta / scales[:, -1]).to(device)

    def finished(place: int) -> Twins:
        index = place * len(samples) // stack.count
        with torch.device("meta"):  # Its weights are replaced, so none are drawn.
            network = objective.network(d, depth, width, eta)
        network.primitive = stack.network(place)
        undo_standardising(network, means[index, :, 0], scales[index, :, 0])
        network.primitive.output.weight.mul_(objective.sharpening)
        return network

    def keep_the_best_starts() -> None:
        """By their training loss. One that diverged counts as the worst."""
        if stack.count > len(samples):
            risks = [objective.risk(finished(i), samples[i // starts]) for i in range(stack.count)]
            losses = torch.tensor(risks, dtype=torch.double).nan_to_num(torch.inf).view(-1, starts)
            stack.keep([i * starts + int(row.argmin()) for i, row in enumerate(losses)])

    if to_minimum and starts > 1:  # Long training is dear, so the starts compete in a short one.
        descend(objective, stack, tables, clips, _AUDITION_STEPS, min(n, _AUDITION_BATCH))
        keep_the_best_starts()
    descend(objective, stack, tables, clips, *steps_and_batch(n, to_minimum))
    keep_the_best_starts()
    return [*map(finished, range(len(samples)))]


def descend(
    objective: Objective, stack: Stack, tables: Tensor, eta: Tensor, steps: int, batch: int
) -> None:
    """Train on tables [sample, coordinate or label, point], on the stack's device.

    The stack holds the same number of starts for each sample, one after another.
    """
    starts = stack.count // len(tables)
    passes = Backpropagation(stack, objective.network.points_per_copy * batch)
    optimiser = Soap(stack.weights, stack.trainable)
    eta, d = eta.repeat_interleave(starts, 0), stack.inputs // objective.network.points_per_copy
    for step, drawn in zip(range(steps), _batches(tables, batch), strict=False):
        rows = drawn.repeat_interleave(starts, 0) if starts > 1 else drawn
        inputs = objective.inputs(rows[:, :d])
        if step % _STEPS_BETWEEN_REVIVALS == 0 and 0 < step < _REVIVING_SHARE * steps:
            revive(stack, inputs)
        outputs = passes.forward(inputs)
        gradient = passes.backward(objective.gradient(outputs, rows[:, d:].squeeze(1), eta))
        optimiser.step(gradient, peak_learning_rate(stack.width) * share_of_peak(step, steps))


def _batches(tables: Tensor, batch: int) -> Iterator[Tensor]:
    """Endless shuffled passes. The rows are already independent, so one order serves every seed."""
    n, shape = tables.shape[-1], (*tables.shape[:2], -1)
    order = np.random.default_rng(0)
    while True:
        shuffled = torch.from_numpy(order.permutation(n)[: n - n % batch]).to(tables.device)
        yield from tables.flatten(0, 1).index_select(1, shuffled).view(*shape).split(batch, -1)


def undo_standardising(network: Twins, means: Tensor, scales: Tensor) -> None:
    """Fold the scaling into the outer layers, so that the network reads and gives raw values."""
    first = network.primitive.hidden[0]
    first.weight.div_(scales[:-1].repeat(network.points_per_copy))
    first.bias.sub_(first.weight @ means[:-1].repeat(network.points_per_copy))
    network.primitive.output.weight.mul_(scales[-1])


def steps_and_batch(n: int, to_minimum: bool) -> tuple[int, int]:
    if to_minimum:
        return _PASSES_TO_MINIMUM * _BATCHES_A_PASS, n // _BATCHES_A_PASS
    return step_count(n), batch_size(n)


def step_count(n: int) -> int:
    return round(800 * (n / 2048) ** 0.3)


def batch_size(n: int) -> int:
    return min(n, 16 * round(16 * (n / 2048) ** 0.2))


def start_count(width: int) -> int:
    """Narrow networks often stop in a poor local minimum, and cost little to train again."""
    return max(1, min(4, 150 // width**2))


def peak_learning_rate(width: int) -> float:
    """A step moves every weight about equally, so it moves a wide layer's output further."""
    return min(0.02, 0.2 / width)


def share_of_peak(step: int, steps: int) -> float:
    """The learning rate rises briefly, stays, and then falls in a straight line to 0."""
    return min((step + 1) / _WARM_UP_STEPS, 1, (steps - step) / (_DECAYING_SHARE * steps))
