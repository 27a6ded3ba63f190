"""The pixel arithmetic that every reader shares, so that a file's format does not move its features."""

import cv2
import numpy as np

from gradepanel.slides.slide import BACKGROUND
from gradepanel.values import Pixels

_NEARLY_EQUAL = 1.15


def resize_by_area(pixels: Pixels, width: int, height: int) -> Pixels:
    if pixels.shape[:2] == (height, width):
        return pixels
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA))


def reduce_by(pixels: Pixels, factor: int) -> Pixels:
    """Average over squares of `factor` pixels, which is what decoding a JPEG at reduced scale does."""
    return resize_by_area(pixels, pixels.shape[1] // factor, pixels.shape[0] // factor)


def fit_tile(pixels: Pixels, side: int) -> Pixels:
    """Bring pixels that are already averaged to about the right scale to exactly `side` × `side`.

    Averaging them again would blur twice. For a step of a few percent, cubic interpolation comes closer to a
    single area resampling of the original, in a sixth of the time.
    """
    height, width = pixels.shape[:2]
    if (width, height) == (side, side) or max(width, height) > _NEARLY_EQUAL * side:
        return resize_by_area(pixels, side, side)
    return np.asarray(cv2.resize(pixels, (side, side), interpolation=cv2.INTER_CUBIC))


def on_white(rgba: Pixels) -> Pixels:
    """Transparent pixels are unscanned glass. Without their alpha they would be black."""
    rgb = np.asarray(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), np.uint8)
    if rgba[..., 3].min() == 255:
        return rgb
    absorbed = (BACKGROUND - rgb).astype(np.uint16) * rgba[..., 3:]
    return np.asarray(BACKGROUND - (absorbed + 127) // 255, np.uint8)
