"""Pen, shadows and coverslip edges.

Colour alone can't tell red pen from blood, or blue pen from dense nuclei. So colour and shape only name
suspects, and a suspect is left out only where a closer look finds no cells. The work is done at 16 µm/px.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from gradepanel.slides.hues import Hue, densities_of, glass_colour, hues_of, unevenness
from gradepanel.slides.masks import bounding_slices, distance_to, grown, joined_to, shrunk, wide_parts
from gradepanel.slides.scale import Scale
from gradepanel.slides.slide import Slide
from gradepanel.slides.tissue.dye import PEN_REACH, find_bare_pen
from gradepanel.slides.tissue.structure import structure_in
from gradepanel.values import Bools, Pixels

# In pixels of 16 µm.
MIN_STROKE_LENGTH = 25
_RIM_REACH = 15
_WIDEST_HOLE = 12
_FLAT_LEVELS = 4
# Of a stroke's outline. A smooth red or pink area that tissue encloses is serum or colloid.
MIN_SHARE_ON_GLASS = 0.3


@dataclass(frozen=True, eq=False)
class Marks:
    """Where pen, shadows and edges lie, as masks that cover the whole canvas."""

    ink: Bools
    shade: Bools
    """Shadows, coverslip edges and black fill."""
    left_out: Bools
    """The marks through which no cells show."""
    inked_tissue: Bools
    """Tissue that shows through ink, or that presumably goes on beneath it."""


def find_marks(slide: Slide, scale: Scale, colours: Pixels, stained: Bools) -> Marks:
    """Find pen, shadows and coverslip edges. `colours` is the slide at half the scale of `stained`."""
    hues = hues_of(colours, glass_colour(colours))

    def having(hue: Hue) -> Bools:
        found: Bools = hues & np.uint8(hue) > 0
        return found

    coloured = _resized(stained, hues.shape)
    grey = wide_parts(having(Hue.GREY), 1) | _long(having(Hue.GREY))
    foreign = wide_parts(having(Hue.FOREIGN), 1)
    flat = shrunk(having(Hue.DENSE) & (unevenness(colours) <= _FLAT_LEVELS), 1)
    stainlike = (wide_parts(having(Hue.VIVID), 1) | grown(flat, 2)) & ~grown(foreign, 2)
    seeds = foreign | _strokes_on_glass(stainlike, having(Hue.ODD), coloured)
    strokes = _with_rims(seeds, having(Hue.ODD))

    suspect = _resized(grown(strokes, 2) | grown(grey, 1), stained.shape)
    suspect &= stained
    cells = structure_in(slide, scale, suspect) if suspect.any() else suspect
    bare = ~_resized(cells, hues.shape)
    # Pigment, blood and a surgeon's dye have cells throughout. So has tissue under a light green stroke.
    strokes = joined_to(shrunk(seeds & bare, 1) | shrunk(having(Hue.GREEN), 3), strokes) & (seeds | bare)
    fill = joined_to(_border(hues.shape), having(Hue.BLACK))
    ink = strokes & ~grown(fill, 2)
    shade = grey & ~ink & bare

    left_out = _resized(grown(ink, 2) | grown(shade, 1), stained.shape)
    left_out[cells] = False
    del suspect, cells
    inked = np.zeros_like(ink)
    if ink.any():
        odd, sure = having(Hue.ODD), ink & shrunk(seeds & bare | having(Hue.GREEN), 1)
        near, pen = bounding_slices(ink, PEN_REACH), np.zeros_like(ink)
        pen[near] = find_bare_pen(densities_of(colours)[near], sure[near], odd[near], coloured[near])
        stroke, ink = grown(ink, 2), ink | pen & coloured
        tissue = _resized(stained, hues.shape) & ~_resized(left_out, hues.shape) & ~pen
        inked[near] = _presumed_tissue(ink[near], tissue[near], odd[near])
        enclosed = shrunk(grown(ink[near], _WIDEST_HOLE // 2), _WIDEST_HOLE // 2)
        inked[near] |= wide_parts(tissue[near] & enclosed, 2)
        left_out |= _resized(pen & (stroke | ~grown(inked, 1)), stained.shape)
    return Marks(*(_resized(mask, stained.shape) for mask in (ink, shade, left_out, inked)))


def _resized(mask: Bools, shape: tuple[int, ...]) -> Bools:
    if not mask.any():  # As on most slides. Zeros take no memory until they are written.
        return np.zeros(shape, bool)
    return np.asarray(
        cv2.resize(mask.view(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    ).view(bool)


def _border(shape: tuple[int, ...]) -> Bools:
    border = np.ones(shape, bool)
    border[1:-1, 1:-1] = False
    return border


def _long(mask: Bools) -> Bools:
    if not mask.any():
        return mask
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    long = np.asarray(stats)[:, 2:4].max(axis=1) >= MIN_STROKE_LENGTH
    long[0] = False
    found: Bools = long[np.asarray(labels, np.int32)]
    return found


def _with_rims(seeds: Bools, odd: Bools) -> Bools:
    return joined_to(seeds, seeds | odd & grown(seeds, _RIM_REACH))


def _strokes_on_glass(seeds: Bools, odd: Bools, coloured: Bools) -> Bools:
    """Return those of the seeds in colours that tissue can have that lie as a pen's do: long, and much on
    glass.
    """
    if not seeds.any():
        return seeds
    strokes = _long(_with_rims(seeds, odd))
    count, labels = cv2.connectedComponents(grown(strokes, 4).view(np.uint8))
    parts, outline = np.asarray(labels, np.int32), grown(strokes, 4) & ~grown(strokes, 3)
    on_glass, whole = (np.bincount(parts[mask], minlength=count) for mask in (outline & ~coloured, outline))
    found: Bools = seeds & strokes & (on_glass > MIN_SHARE_ON_GLASS * whole)[parts]
    return found


def _presumed_tissue(ink: Bools, tissue: Bools, odd: Bools) -> Bools:
    """Return the ink that probably covers tissue.

    Under ink there is taken to be whatever is nearest in plain sight, tissue or glass.
    """
    tissue = joined_to(
        wide_parts(tissue & ~odd, 1), wide_parts(tissue, 1)
    )  # Not the stroke's own pale remnants.
    glass = wide_parts(~tissue & ~grown(ink, 2), 1)
    return ink & (distance_to(tissue) < distance_to(glass))
