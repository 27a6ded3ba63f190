"""One scan as a slide: its stored images, from the finest to the coarsest."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gradepanel.slides.formats.derived_level import DerivedLevel
from gradepanel.slides.formats.stored_image import StoredImage
from gradepanel.slides.slide import Header, Level, Size, downsample_of
from gradepanel.values import Pixels


class Pyramid:
    def __init__(self, images: Sequence[tuple[StoredImage, Size]], header: Header) -> None:
        """Stack the images as levels.

        Each image comes with the size of its part that shows the scan. `header` needs no levels.
        """
        self._images = [image for image, _ in images]
        self._levels = tuple(
            Level(index, *size, downsample_of(size, images[0][1]), image.chunk, image.chunk_bytes)
            for index, (image, size) in enumerate(images)
        )
        self.header = replace(header, levels=self._levels)

    def read_chunk(self, level: Level, column: int, row: int, reduction: int) -> Pixels | None:
        image = self._images[level.index]
        if column >= image.columns or row >= image.rows:
            return None
        if image.chunk_bytes[index := row * image.columns + column]:
            # The coarsest level shows the most of the slide in a few chunks.
            coarsest = self._images[-1]
            return image.pixels(index, reduction, coarsest.bits if coarsest.is_16_bit else None)
        if level.index == 0 or not self._is_scanned_beneath(level, column, row):
            return None
        # Some Aperio scanners leave a coarse chunk empty where the finer levels are whole.
        width, height = level.chunk[0] // reduction, level.chunk[1] // reduction
        downsample = level.downsample[0] * reduction, level.downsample[1] * reduction
        finer = DerivedLevel(self, self._levels[level.index - 1], downsample)
        return finer.read(column * width, row * height, (width, height))

    def _is_scanned_beneath(self, level: Level, column: int, row: int) -> bool:
        base = self._images[0]
        x, y = (level.chunk[axis] * level.downsample[axis] / base.chunk[axis] for axis in (0, 1))
        rows = slice(math.floor(row * y), math.ceil((row + 1) * y))
        columns = slice(math.floor(column * x), math.ceil((column + 1) * x))
        return bool(base.chunk_bytes.reshape(base.rows, base.columns)[rows, columns].any())
