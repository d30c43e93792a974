"""A kernel density estimator of the standard normal density, with a Gaussian kernel."""

import numpy as np

GRID = np.linspace(-4, 4, 81)
DENSITY = np.exp(-(GRID**2) / 2) / np.sqrt(2 * np.pi)


def error(n, rng, h):
    """The integrated squared error at the bandwidth h."""
    distances = (GRID[:, None] - rng.standard_normal(n)) / h
    estimate = np.exp(-(distances**2) / 2).mean(axis=1) / (h * np.sqrt(2 * np.pi))
    return np.sum((estimate - DENSITY) ** 2) * (GRID[1] - GRID[0])


def trial(n, rng):
    return error(n, rng, h=n ** (-1 / 5))
