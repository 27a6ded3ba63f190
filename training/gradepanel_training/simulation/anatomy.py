"""What a simulated core shows: where its tissue lies, and each of its glands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from gradepanel.values import Bools, Floats, Ints
from gradepanel_training.simulation.layout import Site
from gradepanel_training.simulation.section import Points

_STEP_UM = 4.0
_SUBPIXEL_BITS = 4
_GLEASON_PATTERNS = {"benign": 3, "small": 3, "cribriform": 4, "sheet": 5}
"""A benign gland needs one only when a rater takes it for cancer."""


class Gland(NamedTuple):
    site: Site
    outline: Points


class DrawnCore(NamedTuple):
    """The shapes that a core was painted from, in µm from the level-0 pixel `corner`."""

    corner: complex
    mpp: float
    outline: Points
    glands: Sequence[Gland]


@dataclass(frozen=True, eq=False)
class Anatomy:
    """A core as rasters, whose pixels are `step_um` wide and start at the level-0 pixel `corner`."""

    corner: complex
    mpp: float
    step_um: float
    tissue: Bools
    glands: Ints
    """The gland in each pixel, lumen and all, counted from 1. It is 0 between them."""
    centres: Points
    stages: Floats
    """Each gland's stage, which is NaN outside the lesion."""
    patterns: Ints | None
    """The Gleason pattern that each gland was drawn in. A bag shows only stages."""


def anatomy_of(core: DrawnCore) -> Anatomy:
    shape = int(core.outline.imag.max() / _STEP_UM) + 3, int(core.outline.real.max() / _STEP_UM) + 3
    tissue, glands = np.zeros(shape, np.uint8), np.zeros(shape, np.int32)
    cv2.fillPoly(tissue, [_pixels(core.outline)], 1, shift=_SUBPIXEL_BITS)
    for number, gland in enumerate(core.glands, start=1):
        cv2.fillPoly(glands, [_pixels(gland.outline)], number, shift=_SUBPIXEL_BITS)
    sites = [gland.site for gland in core.glands]
    return Anatomy(
        corner=core.corner,
        mpp=core.mpp,
        step_um=_STEP_UM,
        tissue=tissue > 0,
        glands=glands * tissue,
        centres=np.array([site.centre for site in sites], complex),
        stages=np.array([site.stage for site in sites], float),
        patterns=np.array([_GLEASON_PATTERNS[site.pattern] for site in sites], int),
    )


def depth_um(inside: Bools, step_um: float) -> Floats:
    """Return how far inside the true pixels' edge each pixel's middle lies. Outside, it is negative."""
    within, without = (distances(mask) for mask in (inside, ~inside))
    return np.asarray(np.where(inside, within - 0.5, 0.5 - without) * np.float32(step_um))


def distances(mask: Bools) -> Floats:
    """Return how many pixels lie between each true pixel and the nearest false one."""
    found = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    # With no false pixel, OpenCV gives the largest float.
    return np.asarray(np.minimum(found, sum(mask.shape)))


def _pixels(points: Points) -> Ints:
    # OpenCV puts whole numbers at the pixels' middles.
    scaled = (points / _STEP_UM - (0.5 + 0.5j)) * 2**_SUBPIXEL_BITS
    return np.asarray(np.rint(np.column_stack([scaled.real, scaled.imag])), np.int32)
