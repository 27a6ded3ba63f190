"""One image as a file stores it: a grid of chunks, at one scale and in one focal plane."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np

from gradepanel.slides.formats.jpeg import decode_jpeg, marked_ycbcr
from gradepanel.slides.formats.samples import Samples, in_8_bits, is_ycbcr, significant_bits, ycbcr_as_rgb
from gradepanel.slides.limits import MAX_CHUNK_PIXELS, MAX_CHUNKS, MAX_SLIDE_PIXELS, refuse_above
from gradepanel.slides.resampling import on_white, reduce_by
from gradepanel.slides.slide import BACKGROUND, ChunkLost, Size
from gradepanel.values import Ints, Pixels

_DECODING_ERRORS = (ValueError, RuntimeError, IndexError, OSError)
_CHUNKS_TRIED, _CHUNKS_FOR_BITS, _CHUNKS_FOR_DOUBT, _CHUNKS_FOR_CHECK = 64, 16, 16, 2


class StoredImage(ABC):
    """One stored image.

    A format supplies the bytes or samples of each chunk, and this class makes RGB pixels of them.
    """

    chunk_bytes: Ints
    """The stored size of each chunk, row by row. 0 where none is stored."""
    stated_ycbcr: bool | None = False
    """Whether the decompressed samples are YCbCr, or None if the format can't tell."""
    is_jpeg = False
    """Whether `stream` gives each chunk as a colour JPEG. If not, `samples` is used."""
    is_16_bit = False
    alpha: Literal["straight", "premultiplied"] | None = None

    def __init__(self, size: Size, chunk: Size) -> None:
        self.size, self.chunk = size, chunk
        self.columns, self.rows = -(-size[0] // chunk[0]), -(-size[1] // chunk[1])
        pixels = chunk[0] * chunk[1]
        refuse_above(MAX_CHUNK_PIXELS, pixels, "The pixel count of one stored piece", "Save it tiled.")
        refuse_above(MAX_SLIDE_PIXELS, self.area, "The slide's pixel count", "Export the tissue alone.")
        refuse_above(MAX_CHUNKS, self.area / pixels, "The count of stored pieces", "Use larger tiles.")

    @property
    def area(self) -> int:
        return self.size[0] * self.size[1]

    def stream(self, index: int) -> bytes:
        raise NotImplementedError

    @abstractmethod
    def samples(self, index: int) -> Samples:
        """Return a chunk's samples as height × width × 3 or 4, decompressed and no more."""

    def pixels(self, index: int, reduction: int = 1, bits: int | None = None) -> Pixels:
        """Return a whole chunk, as `Slide.read_chunk` gives it. `bits` overrules this image's own."""
        return self._decode(index, reduction, self._is_ycbcr, bits or self.bits)

    def heaviest_chunks(self) -> Iterator[tuple[int, Pixels]]:
        """Yield the index and pixels of some sound chunks, those that are likeliest to hold tissue first."""
        order = self._in_random_order()
        for index in order[np.argsort(-self.chunk_bytes[order], kind="stable")][:_CHUNKS_TRIED].tolist():
            with suppress(ChunkLost):
                width, height = self.extent(index)
                yield index, self.pixels(index)[:height, :width]

    def extent(self, index: int) -> Size:
        """Return the part of a chunk that lies within the image."""
        row, column = divmod(index, self.columns)
        (width, height), (across, down) = self.size, self.chunk
        return min(across, width - column * across), min(down, height - row * down)

    @cached_property
    def bits(self) -> int:
        if not self.is_16_bit:
            return 8
        sampled: list[Any] = []
        for index in self._in_random_order()[:_CHUNKS_TRIED].tolist():
            with suppress(*_DECODING_ERRORS):
                if (samples := self.samples(index)[::4, ::4, :3]).min() < samples.max():
                    sampled.append(samples.ravel())
            if len(sampled) == _CHUNKS_FOR_BITS:
                break
        return significant_bits(np.concatenate(sampled)) if sampled else 16

    @cached_property
    def _is_ycbcr(self) -> bool:
        stated, order = self.stated_ycbcr, self._in_random_order()[:_CHUNKS_TRIED].tolist()
        with suppress(*_DECODING_ERRORS):
            if self.is_jpeg and marked_ycbcr(self.stream(order[0])) not in (None, stated):
                stated = None
        count = _CHUNKS_FOR_DOUBT if stated is None else _CHUNKS_FOR_CHECK
        sampled = list(islice(self._as_stored(order), count))
        return is_ycbcr(np.concatenate(sampled), stated) if sampled else bool(stated)

    def _as_stored(self, indices: list[int]) -> Iterator[Pixels]:
        """Yield some pixels × 3 of each sound chunk, with no change of colour space."""
        reduction = 4 if self.chunk[0] % 4 == self.chunk[1] % 4 == 0 else 1
        for index in indices:
            with suppress(ChunkLost):
                width, height = (side // reduction for side in self.extent(index))
                if width and height:
                    pixels = self._decode(index, reduction, False, self.bits)[:height, :width]
                    yield pixels.reshape(-1, 3)[:: width * height // 1000 + 1]

    def _in_random_order(self) -> Ints:
        return np.random.default_rng(0).permutation(np.flatnonzero(self.chunk_bytes))

    def _decode(self, index: int, reduction: int, ycbcr: bool, bits: int) -> Pixels:
        step = reduction if self.is_jpeg else 1
        width, height = self.chunk[0] // step, self.chunk[1] // step
        try:
            if self.is_jpeg:
                pixels = decode_jpeg(self.stream(index), "ycbcr" if ycbcr else "rgb", width, height)
            else:
                pixels = self._as_rgb(self.samples(index)[:height, :width], ycbcr, bits)
        except _DECODING_ERRORS as error:
            raise ChunkLost from error
        if pixels.shape != (height, width, 3):
            needed = self.extent(index)
            if not (needed[0] // step <= pixels.shape[1] <= width and needed[1] // step <= len(pixels)):
                raise ChunkLost
            missing = (0, height - len(pixels)), (0, width - pixels.shape[1]), (0, 0)
            pixels = np.pad(pixels, missing, constant_values=BACKGROUND)
        return reduce_by(pixels, reduction // step)

    def _as_rgb(self, samples: Samples, ycbcr: bool, bits: int) -> Pixels:
        if samples.shape[2] < 3:
            raise ValueError("too few channels")
        eight = in_8_bits(samples, bits)
        pixels = ycbcr_as_rgb(eight) if ycbcr else np.ascontiguousarray(eight[..., :3])
        if self.alpha == "premultiplied":
            return np.asarray(np.minimum(pixels, eight[..., 3:]) + (BACKGROUND - eight[..., 3:]), np.uint8)
        return on_white(np.dstack([pixels, eight[..., 3]])) if self.alpha else pixels
