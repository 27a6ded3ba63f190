"""Which tiles of a slide are embedded, and their pixels."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gradepanel.bags.bag import SlideFacts
from gradepanel.reasons import NotGradable
from gradepanel.slides.grid import Grid
from gradepanel.slides.limits import MAX_TILES, refuse_above
from gradepanel.slides.plane import Plane
from gradepanel.slides.regions import tiles_in_region
from gradepanel.slides.resampling import fit_tile
from gradepanel.slides.scale import believed_scale, require_fine_enough
from gradepanel.slides.slide import Slide
from gradepanel.slides.tissue import find_tissue
from gradepanel.values import Ints, Pixels


class Tile(NamedTuple):
    pixels: Pixels
    lost: float
    """The share of the tile that could not be decoded."""


@dataclass(frozen=True, eq=False)
class Tiling:
    plane: Plane
    grid: Grid
    cells: Ints
    """tiles × (row, column), row by row, which is the order in which they are cheapest to read."""
    tile_px: int
    facts: SlideFacts

    @property
    def coords(self) -> Ints:
        return self.grid.corners(self.cells)

    def read(self, index: int) -> Tile:
        pixels, lost = self.plane.read(self.grid.box(*self.cells[index].tolist()))
        return Tile(fit_tile(pixels, self.tile_px), 0.0 if lost is None else float(lost.mean()))


def tile_slide(
    slide: Slide, tile_px: int, mpp: float, slide_mpp: float | None = None, region: Path | None = None
) -> Tiling:
    """Every tile that holds any tissue, however little: a cancer can be one tile."""
    header = slide.header
    scale = believed_scale(header.mpp, slide_mpp)
    require_fine_enough(scale, mpp)
    across, down = mpp / scale.x, mpp / scale.y
    plane = Plane(slide, min(across, down))
    grid = Grid.snapped(header.size, (tile_px * across, tile_px * down), plane.downsample)

    found = find_tissue(slide, scale)
    tissue = grid.counts(found.tissue)
    wanted = (tissue > 0) | (grid.counts(found.unseen) > 0)
    if region is not None:
        wanted &= tiles_in_region(region, grid)
    if not wanted.any():
        place = "inside the given region" if tissue.any() else "on the slide"
        raise NotGradable("no_tissue", f"No stained tissue was found {place}.")
    cells = np.argwhere(wanted)
    refuse_above(MAX_TILES, len(cells), "The slide's count of tissue tiles", "Grade a region of it.")

    facts = SlideFacts(
        mpp=scale.mpp,
        mpp_source=scale.source,
        width=header.size[0],
        height=header.size[1],
        tile_size=grid.tile_size,
        tiles=len(cells),
        tissue_mm2=round(found.mm2 * float(tissue[wanted].sum() / max(1, tissue.sum())), 4),
        simulated=header.simulated,
    )
    return Tiling(plane, grid, cells, tile_px, facts)
