"""From a bag to uncalibrated opinions and a map. Calibration and serving both come through here."""

from dataclasses import dataclass, replace

import numpy as np

from gradepanel.bags.bag import Bag, candidate_tiles
from gradepanel.bundles.head import Head, Opinions
from gradepanel.bundles.map_model import MapModel
from gradepanel.extent.mapped_grade import mapped_grades
from gradepanel.maps.network import MapNetwork
from gradepanel.maps.pattern_map import PatternMap
from gradepanel.maps.tile_map import TileMap
from gradepanel.maps.windows import map_by_windows
from gradepanel.tasks.task import Task
from gradepanel.triage.familiarity import Familiarity
from gradepanel.triage.worst_tiles import WorstTiles
from gradepanel.values import Floats, Ints
from gradepanel.verdict import ViewRequest


@dataclass(frozen=True, eq=False)
class Prediction:
    opinions: Opinions
    """Their attention covers all the bag's tiles, and is 0 on those that were not pooled."""
    tile_map: TileMap
    pooled: Ints
    """The tiles that the head was given."""
    tile_distances: Floats
    """Each tile's distance from the familiar ones."""
    worst: WorstTiles
    patterns: PatternMap | None
    """The attached map's reading."""


@dataclass(frozen=True, eq=False)
class Predictor:
    task: Task
    head: Head
    map_network: MapNetwork | None
    familiar_tiles: Familiarity | None
    attached_map: MapModel | None = None

    def __call__(self, bag: Bag) -> Prediction:
        tiles, by_map = len(bag.features), self.head.spec.pooling == "telling"
        if self.map_network is None:
            tile_map = map_by_windows(bag, self.task, lambda window: self.head(window).probabilities)
        else:
            tile_map = self.map_network.map(bag.features, self.task)
        candidates = candidate_tiles(bag.chosen, tiles)
        pooled = tile_map.telling_among(candidates) if by_map else candidates
        distances = (
            self.familiar_tiles.tile_distances(bag.features) if self.familiar_tiles else np.zeros(tiles)
        )
        patterns = self.attached_map.map(bag) if self.attached_map else None
        worst = WorstTiles(
            peaks=tile_map.peaks[None],
            tiles=np.array([tiles]),
            traces=np.array([tile_map.traces]),
            distance=distances.max(keepdims=True),
            mend_grade=by_map,
            mapped=np.array([mapped_grades(patterns, self.task)]),
        )
        return Prediction(self.opinions(bag, pooled), tile_map, pooled, distances, worst, patterns)

    def opinions(self, bag: Bag, pooled: Ints, view: ViewRequest | None = None) -> Opinions:
        if len(pooled) == len(bag.features):
            return self.head(bag.features, view)
        opinions = self.head(bag.features[pooled], view)
        attention = np.zeros((len(opinions.attention), len(bag.features)), np.float32)
        attention[:, pooled] = opinions.attention
        return replace(opinions, attention=attention)
