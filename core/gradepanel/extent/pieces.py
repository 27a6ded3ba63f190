"""A slide's cores and fragments, and lengths along them."""

from dataclasses import dataclass

import numpy as np

from gradepanel.bags.bag import CELLS
from gradepanel.bags.cells import SlideCells
from gradepanel.extent.cores import connected_groups, split_into_cores
from gradepanel.values import Bools, Floats, Ints

_LEAST_GAP_CELLS = 1.5


@dataclass(frozen=True, eq=False)
class Pieces:
    """The cells of all pieces, piece by piece, and within each from one end to the other."""

    cells: Ints
    """Indices into the slide's flattened cells."""
    piece: Ints
    position_mm: Floats
    cell_mm: float
    count: int

    def lengths_mm(self, marked: Bools | None = None, gap_mm: float = np.inf) -> Floats:
        """Return the length that the marked cells take up along each piece, with gaps up to `gap_mm`."""
        own = slice(None) if marked is None else marked.ravel()[self.cells]
        piece, steps = self.piece[own], np.diff(self.position_mm[own], prepend=0)
        is_first = np.diff(piece, prepend=-1) != 0
        is_apart = steps > max(gap_mm + self.cell_mm, _LEAST_GAP_CELLS * self.cell_mm)
        return np.bincount(piece, np.where(is_first | is_apart, self.cell_mm, steps), self.count).astype(
            float
        )

    def totals(self, values: Floats) -> Floats:
        """Return the sum of the cells' values over each piece."""
        return np.bincount(self.piece, values.ravel()[self.cells], self.count).astype(float)


def find_pieces(slide: SlideCells) -> Pieces:
    cells = np.flatnonzero(slide.solid)
    tiles, *within = np.nonzero(slide.solid)
    points = slide.corners[tiles] * CELLS + np.column_stack(within)
    piece, position, count = np.zeros(len(cells), np.int64), np.zeros(len(cells)), 0
    for group in connected_groups(points):
        for indices, along in split_into_cores(points[group]):
            piece[group[indices]], position[group[indices]] = count, along
            count += 1
    order = np.lexsort([position, piece])
    return Pieces(cells[order], piece[order], position[order] * slide.cell_mm, slide.cell_mm, count)
