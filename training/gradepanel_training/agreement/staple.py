"""Consensus that weighs raters by their estimated reliability (Dawid and Skene 1979; STAPLE, for labels)."""

import numpy as np

from gradepanel.scoring.votes import NO_GRADE, count_votes
from gradepanel.values import Floats, Ints

MAX_ROUNDS = 500
TOLERANCE = 1e-6
# Keeps logarithms finite. Real smoothing would erode a rare class that few raters vouch for.
FLOOR = 1e-9


def staple(answers: Ints, classes: int) -> Floats:
    """Return each case's posterior (cases × classes), by expectation-maximisation from the vote shares.

    Abstentions are left out, so a case that has nothing else is NaN.
    """
    counts = count_votes(answers, classes)
    graded = counts.any(axis=1)
    result = np.full(counts.shape, np.nan)
    if not graded.any():
        return result
    answers, counts = answers[graded], counts[graded]
    cases, raters = np.nonzero((answers >= 0) & (answers < classes))
    cells = raters * classes + answers[cases, raters]
    posterior = counts.T / counts.sum(axis=1)
    for _ in range(MAX_ROUNDS):
        scores = np.empty_like(posterior)
        for truth, belief in enumerate(posterior):
            said = np.bincount(cells, belief[cases], answers.shape[1] * classes).reshape(-1, classes) + FLOOR
            log_confusion = np.log(said / said.sum(axis=1, keepdims=True)).ravel()
            scores[truth] = np.log(belief.mean() + FLOOR) + np.bincount(cases, log_confusion[cells])
        odds = np.exp(scores - scores.max(axis=0))
        previous, posterior = posterior, odds / odds.sum(axis=0)
        if np.abs(posterior - previous).max() < TOLERANCE:
            break
    result[graded] = posterior.T
    return result


def staple_grade(answers: Ints, classes: int) -> Ints:
    """Return the most probable class, or `NO_GRADE` where two are equally so or every rater abstained."""
    posterior = staple(answers, classes)
    leaders = (posterior >= posterior.max(axis=1, keepdims=True) - TOLERANCE).sum(axis=1)
    return np.where(leaders == 1, posterior.argmax(axis=1), NO_GRADE)
