"""Fleiss' kappa (Fleiss 1971)."""

import numpy as np

from gradepanel.values import Ints


def fleiss_kappa(counts: Ints) -> float | None:
    """Return Fleiss' kappa, or None unless every case has the same number of ratings, two or more, and two
    answers were used.

    The raters need not be the same people for every case.
    """
    sizes = np.unique(counts.sum(axis=1))
    if len(sizes) != 1 or sizes[0] < 2 or np.count_nonzero(counts.sum(axis=0)) < 2:
        return None
    observed = (counts * (counts - 1)).sum(axis=1).mean() / (sizes[0] * (sizes[0] - 1))
    by_chance = ((counts.sum(axis=0) / counts.sum()) ** 2).sum()
    return float((observed - by_chance) / (1 - by_chance))
