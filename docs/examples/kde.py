"""A kernel density estimator of the standard normal density, on finely binned data."""

import numpy as np
from numpy.fft import irfft, rfft, rfftfreq

X, WIDTH = np.linspace(-8, 8, 2048, retstep=True)
DENSITY = np.exp(-(X**2) / 2) / np.sqrt(2 * np.pi)


def error(n, rng, h):
    """The integrated squared error of a Gaussian kernel with bandwidth h."""
    counts, _ = np.histogram(rng.standard_normal(n), len(X), (-8 - WIDTH / 2, 8 + WIDTH / 2))
    kernel = np.exp(-2 * (np.pi * h * rfftfreq(len(X), WIDTH)) ** 2)
    estimate = irfft(rfft(counts) * kernel) / (n * WIDTH)
    return np.sum((estimate - DENSITY) ** 2) * WIDTH


def trial(n, rng):
    return error(n, rng, h=n ** (-1 / 5))
