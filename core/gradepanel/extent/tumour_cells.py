"""Where in a tile its tumour lies. A map says only how much there is, so the neighbours decide the side."""

import cv2
import numpy as np

from gradepanel.bags.bag import CELLS
from gradepanel.bags.cells import SlideCells
from gradepanel.values import Floats


def filling_levels(slide: SlideCells, tumour: Floats) -> Floats:
    """Return, for each cell, the share of its tile that must be tumour for the cell to be.

    `tumour` is each tile's share. A tile fills from the side of its worst neighbours, or else its middle.
    """
    places = tuple((slide.corners - slide.corners.min(axis=0)).T)
    grid = np.zeros((*(np.ptp(slide.corners, axis=0) + 1), 2), np.float32)
    grid[places] = np.column_stack([tumour, np.ones(len(tumour))])
    smooth = slide.from_raster(np.asarray(cv2.resize(grid, None, fx=CELLS, fy=CELLS), np.float32))
    nearness = (smooth[..., 0] / smooth[..., 1]).reshape(len(tumour), -1)

    order = np.argsort(-nearness.round(4), axis=1, kind="stable")
    tissue = np.take_along_axis(slide.tissue.reshape(order.shape), order, axis=1) + np.float32(1e-3)
    levels = np.empty_like(tissue)
    filled = (tissue.cumsum(axis=1) - tissue / 2) / tissue.sum(axis=1, keepdims=True)
    np.put_along_axis(levels, order, filled, axis=1)
    return levels.reshape(slide.tissue.shape)
