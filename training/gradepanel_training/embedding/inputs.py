"""Finding the slides and their regions, and stamping them so that a change is noticed."""

import hashlib
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from gradepanel.errors import GradepanelError
from gradepanel.files import sha256_of
from gradepanel.slides.opening import IMAGE_SUFFIXES, SLIDE_SUFFIXES
from gradepanel.tasks.task import Task

REGION_SUFFIXES = (".geojson", ".png")
SAMPLES = 16
SAMPLE_BYTES = 2**16


class InputError(GradepanelError):
    """The slides, regions or shard that were asked for make no cohort."""


def find_slides(inputs: Sequence[Path], task: Task) -> list[Path]:
    """Files as given, and the task's kind of file directly inside folders, in the order of their names."""
    suffixes = IMAGE_SUFFIXES if task.unit == "patch" else SLIDE_SUFFIXES
    found: list[Path] = []
    for given in map(Path, inputs):
        if not given.exists():
            raise InputError(f"There is no file or folder {given}.")
        inside = _listed(given, suffixes) if given.is_dir() else [given]
        if not inside:
            raise InputError(
                f"{given} holds no {task.unit} files ({', '.join(sorted(suffixes))}). "
                "Folders inside it are not searched: give those themselves."
            )
        found += inside
    if not found:
        raise InputError("No slides were given.")
    return [path for _, path in sorted(_by_name(found).items())]


def find_regions(folder: Path, slides: Sequence[Path], task: Task) -> dict[Path, Path]:
    """The region of each slide that has one."""
    if task.unit == "patch":
        raise InputError(f"Regions apply to whole slides, and {task.name} grades patches. Leave them out.")
    if not folder.is_dir():
        raise InputError(f"There is no folder of regions {folder}.")
    by_name = _by_name(_listed(folder, REGION_SUFFIXES))
    regions = {
        slide: by_name[name]
        for slide in slides
        for name in (slide.stem.casefold(), slide.name.casefold())
        if name in by_name
    }
    if not regions:
        raise InputError(f"{folder} holds no region of these slides, such as {expected_region(slides[0])}.")
    return regions


def expected_region(slide: Path) -> str:
    return " or ".join(slide.stem + suffix for suffix in REGION_SUFFIXES)


def stamp(slide: Path, slide_mpp: float | None, region: Path | None) -> str:
    """Changes with a slide's size or with samples of its bytes, which cover a file of up to 1 MiB whole.

    Hashing terabytes would make a rerun as slow as the first run, and dates change when files are copied.
    """
    size = slide.stat().st_size
    digest = hashlib.sha256(
        f"{size} {slide_mpp and float(slide_mpp)} {region and sha256_of(region)}".encode()
    )
    last = max(size - SAMPLE_BYTES, 0)
    with slide.open("rb") as file:
        for start in sorted({last * sample // (SAMPLES - 1) for sample in range(SAMPLES)}):
            file.seek(start)
            digest.update(file.read(SAMPLE_BYTES))
    if slide.suffix.lower() == ".mrxs":  # Its pixels are in the folder of the same name.
        digest.update(str([part.stat().st_size for part in sorted(slide.with_suffix("").glob("*"))]).encode())
    return digest.hexdigest()


def _listed(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """A broken link is listed, so that its slide is reported and not dropped."""
    return [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in suffixes and not path.name.startswith(".") and not path.is_dir()
    ]


def _by_name(paths: Sequence[Path]) -> dict[str, Path]:
    """Letter case tells no two names apart, since tables and some file systems ignore it."""
    named: dict[str, Path] = {}
    for path in paths:
        first = named.setdefault(path.stem.casefold(), path)
        if first != path and os.path.realpath(first) != os.path.realpath(path):
            raise InputError(f"{first} and {path} have one name, {path.stem!r}. Rename or leave out one.")
    return named
