"""Operations on the masks of tissue and marks."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from gradepanel.values import Bools, Floats

_BAND_ROWS = 256


def grown(mask: Bools, radius: int) -> Bools:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8))).view(bool)


def shrunk(mask: Bools, radius: int) -> Bools:
    return np.asarray(cv2.erode(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8))).view(bool)


def wide_parts(mask: Bools, radius: int) -> Bools:
    """Return the parts that a square of this radius fits into."""
    return grown(shrunk(mask, radius), radius)


def distance_to(mask: Bools) -> Floats:
    return np.asarray(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3), np.float32)


def joined_to(seeds: Bools, mask: Bools) -> Bools:
    """Return the connected parts of `mask` that hold a seed."""
    if not (seeds := seeds & mask).any():
        return seeds
    box = bounding_slices(mask, 0)
    count, labels = cv2.connectedComponents(mask[box].view(np.uint8))
    parts = np.asarray(labels, np.int32)
    seeded, joined = np.zeros(count, bool), np.zeros(mask.shape, bool)
    seeded[parts[seeds[box]]] = True
    joined[box] = seeded[parts]
    return joined


def bounding_slices(mask: Bools, margin: int) -> tuple[slice, slice]:
    """Return the rows and columns that hold all of `mask`, and a margin."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return slice(max(0, y - margin), y + height + margin), slice(max(0, x - margin), x + width + margin)


def bands(height: int, overlap: int) -> Iterator[tuple[slice, slice]]:
    """Yield the rows of each band with its overlaps, and its own rows among those.

    Bands spare time and memory.
    """
    for top in range(0, height, _BAND_ROWS):
        start = max(0, top - overlap)
        yield slice(start, top + _BAND_ROWS + overlap), slice(top - start, top - start + _BAND_ROWS)


def drop_specks(mask: Bools, min_pixels: float) -> None:
    """Remove the parts of a mask that are too small.

    Pixels that nearly touch count together, so that loose cells and the thin walls of fat survive.
    """
    # A group that crosses the whole overlap is no speck.
    for rows, inner in bands(len(mask), 3 * math.ceil(min_pixels)):
        if not (band := mask[rows]).any():
            continue
        # A group that has an inside is no speck either, and its rim alone shows that.
        rims = band & ~shrunk(band, 2)
        _, groups = cv2.connectedComponents(grown(band, 1).view(np.uint8))
        members = np.asarray(groups, np.int32)[rims]
        specks = np.zeros_like(rims)
        specks[rims] = (np.bincount(members) < min_pixels)[members]
        band[inner] &= ~specks[inner]
