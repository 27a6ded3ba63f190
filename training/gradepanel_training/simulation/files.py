"""Simulated pictures as the files that a scanner writes."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import tifffile
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gradepanel.slides.slide import SIMULATOR
from gradepanel.values import Pixels

DOWNSAMPLES = (1, 4, 16)
STORED_TILE_PX = 256
_STEP = 4


def write_slide(level: Pixels, mpp: float, path: Path) -> None:
    write_bands(level.shape[:2], [level], mpp, path)


def write_bands(shape: tuple[int, ...], bands: Iterable[Pixels], mpp: float, path: Path) -> None:
    """Write a pyramid whose level 0 comes in bands from the top, so that a large one is never in memory
    whole.

    Every band but the last is a whole number of stored tiles high.
    """
    with tifffile.TiffWriter(path) as tiff:
        for downsample in DOWNSAMPLES:
            smaller: list[Pixels] = []
            tiff.write(
                _tiles(bands, smaller),
                shape=(shape[0] // downsample, shape[1] // downsample, 3),
                dtype=np.uint8,
                tile=(STORED_TILE_PX, STORED_TILE_PX),
                photometric="rgb",
                compression="jpeg",
                # JPEG ringing in the small levels would reach far onto the glass, and pass for tissue.
                compressionargs={"level": 85 if downsample == 1 else 99, "outcolorspace": "ycbcr"},
                subsampling=(2, 2) if downsample == 1 else (1, 1),
                resolution=(1e4 / (mpp * downsample),) * 2,
                resolutionunit="centimeter",
                subfiletype=int(downsample > 1),
                software=SIMULATOR,
                metadata=None,
                maxworkers=1,
                buffersize=2**20,
            )
            bands = [np.concatenate(smaller)]


def write_patch(patch: Pixels, path: Path) -> None:
    tags = PngInfo()
    tags.add_text("Software", SIMULATOR)
    Image.fromarray(patch).save(path, pnginfo=tags, compress_level=1)


def _tiles(bands: Iterable[Pixels], smaller: list[Pixels]) -> Iterator[Pixels]:
    """Yield the bands' tiles, row by row. Each band's part of the next level is added to `smaller`."""
    for band in bands:
        height, width = band.shape[:2]
        shrunk = cv2.resize(band, (width // _STEP, height // _STEP), interpolation=cv2.INTER_AREA)
        smaller.append(np.asarray(shrunk, np.uint8))
        for top in range(0, height, STORED_TILE_PX):
            for left in range(0, width, STORED_TILE_PX):
                yield band[top : top + STORED_TILE_PX, left : left + STORED_TILE_PX].copy()
