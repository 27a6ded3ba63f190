"""Looking closely for cells. Pen lies on the coverslip, far out of focus, and has none; even blood has."""

import cv2
import numpy as np

from gradepanel.slides.masks import drop_specks, grown
from gradepanel.slides.plane import Plane
from gradepanel.slides.resampling import resize_by_area
from gradepanel.slides.scale import Scale
from gradepanel.slides.slide import Slide
from gradepanel.slides.tissue.close_ups import CACHE_BYTES, close_ups
from gradepanel.values import Bools, Pixels

STRUCTURE_MPP = 2.0
MIN_SLOPE = 0.5
"""The least slope, in 8-bit levels a µm, in the direction in which the picture changes least."""
_DARK, _MOST_DIMMED = 70, 0.25
_MIN_ROUNDNESS = 0.2
_MIN_PIXELS = 6
_BLOCK = 32


def structure_in(slide: Slide, scale: Scale, wanted: Bools) -> Bools:
    """Return where `wanted`, a mask over the canvas, has detail the size of cells. Only those parts are read.

    What can't be read counts as structure, so that it is kept and then reported as lost.
    """
    plane = Plane(slide, STRUCTURE_MPP / max(scale.x, scale.y), cache_bytes=CACHE_BYTES)
    mpp = plane.downsample[0] * scale.x
    shrink, slope = min(1, mpp / STRUCTURE_MPP), MIN_SLOPE * max(mpp, STRUCTURE_MPP)
    found = np.zeros(wanted.shape, bool)
    for (pixels, lost), size, inner, place in close_ups(plane, wanted, _BLOCK):
        grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
        grey = resize_by_area(grey, *(max(1, round(side * shrink)) for side in grey.shape[::-1]))
        found[place] = (resize_by_area(_detail(grey, slope), *size)[inner] > 127) | (lost is not None)
    drop_specks(found, _MIN_PIXELS)
    return grown(found, 1) & wanted


def _detail(grey: Pixels, slope: float) -> Pixels:
    """Return a picture at half size, with 255 where this one changes in every direction, unlike along an edge
    or a streak.
    """
    dx, dy = (np.asarray(cv2.Sobel(grey, cv2.CV_32F, *order, scale=1 / 8)) for order in ((1, 0), (0, 1)))
    half = [(side + 1) // 2 for side in grey.shape[::-1]]
    xx, yy, xy = (np.asarray(cv2.blur(cv2.resize(one, half), (5, 5))) for one in (dx * dx, dy * dy, dx * dy))
    mean, spread = (xx + yy) / 2, np.asarray(cv2.magnitude((xx - yy) / 2, xy))
    # Black ink dims the cells beneath it, and their contrast with them.
    light = (cv2.blur(cv2.resize(grey, half), (5, 5)) / np.float32(_DARK)).clip(_MOST_DIMMED, 1)
    detail: Pixels = (
        mean - spread > np.maximum((slope * light) ** 2, _MIN_ROUNDNESS * (mean + spread))
    ) * np.uint8(255)
    return detail
