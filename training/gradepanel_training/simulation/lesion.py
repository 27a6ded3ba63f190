"""A core's lesion as a pathologist outlines it: its glands, with the stroma between them."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from gradepanel.values import Floats, Ints
from gradepanel_training.simulation.anatomy import Anatomy, depth_um, distances
from gradepanel_training.simulation.cases import PLAINLY_BENIGN
from gradepanel_training.simulation.section import Points

_BRIDGED_UM = 60
"""An outline passes over any gap that a circle of this radius can't enter."""
_NEIGHBOURS = 7
_LEAST_SUSPECT_UM2 = 5000


@dataclass(frozen=True, eq=False)
class Lesion:
    """The rasters are those of the core's `Anatomy`. The other arrays have an item for each gland."""

    depth_um: Floats
    """How far inside the lesion each pixel lies. It is minus infinity in a benign gland."""
    nearest: Ints
    """The lesion's nearest gland to each pixel."""
    shares: Floats
    """The share of the lesion's area that is nearest to the gland."""
    centres: Points
    stages: Floats
    """The stage at and around the gland, since nobody grades one by itself."""
    patterns: Ints | None
    patterns_around: Floats | None


def find_lesion(core: Anatomy) -> Lesion | None:
    members = np.flatnonzero(~np.isnan(core.stages) & (_gland_areas_um2(core) > 0))
    return _lesion_of(core, members, core.stages[members]) if len(members) else None


def find_suspect(core: Anatomy) -> Lesion | None:
    """Return the smallest sizeable gland, which is what a rater who saw disease in a benign core marks."""
    areas = _gland_areas_um2(core)
    sizeable = np.flatnonzero(areas >= _LEAST_SUSPECT_UM2)
    if not len(sizeable):
        return None
    return _lesion_of(core, sizeable[[areas[sizeable].argmin()]], np.array([PLAINLY_BENIGN]))


def _gland_areas_um2(core: Anatomy) -> Floats:
    return np.bincount(core.glands.ravel(), minlength=len(core.stages) + 1)[1:] * core.step_um**2


def _lesion_of(core: Anatomy, members: Ints, stages: Floats) -> Lesion:
    places = np.full(len(core.stages) + 1, -1, np.int32)
    places[members + 1] = np.arange(len(members))
    owners = places[core.glands]
    own, reach = owners >= 0, _BRIDGED_UM / core.step_um
    away, sources = cv2.distanceTransformWithLabels(
        (~own).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    # OpenCV numbers the glands' pixels from 1, row by row.
    nearest = owners[own][np.asarray(sources, np.int32) - 1]
    # The circle can't pass through glass either, so an outline runs out to the tissue's edge.
    closed = distances((away <= reach) | ~core.tissue) > reach
    benign = (core.glands > 0) & ~own
    inside = (own | (closed & (away <= reach))) & ~benign
    areas = np.bincount(nearest[inside & core.tissue], minlength=len(members))

    centres = core.centres[members]
    patterns = None if core.patterns is None else core.patterns[members]
    points = np.column_stack([centres.real, centres.imag])
    # A bag's tile is already as large as a group of glands.
    count = 1 if patterns is None else min(_NEIGHBOURS, len(members))
    around = KDTree(points).query(points, count)[1].reshape(len(members), count)
    return Lesion(
        depth_um=np.where(benign, -np.inf, depth_um(inside, core.step_um)),
        nearest=nearest,
        shares=areas / areas.sum(),
        centres=centres,
        stages=stages[around].mean(axis=1),
        patterns=patterns,
        patterns_around=None if patterns is None else patterns[around].mean(axis=1),
    )
