"""Made slides: pictures that pass for stained tissue, saved as scanners save them."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import ImageCms

from gradepanel.reasons import NotGradable
from gradepanel.slides.opener import open_slide
from gradepanel.slides.tiling import tile_slide
from gradepanel.slides.views.inspection import inspect_slide
from gradepanel.slides.views.pictures import overview_of, tile_of
from gradepanel.tasks.task import Task

GLASS = (243, 243, 243)


def glass_picture(width, height, colour=GLASS):
    return np.full((height, width, 3), colour, np.uint8)


def tissue_picture(width, height, seed=0):
    """Pink stroma with purple nuclei from edge to edge. Paste it on a `glass_picture` for a fragment."""
    rng = np.random.default_rng(seed)
    coarse = rng.random((height // 24 + 2, width // 24 + 2, 1))
    stroma = (1 - coarse) * (238, 190, 215) + coarse * (212, 128, 178)
    pixels = cv2.resize(stroma.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)
    for x, y, radius in rng.integers((0, 0, 4), (width, height, 9), (width * height // 1500, 3)).tolist():
        cv2.circle(pixels, (x, y), radius, (96, 60, 140), -1, cv2.LINE_AA)
    return pixels


def write_slide(path, pixels, mpp=0.5, *, downsamples=(1, 4), subifds=False, byteorder=None, **options):
    """Write a tiled JPEG pyramid and return its path.

    `mpp` is a number, an (x, y) pair, or None for no scale. `options` go to `TiffWriter.write`.
    """
    options = {"tile": (256, 256), "compression": "jpeg", "photometric": "rgb", "metadata": None} | options
    height, width = pixels.shape[:2]
    with tifffile.TiffWriter(path, byteorder=byteorder) as tiff:
        for downsample in downsamples:
            size = (max(1, width // downsample), max(1, height // downsample))
            covered = pixels[: size[1] * downsample, : size[0] * downsample]
            level = cv2.resize(covered, size, interpolation=cv2.INTER_AREA)
            tags = {"subfiletype": int(downsample > 1)}
            if mpp is not None:
                per_cm = 1e4 / (np.broadcast_to(mpp, 2) * downsample)
                tags |= {"resolution": tuple(per_cm.tolist()), "resolutionunit": "CENTIMETER"}
            if subifds and downsample == 1:
                tags["subifds"] = len(downsamples) - 1
            if options.get("planarconfig") == "separate":
                level = np.moveaxis(level, 2, 0)
            tiff.write(level, **tags, **options)
    return Path(path)


def corrupt_tiles(path, indices, page=0):
    """Overwrite stored tiles with bytes that no decoder accepts."""
    with tifffile.TiffFile(path) as tiff:
        offsets, counts = tiff.pages[page].dataoffsets, tiff.pages[page].databytecounts
    with Path(path).open("r+b") as file:
        for index in indices:
            file.seek(offsets[index])
            file.write(b"\x55" * counts[index])


def tiles_of(path, mpp=1.0, tile_px=224, **options):
    """A slide's tiling, and its tiles' pixels."""
    with open_slide(path) as slide:
        tiling = tile_slide(slide, tile_px, mpp, **options)
        return tiling, np.stack([tiling.read(index).pixels for index in range(len(tiling.cells))])


def slide_overview(path, max_px):
    with open_slide(path) as slide:
        return overview_of(slide, max_px)


def read_tile_at(path, x, y, size_level0, out_px):
    with open_slide(path) as slide:
        return tile_of(slide, x, y, size_level0, out_px)


def refusal_of(action, *arguments, **options):
    with pytest.raises(NotGradable) as refused:
        action(*arguments, **options)
    return refused.value.reason


def levels_apart(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


def drop_tiles(path, indices, page=0):
    """Mark stored tiles as never scanned."""
    with tifffile.TiffFile(path, mode="r+") as tiff:
        counts = np.array(tiff.pages[page].databytecounts)
        counts[list(indices)] = 0
        tiff.pages[page].tags["TileByteCounts"].overwrite(counts.tolist())


def report_of(path, slide_mpp=None, **task):
    """What embedding would find, without an encoder."""
    return inspect_slide(path, Task(name="any", classes=("a", "b"), **task), slide_mpp).report


def codes_of(report):
    return [reason.code for reason in (*report.findings, report.refusal) if reason]


def swapping_profile():
    """An ICC profile under which a file's red and blue trade places."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
