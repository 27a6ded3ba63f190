"""The fast reader against OpenSlide per tile with area resampling: one core, CPU time, the same tiles.

python benchmarks/reader.py SLIDE... [--mpp 1.0] [--repeats 7]

Both open the slide afresh each round, inside the timing, so neither starts with decoded pixels. OpenSlide
keeps its own cache, is given the level that we choose, and is followed by OpenCV's area resampling. Finding
tissue is outside the timing. Exits with 1 if a slide misses the target.
"""

import argparse
import sys
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import openslide

from gradepanel.slides.opening import open_slide
from gradepanel.slides.plane import Plane
from gradepanel.slides.tiling import tile_slide

TILE_PX = 224
TARGET = 4.0


def fast_tiles(path, tiling):
    with open_slide(path) as slide:
        fresh = replace(tiling, plane=Plane(slide, max(tiling.plane.downsample), tiling.plane.level))
        for index in range(len(tiling.cells)):
            yield fresh.read(index).pixels


def openslide_tiles(path, tiling):
    level = tiling.plane.level
    size = [round(side / step) for side, step in zip(tiling.grid.tile_size, level.downsample, strict=True)]
    with openslide.OpenSlide(path) as slide:
        for corner in tiling.coords.tolist():
            rgba = np.asarray(slide.read_region(corner, level.index, size))
            tile = cv2.resize(rgba, (TILE_PX, TILE_PX), interpolation=cv2.INTER_AREA)
            yield cv2.cvtColor(tile, cv2.COLOR_RGBA2RGB)


def rate(reader, path, tiling):
    """Tiles per CPU second, over enough rounds for a coarse clock."""
    tiles, start = 0, time.process_time()
    while (spent := time.process_time() - start) < 0.25:
        tiles += sum(1 for _ in reader(path, tiling))
    return tiles / spent


def mean_difference(path, tiling):
    """Over the tiles inside the canvas: past its edge the baseline leaves black, and we leave white."""
    inside = (tiling.coords + tiling.grid.tile_size <= tiling.grid.canvas).all(axis=1)
    pairs = zip(fast_tiles(path, tiling), openslide_tiles(path, tiling), strict=True)
    return np.array([cv2.absdiff(ours, theirs).mean() for ours, theirs in pairs])[inside].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("slides", nargs="+", type=Path)
    parser.add_argument("--mpp", type=float, default=1.0)
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)

    print(f"{'slide':<28}{'tiles':>7}{'fast/s':>9}{'OpenSlide/s':>13}{'ratio':>8}{'levels apart':>14}")
    ratios = []
    for path in arguments.slides:
        with open_slide(path) as slide:
            tiling = tile_slide(slide, TILE_PX, arguments.mpp)
        difference = mean_difference(path, tiling)
        rounds = [
            [rate(reader, path, tiling) for reader in (fast_tiles, openslide_tiles)]
            for _ in range(arguments.repeats)
        ]
        fast, baseline = np.median(rounds, axis=0)
        ratios.append(fast / baseline)
        print(
            f"{path.name:<28}{len(tiling.cells):>7}{fast:>9.0f}{baseline:>13.0f}"
            f"{ratios[-1]:>7.1f}×{difference:>14.2f}"
        )
    return int(min(ratios) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
