"""Krippendorff's alpha (Krippendorff 2011, "Computing Krippendorff's Alpha-Reliability")."""

import numpy as np

from gradepanel.scoring.votes import count_votes
from gradepanel.values import Floats, Ints


def krippendorff_alpha(answers: Ints, classes: int, ordinal: bool) -> float:
    """Return the alpha of cases × raters.

    It is NaN if no case has two ratings, or if those that do all have one grade.

    Answers outside 0 to `classes` − 1 are gaps. So `len(task.classes)` leaves abstentions out, and
    `task.answers` makes them a class, which suits the nominal alpha alone.
    """
    return float(alpha_of(coincidences_of(count_votes(answers, classes)), ordinal))


def coincidences_of(counts: Ints) -> Floats:
    """Return how often two votes on one case go together, as classes × classes.

    Each vote weighs one in all.
    """
    counts = counts[counts.sum(axis=1) > 1]
    weighted = counts / (counts.sum(axis=1, keepdims=True) - 1)
    return np.asarray(weighted.T @ counts - np.diag(weighted.sum(axis=0)))


def pairwise_alpha(answers: Ints, classes: int, ordinal: bool) -> Floats:
    """Return each pair's alpha on the cases that both graded, as raters × raters.

    It is NaN on the diagonal and where undefined.
    """
    raters = answers.shape[1]
    graded = (answers >= 0) & (answers < classes)
    alphas = np.full((raters, raters), np.nan)
    for first in range(raters - 1):
        own = np.flatnonzero(graded[:, first])
        rows, offsets = np.nonzero(graded[own, first + 1 :])
        cases, others = own[rows], raters - first - 1
        cells = (offsets * classes + answers[cases, first]) * classes + answers[cases, first + 1 + offsets]
        tables = np.bincount(cells, minlength=others * classes**2).reshape(others, classes, classes)
        coincidences = (tables + tables.swapaxes(1, 2)).astype(float)
        alphas[first, first + 1 :] = alphas[first + 1 :, first] = alpha_of(coincidences, ordinal)
    return alphas


def alpha_of(coincidences: Floats, ordinal: bool) -> Floats:
    """Return the alpha of each classes × classes coincidence matrix along the last two axes."""
    totals = coincidences.sum(axis=-1)
    if ordinal:
        mid_ranks = totals.cumsum(axis=-1) - totals / 2
        distances = (mid_ranks[..., :, None] - mid_ranks[..., None, :]) ** 2
    else:
        distances = 1 - np.eye(totals.shape[-1])
    observed = (coincidences * distances).sum(axis=(-2, -1))
    expected = (totals[..., :, None] * totals[..., None, :] * distances).sum(axis=(-2, -1))
    return np.asarray(1 - (totals.sum(axis=-1) - 1) * observed / np.where(expected > 0, expected, np.nan))
