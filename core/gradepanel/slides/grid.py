"""The grid of tiles over a slide. It starts at the canvas's corner, whatever the file's format."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gradepanel.slides.slide import Box
from gradepanel.values import Bools, Ints, Pixels

_ROUNDING = 1e-6


@dataclass(frozen=True)
class Grid:
    """The places of a slide's tiles.

    A tile spans whole pixels of the plane that it is cut from, so no reader has to shift by a fraction.
    """

    canvas: tuple[int, int]
    span: tuple[int, int]
    """A tile's width and height in the plane's pixels."""
    downsample: tuple[float, float]
    """The downsample of the plane that tiles are cut from."""

    @classmethod
    def snapped(
        cls, canvas: tuple[int, int], tile_size: tuple[float, float], downsample: tuple[float, float]
    ) -> "Grid":
        width, height = (max(1, round(side / step)) for side, step in zip(tile_size, downsample, strict=True))
        return cls(canvas, (width, height), downsample)

    @property
    def tile_size(self) -> tuple[float, float]:
        """Return a tile's size in level-0 pixels."""
        return self.span[0] * self.downsample[0], self.span[1] * self.downsample[1]

    @property
    def shape(self) -> tuple[int, int]:
        """Return the number of rows and columns. The last of each may reach past the canvas."""
        columns, rows = (
            math.ceil(side / tile - _ROUNDING) for side, tile in zip(self.canvas, self.tile_size, strict=True)
        )
        return rows, columns

    def box(self, row: int, column: int) -> Box:
        return Box(column * self.span[0], row * self.span[1], *self.span)

    def corners(self, cells: Ints) -> Ints:
        """Return the (x, y) of each cell's (row, column), in level-0 pixels, each rounded once."""
        corners: Ints = np.rint(cells[:, ::-1] * np.array(self.tile_size)).astype(np.int64)
        return corners

    def counts(self, mask: Bools) -> Ints:
        """Return, for each tile, how many true pixels it overlaps of a mask that covers the canvas."""
        rows, columns = self.shape
        lefts, rights = _pixel_ranges(columns, self.tile_size[0] / self.canvas[0], mask.shape[1])
        tops, bottoms = _pixel_ranges(rows, self.tile_size[1] / self.canvas[1], mask.shape[0])
        counts = np.empty(self.shape, np.int64)
        running = np.zeros(mask.shape[1] + 1, np.int64)
        for row, (top, bottom) in enumerate(zip(tops, bottoms, strict=True)):
            np.cumsum(mask[top:bottom].sum(axis=0), out=running[1:])
            counts[row] = running[rights] - running[lefts]
        return counts

    def coverage(self, mask: Bools, cells: int) -> Pixels:
        """Return how much of each cell is true, up to 255, where each tile is `cells` × `cells` of them."""
        rows, columns = self.shape
        width = max(round(columns * self.tile_size[0] / self.canvas[0] * mask.shape[1]), mask.shape[1])
        height = self.tile_size[1] / self.canvas[1] * mask.shape[0]
        shares = np.empty((rows, cells, columns * cells), np.uint8)
        for row in range(rows):
            top = min(round(row * height), len(mask) - 1)
            band = np.zeros((max(round((row + 1) * height) - top, 1), width), np.uint8)
            own = mask[top : top + len(band)]
            band[: len(own), : mask.shape[1]] = own * np.uint8(255)
            shares[row] = cv2.resize(band, (columns * cells, cells), interpolation=cv2.INTER_AREA)
        return shares.reshape(rows * cells, -1)


def _pixel_ranges(tiles: int, share: float, pixels: int) -> tuple[Ints, Ints]:
    edges = np.arange(tiles + 1) * share * pixels
    starts, ends = np.floor(edges[:-1] + _ROUNDING), np.ceil(edges[1:] - _ROUNDING)
    return starts.clip(0, pixels - 1).astype(np.intp), ends.clip(1, pixels).astype(np.intp)
