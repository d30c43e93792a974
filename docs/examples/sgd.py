"""Stochastic gradient descent on least squares in 10 dimensions, for n steps."""

import numpy as np


def distance(n, rng, steps):
    """The squared distance of the last iterate from the true weights."""
    x = rng.standard_normal((n, 10))
    y = x.sum(axis=1) / 3 + rng.standard_normal(n)
    w = np.zeros(10)
    for row, label, step in zip(x, y, steps, strict=True):
        w -= step * (row @ w - label) * row
    return np.sum((w - 1 / 3) ** 2)


def decaying(n, rng):
    return distance(n, rng, 1 / (np.arange(n) + 20))


def root(n, rng):
    return distance(n, rng, np.full(n, 0.3 / np.sqrt(n)))
