"""The pixel arithmetic that every reader shares, so that a file's format does not move its features."""

import cv2
import numpy as np

from gradepanel.slides.slide import BACKGROUND
from gradepanel.values import Bools, Pixels

_SLIGHT = 1.1


def resize_by_area(pixels: Pixels, width: int, height: int) -> Pixels:
    if pixels.shape[:2] == (height, width):
        return pixels
    # The mean over a box about one pixel wide is linear interpolation, which OpenCV does much faster.
    is_slight = 1 <= pixels.shape[1] / width <= _SLIGHT and 1 <= pixels.shape[0] / height <= _SLIGHT
    method = cv2.INTER_LINEAR if is_slight else cv2.INTER_AREA
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method))


def resize_mask(mask: Bools, width: int, height: int) -> Bools:
    """Resize a mask, so that it is true wherever any of `mask` falls."""
    return resize_by_area(mask * np.uint8(255), width, height) > 0


def reduce_by(pixels: Pixels, factor: int) -> Pixels:
    """Average over squares of `factor` pixels, which is what decoding a JPEG at reduced scale does."""
    return resize_by_area(pixels, pixels.shape[1] // factor, pixels.shape[0] // factor)


def on_white(rgba: Pixels) -> Pixels:
    """Lay a picture on white.

    Transparent pixels are unscanned glass. Without their alpha they would be black.
    """
    rgb = np.asarray(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), np.uint8)
    if rgba[..., 3].min() == 255:
        return rgb
    absorbed = (BACKGROUND - rgb).astype(np.uint16) * rgba[..., 3:]
    return np.asarray(BACKGROUND - (absorbed + 127) // 255, np.uint8)
