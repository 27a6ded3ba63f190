"""Checks of the installed packages."""

import platform
import tempfile
from importlib.metadata import distributions, version
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnxruntime
import openslide
import tifffile

from gradepanel.doctor.check import Outcome
from gradepanel.slides.opener import open_slide
from gradepanel.slides.tiling import tile_slide

TRAINING_PACKAGES = ("torch", "timm", "transformers", "onnx", "onnxscript", "pandas", "sklearn")
CODECS = ("jpeg", "jpeg2000", "webp", "lzw")
_PINK = (215, 130, 180)


def check_versions() -> Outcome:
    system = f"{platform.system()} {platform.machine()}"
    return "ok", f"gradepanel {version('gradepanel')}, Python {platform.python_version()}, {system}"


def check_runtime() -> Outcome:
    builds = [name for name in ("onnxruntime", "onnxruntime-gpu") if any(distributions(name=name))]
    if len(builds) > 1:
        return "failed", (
            "onnxruntime and onnxruntime-gpu overwrite each other's files. "
            "Uninstall both, then install gradepanel again."
        )
    return "ok", f"{builds[0] if builds else 'another build,'} {onnxruntime.__version__}"


def check_slide_readers() -> Outcome:
    """Write a small slide in each codec, and read a tile of it as grading would."""
    pixels = np.full((512, 512, 3), _PINK, np.uint8)
    pixels[np.arange(512) % 64 < 16] //= 2
    with tempfile.TemporaryDirectory() as folder:
        for codec in CODECS:
            path = Path(folder) / f"{codec}.tiff"
            tifffile.imwrite(path, pixels, tile=(256, 256), compression=codec, photometric="rgb")
            with open_slide(path) as slide:
                tile = tile_slide(slide, 128, 1.0, slide_mpp=0.5).read(0)
            if tile.lost or np.abs(tile.pixels.mean((0, 1)) - pixels.mean((0, 1))).max() > 4:
                return "failed", f"A {codec} slide was read with the wrong colours. Install gradepanel again."
    return "ok", f"OpenSlide {openslide.__library_version__}; made slides read back in {', '.join(CODECS)}"


def check_train_extra() -> Outcome:
    if missing := [name for name in TRAINING_PACKAGES if find_spec(name) is None]:
        return "note", f"No {missing[0]}. Grading and serving work; training needs the `train` extra."
    return "ok", f"torch {version('torch')}"
