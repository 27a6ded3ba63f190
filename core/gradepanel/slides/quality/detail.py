"""How much detail each spot of tissue has, measured on tiles that are being read anyway."""

import cv2
import numpy as np

from gradepanel.slides.plane import Plane
from gradepanel.slides.quality.focus import (
    COARSEST_MPP,
    FOCUS_MPP,
    detail_of,
    green_of,
    sharpness_of,
    smear_of,
)
from gradepanel.slides.resampling import resize_by_area
from gradepanel.slides.slide import Box
from gradepanel.slides.tiling import Tiling
from gradepanel.values import Bools, Pixels

_FLAT = 0.01
"""A mean square of 8-bit levels. Rounding alone gives a smooth slope more."""


class DetailMeter:
    """Measures the detail of tiles as they are read.

    Give `measure` to the tiling as `on_read`. Threads can share a meter.

    Its pictures cover the canvas, like the finder's `colours`, and are zero wherever no tile was read.
    """

    def __init__(self, tiling: Tiling) -> None:
        self._tiling, shape = tiling, tiling.found.colours.shape[:2]
        self.size = shape[1], shape[0]
        self.read = np.zeros(shape, bool)
        self.flat = np.zeros(shape, bool)
        self.green = np.zeros(shape, np.uint8)
        """Only where it is flat."""
        self.sharpness, self.smear = np.zeros(shape, np.float32), np.zeros(shape, np.int8)
        # Where tiles are too coarse to judge, or not in the finder's colours, their place is read again.
        step = max(tiling.scale.x, tiling.scale.y)
        suits = max(tiling.plane.downsample) * step <= COARSEST_MPP and tiling.plane.slide is tiling.balanced
        self.plane = plane = tiling.plane if suits else Plane(tiling.balanced, FOCUS_MPP / step)
        mpps = plane.downsample[0] * tiling.scale.x, plane.downsample[1] * tiling.scale.y
        self.shows_focus = max(mpps) <= COARSEST_MPP
        self._shrink = [mpp / FOCUS_MPP if self.shows_focus else 1 for mpp in mpps]
        self._finer = np.divide(tiling.plane.downsample, plane.downsample).tolist() * 2

    def measure(self, index: int, pixels: Pixels, lost: Bools | None) -> None:
        """Record a tile's detail.

        `pixels` are the tile as cut from the plane, before the last resizing, which would soften them.
        """
        tiling, plane = self._tiling, self.plane
        box = tiling.grid.box(*tiling.cells[index].tolist())
        if plane is not tiling.plane:
            box = Box(*(round(part * finer) for part, finer in zip(box, self._finer, strict=True)))
            pixels, lost = plane.read(box)
        # The canvas's edge is perfectly sharp.
        width, height = min(box.width, plane.size[0] - box.x), min(box.height, plane.size[1] - box.y)
        across, down = self.size[0] / plane.size[0], self.size[1] / plane.size[1]
        left, right = round(box.x * across), round((box.x + width) * across)
        top, bottom = round(box.y * down), round((box.y + height) * down)
        size = round(width * self._shrink[0]), round(height * self._shrink[1])
        if min(*size, right - left, bottom - top) < 1 or lost is not None:
            return
        green = resize_by_area(green_of(pixels[:height, :width]), *size)
        fine, coarse = detail_of(green, (right - left, bottom - top))
        place = np.s_[top:bottom, left:right]
        self.read[place], self.flat[place] = True, fine < _FLAT
        self.sharpness[place], self.smear[place] = (
            sharpness_of(fine, coarse),
            smear_of(green, fine.shape[::-1]),
        )
        if self.flat[place].any():
            self.green[place] = cv2.resize(green, fine.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
