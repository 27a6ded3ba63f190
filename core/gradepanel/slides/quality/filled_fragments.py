"""A fragment that is filled over whole, on every level. It cuts into no tissue, so only its outline tells.

Lengths are in pixels of 16 µm.
"""

import cv2
import numpy as np

from gradepanel.slides.hues import MIN_GLASS_BRIGHTNESS, UNLIKE_GLASS, glass_colour, unevenness
from gradepanel.slides.masks import grown, joined_to, wide_parts
from gradepanel.slides.plane import Plane
from gradepanel.slides.quality.fills import within_scans
from gradepanel.slides.slide import BACKGROUND, Box, Slide
from gradepanel.values import Bools, Ints, Pixels

_FLAT_LEVELS = 1
_RIM = 2
"""How far JPEG and resizing disturb a fill's edge."""
_MIN_SIDE = 6
_MIN_SHARE_ALONG_AXES = 0.85


def find_filled_fragments(slide: Slide, colours: Pixels) -> Bools:
    """Find islands of one colour that glass can't have, with sides along the picture's rows and columns.

    A fill that reaches the edge of a scan is the margin that a scanner skipped.
    """
    darkest, glass = np.minimum.reduce(cv2.split(colours)), min(glass_colour(colours))
    is_white = (darkest >= BACKGROUND - _FLAT_LEVELS) & (glass < BACKGROUND - UNLIKE_GLASS)
    flat = wide_parts(
        (is_white | (darkest < MIN_GLASS_BRIGHTNESS)) & (unevenness(colours) <= _FLAT_LEVELS), 1
    )
    if not flat.any():
        return flat
    outside = np.pad(~within_scans(slide.header, (flat.shape[1], len(flat))), 1, constant_values=True)
    islands = flat & ~joined_to(grown(outside, _RIM + 1)[1:-1, 1:-1], flat)
    # What the file marks as unscanned is drawn white too. This plane gives that as lost.
    finest = Plane(slide, 1, shows_tissue=lambda *_: True, cache_bytes=0)
    step, seeds = np.divide(finest.size, flat.shape[::-1]), np.zeros_like(flat)
    for outline in cv2.findContours(islands.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if _is_blocky(np.asarray(outline, np.int32)):
            x, y = outline[0, 0]
            pixel, lost = finest.read(Box(int((x + 0.5) * step[0]), int((y + 0.5) * step[1]), 1, 1))
            seeds[y, x] = lost is None and np.abs(pixel.astype(int) - colours[y, x]).max() <= UNLIKE_GLASS
    return joined_to(seeds, islands)


def _is_blocky(outline: Ints) -> bool:
    """Return whether a shape has straight sides along rows and columns.

    A dot of ink, a lumen and a lake of colloid are rounded.
    """
    corners = np.asarray(cv2.approxPolyDP(outline, _RIM, closed=True))[:, 0]
    across, along = np.sort(np.abs(corners - np.roll(corners, 1, axis=0))).T
    share = along[across <= 1].sum() / max(1, along.sum())
    return bool(np.ptp(corners, axis=0).min() >= _MIN_SIDE and share >= _MIN_SHARE_ALONG_AXES)
