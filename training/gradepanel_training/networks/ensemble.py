"""Fold models as the one head that every method exports: `features, noise → opinions, attention`."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn

Voices = Literal["folds", "raters", "latents"]
"""Whose opinions a head gives."""


class Standardiser(nn.Module):
    centre: Tensor
    scale: Tensor

    def __init__(self, centre: Tensor, scale: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", centre)
        self.register_buffer("scale", scale)

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.centre) / self.scale


class Ensemble(nn.Module):
    """A head from one bag N × F and noise K × Z to probabilities opinions × A, and attention rows × N.

    - `folds`: each fold model is an opinion.
    - `raters`: a rater's opinion and attention are the mean of their fold models'.
    - `latents`: the fold models take turns to play the K doctors. Each has a latent space of its own, and
      averaging them would blur the differences between doctors.
    """

    def __init__(self, standardiser: Standardiser, networks: Sequence[nn.Module], voices: Voices) -> None:
        super().__init__()
        self.standardiser = standardiser
        self.networks = nn.ModuleList(networks)
        self.voices = voices

    def forward(self, features: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        tiles = self.standardiser(features)[None]
        outputs = [network(tiles, None, noise) for network in self.networks]
        opinions = torch.cat([log_probabilities for log_probabilities, _ in outputs]).exp()
        attention = torch.cat([attention for _, attention in outputs]).mean(dim=0)
        if self.voices == "folds":
            return opinions[:, 0], attention
        if self.voices == "raters":
            return opinions.mean(dim=0), attention
        turns = torch.arange(noise.shape[0], device=noise.device) % len(self.networks)
        return opinions.gather(0, turns[None, :, None].expand(1, -1, opinions.shape[2]))[0], attention
