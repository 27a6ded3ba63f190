"""White balance on a slide's own glass, for a scanner whose lamp or calibration is off."""

import cv2
import numpy as np

from gradepanel.slides.hues import EVEN, unevenness
from gradepanel.slides.masks import grown, shrunk
from gradepanel.slides.slide import BACKGROUND, Header, Level, Slide
from gradepanel.values import Floats, Pixels

# In 8-bit levels. Glass within these is left as it is, so a sound scan keeps its features.
MAX_GREEN_DIP = 8
MAX_CHROMA = 16
MIN_BRIGHTNESS = 205

_DARKEST_GLASS = 100
_MIN_SHARE_OF_RIM, _MIN_SHARE_IF_BRIGHTEST, _MAX_BRIGHTER_SHARE = 0.6, 0.2, 0.02
_FILL_LEVELS = 2
_ALIKE = 8
_NEUTRAL = 242


def tinted_glass(overview: Pixels) -> Floats | None:
    """Return the colour of the glass, if there is glass and it is far from white.

    Glass is the brightest of what is even. Colloid and mucus can be even too, so it must also make up most
    of the scan's rim, or some of it with next to nothing brighter anywhere. Pure white and black are fill.
    """
    step = max(overview.shape) // 600 + 1
    white, black = (
        cv2.inRange(overview, (level - _FILL_LEVELS,) * 3, (level + _FILL_LEVELS,) * 3) > 0
        for level in (BACKGROUND, 0)
    )
    scanned = ~grown(white | black, 3)[::step, ::step]
    rim = ~shrunk(np.pad(scanned, 1), 1)[1:-1, 1:-1][scanned]
    even = shrunk(unevenness(overview) <= EVEN, 1)[::step, ::step][scanned]
    colours = overview[::step, ::step][scanned]
    light = colours.mean(axis=1)
    if not even.any():
        return None
    brightest = np.percentile(light[even], 90)
    is_glass = even & (np.abs(light - brightest) <= _ALIKE)
    is_brightest = np.mean(light > brightest + _ALIKE) <= _MAX_BRIGHTER_SHARE
    if is_glass[rim].mean() < (_MIN_SHARE_IF_BRIGHTEST if is_brightest else _MIN_SHARE_OF_RIM):
        return None
    red, green, blue = glass = np.median(colours[is_glass], axis=0)
    is_white = (red + blue) / 2 - green <= MAX_GREEN_DIP and np.ptp(glass) <= MAX_CHROMA
    return None if (is_white and glass.min() >= MIN_BRIGHTNESS) or glass.max() < _DARKEST_GLASS else glass


class BalancedSlide:
    """A view of `slide` with each channel scaled so that `glass` is a neutral white."""

    def __init__(self, slide: Slide, glass: Floats) -> None:
        self._slide = slide
        gains = np.append(max(_NEUTRAL, glass.max()) / glass.clip(1), 1)
        self._table = (np.arange(256)[:, None, None] * gains).round().clip(0, 255).astype(np.uint8)

    @property
    def header(self) -> Header:
        return self._slide.header

    @header.setter
    def header(self, header: Header) -> None:
        self._slide.header = header

    def read_chunk(self, level: Level, column: int, row: int, reduction: int) -> Pixels | None:
        if (pixels := self._slide.read_chunk(level, column, row, reduction)) is None:
            return None
        return np.asarray(cv2.LUT(pixels, self._table[..., : pixels.shape[2]].copy()), np.uint8)
