"""Where in a tile its tumour lies. A map says only how much there is, so the neighbours decide the side."""

import cv2
import numpy as np

from gradepanel.bags.bag import CELLS
from gradepanel.bags.cells import SlideCells
from gradepanel.extent.cores import connected_groups
from gradepanel.maps.pattern_map import LEAST_PATTERN, tumour_shares
from gradepanel.values import Bools, Floats, Ints, Pixels

_LUMEN = np.float32(1e-3)
"""A cell with no stain counts as this much tissue, so that it too has its turn."""


def filling_levels(slide: SlideCells, tumour: Floats) -> Floats:
    """Return, for each cell, the share of its tile that must be tumour for the cell to be.

    `tumour` is each tile's share. A tile fills from the side of its worst neighbours, or else its middle.
    """
    nearness = _smooth_share(slide, tumour, np.ones(len(tumour))).reshape(len(tumour), -1)
    order = np.argsort(-nearness, axis=1, kind="stable")
    tissue = np.take_along_axis(slide.tissue.reshape(order.shape), order, axis=1) + _LUMEN
    levels = np.empty_like(tissue)
    filled = (tissue.cumsum(axis=1) - tissue / 2) / tissue.sum(axis=1, keepdims=True)
    np.put_along_axis(levels, order, filled, axis=1)
    return levels.reshape(slide.tissue.shape)


def cell_classes(slide: SlideCells, shares: Floats) -> Pixels:
    """Return each cell's class. Among touching tiles, each class has the area that their `shares` give it.

    A class that is a fair part of a tile keeps its place there. Smaller parts gather where it is likeliest.
    """
    tumour, weights = tumour_shares(shares), (slide.tissue + _LUMEN).astype(float)
    classes = ((filling_levels(slide, tumour) < tumour[:, None, None]) & slide.solid).astype(np.uint8)
    amounts, groups = (weights * classes).sum(axis=(1, 2)), np.zeros(len(tumour), np.int64)
    diseased = np.flatnonzero(amounts)
    for number, group in enumerate(connected_groups(slide.corners[diseased])):
        groups[diseased[group]] = number

    for kind in range(2, shares.shape[1]):
        worse, cells = shares[:, kind:].sum(axis=1), np.nonzero(classes == kind - 1)
        part, nearness = worse / np.maximum(tumour, 1e-12), _smooth_share(slide, worse, tumour)[cells]
        in_place = _take(nearness, weights[cells], cells[0], amounts * part * (part >= LEAST_PATTERN))
        wanted = np.bincount(groups, amounts * part).astype(float)
        classes[cells] += _take(nearness + 2 * in_place, weights[cells], groups[cells[0]], wanted)
    return classes


def _smooth_share(slide: SlideCells, part: Floats, whole: Floats) -> Floats:
    """Return the tiles' `part` of their `whole` for each cell, as it changes between the tiles' middles."""
    grid = np.zeros((*(np.ptp(slide.corners, axis=0) + 1), 2), np.float32)
    grid[tuple((slide.corners - slide.corners.min(axis=0)).T)] = np.column_stack([part, whole])
    smooth = slide.from_raster(np.asarray(cv2.resize(grid, None, fx=CELLS, fy=CELLS), np.float32))
    return np.asarray((smooth[..., 0] / np.maximum(smooth[..., 1], 1e-12)).round(4))


def _take(rank: Floats, weights: Floats, groups: Ints, wanted: Floats) -> Bools:
    """Return the cells of highest `rank` in each group, up to the weight that is `wanted` of it."""
    order, totals = np.lexsort((-rank, groups)), np.bincount(groups, weights)
    filled = np.empty(len(order))
    filled[order] = weights[order].cumsum()
    return np.asarray(filled - (totals.cumsum() - totals)[groups] - weights / 2 < wanted[groups])
