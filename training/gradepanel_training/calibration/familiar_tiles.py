"""Fitting what counts as a familiar tile, and how far each case's strangest tile lies from that."""

from dataclasses import dataclass

import numpy as np

from gradepanel.triage.familiarity import Familiarity
from gradepanel.values import Floats
from gradepanel_training.calibration.familiarity import fit_familiarity
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.cohorts.tile_sample import sample_tiles
from gradepanel_training.ratings.splits import patient_folds

FOLDS = 5
MOST_TILES = 8192


@dataclass(frozen=True, eq=False)
class FamiliarTiles:
    familiarity: Familiarity
    out_of_fold: Floats
    """For each case that it was fitted on, the strangest tile's distance from other patients' tiles."""

    @classmethod
    def fit(cls, cohort: Cohort, seed: int) -> "FamiliarTiles":
        random, folds = np.random.default_rng(seed), patient_folds(cohort.ratings, FOLDS, seed)
        drawn = random.permutation(len(cohort))[:MOST_TILES]
        samples = [
            sample_tiles(cohort, case, MOST_TILES // len(drawn), random).numpy() for case in drawn.tolist()
        ]
        tiles, fold_of_tile = (
            np.concatenate(samples),
            np.repeat(folds[drawn], [len(each) for each in samples]),
        )
        distances = np.empty(len(cohort))
        for fold in range(FOLDS):
            others = fit_familiarity(tiles[fold_of_tile != fold])
            distances[folds == fold] = strangest_tiles(cohort.subset(folds == fold), others)
        return cls(fit_familiarity(tiles), distances)


def strangest_tiles(cohort: Cohort, familiarity: Familiarity) -> Floats:
    return np.array([familiarity.tile_distances(cohort.tiles(case)).max() for case in range(len(cohort))])
