"""A small picture of a whole slide, made in blocks so that a slide with no pyramid needs no more memory."""

from collections.abc import Iterator

from gradepanel.slides.gaps import coarser_level_check
from gradepanel.slides.limits import MAX_OVERVIEW_SOURCE_PIXELS, refuse_above
from gradepanel.slides.plane import Cutout, Plane, level_for
from gradepanel.slides.resampling import resize_by_area, resize_mask
from gradepanel.slides.slide import Box, Slide

_BLOCK_ROWS = 128


def overview_blocks(slide: Slide, width: int, height: int) -> Iterator[tuple[slice, Cutout]]:
    """Yield bands of a `width` × `height` picture that covers the canvas, from the top,
    each with its rows.
    """
    header = slide.header
    step = header.size[0] / width, header.size[1] / height
    level = level_for(header, min(step))
    refuse_above(
        MAX_OVERVIEW_SOURCE_PIXELS,
        level.width * level.height,
        "The pixel count of the slide's smallest usable level",
        "Save it as a pyramid.",
    )
    shows_tissue = coarser_level_check(slide, level)
    planes = [Plane(slide, min(step), finer, shows_tissue) for finer in header.levels[level.index :: -1]]
    for top in range(0, height, _BLOCK_ROWS):
        rows = slice(top, min(top + _BLOCK_ROWS, height))
        pixels, lost = _band(planes[0], rows, width, step[1])
        # A damaged chunk of a coarse level could hide tissue that the finer levels still show.
        for plane in planes[1:]:
            if lost is None:
                break
            spare = _band(plane, rows, width, step[1])
            pixels[lost] = spare.pixels[lost]
            lost = None if spare.lost is None else lost & spare.lost
        yield rows, Cutout(pixels, lost)


def _band(plane: Plane, rows: slice, width: int, step: float) -> Cutout:
    down = step / plane.downsample[1]
    top, height = round(rows.start * down), rows.stop - rows.start
    right, bottom = plane.size[0], min(plane.size[1], round(rows.stop * down))
    top = min(top, bottom - 1)
    box = Box(0, top, right, bottom - top)
    pixels, lost = plane.read(box)
    if lost is not None:
        lost = resize_mask(lost, width, height)
    return Cutout(resize_by_area(pixels, width, height), lost)
