"""KL(panel ‖ model), the figure that models are chosen and compared by."""

import numpy as np
from scipy.special import rel_entr

from gradepanel.values import Floats, Ints


def vote_shares(counts: Ints, classes: int) -> Floats:
    """cases × classes, leaving abstentions out. NaN for a case that has nothing else."""
    with np.errstate(invalid="ignore"):
        return np.asarray(counts[:, :classes] / counts[:, :classes].sum(axis=1, keepdims=True))


def kl_by_case(counts: Ints, distribution: Floats) -> Floats:
    shares = vote_shares(counts, distribution.shape[1])
    return np.asarray(rel_entr(shares, np.maximum(distribution, 1e-12)).sum(axis=1))


def mean_grade_distribution(opinions: Floats, classes: int) -> Floats:
    """cases × opinions × answers → cases × classes, as a verdict adds them up."""
    graded = np.maximum(opinions[..., :classes], 1e-12, dtype=np.float64)
    return np.asarray((graded / graded.sum(axis=-1, keepdims=True)).mean(axis=1))
