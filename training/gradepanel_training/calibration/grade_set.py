"""The threshold of grade sets, by conformal risk control (Angelopoulos et al. 2022)."""

import math

import numpy as np

from gradepanel.values import Floats, Ints


def least_set_patients(coverage: float) -> int:
    """Return the fewest patients that grade sets need. With fewer, sets hold every grade."""
    return math.ceil(coverage / (1 - coverage) - 1e-9)


def fit_set_threshold(levels: Floats, votes: Ints, coverage: float) -> float:
    """Return the highest threshold at which a new case's set holds a random rater's grade with chance
    `coverage`.

    Both arrays are independent cases × classes. With too few cases it is 0, and sets hold every grade.
    """
    graded = votes.sum(axis=1) > 0
    levels, shares = levels[graded], votes[graded] / votes[graded].sum(axis=1, keepdims=True)
    # The new case may lose all of its votes, so it counts as one whole case lost.
    allowed = (1 - coverage) * (len(levels) + 1) - 1 + 1e-9
    if allowed < 0 or not len(levels):
        return 0.0
    order = np.argsort(levels, axis=None)
    first_kept = int(np.searchsorted(shares.ravel()[order].cumsum(), allowed, side="right"))
    return float(levels.ravel()[order[min(first_kept, len(order) - 1)]])
