"""Finding tissue by its stain.

No threshold is fitted to the tissue, so a pale section is kept beside a dark one, and a slide of all tissue
or all glass is no special case.

Bundles are calibrated on what this finds, and name it as `Recipe.tissue_finder` 1. A way that tiles sound
slides differently is added under the next number. A mend reaches every bundle, and raises `READER_VERSION`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gradepanel.slides.brightfield import light_counts, require_brightfield
from gradepanel.slides.gaps import gap_interior
from gradepanel.slides.hues import MIN_GLASS_BRIGHTNESS, STRONG_STAIN, stain_of
from gradepanel.slides.limits import MAX_SLIDE_MM2, MAX_SLIDE_SIDE_MM, refuse_above
from gradepanel.slides.masks import drop_specks, shrunk
from gradepanel.slides.overview import overview_blocks
from gradepanel.slides.resampling import resize_by_area
from gradepanel.slides.scale import Scale
from gradepanel.slides.slide import BACKGROUND, Box, Slide
from gradepanel.slides.tissue.faint_stain import correct_faint_stain, dark_specks
from gradepanel.slides.tissue.marks import Marks, find_marks
from gradepanel.values import Bools, Ints, Pixels

TISSUE_MPP = 8.0
MIN_FRAGMENT_UM2 = 400
# In 8-bit levels: how far stain stands above the glass, and how tinted and how uneven glass can be.
MIN_STAIN = 5
MAX_GLASS_TINT = 12
MAX_GLASS_TEXTURE = 3


@dataclass(frozen=True, eq=False)
class TissueMap:
    """Where a slide's tissue and marks lie, as masks that cover the whole canvas."""

    tissue: Bools
    unseen: Bools
    """Where the file is damaged on every level, so that there may be tissue."""
    marks: Marks
    pixel_mm2: float
    canvas: tuple[int, int]
    colours: Pixels
    """The slide at half the scale of the masks."""

    @property
    def mm2(self) -> float:
        """Return the tissue's area in mm². A pixel on the tissue's edge is, on average, half glass."""
        return (
            int(np.count_nonzero(self.tissue) + np.count_nonzero(shrunk(self.tissue, 1))) / 2 * self.pixel_mm2
        )

    def under(self, mask: Bools, place: Sequence[float], size: tuple[int, int]) -> Pixels:
        """Return the part of one of the masks in a box of level-0 pixels, as a picture of `size`."""
        x, y, width, height = place
        across, down = self.tissue.shape[1] / self.canvas[0], self.tissue.shape[0] / self.canvas[1]
        columns = ((x + (np.arange(size[0]) + 0.5) * width / size[0]) * across).astype(np.intp)
        rows = ((y + (np.arange(size[1]) + 0.5) * height / size[1]) * down).astype(np.intp)
        columns, rows = columns[columns < self.tissue.shape[1]], rows[rows < self.tissue.shape[0]]
        part = np.zeros(size[::-1], np.uint8)
        part[: len(rows), : len(columns)] = mask[rows[:, None], columns]
        return part

    def shows_tissue(self, box: Box, gap: Bools) -> bool:
        """Return whether a fragment lies, or may lie, in `gap`, a mask over `box`."""
        width, height = (
            max(1, round(box[2 + axis] * self.tissue.shape[1 - axis] / self.canvas[axis])) for axis in (0, 1)
        )
        tissue, unseen = (self.under(mask, box, (width, height)) for mask in (self.tissue, self.unseen))
        tissue |= unseen
        if not tissue.any():
            return False
        inner = gap_interior(gap, width, height)
        return bool(np.count_nonzero(tissue & inner) * self.pixel_mm2 >= MIN_FRAGMENT_UM2 / 1e6)


def find_tissue(slide: Slide, scale: Scale) -> TissueMap:
    sides_mm = slide.header.size[0] * scale.x / 1000, slide.header.size[1] * scale.y / 1000
    mend = "Check its scale, and give the right one as slide_mpp (--slide-mpp)."
    refuse_above(MAX_SLIDE_MM2, math.prod(sides_mm), "The slide's area in mm²", mend)
    refuse_above(MAX_SLIDE_SIDE_MM, max(sides_mm), "The slide's length in mm", mend)
    width, height = (max(1, round(side * 1000 / TISSUE_MPP)) for side in sides_mm)

    stain, unseen = np.empty((height, width), np.uint8), np.zeros((height, width), bool)
    greens, specks, colours = np.empty_like(stain), np.empty_like(unseen), []
    glass_tints, light = np.zeros(MAX_GLASS_TINT + 1, np.int64), np.zeros(4, np.int64)
    for rows, (pixels, lost) in overview_blocks(slide, width, height):
        red, green, blue = (np.asarray(channel, np.uint8) for channel in cv2.split(pixels))
        stain[rows], greens[rows], specks[rows] = stain_of(red, green, blue), green, dark_specks(green)
        colours.append(resize_by_area(pixels, (width + 1) // 2, (len(pixels) + 1) // 2))
        glass_tints += _glass_tints(stain[rows], green)
        light += light_counts(pixels[::8])
        if lost is not None:
            unseen[rows] = lost
    require_brightfield(light)

    median_tint = int(np.searchsorted(glass_tints.cumsum(), glass_tints.sum() / 2))
    pixel_mm2 = math.prod(sides_mm) / (width * height)
    stained, strong = (stain >= median_tint + least for least in (MIN_STAIN, STRONG_STAIN))
    correct_faint_stain(slide, stained, strong, specks, greens, median_tint + MIN_STAIN)
    del stain, strong, specks, greens
    overview = np.concatenate(colours)
    del colours
    marks = find_marks(slide, scale, overview, stained)
    stained[marks.left_out] = False
    drop_specks(stained, MIN_FRAGMENT_UM2 / 1e6 / pixel_mm2)
    return TissueMap(stained, unseen, marks, pixel_mm2, slide.header.size, overview)


def _glass_tints(stain: Pixels, green: Pixels) -> Ints:
    """Return a histogram of the stain of pixels that are bright and even. Pure white is fill, not glass."""
    even = cv2.morphologyEx(green, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) <= MAX_GLASS_TEXTURE
    glass = even & (green >= MIN_GLASS_BRIGHTNESS) & (green < BACKGROUND) & (stain <= MAX_GLASS_TINT)
    return np.bincount(stain[::2, ::2][glass[::2, ::2]], minlength=MAX_GLASS_TINT + 1)
