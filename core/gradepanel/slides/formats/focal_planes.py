"""Choosing among the focal planes of one image, by a few chunks of their tissue."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import cv2
import numpy as np

from gradepanel.slides.formats.stored_image import StoredImage
from gradepanel.slides.resampling import resize_by_area
from gradepanel.slides.slide import ChunkLost
from gradepanel.values import Floats, Pixels

MIN_CONTRAST = 4
"""Glass has less contrast than this, in 8-bit levels."""
_CHUNKS = 8
_SHRINK, _MIN_LIKENESS = 16, 0.4


def best_focused(planes: Sequence[StoredImage]) -> StoredImage:
    """Return the plane with the most fine detail."""
    if len(planes) == 1:
        return planes[0]
    indices = _with_tissue(max(planes, key=lambda plane: int(plane.chunk_bytes.sum())))

    def detail(plane: StoredImage) -> float:
        total = 0.0
        for index in indices:
            with suppress(ChunkLost):
                # Smoothed first, since a camera's noise is finer than any tissue.
                green = cv2.GaussianBlur(plane.pixels(index)[..., 1].astype(np.float32), (0, 0), 1)
                total += float(cv2.Laplacian(green, cv2.CV_32F).var())
        return total

    return max(planes, key=detail)


def shows_other_tissue(plane: StoredImage, graded: StoredImage) -> bool:
    """Return whether two planes show different tissue.

    Scans are sometimes stacked as if they were planes. Seen too coarsely for focus, those still differ.
    """
    likeness = []
    for index in _with_tissue(plane) if plane is not graded else ():
        with suppress(ChunkLost):
            width, height = plane.extent(index)
            size = width // _SHRINK + 1, height // _SHRINK + 1
            own, other = (
                texture_of(resize_by_area(each.pixels(index)[:height, :width, 1], *size))
                for each in (plane, graded)
            )
            likeness.append((own * other).sum() / (np.linalg.norm(own) * np.linalg.norm(other) + 1))
    return bool(likeness and np.percentile(likeness, 25) < _MIN_LIKENESS)


def texture_of(green: Pixels) -> Floats:
    """Return a picture's texture, clipped, or a fragment's outline would outweigh all that lies within it."""
    detail: Floats = green - cv2.blur(green.astype(np.float32), (3, 3))
    return detail.clip(-MIN_CONTRAST, MIN_CONTRAST)


def _with_tissue(plane: StoredImage) -> list[int]:
    detailed = (index for index, pixels in plane.heaviest_chunks() if pixels[..., 1].std() >= MIN_CONTRAST)
    return list(islice(detailed, _CHUNKS))
