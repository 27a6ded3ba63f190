"""What a head's raw opinions add up to, before any calibration."""

import numpy as np

from gradepanel.values import Floats


def mean_grade_distribution(opinions: Floats, classes: int) -> Floats:
    """Reduce cases × opinions × answers to cases × classes, as a verdict adds them up."""
    graded = np.maximum(opinions[..., :classes], 1e-12, dtype=np.float64)
    return np.asarray((graded / graded.sum(axis=-1, keepdims=True)).mean(axis=1))
