"""Which way each rater departs from colleagues on the same cases, so that a hard caseload is no lean."""

import numpy as np

from gradepanel.scoring.votes import count_votes, departures
from gradepanel.values import Floats, Ints


def lean_by_class(answers: Ints, classes: int) -> Floats:
    """Return how often a rater gives a class, less how often the others do, as raters × classes.

    Abstentions are left out. NaN for a rater who shares no case.
    """
    counts = count_votes(answers, classes)
    others = counts.sum(axis=1) - 1
    leans = np.full((answers.shape[1], classes), np.nan)
    for rater, given in enumerate(answers.T):
        shared = (given >= 0) & (given < classes) & (others > 0)
        if shared.any():
            leans[rater] = departures(given[shared], counts[shared]).mean(axis=0)
    return leans


def rater_lean(answers: Ints, classes: int) -> Floats:
    """Return by how many grades a rater lies above the others' mean, on average, for classes in order."""
    return lean_by_class(answers, classes) @ np.arange(classes, dtype=float)
