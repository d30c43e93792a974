"""Labelled samples, and the pooling of neighbouring points that takes the noise out of a batch."""

from __future__ import annotations

import math
from typing import NamedTuple

import torch
from torch import Tensor

_FEWEST_IN_A_CELL = 2


class LabelledSample(NamedTuple):
    """Points [point, coordinate] and their labels: all that training is given."""

    points: Tensor
    labels: Tensor


def cuts_for(n: int, d: int, parameters: int, batch: int) -> list[int]:
    """Into how many slices each axis is cut, or none if the cells would hold too few points."""
    wanted, cuts = float(max(2**d * parameters, batch)), []
    for axes_left in range(d, 0, -1):
        cuts.append(math.ceil(wanted ** (1 / axes_left) - 1e-9))
        wanted /= cuts[-1]
    return cuts if n >= _FEWEST_IN_A_CELL * math.prod(cuts) else []


def pooled(table: Tensor, cuts: list[int]) -> Tensor:
    """The means of a table [coordinate or label, point], over cells whose counts differ by <= 1.

    Where a network is linear across a cell, its mean residual there is its residual at the cell's
    mean point. So with many cells for each parameter, the pooled squared loss has nearly the
    minimiser of the raw one, and a batch of cells gives the gradient of all the points in them.
    """
    order, cells = _cells(table, cuts)
    sums = table.new_zeros(len(table), math.prod(cuts)).index_add_(1, cells, table[:, order])
    return sums / cells.bincount()


def pooled_with_labels(table: Tensor, cuts: list[int]) -> Tensor:
    """Each cell's mean point, above a row for each of its labels, for a loss not linear in them.

    A cell with one point fewer than the others repeats a label.
    """
    order, cells = _cells(table, cuts)
    table, counts = table[:, order], cells.bincount()
    sums = table.new_zeros(len(table) - 1, len(counts)).index_add_(1, cells, table[:-1])
    places = counts.cumsum(0) - counts + torch.arange(int(counts.max()))[:, None] % counts
    return torch.cat([sums / counts, table[-1, places]])


def _cells(table: Tensor, cuts: list[int]) -> tuple[Tensor, Tensor]:
    """An order of the points in which each cell's are together, and their cells in that order."""
    n = table.shape[1]
    order, cells, count = torch.arange(n), torch.zeros(n, dtype=torch.long), 1
    for coordinate, cut in zip(table, cuts, strict=False):
        span = 2 * float(coordinate.max() - coordinate.min())
        order = order[(cells.double() * span + coordinate[order]).argsort(stable=True)]
        count *= cut
        cells = torch.arange(n) * count // n
    return order, cells
