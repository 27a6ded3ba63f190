"""The places to look at on a slide, from the worst."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from gradepanel.bags.cells import SlideCells
from gradepanel.extent.cores import connected_groups
from gradepanel.maps.pattern_map import PatternMap, tile_classes, tumour_shares
from gradepanel.reasons import Place
from gradepanel.values import Ints, Value

MOST_FOCI = 50
UNCERTAIN = "uncertain"
LEAST_UNCERTAIN = 0.15
"""A focus that lies across several tiles may be tumour in none, so this much of a chance is still listed."""


class Focus(Value):
    """Tiles of one class that touch."""

    name: str = Field(
        description=f"The map's class, such as G4, or `{UNCERTAIN}` if it is not counted as tumour"
    )
    place: Place
    mm2: float | None = Field(description="Null unless it is tumour, and the model card validates areas")


def find_foci(patterns: PatternMap, only: int | None = None) -> list[Focus]:
    """Return the foci of the case, or of `only` one slide: the worst class first, and of that the largest."""
    classes, weights = tile_classes(patterns.shares), patterns.tile_mm2 * patterns.chance
    found = [
        (kind, number, tiles)
        for number, slide in enumerate(patterns.slides)
        if only in (None, number)
        for kind, tiles in _groups(slide, classes[slide.rows], patterns)
    ]
    found.sort(
        key=lambda each: (each[0], weights[patterns.slides[each[1]].rows][each[2]].sum()), reverse=True
    )
    return [_focus(patterns, *each) for each in found[:MOST_FOCI]]


def _groups(slide: SlideCells, classes: Ints, patterns: PatternMap) -> Iterator[tuple[int, Ints]]:
    """Yield each class's groups of a slide's tiles. The first class's are the uncertain ones."""
    for kind in range(1, len(patterns.task.classes)):
        own = np.flatnonzero(classes == kind)
        yield from ((kind, own[group]) for group in connected_groups(slide.corners[own]))
    own = np.flatnonzero((classes > 0) | (patterns.chance[slide.rows] >= LEAST_UNCERTAIN))
    # Those that touch tumour are only its edge.
    yield from (
        (0, own[group]) for group in connected_groups(slide.corners[own]) if not classes[own[group]].any()
    )


def _focus(patterns: PatternMap, kind: int, number: int, tiles: Ints) -> Focus:
    slide = patterns.slides[number]
    corners, rows = slide.corners[tiles][:, ::-1], slide.rows.start + tiles
    x, y = np.rint(corners.min(axis=0) * slide.tile_size).astype(int).tolist()
    width, height = np.rint((np.ptp(corners, axis=0) + 1) * slide.tile_size).tolist()
    mm2 = round(float(patterns.tile_mm2[rows] @ tumour_shares(patterns.shares[rows])), 3)
    return Focus(
        name=patterns.task.classes[kind] if kind else UNCERTAIN,
        place=Place(slide=number, x=x, y=y, width=width, height=height),
        mm2=mm2 if kind and "tumour_mm2" in patterns.measures else None,
    )
