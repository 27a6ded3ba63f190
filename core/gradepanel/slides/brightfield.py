"""Telling a brightfield image from fluorescence, which opens as RGB all the same."""

import cv2
import numpy as np

from gradepanel.reasons import NotGradable
from gradepanel.slides.slide import BACKGROUND
from gradepanel.values import Ints, Pixels

_BLACK, _DARK, _LIGHT = 8, 60, 110


def light_counts(pixels: Pixels) -> Ints:
    """Return how many pixels are black, dark, light, and not pure white, which also fills unscanned areas."""
    red, green, blue = cv2.split(pixels)
    high, low = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    scanned = low < BACKGROUND
    kinds = high <= _BLACK, high < _DARK, scanned & (low > _LIGHT), scanned
    return np.array([np.count_nonzero(kind) for kind in kinds])


def require_brightfield(counts: Ints) -> None:
    """Refuse an image that is dark, as fluorescence is.

    Darkness alone proves little: some exports fill what was not scanned with black, around light glass.
    """
    black, dark, light, scanned = counts
    if dark > scanned / 2 and light <= (scanned - black) / 4:
        raise NotGradable(
            "not_brightfield", "The image is dark, as in fluorescence. Only brightfield scans can be graded."
        )
