"""Looking closely for cells. Pen lies on the coverslip, far out of focus, and has none; even blood has."""

import cv2
import numpy as np

from gradepanel.slides.masks import drop_specks, grown
from gradepanel.slides.plane import Plane
from gradepanel.slides.resampling import resize_by_area
from gradepanel.slides.scale import Scale
from gradepanel.slides.slide import Box, Slide
from gradepanel.values import Bools, Pixels

STRUCTURE_MPP = 2.0
MIN_SLOPE = 0.5
"""In 8-bit levels a µm, in the direction in which the picture changes least."""
_MIN_ROUNDNESS = 0.2
_MIN_PIXELS = 6
_BLOCK = 32
_RIM = 2


def structure_in(slide: Slide, scale: Scale, wanted: Bools) -> Bools:
    """Where `wanted`, a mask over the canvas, has detail the size of cells. Only those parts are read.

    What can't be read counts as structure, so that it is kept and then reported as lost.
    """
    plane = Plane(slide, STRUCTURE_MPP / max(scale.x, scale.y))
    height, width = wanted.shape
    across, down = plane.size[0] / width, plane.size[1] / height
    mpp = plane.downsample[0] * scale.x
    shrink, slope = min(1, mpp / STRUCTURE_MPP), MIN_SLOPE * max(mpp, STRUCTURE_MPP)
    found = np.zeros(wanted.shape, bool)
    rows_wanted = np.logical_or.reduceat(wanted, np.arange(0, height, _BLOCK), axis=0)
    blocks = np.logical_or.reduceat(rows_wanted, np.arange(0, width, _BLOCK), axis=1)
    for y, x in (np.argwhere(blocks) * _BLOCK).tolist():
        left, top = max(0, x - _RIM), max(0, y - _RIM)
        right, bottom = min(width, x + _BLOCK + _RIM), min(height, y + _BLOCK + _RIM)
        size = max(1, round((right - left) * across)), max(1, round((bottom - top) * down))
        pixels, lost = plane.read(Box(int(left * across), int(top * down), *size))
        grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
        detail = _detail(resize_by_area(grey, *(max(1, round(side * shrink)) for side in size)), slope)
        seen = (resize_by_area(detail, right - left, bottom - top) > 127) | (lost is not None)
        found[y : y + _BLOCK, x : x + _BLOCK] = seen[y - top :, x - left :][:_BLOCK, :_BLOCK]
    drop_specks(found, _MIN_PIXELS)
    return grown(found, 1) & wanted


def _detail(grey: Pixels, slope: float) -> Pixels:
    """255 where the picture changes in every direction, as it does not along an edge or a streak."""
    dx, dy = (np.asarray(cv2.Sobel(grey, cv2.CV_32F, *order, scale=1 / 8)) for order in ((1, 0), (0, 1)))
    xx, yy, xy = (np.asarray(cv2.blur(product, (9, 9))) for product in (dx * dx, dy * dy, dx * dy))
    mean, spread = (xx + yy) / 2, np.sqrt(((xx - yy) / 2) ** 2 + xy**2)
    detail: Pixels = (mean - spread > np.maximum(slope**2, _MIN_ROUNDNESS * (mean + spread))) * np.uint8(255)
    return detail
