"""What decompressed samples mean. Converters often mislabel them, so a few of the slide's own are asked."""

import cv2
import numpy as np
from numpy.typing import NDArray

from gradepanel.values import Pixels

Samples = NDArray[np.uint8] | NDArray[np.uint16]

_NEUTRAL = 128
_MAX_CHROMA = (16, 40)
"""Cb's and Cr's distance from neutral, in 8-bit levels, on glass or the palest stain."""
_MAX_GLASS_CHROMA, _MIN_GLASS_Y = 10, 190
_MAX_CB = 200
_MAX_SPREAD = 0.4
"""Cb's spread, as a share of Y's.

On 2,107 real patches it reached 0.38, and green's share of red's fell to 0.45.
"""


def is_ycbcr(pixels: Pixels, stated: bool | None) -> bool:
    """Return whether pixels × 3, from all over a slide, are YCbCr.

    Only plain glass overrules what is `stated`.

    Read as RGB, YCbCr has salmon glass and a flat green channel.
    """
    brightest = np.median(pixels[pixels[:, 0] >= np.percentile(pixels[:, 0], 98)], axis=0)
    chroma = abs(brightest[1:] - _NEUTRAL)
    if min(brightest[1:]) > _MAX_CB or (stated is None and brightest[1] > _MAX_CB):
        return False
    if stated is not None:
        return stated or bool(brightest[0] >= _MIN_GLASS_Y and chroma.max() <= _MAX_GLASS_CHROMA)
    first, second, _ = pixels.std(axis=0)
    return bool((chroma <= _MAX_CHROMA).all() or second < _MAX_SPREAD * first)


def significant_bits(samples: Samples) -> int:
    """Return how many of 16 bits the camera used.

    Glass lies in the top half of its range; fill, at an end.
    """
    scanned = samples[(samples > 0) & (samples < np.iinfo(np.uint16).max)]
    return max(8, int(np.percentile(scanned, 98)).bit_length()) if scanned.size else 16


def in_8_bits(samples: Samples, bits: int) -> Pixels:
    if samples.dtype != np.uint8:
        samples = np.minimum(samples >> bits - 8, 255)
    return samples.astype(np.uint8, copy=False)


def ycbcr_as_rgb(ycbcr: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(ycbcr[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB))
