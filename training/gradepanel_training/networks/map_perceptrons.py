"""One of the map network's perceptrons in a form that torch can train, with its fold models side by side."""

import numpy as np
import torch
from torch import Tensor, nn

from gradepanel.maps.network import Perceptrons

UNITS = 32


class MapPerceptrons(nn.Module):
    """Perceptrons for D folds, from tiles N × F to N × D × outputs.

    What is learnt is added to an `origin`, so that weight decay draws a warm start back to that and not to 0.
    """

    def __init__(self, learnt: dict[str, Tensor], origin: dict[str, Tensor]) -> None:
        super().__init__()
        self.learnt = nn.ParameterDict({name: nn.Parameter(values) for name, values in learnt.items()})
        for name, values in origin.items():
            self.register_buffer(name, values)

    @classmethod
    def untrained(
        cls, folds: int, features: int, outputs: int, bias: float, generator: torch.Generator
    ) -> "MapPerceptrons":
        """Return perceptrons that start by giving every tile about `bias`."""

        def uniform(rows: int, columns: int) -> Tensor:
            return torch.empty(folds, rows, columns).uniform_(-1, 1, generator=generator).div_(rows**0.5)

        learnt = {
            "hidden_weights": uniform(features, UNITS),
            "hidden_biases": torch.zeros(folds, 1, UNITS),
            "weights": 0.1 * uniform(UNITS, outputs),
            "biases": torch.full((folds, 1, outputs), bias),
        }
        return cls(learnt, _zeros_like(learnt))

    @classmethod
    def starting_from(cls, trained: Perceptrons, folds: int) -> "MapPerceptrons":
        turns = np.arange(folds) % len(trained.weights)
        origin = {name: torch.from_numpy(values[turns]) for name, values in vars(trained).items()}
        return cls(_zeros_like(origin), origin)

    def forward(self, tiles: Tensor) -> Tensor:
        parts = self._whole()
        hidden = torch.einsum("nf,dfh->dnh", tiles, parts["hidden_weights"]) + parts["hidden_biases"]
        return torch.baddbmm(parts["biases"], hidden.relu(), parts["weights"]).transpose(0, 1)

    def exported(self) -> Perceptrons:
        return Perceptrons(**{name: values.detach().cpu().numpy() for name, values in self._whole().items()})

    def _whole(self) -> dict[str, Tensor]:
        return {name: self.get_buffer(name) + values for name, values in self.learnt.items()}


def _zeros_like(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: torch.zeros_like(values) for name, values in tensors.items()}
