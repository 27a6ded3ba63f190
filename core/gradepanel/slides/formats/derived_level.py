"""A chunk that no file stores, drawn from a level that one does."""

import numpy as np

from gradepanel.slides.plane import Plane
from gradepanel.slides.resampling import resize_by_area, resize_mask
from gradepanel.slides.slide import Box, ChunkLost, Level, Size, Slide
from gradepanel.values import Pixels

_CACHE_BYTES = 16 << 20


class DerivedLevel:
    """A level that shows `slide` at one `downsample` of level 0, across and down, which need not be a power
    of two.
    """

    def __init__(self, slide: Slide, level: Level, downsample: tuple[float, float]) -> None:
        self._with_gaps = Plane(slide, min(downsample), level, lambda place, gap: True, _CACHE_BYTES)
        self._sound = Plane(slide, min(downsample), level, cache_bytes=0)
        self._step = np.divide(downsample, self._sound.downsample)

    def read(self, x: float, y: float, size: Size) -> Pixels | None:
        """Read the pixels from `x`, `y` at this downsample, as `Slide.read_chunk` does."""
        left, top, width, height = np.rint(np.multiply((x, y, *size), np.tile(self._step, 2))).tolist()
        box = Box(int(left), int(top), max(1, int(width)), max(1, int(height)))
        pixels, missing = self._with_gaps.read(box)
        pixels = resize_by_area(pixels, *size)
        if missing is None:
            return pixels
        if self._sound.read(box).lost is not None:
            raise ChunkLost
        return None if missing.all() else np.dstack([pixels, resize_mask(~missing, *size) * np.uint8(255)])
