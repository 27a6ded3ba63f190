"""Blur.

Sharpness is the contrast of the finest detail over that of the next coarser, at one fixed scale.
As a ratio, it does not depend on how strong the stain is, or how many nuclei there are.
"""

import cv2
import numpy as np

from gradepanel.reasons import Reason
from gradepanel.slides.resampling import resize_by_area
from gradepanel.values import Floats, Pixels

FOCUS_MPP = 2.0
COARSEST_MPP = 1.25 * FOCUS_MPP
MIN_SHARPNESS = 0.8
# A patch of unknown scale may be a close-up, which is softer, so only gross blur counts.
CLOSE_UP_PX = 64
MIN_CLOSE_UP_SHARPNESS = 0.5

_NOISE = 0.6
"""The size of noise, in 8-bit levels. Noise is as fine as any detail, and is all that gross blur leaves."""
_MIN_SMEAR, _SMEAR_FLOOR = 8, 2


def green_of(pixels: Pixels) -> Pixels:
    """Return the channel that both stains absorb."""
    return np.asarray(cv2.extractChannel(pixels, 1), np.uint8)


def detail_of(green: Pixels, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """Return the mean squares of the finest detail and of the next coarser, as two pictures of `size`."""
    detailed = green.astype(np.float32)
    soft = cv2.GaussianBlur(detailed, (5, 5), 1)
    softer = cv2.GaussianBlur(soft, (11, 11), 2)
    fine, coarse = (
        np.asarray(cv2.resize(np.square(detail), size, interpolation=cv2.INTER_AREA), np.float32)
        for detail in (detailed - soft, soft - softer)
    )
    return fine, coarse


def smear_of(green: Pixels, size: tuple[int, int]) -> Floats:
    """Return a picture of `size`: 1 where fine detail is lacking across alone, -1 where down alone, or else
    0.
    """
    across, down = (
        cv2.resize(
            np.square(cv2.Sobel(green, cv2.CV_32F, *order, ksize=1)), size, interpolation=cv2.INTER_AREA
        )
        + _SMEAR_FLOOR
        for order in ((2, 0), (0, 2))
    )
    smear: Floats = (down > _MIN_SMEAR * across).astype(np.float32) - (across > _MIN_SMEAR * down)
    return smear


def sharpness_of(fine: Floats, coarse: Floats) -> Floats:
    sharpness: Floats = np.sqrt((fine - _NOISE**2).clip(0) / coarse.clip(_NOISE**2))
    return sharpness


def patch_focus_findings(pixels: Pixels, mpp: float | None) -> tuple[Reason, ...]:
    height, width = pixels.shape[:2]
    if mpp and mpp <= COARSEST_MPP and min(height, width) * mpp >= 3 / 4 * CLOSE_UP_PX * FOCUS_MPP:
        shrink, least = mpp / FOCUS_MPP, MIN_SHARPNESS
    else:
        shrink, least = min(1, CLOSE_UP_PX / min(height, width)), MIN_CLOSE_UP_SHARPNESS
    green = resize_by_area(green_of(pixels), round(width * shrink), round(height * shrink))
    value = sharpness_of(*detail_of(green, (1, 1))).item()
    if value >= least:
        return ()
    message = "The image is out of focus. Rescan it."
    return (Reason(code="out_of_focus", message=message, value=value, threshold=least),)
