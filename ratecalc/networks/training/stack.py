"""Several ReLU networks of one shape in a single tensor, with backpropagation by hand.

The networks are so small that autograd's bookkeeping would cost more than their arithmetic.
"""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import Parameter

from ratecalc.networks.architectures import ReluNetwork


class Stack:
    """`count` networks of (2.3), held as weights[layer, network, output, input].

    Every layer is padded to the same square. The last channel carries the constant 1 from layer
    to layer, so the last column holds the biases. The last layer's first row is the vector c.
    """

    def __init__(self, count: int, inputs: int, depth: int, width: int) -> None:
        self.count, self.inputs, self.depth, self.width = count, inputs, depth, width
        self.channels = max(inputs, width) + 1
        square = self.channels, self.channels
        self.weights = torch.zeros(depth + 1, count, *square, dtype=torch.float32)
        self.weights[:-1, :, -1, -1] = 1

        self.trainable = self.weights.new_zeros(depth + 1, 1, *square)
        self.trainable[0, :, :width, :inputs] = 1
        self.trainable[1:-1, :, :width, :width] = 1
        self.trainable[:-1, :, :width, -1] = 1
        self.trainable[-1, :, 0, :width] = 1

    def move_to(self, device: str) -> None:
        self.weights, self.trainable = self.weights.to(device), self.trainable.to(device)

    def keep(self, indices: list[int]) -> None:
        self.weights, self.count = self.weights[:, indices].contiguous(), len(indices)

    def network(self, index: int) -> ReluNetwork:
        """One of the networks, as an ordinary module."""
        weights = self.weights[:, index].cpu()
        with torch.device("meta"):  # Random starting weights would advance the caller's generator.
            network = ReluNetwork(self.inputs, self.depth, self.width)
        for layer, padded in zip(network.hidden, weights[:-1], strict=True):
            layer.weight = Parameter(padded[: self.width, : layer.in_features].clone())
            layer.bias = Parameter(padded[: self.width, -1].clone())
        network.output.weight = Parameter(weights[-1, :1, : self.width].clone())
        return network


class Backpropagation:
    """Forward and backward passes through a stack, in buffers that every step reuses."""

    def __init__(self, stack: Stack, batch: int) -> None:
        shape = (stack.count, stack.channels, batch)
        activations = stack.weights.new_zeros(stack.depth + 1, *shape)
        activations[0, :, -1] = 1
        self._inputs = activations[0, :, : stack.inputs]
        self._trainable = stack.trainable
        self._gradient = torch.zeros_like(stack.weights)
        self._errors = activations.new_empty(shape), activations.new_empty(shape)

        # Views are made once: on small networks, making one costs as much as a product.
        self._activations, self._activations_t = activations.unbind(), activations.mT.unbind()
        self._weights, self._weights_t = stack.weights.unbind(), stack.weights.mT.unbind()
        self._gradients = self._gradient.unbind()
        self._c = stack.weights[-1, :, :1]
        self._c_t, self._c_gradient = self._c.mT, self._gradient[-1, :, :1]

    def forward(self, inputs: Tensor) -> Tensor:
        """Outputs [network, point] for inputs [network, coordinate, point]."""
        self._inputs.copy_(inputs)
        for layer, weights in enumerate(self._weights[:-1]):
            torch.bmm(weights, self._activations[layer], out=self._activations[layer + 1]).relu_()
        return torch.bmm(self._c, self._activations[-1])[:, 0]

    def backward(self, output_gradient: Tensor) -> Tensor:
        """The gradient in the weights, given the gradient in the last outputs."""
        error, spare = self._errors
        output_gradient = output_gradient[:, None]
        self._c_gradient.copy_(torch.bmm(output_gradient, self._activations_t[-1]))
        torch.mul(self._c_t, output_gradient, out=error)
        for layer in reversed(range(len(self._weights) - 1)):
            _relu_backward(error, self._activations[layer + 1], 0, grad_input=error)
            torch.bmm(error, self._activations_t[layer], out=self._gradients[layer])
            if layer:
                error, spare = torch.bmm(self._weights_t[layer], error, out=spare), error
        return self._gradient.mul_(self._trainable)

    def input_gradient(self) -> Tensor:
        """After `backward`, the gradient in the inputs [network, coordinate, point]."""
        first_error = self._errors[len(self._weights) % 2]  # The two buffers swap at each layer.
        return torch.bmm(self._weights_t[0][:, : self._inputs.shape[1]], first_error)


_relu_backward = torch.ops.aten.threshold_backward.grad_input
