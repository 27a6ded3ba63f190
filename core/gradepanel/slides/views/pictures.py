"""Pictures of a slide for people, in sRGB. The label and the macro photograph are never among them."""

import numpy as np

from gradepanel.slides.colour import for_display
from gradepanel.slides.overview import overview_blocks
from gradepanel.slides.plane import Plane
from gradepanel.slides.resampling import resize_by_area
from gradepanel.slides.slide import Box, Slide
from gradepanel.values import Pixels


def overview_of(slide: Slide, max_px: int) -> Pixels:
    """Return the whole level-0 canvas, at most `max_px` on its longer side, so positions scale linearly onto
    it.
    """
    shrink = min(1, max_px / max(slide.header.size))
    width, height = (max(1, round(side * shrink)) for side in slide.header.size)
    pixels = np.concatenate([block.pixels for _, block in overview_blocks(slide, width, height)])
    return for_display(pixels, slide.header.icc_profile)


def tile_of(slide: Slide, x: int, y: int, size_level0: tuple[float, float], out_px: int) -> Pixels:
    """Return the tile with a bag's `coords` and `tile_size`, as `out_px` × `out_px` pixels."""
    plane = Plane(slide, min(size_level0) / out_px)
    across, down = plane.downsample
    width, height = max(1, round(size_level0[0] / across)), max(1, round(size_level0[1] / down))
    pixels = plane.read(Box(round(x / across), round(y / down), width, height)).pixels
    return for_display(resize_by_area(pixels, out_px, out_px), slide.header.icc_profile)
