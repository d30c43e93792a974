"""Regression functions with bounded noise, and samples of them."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ratecalc.networks.prediction import boundary_powers
from ratecalc.networks.training.samples import LabelledSample

from .user_functions import Function, checked_values, probe

_NOISE_TO_SIGNAL = 0.3
_FREQUENCIES_PER_AXIS = {1: 2048, 2: 128, 3: 32, 4: 14, 5: 8, 6: 6, 7: 5, 8: 4}
_POINTS_AT_ONCE = 512  # More would not stay in the cache.
_BLOCKS_REMEMBERED = 4096
_FOCUS_ON_THE_BOUNDARY = 3


class RegressionTarget(ABC):
    """g on [0, 1]^d, with labels Y = g(X) + uniform noise."""

    d: int
    deviation: float
    noise_deviation: float

    @abstractmethod
    def __call__(self, points: Tensor) -> Tensor:
        """g at points [point, coordinate]."""

    def points(self, n: int, stream: np.random.Generator) -> Tensor:
        """A sample of X, as [point, coordinate]."""
        return torch.from_numpy(stream.random((n, self.d), dtype=np.float32))

    def weighted_points(self, n: int, stream: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Points to score a hinge on, and the weights under which they stand for X."""
        points = self.points(n, stream)
        return points, points.new_ones(n)

    @property
    def noise_reach(self) -> float:
        return self.noise_deviation * math.sqrt(3)

    def noise(self, n: int, stream: np.random.Generator) -> Tensor:
        return torch.from_numpy(stream.uniform(-self.noise_reach, self.noise_reach, n)).float()

    def oracle_risk(self, n: int) -> float | None:
        return None

    @property
    def holder_bound(self) -> float | None:
        return None


class OwnTarget(RegressionTarget):
    """The user's function, centred and scaled so that |Y| <= B. Its smoothness is their claim.

    Its peak is known only on the probe, so there is room for twice that, and a clip beyond.
    """

    def __init__(self, function: Function, d: int, B: float) -> None:
        values = probe(function, d)
        inside = values[: -(2**d)]
        self.d, self._function = d, function
        self._mean, self._unit = float(inside.mean()), float(inside.std())
        self._limit = 2 * float(np.abs(values - self._mean).max()) / self._unit
        self.deviation = B / (self._limit + _NOISE_TO_SIGNAL * math.sqrt(3))
        self.noise_deviation = _NOISE_TO_SIGNAL * self.deviation

    def __call__(self, points: Tensor) -> Tensor:
        values = (checked_values(self._function, points.double().numpy()) - self._mean) / self._unit
        return torch.from_numpy(self.deviation * values.clip(-self._limit, self._limit)).to(points)


class CosineTarget(RegressionTarget):
    """g = sum of a_k phi_k on [0, 1]^d, in the orthonormal cosine basis, and Y = g(X) + noise.

    The j-th lowest frequency has amplitude j^-(r/d + 1/2) and a random sign. So g has energy at
    every scale, as much as smoothness r allows: a smoother target would say nothing about r.
    Signal and uniform noise are scaled together so that |Y| <= B.
    """

    def __init__(self, r: float, d: int, B: float, stream: np.random.Generator) -> None:
        self.r, self.d = r, d
        self.side = _FREQUENCIES_PER_AXIS[d]
        self._frequencies = np.indices([self.side] * d).reshape(d, -1).T
        rank = np.square(self._frequencies).sum(1).argsort(kind="stable").argsort()
        amplitudes = np.zeros(len(rank))  # The constant, of rank 0, cancels in every pair.
        amplitudes[1:] = rank[1:] ** -(r / d + 0.5)
        amplitudes /= math.sqrt(math.fsum(amplitudes**2))  # BLAS rounds by its thread count.

        heights = amplitudes * 2 ** (np.count_nonzero(self._frequencies, axis=1) / 2)
        self.deviation = float(B / (heights.sum() + _NOISE_TO_SIGNAL * math.sqrt(3)))
        self.noise_deviation = _NOISE_TO_SIGNAL * self.deviation
        self.coefficients = self.deviation * amplitudes * stream.choice([-1, 1], len(rank))
        self._heights = self.deviation * heights  # The sup norm of each term.
        # In units of the deviation, so that single precision serves for any B.
        matrix = torch.from_numpy(self.coefficients / self.deviation)
        matrix[matrix.abs() < 1e-20] = 0  # Denormal numbers are slow.
        self._matrix = matrix.reshape(self.side ** (d // 2), -1)
        # Samples are nested, and every size and budget is scored on the same points.
        self._remembered = lru_cache(_BLOCKS_REMEMBERED)(self._on_block)

    def __call__(self, points: Tensor) -> Tensor:
        coordinates = points.numpy()
        values = np.empty(len(points), coordinates.dtype)
        for start in range(0, len(points), _POINTS_AT_ONCE):
            rows = slice(start, start + _POINTS_AT_ONCE)
            block = self._remembered(coordinates[rows].tobytes(), points.dtype)
            values[rows] = np.frombuffer(block, values.dtype)
        return self.deviation * torch.from_numpy(values)

    def standardised(self, points: Tensor) -> Tensor:
        """g over its deviation, at few enough points to hold all their basis functions."""
        half = self.d // 2
        inner = self._basis(points[:, half:]) @ self._matrix.to(points.dtype).T
        return (inner * self._basis(points[:, :half])).sum(1)

    def oracle_risk(self, n: int) -> float:
        """The pairwise risk of estimating just those coefficients that stand above the noise."""
        return 2 * float(np.minimum(self.coefficients**2, self.noise_deviation**2 / n).sum())

    @property
    def holder_bound(self) -> float:
        """A bound on the Hölder norm of order r: the sum of the norms of the terms.

        A derivative of order s multiplies a term's height by at most (pi max_i k_i)^s. For
        fractional r, the Hölder quotient of a wave u with |u| <= 1 and |grad u| <= pi |k| is at
        most 2^(1 - rho) (pi |k|)^rho, where rho is the fractional part.
        """
        whole, rho = divmod(self.r, 1)
        growth: NDArray[np.float64] = (math.pi * self._frequencies.max(1)) ** whole
        if rho:
            growth *= 2 ** (1 - rho) * (math.pi * np.linalg.norm(self._frequencies, axis=1)) ** rho
        return math.fsum(self._heights * growth)

    def _on_block(self, coordinates: bytes, dtype: torch.dtype) -> bytes:
        points = torch.frombuffer(bytearray(coordinates), dtype=dtype).view(-1, self.d)
        return self.standardised(points).numpy().tobytes()

    def _basis(self, points: Tensor) -> Tensor:
        """The basis functions of these coordinates alone, as [point, frequency]."""
        angles = math.pi * torch.arange(self.side, dtype=points.dtype)
        products = points.new_ones(len(points), 1)
        for coordinate in points.T:
            waves = torch.outer(coordinate, angles).cos_()
            waves[:, 1:] *= math.sqrt(2)
            products = (products[:, :, None] * waves[:, None, :]).flatten(1)
        return products


class BoundaryTarget(RegressionTarget):
    """Two classes, above and below the graph of g, with a known noise exponent.

    A point is a uniform x and one more coordinate, its height g(x) + v, in the unit cube. With
    (a, b) from `boundary_powers`, |v|^a is uniform up to g's deviation, and the mean sign of the
    label is sgn(v) |v|^b in that unit. So its size is at most t with probability t^(a/b) exactly.
    """

    def __init__(self, boundary: RegressionTarget, beta: Fraction, B: float) -> None:
        self.d, self._boundary = boundary.d + 1, boundary
        self.deviation, self.noise_deviation = boundary.deviation, boundary.noise_deviation
        self._crowding, self._steepness = map(float, boundary_powers(beta))
        self._span = 4 * B  # g and v are each at most B.

    def __call__(self, points: Tensor) -> Tensor:
        """Under the uniform noise, a label's mean sign is this over `noise_reach`."""
        heights = (points[:, -1] - 0.5) * self._span
        v = ((heights - self._boundary(points[:, :-1])) / self.deviation).clamp(-1, 1)
        return self.noise_reach * v.sign() * v.abs() ** self._steepness

    def points(self, n: int, stream: np.random.Generator) -> Tensor:
        return self._lifted(super().points(n, stream), 1)

    def weighted_points(self, n: int, stream: np.random.Generator) -> tuple[Tensor, Tensor]:
        """A good fit errs only very near the boundary, where a plain sample may have no point."""
        uniform, power = super().points(n, stream), _FOCUS_ON_THE_BOUNDARY
        return self._lifted(uniform, power), power * (2 * uniform[:, -1] - 1).abs() ** (power - 1)

    @property
    def holder_bound(self) -> float | None:
        return self._boundary.holder_bound

    def _lifted(self, uniform: Tensor, power: int) -> Tensor:
        """The last coordinate becomes the height, with |v|^a a uniform number to this power."""
        x, u = uniform[:, :-1], 2 * uniform[:, -1] - 1
        v = self.deviation * u.sign() * u.abs() ** (power / self._crowding)
        return torch.column_stack([x, 0.5 + (self._boundary(x) + v) / self._span])


def noiseless_sample(
    target: RegressionTarget, n: int, stream: np.random.Generator
) -> LabelledSample:
    """Points, labelled with the target itself."""
    points = target.points(n, stream)
    return LabelledSample(points, target(points))


def noisy_sample(target: RegressionTarget, n: int, stream: np.random.Generator) -> LabelledSample:
    """Points with noisy labels. From equal streams, a larger sample extends a smaller."""
    for_points, for_noise = stream.spawn(2)
    points, values = noiseless_sample(target, n, for_points)
    return LabelledSample(points, values + target.noise(n, for_noise))


def noise_of_sample(target: RegressionTarget, n: int, stream: np.random.Generator) -> Tensor:
    """What `noisy_sample` adds to the target, from an equal stream."""
    return target.noise(n, stream.spawn(2)[1])
