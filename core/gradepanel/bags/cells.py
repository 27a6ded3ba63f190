"""Where a slide's tiles and tissue lie, on a raster of cells that is finer than the tiles."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from gradepanel.bags.bag import CELLS, Bag, SlideFacts
from gradepanel.values import Bools, Floats, Ints, Pixels

Item = TypeVar("Item", bound=np.generic)

_LEAST_TISSUE = 0.25
_LARGEST_LUMEN_MM2 = 0.1


@dataclass(frozen=True, eq=False)
class SlideCells:
    """One slide of a bag. Arrays of its cells are tiles × `CELLS` down × `CELLS` across."""

    rows: slice
    """Its tiles among the bag's."""
    corners: Ints
    """tiles × (row, column) on the grid of tiles."""
    tile_size: tuple[float, float]
    canvas: tuple[int, int]
    mpp: float
    tissue: Floats
    """The share of each cell that is tissue."""
    tissue_mm2: float

    @property
    def cell_size(self) -> tuple[float, float]:
        """Return a cell's width and height in level-0 pixels."""
        return self.tile_size[0] / CELLS, self.tile_size[1] / CELLS

    @property
    def cell_mm(self) -> float:
        return math.sqrt(math.prod(self.cell_size)) * self.mpp / 1000

    @cached_property
    def areas(self) -> Floats:
        """Return each cell's tissue in mm². Together they are the slide's."""
        return self.tissue * np.float32(self.tissue_mm2 / max(float(self.tissue.sum(dtype=float)), 1e-9))

    @cached_property
    def solid(self) -> Bools:
        """Return which cells lie in the tissue, counting its lumens and fine cracks, which hold no stain."""
        stained = np.pad(self.raster(self.tissue >= _LEAST_TISSUE), 2).view(np.uint8)
        closed = cv2.morphologyEx(stained, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        _, holes, stats, _ = cv2.connectedComponentsWithStats(1 - closed, connectivity=4)
        is_solid = stats[:, cv2.CC_STAT_AREA] * self.cell_mm**2 < _LARGEST_LUMEN_MM2
        is_solid[0], is_solid[holes[0, 0]] = True, False
        return self.from_raster(is_solid[np.asarray(holes, np.intp)[2:-2, 2:-2]])

    @property
    def centres(self) -> tuple[Floats, Floats]:
        """Return the x and the y of each cell's middle, in level-0 pixels."""
        rows, columns = _places(self.corners)
        x, y = np.broadcast_arrays((columns + 0.5) * self.cell_size[0], (rows + 0.5) * self.cell_size[1])
        return x, y

    @cached_property
    def offset(self) -> Ints:
        """Return the (row, column) of the cell at which a `raster` starts."""
        return np.asarray(self.corners.min(axis=0) * CELLS)

    def raster(self, values: NDArray[Item]) -> NDArray[Item]:
        """Lay the cells' values out as a picture that just holds the tiles, and is 0 between them."""
        picture = np.zeros((np.ptp(self.corners, axis=0) + 1) * CELLS, values.dtype)
        picture[_places(self.corners - self.corners.min(axis=0))] = values
        return picture

    def from_raster(self, picture: NDArray[Item]) -> NDArray[Item]:
        return np.asarray(picture[_places(self.corners - self.corners.min(axis=0))])


def cells_of(bag: Bag) -> list[SlideCells] | None:
    """Return each slide's cells, or None for a bag that does not say where its tiles and its tissue lie."""
    parts = bag.parts or (bag.slide.model_copy(update={"tiles": len(bag.features)}),)
    ends = np.cumsum([part.tiles for part in parts]).tolist()
    if len(bag.tissue) != len(parts) or not ends[-1] == len(bag.features) == len(bag.coords):
        return None
    slides = [
        _slide_cells(facts, slice(end - facts.tiles, end), bag.coords, tissue)
        for facts, end, tissue in zip(parts, ends, bag.tissue, strict=True)
    ]
    known = [each for each in slides if each is not None]
    return known if len(known) == len(slides) else None


def _slide_cells(facts: SlideFacts, rows: slice, coords: Ints, tissue: Pixels | None) -> SlideCells | None:
    size, mpp, whole_mm2 = facts.tile_size, facts.mpp, facts.tissue_mm2
    if not (size and mpp and facts.width and facts.height) or whole_mm2 is None or tissue is None:
        return None
    corners = np.rint(coords[rows] / size).astype(np.int64)[:, ::-1]
    if not ((corners >= 0) & (CELLS * corners < tissue.shape)).all():
        return None
    shares = tissue[_places(corners)] / np.float32(255)
    # A bag may have been cut down to some of its tiles. The margin is for the rounding of cells.
    own_mm2 = float(shares.sum(dtype=float)) * math.prod(size) * (mpp / 1000 / CELLS) ** 2
    mm2 = whole_mm2 if whole_mm2 < 1.05 * own_mm2 else own_mm2
    return SlideCells(rows, corners, size, (facts.width, facts.height), mpp, shares, mm2)


def _places(corners: Ints) -> tuple[Ints, Ints]:
    """Return the rows and the columns of the tiles' cells, in shapes that broadcast."""
    rows, columns = (corners[:, axis, None] * CELLS + np.arange(CELLS) for axis in (0, 1))
    return rows[:, :, None], columns[:, None, :]
