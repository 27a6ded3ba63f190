"""Reading a finer level only where a mask over the canvas asks for it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gradepanel.slides.plane import Cutout, Plane
from gradepanel.slides.slide import Box
from gradepanel.values import Bools

CACHE_BYTES = 64 << 20
_RIM = 2


class CloseUp(NamedTuple):
    cutout: Cutout
    """A block of the mask, with a rim."""
    size: tuple[int, int]
    """The cutout's width and height in the mask's pixels."""
    inner: tuple[slice, slice]
    """The block, within the cutout at that size."""
    place: tuple[slice, slice]
    """The block, within the mask."""


def close_ups(plane: Plane, wanted: Bools, block: int) -> Iterator[CloseUp]:
    """Yield each square of `block` mask pixels that holds any of `wanted`."""
    height, width = wanted.shape
    across, down = plane.size[0] / width, plane.size[1] / height
    for y in range(0, height, block):
        columns = np.unique(np.flatnonzero(wanted[y : y + block].any(axis=0)) // block)
        for x in (columns * block).tolist():
            left, top = max(0, x - _RIM), max(0, y - _RIM)
            size = min(width, x + block + _RIM) - left, min(height, y + block + _RIM) - top
            span = max(1, round(size[0] * across)), max(1, round(size[1] * down))
            yield CloseUp(
                plane.read(Box(round(left * across), round(top * down), *span)),
                size,
                np.s_[y - top : y - top + block, x - left : x - left + block],
                np.s_[y : y + block, x : x + block],
            )
