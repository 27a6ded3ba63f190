"""A slide seen at one scale: a level, reduced by a power of two, from which any box can be cut."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from gradepanel.reasons import NotGradable
from gradepanel.slides.limits import MAX_LOST_CHUNKS
from gradepanel.slides.resampling import reduce_by
from gradepanel.slides.slide import BACKGROUND, Box, ChunkLost, Header, Level, Slide
from gradepanel.values import Bools, Pixels

# A plane may be this much coarser than asked for. Otherwise 0.96 µm/px from a 0.5 µm/px scan would cost four
# times the pixels.
TOLERANCE = 1.06
# Holds the rows of chunks under a row of tiles, across the widest slide.
CACHE_BYTES = 256 << 20
_MAX_DECODER_REDUCTION = 8
_BAND_PIXELS = 1 << 22


GapCheck = Callable[[Box, Bools], bool]
"""Given a chunk's place in level-0 pixels and a mask of its unscanned part: should there be tissue?"""


class Cutout(NamedTuple):
    pixels: Pixels
    lost: Bools | None
    """Where chunks could not be decoded, and the pixels are background. None if nowhere."""


@dataclass
class _Chunk:
    decoding: threading.Lock = field(default_factory=threading.Lock)
    decoded: bool = False
    pixels: Pixels | None = None
    lost: Bools | None = None


def level_for(header: Header, downsample: float) -> Level:
    """Return the coarsest level that still has the detail of `downsample`."""
    fine_enough = (level for level in header.levels if max(level.downsample) <= downsample * TOLERANCE)
    return max(fine_enough, key=lambda level: level.downsample, default=header.levels[0])


class Plane:
    """A slide at one scale, from which any box can be cut.

    Threads can share a plane. Read from top to bottom, it decodes each chunk once.

    What the file marks as unscanned is background, unless `shows_tissue` says otherwise. Then it is lost.
    """

    def __init__(
        self,
        slide: Slide,
        downsample: float,
        level: Level | None = None,
        shows_tissue: GapCheck | None = None,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        self.slide, self._shows_tissue = slide, shows_tissue
        self._undecodable: set[tuple[int, int]] = set()
        self.level = level = level or level_for(slide.header, downsample)
        reduction = 2 ** max(0, math.floor(math.log2(downsample * TOLERANCE / max(level.downsample))))
        self.downsample = level.downsample[0] * reduction, level.downsample[1] * reduction
        """Level-0 pixels to one of the plane's, across and down."""
        self.size = max(1, level.width // reduction), max(1, level.height // reduction)
        self._in_decoder = math.gcd(reduction, _MAX_DECODER_REDUCTION, *level.chunk)
        self._afterwards = reduction // self._in_decoder
        self._chunk_size = level.chunk[0] // self._in_decoder, level.chunk[1] // self._in_decoder
        self._scanned = self._scanned_edges(slide.header.bounds)
        self._capacity = max(2, cache_bytes // (3 * math.prod(self._chunk_size)))
        self._chunks: OrderedDict[tuple[int, int], _Chunk] = OrderedDict()
        self._listing = threading.Lock()

    def read(self, box: Box) -> Cutout:
        """Cut a box out of the plane.

        `box` is in the plane's pixels. Whatever lies outside the scan is background.
        """
        factor = self._afterwards
        if factor == 1:
            return self._assemble(box)
        pixels = np.empty((box.height, box.width, 3), np.uint8)
        lost = np.zeros((box.height, box.width), bool)
        band_height = max(1, _BAND_PIXELS // (box.width * factor**2))
        for top in range(0, box.height, band_height):
            rows = min(band_height, box.height - top)
            band = self._assemble(Box(*(factor * part for part in (box.x, box.y + top, box.width, rows))))
            pixels[top : top + rows] = reduce_by(band.pixels, factor)
            if band.lost is not None:
                lost[top : top + rows] = band.lost.reshape(rows, factor, box.width, factor).any(axis=(1, 3))
        return Cutout(pixels, lost if lost.any() else None)

    def _scanned_edges(self, bounds: Box | None) -> tuple[int, int, int, int]:
        right, bottom = self.level.width // self._in_decoder, self.level.height // self._in_decoder
        if bounds is None:
            return 0, 0, right, bottom
        across, down = (downsample * self._in_decoder for downsample in self.level.downsample)
        return (
            max(0, math.floor(bounds.x / across)),
            max(0, math.floor(bounds.y / down)),
            min(right, math.ceil((bounds.x + bounds.width) / across)),
            min(bottom, math.ceil((bounds.y + bounds.height) / down)),
        )

    def _assemble(self, box: Box) -> Cutout:
        pixels = np.full((box.height, box.width, 3), BACKGROUND, np.uint8)
        lost = None
        width, height = self._chunk_size
        columns = _overlaps(box.x, box.width, width, *self._scanned[0::2])
        rows = _overlaps(box.y, box.height, height, *self._scanned[1::2])
        for (row, from_y, to_y), (column, from_x, to_x) in product(rows, columns):
            chunk = self._chunk(column, row)
            if chunk.pixels is not None:
                pixels[to_y, to_x] = chunk.pixels[from_y, from_x]
            if chunk.lost is not None and chunk.lost[from_y, from_x].any():
                lost = np.zeros((box.height, box.width), bool) if lost is None else lost
                lost[to_y, to_x] = chunk.lost[from_y, from_x]
        return Cutout(pixels, lost)

    def _chunk(self, column: int, row: int) -> _Chunk:
        with self._listing:
            chunk = self._chunks.pop((column, row), None) or _Chunk()
            self._chunks[column, row] = chunk
            if len(self._chunks) > self._capacity:
                self._chunks.popitem(last=False)
        with chunk.decoding:
            if not chunk.decoded:
                chunk.pixels, chunk.lost = self._decode(column, row)
                chunk.decoded = True
        return chunk

    def _decode(self, column: int, row: int) -> tuple[Pixels | None, Bools | None]:
        try:
            pixels = self.slide.read_chunk(self.level, column, row, self._in_decoder)
        except ChunkLost:
            self._undecodable.add((column, row))
            if len(self._undecodable) > MAX_LOST_CHUNKS:
                message = f"The file is damaged in over {MAX_LOST_CHUNKS:,} places. Send it again, or rescan."
                raise NotGradable("unreadable", message) from None
            return None, np.broadcast_to(True, self._chunk_size[::-1])
        if pixels is None:
            unscanned = np.broadcast_to(True, self._chunk_size[::-1])
        elif pixels.shape[2] == 4:
            pixels, unscanned = np.ascontiguousarray(pixels[..., :3]), pixels[..., 3] == 0
        else:
            return pixels, None
        width, height = np.multiply(self.level.chunk, self.level.downsample).tolist()
        place = Box(round(column * width), round(row * height), round(width), round(height))
        return pixels, unscanned if self._shows_tissue and self._shows_tissue(place, unscanned) else None


def _overlaps(start: int, length: int, chunk: int, low: int, high: int) -> list[tuple[int, slice, slice]]:
    """Return, along one axis, each chunk under a span, the part of it that is wanted, and where that part
    goes.
    """
    overlaps = []
    position, end = max(start, low), min(start + length, high)
    while position < end:
        index, offset = divmod(position, chunk)
        step = min(chunk - offset, end - position)
        overlaps.append(
            (index, slice(offset, offset + step), slice(position - start, position - start + step))
        )
        position += step
    return overlaps
