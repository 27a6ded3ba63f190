"""Telling a piece that is missing from one that was never scanned: a coarser level shows tissue there."""

import math

import cv2
import numpy as np

from gradepanel.slides.hues import STRONG_STAIN, stain_of
from gradepanel.slides.masks import shrunk
from gradepanel.slides.plane import GapCheck, Plane
from gradepanel.slides.resampling import resize_mask
from gradepanel.slides.slide import Box, Level, Slide
from gradepanel.values import Bools

_RIM_PX = 2
_CACHE_BYTES = 32 << 20


def gap_interior(gap: Bools, width: int, height: int) -> Bools:
    """Return `gap` at another size, less its rim, since levels align only roughly."""
    padded = np.pad(~resize_mask(~gap, width, height), _RIM_PX)
    return shrunk(padded, _RIM_PX)[_RIM_PX:-_RIM_PX, _RIM_PX:-_RIM_PX]


def coarser_level_check(slide: Slide, level: Level) -> GapCheck | None:
    """Return a check for tissue in the levels that are coarser than `level`, or None if there are none."""
    planes = [
        Plane(slide, max(coarser.downsample), coarser, cache_bytes=_CACHE_BYTES)
        for coarser in slide.header.levels[level.index + 1 :]
    ]

    def shows_tissue(place: Box, gap: Bools) -> bool:
        for plane in planes:
            box = Box(*map(math.floor, np.divide(place, plane.downsample * 2).tolist()))
            if min(box.width, box.height) <= 2 * _RIM_PX:
                break
            channels = (np.asarray(channel, np.uint8) for channel in cv2.split(plane.read(box).pixels))
            stained = stain_of(*channels) >= STRONG_STAIN
            # JPEG spills colour from tissue nearby, but only as specks and fringes.
            if stained.any() and shrunk(stained & gap_interior(gap, box.width, box.height), 1).any():
                return True
        return False

    return shows_tissue if planes else None
