"""Any region of a slide at any zoom, for people to look at."""

import math
import threading

import numpy as np

from gradepanel.recipe import Colour
from gradepanel.slides.colour import recipe_colours
from gradepanel.slides.limits import MAX_PATCH_PIXELS, refuse_above
from gradepanel.slides.plane import Cutout, Plane, level_for
from gradepanel.slides.resampling import resize_by_area, resize_mask
from gradepanel.slides.slide import BACKGROUND, Box, Slide

_CACHE_BYTES = 16 << 20
_SMALLEST_PLANE_PX = 256
_HATCH_PX, _HATCH_GREYS = 8, (120, 200)


class Display:
    """Cuts regions of a slide at any zoom.

    Threads can share a display while its slide is open. Only the pyramid is read: no label or macro.
    """

    def __init__(self, slide: Slide) -> None:
        self._slide = slide
        self._planes: dict[tuple[int, tuple[float, float]], Plane] = {}
        self._listing = threading.Lock()

    def cut_region(
        self, x: float, y: float, downsample: float, size: tuple[int, int], colour: Colour = "srgb"
    ) -> Cutout:
        """Cut `size` (width, height) pixels, each `downsample` level-0 pixels wide, from level-0 `x`, `y`.

        What was not scanned is white. What can't be decoded is hatched, so that no one takes it for glass.
        """
        if not (0 < downsample < math.inf and min(size) > 0 and math.isfinite(x + y)):
            raise ValueError("A region needs a finite position, and a positive downsample and size.")
        refuse_above(MAX_PATCH_PIXELS, math.prod(size), "The region's pixel count", "Ask for it in parts.")
        header = self._slide.header
        page = np.full((size[1], size[0], 3), BACKGROUND, np.uint8)
        columns = _on_canvas(x, downsample, size[0], header.size[0])
        rows = _on_canvas(y, downsample, size[1], header.size[1])
        if not (part := page[rows, columns]).size:
            return Cutout(page, None)
        edges = np.array([columns.start, rows.start, columns.stop, rows.stop]) * downsample + (x, y, x, y)
        wanted = max(1, min(downsample, max(header.size) / _SMALLEST_PLANE_PX))
        convert, _ = recipe_colours(colour, header.icc_profile)
        lost = np.ones(part.shape[:2], bool)
        # A finer level may still hold what a damaged one has lost.
        for level in header.levels[level_for(header, wanted).index :: -1]:
            plane = self._shared(Plane(self._slide, wanted, level, cache_bytes=_CACHE_BYTES))
            cutout = _cut(plane, edges.tolist(), part.shape[1], part.shape[0])
            # A masked copy takes longer than decoding does, and a sound slide needs none.
            np.copyto(part, convert(cutout.pixels), where=True if lost.all() else lost[..., None])
            if cutout.lost is None or not (lost := lost & cutout.lost).any():
                return Cutout(page, None)
        part[lost] = np.take(_HATCH_GREYS, np.add(*np.nonzero(lost)) // _HATCH_PX % 2)[:, None]
        hatched = np.zeros(page.shape[:2], bool)
        hatched[rows, columns] = lost
        return Cutout(page, hatched)

    def _shared(self, plane: Plane) -> Plane:
        """Return the first plane of its kind, which holds the chunks that were decoded lately."""
        with self._listing:
            return self._planes.setdefault((plane.level.index, plane.downsample), plane)


def _on_canvas(start: float, step: float, length: int, canvas: int) -> slice:
    """Return, along one axis, the pixels of a region that overlap the canvas."""
    first, last = (min(max(edge / step, 0), length) for edge in (-start, canvas - start))
    return slice(math.floor(first), math.ceil(last))


def _cut(plane: Plane, edges: list[float], width: int, height: int) -> Cutout:
    left, top, right, bottom = (
        min(max(round(edge / plane.downsample[index % 2]), 0), plane.size[index % 2] - (index < 2))
        for index, edge in enumerate(edges)
    )
    pixels, lost = plane.read(Box(left, top, max(1, right - left), max(1, bottom - top)))
    lost = None if lost is None else resize_mask(lost, width, height)
    return Cutout(resize_by_area(pixels, width, height), lost)
