"""Telling a brightfield image from fluorescence, which opens as RGB all the same."""

import cv2
import numpy as np

from gradepanel.reasons import NotGradable
from gradepanel.slides.slide import BACKGROUND
from gradepanel.values import Ints, Pixels

_BLACK, _DARK, _LIGHT = 8, 60, 110


def light_counts(pixels: Pixels) -> Ints:
    """How many pixels are black, dark and light. Pure white is left out: it also fills unscanned areas."""
    red, green, blue = cv2.split(pixels)
    high, low = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    kinds = high <= _BLACK, (high > _BLACK) & (high < _DARK), (low > _LIGHT) & (low < BACKGROUND)
    return np.array([np.count_nonzero(kind) for kind in kinds])


def require_brightfield(counts: Ints) -> None:
    """Black alone proves little, because some exports fill what was not scanned with it."""
    black, dark, light = counts
    if dark > 10 * light or black > 1000 * light:
        raise NotGradable(
            "not_brightfield", "The image is dark, as in fluorescence. Only brightfield scans can be graded."
        )
