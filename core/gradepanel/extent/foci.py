"""The places to look at on a slide, from the worst."""

import numpy as np
from pydantic import Field

from gradepanel.extent.cores import connected_groups
from gradepanel.maps.pattern_map import PatternMap, tile_classes, tumour_shares
from gradepanel.reasons import Place
from gradepanel.values import Value

MOST_FOCI = 50


class Focus(Value):
    """Tiles of one class that touch."""

    name: str = Field(description="The map's class, such as G4")
    place: Place
    mm2: float | None = Field(description="Null unless the model card validates areas")


def find_foci(patterns: PatternMap, only: int | None = None) -> list[Focus]:
    """Return the foci of the case, or of `only` one slide: the worst class first, and of that the largest."""
    classes, areas = tile_classes(patterns.shares), patterns.tile_mm2 * tumour_shares(patterns.shares)
    found = [
        ((kind, float(areas[tiles] @ patterns.chance[tiles])), number, tiles)
        for number, slide in enumerate(patterns.slides)
        if only in (None, number)
        for kind in range(1, len(patterns.task.classes))
        for own in [np.flatnonzero(classes[slide.rows] == kind)]
        for tiles in (slide.rows.start + own[group] for group in connected_groups(slide.corners[own]))
    ]
    foci = []
    for (kind, _), number, tiles in sorted(found, key=lambda each: each[0], reverse=True)[:MOST_FOCI]:
        slide = patterns.slides[number]
        corners = slide.corners[tiles - slide.rows.start][:, ::-1]
        x, y = np.rint(corners.min(axis=0) * slide.tile_size).astype(int).tolist()
        width, height = np.rint((np.ptp(corners, axis=0) + 1) * slide.tile_size).tolist()
        foci.append(
            Focus(
                name=patterns.task.classes[kind],
                place=Place(slide=number, x=x, y=y, width=width, height=height),
                mm2=round(float(areas[tiles].sum()), 3) if "tumour_mm2" in patterns.measures else None,
            )
        )
    return foci
