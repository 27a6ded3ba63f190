"""Layers with a members axis, so that many raters' networks run as one while sharing no weight."""

from itertools import pairwise

import torch
from torch import Tensor, nn


class MemberLinear(nn.Module):
    """A linear layer from B × M × inputs to B × M × outputs, with each member's own weights."""

    def __init__(self, members: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(members, inputs, outputs).uniform_(-1, 1) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, values: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, values.transpose(0, 1), self.weight).transpose(0, 1)


class Perceptron(nn.Module):
    """Linear layers that halve in width, with BatchNorm and ReLU between them and dropout before the last.

    B × M × inputs → B × M × outputs. The first layer is apart from the rest because joining a second vector
    to the input is the same as adding a linear map of it to that layer's output, which is then computed once
    a case however many vectors it is joined with.
    """

    def __init__(
        self, members: int, inputs: int, width: int, outputs: int, layers: int, dropout: float
    ) -> None:
        super().__init__()
        sizes = [*(max(width >> depth, 2) for depth in range(1, layers)), outputs]
        self.first_outputs = sizes[0]
        self.first = MemberLinear(members, inputs, sizes[0])
        self.norms = nn.ModuleList(nn.BatchNorm1d(members * size) for size in sizes[:-1])
        self.linears = nn.ModuleList(MemberLinear(members, *pair) for pair in pairwise(sizes))
        self.dropout = nn.Dropout(dropout)

    @torch.no_grad()
    def start_at(self, logits: Tensor) -> None:
        """Begin near these outputs (M × outputs), so that no time is spent on unlearning noise."""
        last = [self.first, *self.linears][-1]
        assert isinstance(last, MemberLinear)
        last.weight.mul_(0.1)
        last.bias.copy_(logits[:, None])

    def rest(self, values: Tensor) -> Tensor:
        for norm, linear in zip(self.norms, self.linears, strict=True):
            values = norm(values.flatten(1)).relu().view(values.shape)
            values = linear(self.dropout(values) if linear is self.linears[-1] else values)
        return values

    def forward(self, values: Tensor) -> Tensor:
        return self.rest(self.first(values))
