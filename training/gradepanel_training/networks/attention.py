"""Attention pooling (Ilse et al. 2018, without gating), with one attention for each member."""

import torch
from torch import Tensor, nn


class AttentionPooling(nn.Module):
    """Pools tiles B × N × F, of which `real` (B × N) are not padding, into B × M × F, with attention B × M ×
    N.
    """

    def __init__(self, members: int, features: int, units: int) -> None:
        super().__init__()
        self.members = members
        self.hidden = nn.Linear(features, members * units)
        # Zero, so that training starts from the mean of the tiles.
        self.score = nn.Parameter(torch.zeros(members, units))

    def forward(self, tiles: Tensor, real: Tensor | None = None) -> tuple[Tensor, Tensor]:
        if self.training and tiles.shape[1] == 1:
            return tiles.expand(-1, self.members, -1), tiles.new_ones(len(tiles), self.members, 1)
        hidden = self.hidden(tiles).tanh().unflatten(-1, self.score.shape)
        scores = (hidden * self.score).sum(dim=-1).transpose(1, 2)
        if real is not None:
            scores = scores.masked_fill(~real[:, None], -torch.inf)
        attention = scores.softmax(dim=-1)
        return attention @ tiles, attention
