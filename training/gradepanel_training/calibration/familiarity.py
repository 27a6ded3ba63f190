"""Fitting what counts as familiar, and the distance from which a case is not."""

import math

import numpy as np
from scipy.stats import median_abs_deviation
from sklearn.utils.extmath import randomized_svd

from gradepanel.triage.familiarity import Familiarity
from gradepanel.values import Bools, Floats, Ints

FALSE_ALARMS = 0.02
"""The share of ordinary cases that may be called unfamiliar."""
MOST_STRAYS = 0.05
"""The share of training cases that may be taken for strays, which don't set the limit."""
MOST_AXES = 128
TILE_MARGIN = 1.1
"""A margin on the limit for a case's strangest tile, since a slide may have more tiles than any held-out one.
"""


def fit_familiarity(profiles: Floats) -> Familiarity:
    """Fit a probabilistic PCA, with no more axes than the cases can estimate."""
    cases, features = profiles.shape
    centre, spread = profiles.mean(axis=0), profiles.std(axis=0)
    scale = np.maximum(spread, max(0.1 * spread.mean(), 1e-6))
    standard = (profiles - centre) / scale
    count = max(min(MOST_AXES, cases // 4, features // 2), 1)
    _, singular, axes = randomized_svd(standard, count, random_state=0)
    rest = max(((standard**2).sum() - (singular**2).sum()) / cases / max(features - count, 1), 1e-4)
    return Familiarity(centre, scale, axes, np.append(np.maximum(singular**2 / cases, rest), rest))


def out_of_fold_distances(profiles: Floats, folds: Ints, sound: Bools) -> Floats:
    """Return each case's distance from the other folds' `sound` cases.

    It lies too close to a fit that holds it.
    """
    distances = np.empty(len(profiles))
    for fold in np.unique(folds):
        others = fit_familiarity(profiles[sound & (folds != fold)])
        distances[folds == fold] = others.distance(profiles[folds == fold])
    return distances


def unfamiliar_threshold(distances: Floats) -> float:
    """Return the conformal quantile of held-out distances, or their largest if they are too few to have one.

    In a small cohort one stray slide would be that quantile, and turn the check off. So it is held to four
    robust standard deviations above the median, on a log scale.
    """
    ordered, logs = np.sort(distances), np.log(np.maximum(distances, 1e-12))
    quantile = ordered[min(math.ceil((1 - FALSE_ALARMS) * (len(ordered) + 1)), len(ordered)) - 1]
    fence = np.exp(np.median(logs) + 4 * median_abs_deviation(logs, scale="normal"))
    return float(min(quantile, max(fence, ordered[-1 - math.ceil(MOST_STRAYS * (len(ordered) - 1))])))
