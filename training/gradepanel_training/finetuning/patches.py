"""The patches of the training split, with their raters' votes as soft labels."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gradepanel.embedding.device import usable_cores
from gradepanel.embedding.stain import apply_stain_setting
from gradepanel.embedding.threads import map_in_order
from gradepanel.reasons import NotGradable
from gradepanel.recipe import stain_for
from gradepanel.slides.formats.kinds import IMAGE_SUFFIXES
from gradepanel.slides.patches import load_patch
from gradepanel.tasks.task import Task
from gradepanel.values import Bools, Floats, Pixels
from gradepanel_training.ratings.files import describe_missing, match_files
from gradepanel_training.ratings.ratings import Ratings, RatingsError
from gradepanel_training.ratings.splits import assign_splits, patient_folds

VALIDATION_FOLDS = 8
"""One of this many parts of the training split's patients chooses the epoch."""


@dataclass(frozen=True, eq=False)
class Patches:
    """The training patches, one row an image. A case with several images gives each its votes."""

    seen: Ratings
    ungraded: int
    """Training cases left out because no rater gave them a class."""
    paths: list[Path]
    targets: Floats
    held_out: Bools


def training_patches(ratings: Ratings, images: Path, seed: int) -> Patches:
    task = ratings.task
    if task.unit != "patch":
        raise RatingsError(
            f"Tuning needs a grade for each patch, and {task.name} grades slides. "
            'Give a task with unit = "patch", such as gleason; slide tasks can then use the encoder.'
        )
    train = ratings.subset(assign_splits(ratings, seed).train)
    seen = train.subset(np.flatnonzero(train.counts[:, : len(task.classes)].sum(axis=1)))
    if (patients := seen.patient_count) < VALIDATION_FOLDS:
        raise RatingsError(
            f"Tuning needs graded patches of {VALIDATION_FOLDS} patients or more in the train split, "
            f"which has {patients}. Add cases, or check the split and patient columns."
        )
    matches = match_files(seen, images, IMAGE_SUFFIXES)
    if missing := describe_missing(seen, matches):
        raise RatingsError(f"{missing} Put their images in {images}, or take their rows out.")
    cases = np.repeat(np.arange(len(seen)), [len(paths) for paths in matches])
    votes = seen.counts[cases, : len(task.classes)]
    return Patches(
        seen=seen,
        ungraded=len(train) - len(seen),
        paths=[path for paths in matches for path in paths],
        targets=votes / votes.sum(axis=1, keepdims=True),
        held_out=patient_folds(seen, VALIDATION_FOLDS, seed)[cases] == 0,
    )


@contextmanager
def decode_patches(paths: list[Path], task: Task, slide_mpp: float | None, scratch: Path) -> Iterator[Pixels]:
    """Yield the images as `embed` will see them, decoded once into a file so that they need not fit in
    memory.
    """

    def load(path: Path) -> Pixels:
        try:
            return apply_stain_setting(
                load_patch(path, task.tile_px, task.tile_mpp, slide_mpp), stain_for(task)
            )
        except NotGradable as refusal:
            raise RatingsError(f"{path}: {refusal} Replace it, or take its row out.") from refusal

    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=scratch) as file:
        for tile in map_in_order(load, paths, usable_cores()):
            file.write(tile.tobytes())
        file.flush()
        yield np.memmap(file, np.uint8, "r", shape=(len(paths), task.tile_px, task.tile_px, 3))
