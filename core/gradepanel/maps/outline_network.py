"""The network that learns from outlines. It says how much of a tile each rater would give to each class."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from gradepanel.maps.network import TILES_AT_ONCE, Perceptrons
from gradepanel.maps.pattern_map import TileReadings, tumour_shares, without_traces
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
        mean = opinions.mean(axis=0)
        cleaned = np.array([without_traces(each) for each in opinions])
        return TileReadings(without_traces(mean), cleaned, tumour_shares(mean), _mean_difference(opinions))

    @property
    def arrays(self) -> dict[str, Floats]:
        return {"centre": self.centre, "scale": self.scale, **vars(self.perceptrons)}

    @classmethod
    def of(cls, arrays: dict[str, Floats]) -> Self:
        perceptrons = Perceptrons(*(arrays[field.name] for field in fields(Perceptrons)))
        return cls(arrays["centre"], arrays["scale"], perceptrons)


def _mean_difference(opinions: Floats) -> Floats:
    """Return the least share of each tile on which two opinions differ, as a mean over all pairs."""
    count = len(opinions)
    weights = (2 * np.arange(count) - count + 1) / max(count * (count - 1), 1)
    return np.asarray(np.tensordot(weights, np.sort(opinions, axis=0), 1).sum(axis=-1).clip(0, 1))
