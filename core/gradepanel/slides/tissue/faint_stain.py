"""Stain that JPEG has smeared. It keeps brightness sharp, and spreads colour over up to 16 pixels.

On a coarse level that bleaches a small fragment, and tints the glass beside a large one.
"""

import cv2
import numpy as np

from gradepanel.slides.hues import MIN_GLASS_BRIGHTNESS, stain_of
from gradepanel.slides.masks import bands, grown, shrunk
from gradepanel.slides.plane import Plane, level_for
from gradepanel.slides.resampling import resize_by_area, resize_mask
from gradepanel.slides.slide import Slide
from gradepanel.slides.tissue.close_ups import CACHE_BYTES, close_ups
from gradepanel.values import Bools, Pixels

_SPREAD_PX = 16
_SPECK_PX = 9
_DARKER = 10
"""How much darker a speck is than its surroundings, in 8-bit levels."""
_BLOCK = 64


def dark_specks(green: Pixels) -> Bools:
    """Return whatever is small and darker than its surroundings: dust, or tissue."""
    return cv2.morphologyEx(green, cv2.MORPH_BLACKHAT, np.ones((_SPECK_PX,) * 2, np.uint8)) >= _DARKER


def correct_faint_stain(
    slide: Slide, stained: Bools, strong: Bools, specks: Bools, green: Pixels, least_stain: int
) -> None:
    """Correct `stained` in place. Like the other masks, it covers the canvas."""
    brightness = _glass_beside(strong, stained, green)
    doubtful = np.zeros(stained.shape, bool)
    for rows, own in bands(len(stained), _SPREAD_PX):
        band, sure = stained[rows], strong[rows]
        fringe = grown(sure, _SPREAD_PX) & ~sure
        # Stain takes light away. Colour that has spilt leaves the glass as bright as before.
        if brightness >= MIN_GLASS_BRIGHTNESS:
            band &= ~(fringe & (green[rows] > brightness - _DARKER))
        lone = specks[rows] & ~grown(shrunk(band, 1), 3)
        doubtful[rows][own] = (grown(lone, 1) | fringe & band & ~grown(sure, 1))[own]

    step = min(np.divide(slide.header.size, stained.shape[::-1]).tolist())
    finer = level_for(slide.header, step / 3)
    if finer == level_for(slide.header, step):
        return
    # What the finer level lacks counts as lost, and is left as the coarse one shows it.
    plane = Plane(slide, step, finer, lambda place, gap: True, CACHE_BYTES)
    for (pixels, lost), size, inner, place in close_ups(plane, doubtful, _BLOCK):
        known = doubtful[place] if lost is None else doubtful[place] & ~resize_mask(lost, *size)[inner]
        stain = stain_of(*np.moveaxis(resize_by_area(pixels, *size)[inner], 2, 0))
        np.copyto(stained[place], stain >= least_stain, where=known)


def _glass_beside(strong: Bools, stained: Bools, green: Pixels) -> int:
    """Return the brightness of the glass nearby, or 0 if there is none."""
    step = len(green) // 1000 + 1
    sample = np.s_[::step, ::step]
    glass = green[sample][grown(strong[sample].copy(), _SPREAD_PX // step + 1) & ~stained[sample]]
    return int(np.percentile(glass, 75)) if glass.size else 0
