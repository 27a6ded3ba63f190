"""The network that learns from outlines. It says how much of a tile each rater would give to each class."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from gradepanel.maps.network import TILES_AT_ONCE, Perceptrons
from gradepanel.maps.pattern_map import TileReadings, mean_difference, tumour_shares
from gradepanel.values import Floats


@dataclass(frozen=True, eq=False)
class OutlineNetwork:
    centre: Floats
    scale: Floats
    """These two standardise the features."""
    perceptrons: Perceptrons
    """One for each opinion. Raters' share their hidden layer."""

    def __call__(self, features: Floats) -> TileReadings:
        parts = np.array_split(features, 1 + len(features) // TILES_AT_ONCE)
        logits = [self.perceptrons.each((part - self.centre) / self.scale) for part in parts]
        opinions = np.concatenate(
            [np.exp(each - each.max(axis=-1, keepdims=True)) for each in logits], axis=1
        )
        opinions /= opinions.sum(axis=-1, keepdims=True)
        # As in a panel, a pattern that only a minority sees is outvoted.
        typical = np.median(opinions, axis=0) + np.float32(1e-6)
        typical /= typical.sum(axis=-1, keepdims=True)
        return TileReadings(
            typical, opinions, tumour_shares(opinions.mean(axis=0)), mean_difference(opinions)
        )

    @property
    def arrays(self) -> dict[str, Floats]:
        return {"centre": self.centre, "scale": self.scale, **vars(self.perceptrons)}

    @classmethod
    def of(cls, arrays: dict[str, Floats]) -> Self:
        perceptrons = Perceptrons(*(arrays[field.name] for field in fields(Perceptrons)))
        return cls(arrays["centre"], arrays["scale"], perceptrons)
