"""Independent random streams, so that nothing depends on how much else is drawn, or in which order."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    RATER = 0
    FEATURE_SPACE = 1
    PATIENT = 2
    CASE = 3
    RATINGS = 4
    BAG = 5
    PICTURE = 6
    TEXTURE = 7
    CORES = 8
    OUTLINES = 9


def world_rng(stream: Stream, index: int = 0) -> np.random.Generator:
    """Return the stream for what all cohorts share, so that a model trained on one seed can be tested on
    another.
    """
    return np.random.default_rng([stream, index])


def cohort_rng(stream: Stream, seed: int, index: int, *within: int) -> np.random.Generator:
    return np.random.default_rng([stream, index, seed, *within])
