"""Finding the slides and their regions, and stamping them so that a change is noticed."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from gradepanel.errors import GradepanelError
from gradepanel.files import sha256_of
from gradepanel.slides.formats.indexes import escapes_folder
from gradepanel.slides.formats.kinds import slide_name
from gradepanel.slides.formats.listing import describe_left_out, list_folder, suffixes_of
from gradepanel.tasks.task import Task
from gradepanel_training.progress import Report

REGION_SUFFIXES = (".geojson", ".png")
SAMPLES = 16
SAMPLE_BYTES = 2**16


class InputError(GradepanelError):
    """The slides, regions or shard that were asked for make no cohort."""


def find_slides(inputs: Sequence[Path], task: Task, report: Report = print) -> list[Path]:
    """Return files as given, and the slides directly inside folders, in the order of their names.

    `report` is told what else the folders hold.
    """
    found: list[Path] = []
    for given in map(Path, inputs):
        if not given.exists():
            raise InputError(f"There is no file or folder {given}.")
        found += _slides_in(given, task, report) if given.is_dir() else [given]
    if not found:
        raise InputError("No slides were given.")
    return [path for _, path in sorted(_by_name(found).items())]


def find_regions(folder: Path, slides: Sequence[Path], task: Task) -> dict[Path, Path]:
    """Return the region of each slide that has one."""
    if task.unit == "patch":
        raise InputError(f"Regions apply to whole slides, and {task.name} grades patches. Leave them out.")
    if not folder.is_dir():
        raise InputError(f"There is no folder of regions {folder}.")
    by_name = _by_name(list_folder(folder, REGION_SUFFIXES).slides)
    regions = {
        slide: by_name[name]
        for slide in slides
        for name in (slide_name(slide).casefold(), slide.name.casefold())
        if name in by_name
    }
    if not regions:
        raise InputError(f"{folder} holds no region of these slides, such as {expected_region(slides[0])}.")
    return regions


def expected_region(slide: Path) -> str:
    return " or ".join(slide_name(slide) + suffix for suffix in REGION_SUFFIXES)


def file_stamp(slide: Path, slide_mpp: float | None, region: Path | None) -> str:
    """Return a stamp that changes with a slide's size or with samples of its bytes, which cover a file of up
    to 1 MiB whole.

    Hashing terabytes would make a rerun as slow as the first run, and dates change when files are copied.
    """
    digest = hashlib.sha256(f"{slide_mpp and float(slide_mpp)} {region and sha256_of(region)}".encode())
    for part in _parts(slide):
        size = part.stat().st_size
        digest.update(f" {size} ".encode())
        last = max(size - SAMPLE_BYTES, 0)
        with part.open("rb") as file:
            for start in sorted({last * sample // (SAMPLES - 1) for sample in range(SAMPLES)}):
                file.seek(start)
                digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()


def _parts(slide: Path) -> list[Path]:
    """Return the files that make up a slide. A MIRAX file's pixels are in the folder of the same name."""
    folder = slide.with_suffix("") if slide.suffix.lower() == ".mrxs" else slide
    inside = [
        part
        for part in sorted(folder.glob("[!.]*"))
        if part.is_file() and not (part.is_symlink() and escapes_folder(part, folder))
    ]
    return inside if slide.is_dir() else [slide, *inside]


def _slides_in(folder: Path, task: Task, report: Report) -> list[Path]:
    listing = list_folder(folder, suffixes_of(task))
    for path, reason in listing.refused.items():
        raise InputError(f"{path}: {reason.message}")
    if not listing.slides:
        raise InputError(
            f"{folder} holds no {task.unit} files ({', '.join(sorted(suffixes_of(task)))}). "
            "Folders inside it are not searched: give those themselves."
        )
    for line in describe_left_out(folder, listing):
        report(line)
    return listing.slides


def _by_name(paths: Sequence[Path]) -> dict[str, Path]:
    """Index files by name.

    Letter case tells no two names apart, since tables and some file systems ignore it.
    """
    named: dict[str, Path] = {}
    for path in paths:
        first = named.setdefault(slide_name(path).casefold(), path)
        if first != path and os.path.realpath(first) != os.path.realpath(path):
            raise InputError(
                f"{first} and {path} have one name, {slide_name(path)!r}. Rename or leave out one."
            )
    return named
