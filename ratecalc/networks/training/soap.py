"""SOAP: Adam, run in the eigenbases of Shampoo's two factors of each layer's gradient."""

from __future__ import annotations

import torch
from torch import Tensor

_MOMENTUM, _MEMORY = 0.9, 0.99
_STEPS_BETWEEN_BASES, _EARLY_STEPS = 20, 5


class Soap:
    """Updates a batch of square weight matrices in place, each by its own gradients alone.

    Small products cost more to start than to do. So the moments stay in the eigenbases, and the
    factors take in their gradients together, when the bases are next needed.
    """

    def __init__(self, weights: Tensor, trainable: Tensor) -> None:
        self._weights = weights.flatten(0, -3)
        self._trainable = trainable.expand_as(weights).flatten(0, -3)
        self._steps = 0
        self._momentum = torch.zeros_like(self._weights)
        self._second_moment = torch.zeros_like(self._weights)
        self._factors = weights.new_zeros(2, *self._weights.shape)
        self._recent_gradients: list[Tensor] = []
        self._left = self._right = self._left_t = self._right_t = torch.zeros_like(self._weights)

    def step(self, gradient: Tensor, learning_rate: float) -> None:
        gradient = gradient.flatten(0, -3)
        self._steps += 1
        self._recent_gradients.append(gradient.clone())
        if self._steps <= _EARLY_STEPS or self._steps % _STEPS_BETWEEN_BASES == 0:
            self._change_bases()

        rotated = self._rotated(gradient)
        self._momentum.lerp_(rotated, 1 - _MOMENTUM)
        self._second_moment.lerp_(rotated.square_(), 1 - _MEMORY)
        direction = self._momentum / self._second_moment.sqrt().add_(1e-8)
        unbias = (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        # After a change of basis the second moment is stale, and the ratio can reach hundreds.
        direction = self._unrotated(direction.clamp_(-1 / unbias, 1 / unbias))
        self._weights.addcmul_(direction, self._trainable, value=-learning_rate * unbias)

    def _change_bases(self) -> None:
        recent, self._recent_gradients = torch.stack(self._recent_gradients, 1), []
        count = recent.shape[1]
        ages = torch.arange(count - 1, -1, -1, dtype=recent.dtype, device=recent.device)
        recent *= _MEMORY ** (ages / 2)[:, None, None]
        for factor, rows in zip(self._factors, (recent.mT, recent), strict=True):
            rows = rows.flatten(1, 2)
            factor.baddbmm_(rows.mT, rows, beta=_MEMORY**count)
        momentum = self._unrotated(self._momentum)
        bases = _eigenvectors(self._factors)
        (self._left, self._right), (self._left_t, self._right_t) = bases, bases.mT.contiguous()
        self._momentum = self._rotated(momentum)

    def _rotated(self, matrices: Tensor) -> Tensor:
        return self._left_t.bmm(matrices).bmm(self._right)

    def _unrotated(self, matrices: Tensor) -> Tensor:
        return self._left.bmm(matrices).bmm(self._right_t)


def _eigenvectors(factors: Tensor) -> Tensor:
    # A diverged network must not stop its neighbours, and eigh raises on nan or on underflow.
    finite = factors.nan_to_num(0, 0, 0).double()
    return torch.linalg.eigh(finite).eigenvectors.float().contiguous()
