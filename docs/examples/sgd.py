"""Stochastic gradient descent on least squares in 10 dimensions."""

import numpy as np


def trial(n, rng):
    """The squared distance from the true weights, after n steps of size 0.3 / sqrt(n)."""
    x = rng.standard_normal((n, 10))
    y = x.sum(axis=1) / 3 + rng.standard_normal(n)
    w = np.zeros(10)
    for row, label in zip(x, y, strict=True):
        w -= 0.3 / n**0.5 * (row @ w - label) * row
    return np.sum((w - 1 / 3) ** 2)
