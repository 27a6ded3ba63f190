"""The places to look at on a slide, from the worst."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pydantic import Field

from gradepanel.extent.cores import connected_groups
from gradepanel.extent.tumour_cells import cell_classes
from gradepanel.maps.pattern_map import PatternMap
from gradepanel.reasons import Place
from gradepanel.values import Ints, Value

MOST_FOCI = 50
UNCERTAIN = "uncertain"
LEAST_UNCERTAIN = 0.15
"""A focus that lies across several tiles may be tumour in none, so this much of a chance is still listed."""


class Focus(Value):
    """Tiles that touch and hold one class."""

    name: str = Field(
        description=f"The map's class, such as G4, or `{UNCERTAIN}` if it is not counted as tumour"
    )
    place: Place
    mm2: float | None = Field(description="Null unless it is tumour, and the model card validates areas")


class _Group(NamedTuple):
    kind: int
    """The first class stands for uncertain."""
    weight: float
    """Its area, by the chance that it is tumour."""
    mm2: float
    slide: int
    tiles: Ints


def find_foci(patterns: PatternMap, only: int | None = None) -> list[Focus]:
    """Return the foci of the case, or of `only` one slide: the worst class first, and of that the largest."""
    numbers = range(len(patterns.slides)) if only is None else [only]
    found = [group for number in numbers for group in _groups(patterns, number)]
    found.sort(key=lambda group: (group.kind, group.weight), reverse=True)
    return [_focus(patterns, group) for group in found[:MOST_FOCI]]


def _groups(patterns: PatternMap, number: int) -> Iterator[_Group]:
    slide = patterns.slides[number]
    classes, chance = cell_classes(slide, patterns.shares[slide.rows]), patterns.chance[slide.rows]
    has_tumour = np.asarray(classes.any(axis=(1, 2)))
    for kind in range(len(patterns.task.classes)):
        holds = (classes == kind).any(axis=(1, 2)) if kind else has_tumour | (chance >= LEAST_UNCERTAIN)
        own, mm2 = np.flatnonzero(holds), (slide.areas * (classes == kind)).sum(axis=(1, 2), dtype=float)
        for tiles in (own[group] for group in connected_groups(slide.corners[own])):
            # Uncertain tiles that touch tumour are only its edge.
            if kind or not has_tumour[tiles].any():
                yield _Group(kind, float(mm2[tiles] @ chance[tiles]), float(mm2[tiles].sum()), number, tiles)


def _focus(patterns: PatternMap, group: _Group) -> Focus:
    slide = patterns.slides[group.slide]
    corners = slide.corners[group.tiles][:, ::-1]
    x, y = np.rint(corners.min(axis=0) * slide.tile_size).astype(int).tolist()
    width, height = np.rint((np.ptp(corners, axis=0) + 1) * slide.tile_size).tolist()
    return Focus(
        name=patterns.task.classes[group.kind] if group.kind else UNCERTAIN,
        place=Place(slide=group.slide, x=x, y=y, width=width, height=height),
        mm2=round(group.mm2, 3) if group.kind and "tumour_mm2" in patterns.measures else None,
    )
