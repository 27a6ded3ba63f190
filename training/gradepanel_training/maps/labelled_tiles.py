"""The tiles that a map learns from, with how much of each every rater gave to each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gradepanel.tasks.task import Task
from gradepanel.values import Floats, Ints
from gradepanel_training.errors import TrainingError
from gradepanel_training.maps.outlined_slides import OutlinedSlide

MOST_VALUES = 2**27
"""Half a GiB. A larger cohort gives a random sample of each slide's tiles."""


@dataclass(frozen=True, eq=False)
class LabelledTiles:
    features: Floats
    shares: Floats
    """tiles × raters × codes: the share of the whole tile that is tissue with that code."""
    patients: Ints

    @classmethod
    def read(cls, slides: Sequence[OutlinedSlide], task: Task, seed: int) -> Self:
        if not slides:
            raise TrainingError("No slide of the train split has outlines. Outline more slides.")
        raters = sorted({rater for slide in slides for rater in slide.files})
        random, codes = np.random.default_rng(seed), np.arange(len(task.classes) + 1)
        features, shares, patients = [], [], []
        for slide in slides:
            labelled = slide.read(task)
            tissue, bag = labelled.cells.tissue[..., None], labelled.bag
            own = np.zeros((len(tissue), len(raters), len(codes)), np.float32)
            for rater, labels in labelled.labels.items():
                own[:, raters.index(rater)] = (tissue * (labels[..., None] == codes)).mean(axis=(1, 2))
            room = max(MOST_VALUES // len(slides) // (bag.features.shape[1] + own[0].size), 1)
            kept = np.sort(random.permutation(np.flatnonzero(own.any(axis=(1, 2))))[:room])
            features.append(bag.features[kept])
            shares.append(own[kept])
            patients.append(np.full(len(kept), slide.patient))
        tiles = cls(np.concatenate(features), np.concatenate(shares), np.concatenate(patients))
        tiles._require_both_sides(task)
        return tiles

    @property
    def totals(self) -> Floats:
        """Return how much tissue has each code."""
        return np.asarray(self.shares.sum(axis=(0, 1)))

    def _require_both_sides(self, task: Task) -> None:
        healthy = task.classes[0]
        if not self.totals[0]:
            raise TrainingError(
                f"The training slides' outlines mark no tissue as {healthy}, and unmarked tissue has no "
                f"label. If all that is unmarked is {healthy}, say so with --unmarked {healthy}."
            )
        if not self.totals[1:].any():
            raise TrainingError(
                f"The training slides' outlines mark nothing but {healthy}. Outline more slides."
            )
