"""Finding tissue by its stain.

No threshold is fitted to the tissue, so a pale section is kept beside a dark one, and a slide of all tissue
or all glass is no special case. A change to what is found must raise `TISSUE_FINDER_VERSION`.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gradepanel.slides.brightfield import light_counts, require_brightfield
from gradepanel.slides.limits import MAX_SLIDE_MM2, MAX_SLIDE_SIDE_MM, refuse_above
from gradepanel.slides.overview import overview_blocks
from gradepanel.slides.scale import Scale
from gradepanel.slides.slide import BACKGROUND, Slide
from gradepanel.values import Bools, Ints, Pixels

TISSUE_MPP = 8.0
MIN_FRAGMENT_UM2 = 400
# In 8-bit levels: how far stain stands above the glass, and how tinted and how uneven glass can be.
MIN_STAIN = 5
MAX_GLASS_TINT = 12
MAX_GLASS_TEXTURE = 3
MIN_GLASS_BRIGHTNESS = 170

_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class TissueMap:
    """Masks that cover the whole canvas."""

    tissue: Bools
    unseen: Bools
    """Where the file is damaged on every level, so that there may be tissue."""
    pixel_mm2: float

    @property
    def mm2(self) -> float:
        """A pixel on the tissue's edge is, on average, half glass."""
        mask = self.tissue.view(np.uint8)
        return (cv2.countNonZero(mask) + cv2.countNonZero(cv2.erode(mask, _NEIGHBOURS))) / 2 * self.pixel_mm2


def find_tissue(slide: Slide, scale: Scale) -> TissueMap:
    sides_mm = slide.header.size[0] * scale.x / 1000, slide.header.size[1] * scale.y / 1000
    mend = "Check its scale, and give the right one as slide_mpp."
    refuse_above(MAX_SLIDE_MM2, math.prod(sides_mm), "The slide's area in mm²", mend)
    refuse_above(MAX_SLIDE_SIDE_MM, max(sides_mm), "The slide's length in mm", mend)
    width, height = (max(1, round(side * 1000 / TISSUE_MPP)) for side in sides_mm)

    stain, unseen = np.empty((height, width), np.uint8), np.zeros((height, width), bool)
    glass_tints, light = np.zeros(MAX_GLASS_TINT + 1, np.int64), np.zeros(4, np.int64)
    for rows, (pixels, lost) in overview_blocks(slide, width, height):
        red, green, blue = (np.asarray(channel, np.uint8) for channel in cv2.split(pixels))
        stain[rows] = _stain(red, green, blue)
        glass_tints += _glass_tints(stain[rows], green)
        light += light_counts(pixels)
        if lost is not None:
            unseen[rows] = lost
    require_brightfield(light)

    median_tint = int(np.searchsorted(glass_tints.cumsum(), glass_tints.sum() / 2))
    pixel_mm2 = math.prod(sides_mm) / (width * height)
    tissue = stain >= median_tint + MIN_STAIN
    _drop_specks(tissue, MIN_FRAGMENT_UM2 / 1e6 / pixel_mm2)
    return TissueMap(tissue, unseen, pixel_mm2)


def _stain(red: Pixels, green: Pixels, blue: Pixels) -> Pixels:
    """Haematoxylin and eosin both absorb green most. Shadows, dust and yellowed mountant do not.

    Any other hue, such as brown pigment, counts when it is four times as strong.
    """
    green_dip = cv2.subtract(cv2.addWeighted(red, 0.5, blue, 0.5, 0), green)
    chroma = cv2.subtract(cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue))
    stain: Pixels = np.maximum(np.asarray(green_dip, np.uint8), np.asarray(chroma, np.uint8) // 4)
    return stain


def _glass_tints(stain: Pixels, green: Pixels) -> Ints:
    """A histogram of the stain of pixels that are bright and even. Pure white is fill, not glass."""
    even = cv2.morphologyEx(green, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) <= MAX_GLASS_TEXTURE
    glass = even & (green >= MIN_GLASS_BRIGHTNESS) & (green < BACKGROUND) & (stain <= MAX_GLASS_TINT)
    return np.bincount(stain[::2, ::2][glass[::2, ::2]], minlength=MAX_GLASS_TINT + 1)


def _drop_specks(mask: Bools, min_pixels: float) -> None:
    """Pixels that nearly touch count together, so that loose cells and the thin walls of fat survive."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    if width == 0:
        return
    part = mask[y : y + height, x : x + width]
    _, groups = cv2.connectedComponents(cv2.dilate(part.view(np.uint8), _NEIGHBOURS))
    members = np.asarray(groups, np.int32)[part]
    part[part.copy()] = (np.bincount(members) >= min_pixels)[members]
