"""One slide's patterns as a raster of classes, from which its pictures and its outlines are both drawn."""

import numpy as np

from gradepanel.extent.tumour_cells import filling_levels
from gradepanel.maps.pattern_map import PatternMap, tile_classes, tumour_shares
from gradepanel.tasks.task import Task
from gradepanel.values import Pixels

_COLOURS = ("#F0E442", "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#E69F00")
"""Okabe and Ito's colours, which stay apart in every common kind of colour blindness. The first three also
darken in turn."""


def class_colours(task: Task) -> dict[str, str]:
    """Return a colour for each class after the first."""
    return {name: _COLOURS[index % len(_COLOURS)] for index, name in enumerate(task.classes[1:])}


def class_raster(patterns: PatternMap, index: int) -> Pixels:
    """Return each cell's class, as `SlideCells.raster` lays them out. Glass is of the first class."""
    slide = patterns.slides[index]
    shares = patterns.shares[slide.rows]
    tumour = tumour_shares(shares)
    inside = (filling_levels(slide, tumour) < tumour[:, None, None]) & slide.solid
    return slide.raster((inside * tile_classes(shares)[:, None, None]).astype(np.uint8))
