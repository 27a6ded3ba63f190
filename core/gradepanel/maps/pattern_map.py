"""A case's map of patterns: how much of each tile's tissue is of each class, by each of several opinions.

Arrays of shares end in tiles × classes, of which the first is healthy.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gradepanel.bags.cells import SlideCells
from gradepanel.maps.validation import Measure
from gradepanel.tasks.task import Task
from gradepanel.values import Bools, Floats, Ints

TUMOUR = Task(name="tumour", classes=("healthy", "tumour"), healthy="healthy")
"""The classes of a map that is not shown to tell the tumour's own apart."""
LEAST_SHARE = 0.25
"""A network gives every class a little of every tile. Less than this is taken for none."""
LEAST_PATTERN = 0.3
"""A class counts in a tile from this much of its tumour."""


class TileReadings(NamedTuple):
    """What a network says of some tiles, in the fields of a `PatternMap`, with its traces still in."""

    shares: Floats
    opinions: Floats
    chance: Floats
    disagreement: Floats


@dataclass(frozen=True, eq=False)
class PatternMap:
    task: Task
    slides: Sequence[SlideCells]
    shares: Floats
    """tiles × classes, by the opinions together."""
    opinions: Floats
    """opinions × tiles × classes"""
    chance: Floats
    """Each tile's expected share of tumour, before any is taken for none."""
    disagreement: Floats | None
    """The share of each tile to which two opinions give different classes."""
    unfamiliar: Bools | None
    measures: tuple[Measure, ...]
    """What the map has been shown to get right, and so may be reported."""
    raters: int = 0
    """How many people's opinions it learnt."""

    @cached_property
    def tile_mm2(self) -> Floats:
        return np.concatenate([slide.areas.sum(axis=(1, 2), dtype=float) for slide in self.slides])

    def areas(self, shares: Floats, tiles: slice = slice(None)) -> Floats:
        """Return the mm² of each class after the first, by one reading of the tiles."""
        return np.asarray(self.tile_mm2[tiles] @ shares[tiles, 1:])


def tumour_shares(shares: Floats) -> Floats:
    return np.asarray(shares[..., 1:].sum(axis=-1))


def tile_classes(shares: Floats) -> Ints:
    """Return each tile's class: the worst that is a fair part of its tumour, or else the first."""
    tumour, patterns = tumour_shares(shares), shares[..., 1:]
    fair = patterns >= np.minimum(LEAST_PATTERN * tumour, patterns.max(axis=-1))[..., None]
    return np.where(tumour >= LEAST_SHARE, patterns.shape[-1] - fair[..., ::-1].argmax(axis=-1), 0)


def whole_tiles(probabilities: Floats) -> Floats:
    """Return the shares of one who gives each tile one class: tumour if that is likelier than not."""
    classes = np.where(probabilities[..., 0] > 0.5, 0, probabilities[..., 1:].argmax(axis=-1) + 1)
    return np.asarray(np.eye(probabilities.shape[-1], dtype=np.float32)[classes])


def mean_difference(opinions: Floats) -> Floats:
    """Return the least share of each tile on which two opinions differ, as a mean over all pairs."""
    count = len(opinions)
    weights = (2 * np.arange(count) - count + 1) / max(count * (count - 1), 1)
    return np.asarray(np.tensordot(weights, np.sort(opinions, axis=0), 1).sum(axis=-1).clip(0, 1))
