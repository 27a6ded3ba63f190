"""A head that was trained on patches, run over a slide's tiles."""

from dataclasses import dataclass

import numpy as np

from gradepanel.bundles.head import Head
from gradepanel.maps.pattern_map import TileReadings, whole_tiles
from gradepanel.triage.calibration import Calibration, rescale
from gradepanel.values import Floats


@dataclass(frozen=True, eq=False)
class PatchReader:
    head: Head
    calibration: Calibration
    classes: int

    def __call__(self, features: Floats) -> TileReadings:
        raw = np.stack([self.head(tile[None]).probabilities for tile in features], axis=1)
        graded = rescale(raw, self.calibration.temperature, np.array(self.calibration.bias))[
            ..., : self.classes
        ]
        return readings_of(graded / graded.sum(axis=-1, keepdims=True))


def readings_of(probabilities: Floats) -> TileReadings:
    """Return the readings of opinions × tiles × classes, where a tile has one class as a patch does."""
    mean = probabilities.mean(axis=0)
    return TileReadings(
        whole_tiles(mean), whole_tiles(probabilities), 1 - mean[:, 0], 1 - (mean**2).sum(axis=1)
    )
