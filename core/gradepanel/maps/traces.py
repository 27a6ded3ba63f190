"""Dropping the traces that a network leaves in every tile, which would add up to tumour or a worse score."""

from collections.abc import Sequence

import cv2
import numpy as np

from gradepanel.bags.cells import SlideCells
from gradepanel.maps.pattern_map import LEAST_PATTERN, LEAST_SHARE, tumour_shares
from gradepanel.values import Floats

# In whole tiles of tissue, since a network errs most where a tile holds little:
LEAST_FOCUS_TILES = 0.5
LEAST_PATTERN_TILES = 0.25
"""A class is found if one tile holds this much of it."""


def without_traces(readings: Floats, slides: Sequence[SlideCells]) -> Floats:
    """Clean each of readings × tiles × classes by itself."""
    fullness = np.concatenate([slide.solid.mean(axis=(1, 2)) for slide in slides])
    cleaned = np.empty_like(readings, np.float32)
    for shares, result in zip(readings, cleaned, strict=True):
        tumour, patterns = tumour_shares(shares), shares[:, 1:]
        kept = np.where(tumour < LEAST_SHARE, 0, np.where(tumour > 1 - LEAST_SHARE, 1, tumour))
        for slide in slides:
            kept[slide.rows] *= (
                _focus_sizes(slide, (tumour * fullness * (kept > 0))[slide.rows]) >= LEAST_FOCUS_TILES
            )
        amounts = patterns * (fullness * (kept > 0))[:, None]
        is_found = ((amounts >= LEAST_PATTERN_TILES) & (patterns >= LEAST_PATTERN * tumour[:, None])).any(
            axis=0
        )
        is_found[amounts.sum(axis=0).argmax()] = True
        mix = (patterns + 1e-9 * amounts.sum(axis=0) + 1e-15) * is_found
        result[:, 0], result[:, 1:] = 1 - kept, mix * (kept / mix.sum(axis=1))[:, None]
    return cleaned


def _focus_sizes(slide: SlideCells, amounts: Floats) -> Floats:
    """Return, for each tile, the sum of `amounts` over the group of touching tiles with any that it is in."""
    places = tuple((slide.corners - slide.corners.min(axis=0)).T)
    mask = np.zeros(np.ptp(slide.corners, axis=0) + 1, np.uint8)
    mask[places] = amounts > 0
    groups = np.asarray(cv2.connectedComponents(mask)[1], np.intp)[places]
    return np.asarray(np.bincount(groups, amounts)[groups], float)
