"""Tiles that hold too little tissue to be judged alone."""

from collections.abc import Sequence

import numpy as np

from gradepanel.bags.cells import SlideCells
from gradepanel.values import Ints

SLIVER = {"outlines": 0.2, "patches": 0.6}
"""A tile with less tissue is a sliver, by what the map learnt from. Patches seldom show any glass."""
_AROUND = np.array([(0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)])


def stand_ins(slides: Sequence[SlideCells], least: float) -> Ints:
    """Return the tile whose reading each tile takes: its own, or for a sliver that of the tissue it edges.

    A sliver has little area, but misread it would add to a length, or put a worse pattern in the score.
    """
    return np.concatenate([slide.rows.start + _stand_ins(slide, least) for slide in slides])


def _stand_ins(slide: SlideCells, least: float) -> Ints:
    places, tissue = slide.corners - slide.corners.min(axis=0) + 1, slide.solid.mean(axis=(1, 2))
    full = np.flatnonzero(tissue >= least)
    numbers = np.full(places.max(axis=0) + 2, -1)
    numbers[tuple(places[full].T)] = full
    around = numbers[tuple((places[:, None] + _AROUND).transpose(2, 0, 1))]
    own = np.arange(len(places))
    nearest = around[own, (around >= 0).argmax(axis=1)]
    return np.where(nearest >= 0, nearest, own)
