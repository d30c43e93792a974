"""The space (2.4) of Zhou, Huang, Feng and Zhou, its subfamily, and a symmetric counterpart."""

from __future__ import annotations

from typing import ClassVar, TypeVar

import torch
from torch import Tensor, nn

from ratecalc.errors import InputError
from ratecalc.theory.design import Design, count_parameters

_MOST_PARAMETERS, _MOST_LAYERS = 10**8, 10**4
_Network = TypeVar("_Network", bound="Twins")


class ReluNetwork(nn.Module):
    """A member c . h_J of the primitive space (2.3): `depth` ReLU layers, and no output bias."""

    def __init__(self, inputs: int, depth: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for size in [inputs, *[width] * (depth - 1)]:
            self.layers.append(nn.Linear(size, width)).append(nn.ReLU())
        self.output = nn.Linear(width, 1, bias=False)

    @property
    def hidden(self) -> list[nn.Linear]:
        return [layer for layer in self.layers if isinstance(layer, nn.Linear)]

    def forward(self, points: Tensor) -> Tensor:
        return self.output(self.layers(points)).squeeze(-1)


class Twins(nn.Module):
    """Two copies of one ReLU network, combined and clipped at eta."""

    points_per_copy: ClassVar[int]
    """How many points of a pair each copy reads."""
    primitive: ReluNetwork
    eta: float

    def __init__(self, d: int, depth: int, width: int, eta: float = 2.0) -> None:
        super().__init__()
        for name, value in (("d", d), ("depth", depth), ("width", width)):
            if not (value >= 1 and value % 1 == 0):
                raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")
        if not eta > 0:
            raise InputError(f"eta must be above 0, not {eta!r}")
        inputs = self.points_per_copy * d
        if count_parameters(inputs, depth, width) > _MOST_PARAMETERS:
            raise InputError(f"a network may have at most {_MOST_PARAMETERS:,} parameters")
        if depth > _MOST_LAYERS:
            raise InputError(f"depth must be at most {_MOST_LAYERS}, not {depth}")
        self.eta = float(eta)
        self.primitive = ReluNetwork(int(inputs), int(depth), int(width))

    @classmethod
    def from_design(cls: type[_Network], design: Design, d: int, B: float = 1.0) -> _Network:
        """The network of the design's depth and width, clipped at eta = 2B (Lemma 3).

        The calculator counts parameters for 2d inputs, so a difference network has a few less.
        """
        return cls(d, design.depth, design.width, eta=2 * B)

    @property
    def J(self) -> int:
        """The number of hidden layers."""
        return len(self.primitive.hidden)

    @property
    def W(self) -> int:
        """The number of weights and biases, which the two copies share."""
        return sum(parameter.numel() for parameter in self.parameters())

    @property
    def U(self) -> int:
        """The number of hidden units in one copy."""
        return sum(layer.out_features for layer in self.primitive.hidden)

    def _in_both_orders(self, x: Tensor, x_prime: Tensor) -> tuple[Tensor, Tensor]:
        pair = torch.broadcast_tensors(x, x_prime)
        return self.primitive(torch.cat(pair, -1)), self.primitive(torch.cat(pair[::-1], -1))


class PairwiseNetwork(Twins):
    """clip(f(x, x') - f(x', x)), with f a ReLU network on 2d inputs: the space (2.4).

    >>> import torch
    >>> from ratecalc.networks import PairwiseNetwork
    >>> network, (x, y) = PairwiseNetwork(d=3, depth=2, width=8), torch.rand(2, 5, 3)
    >>> network.W, torch.equal(network(x, y), -network(y, x))
    (136, True)
    """

    points_per_copy = 2

    def forward(self, x: Tensor, x_prime: Tensor) -> Tensor:
        forwards, backwards = self._in_both_orders(x, x_prime)
        return (forwards - backwards).clamp(-self.eta, self.eta)


class DifferenceNetwork(Twins):
    """clip(g(x) - g(x')), with g a ReLU network on d inputs, as in the proof of Theorem 2.

    >>> import torch
    >>> from ratecalc.networks import DifferenceNetwork
    >>> network, (x, y) = DifferenceNetwork(d=3, depth=2, width=8), torch.rand(2, 5, 3)
    >>> network.W, network(x, y).shape
    (112, torch.Size([5]))
    """

    points_per_copy = 1

    def score(self, x: Tensor) -> Tensor:
        """g(x), which pairs determine only up to a constant."""
        return self.primitive(x)

    def forward(self, x: Tensor, x_prime: Tensor) -> Tensor:
        return (self.score(x) - self.score(x_prime)).clamp(-self.eta, self.eta)


class SiameseNetwork(Twins):
    """|clip(g(x)) - clip(g(x'))|, with g on d inputs: a distance from 0 to 2 eta.

    >>> import torch
    >>> from ratecalc.networks.architectures import SiameseNetwork
    >>> network, x = SiameseNetwork(d=3, depth=2, width=8), torch.rand(2, 3)
    >>> network(x, x).tolist()
    [0.0, 0.0]
    """

    points_per_copy = 1

    def forward(self, x: Tensor, x_prime: Tensor) -> Tensor:
        first, second = (self.primitive(each).clamp(-self.eta, self.eta) for each in (x, x_prime))
        return (first - second).abs()


class SymmetricNetwork(Twins):
    """eta + clip(f(x, x') + f(x', x)), with f on 2d inputs: a distance from 0 to 2 eta.

    >>> import torch
    >>> from ratecalc.networks import SymmetricNetwork
    >>> network, (x, y) = SymmetricNetwork(d=3, depth=2, width=8), torch.rand(2, 5, 3)
    >>> torch.equal(network(x, y), network(y, x))
    True
    """

    points_per_copy = 2

    def forward(self, x: Tensor, x_prime: Tensor) -> Tensor:
        forwards, backwards = self._in_both_orders(x, x_prime)
        return self.eta + (forwards + backwards).clamp(-self.eta, self.eta)
