"""Fitting what counts as familiar, and the distance from which a case is not."""

import math

import numpy as np
from sklearn.utils.extmath import randomized_svd

from gradepanel.triage.familiarity import Familiarity
from gradepanel.values import Floats, Ints

FALSE_ALARMS = 0.02
"""The share of ordinary cases that may be called unfamiliar."""
MOST_AXES = 128


def fit_familiarity(profiles: Floats) -> Familiarity:
    """Probabilistic PCA, with no more axes than the cases can estimate."""
    cases, features = profiles.shape
    centre, spread = profiles.mean(axis=0), profiles.std(axis=0)
    scale = np.maximum(spread, max(0.1 * spread.mean(), 1e-6))
    standard = (profiles - centre) / scale
    count = max(min(MOST_AXES, cases // 4, features // 2), 1)
    _, singular, axes = randomized_svd(standard, count, random_state=0)
    rest = max(((standard**2).sum() - (singular**2).sum()) / cases / max(features - count, 1), 1e-4)
    return Familiarity(centre, scale, axes, np.append(np.maximum(singular**2 / cases, rest), rest))


def out_of_fold_distances(profiles: Floats, folds: Ints) -> Floats:
    """Each case's distance from the other folds. A case lies unfairly close to a fit that holds it."""
    distances = np.empty(len(profiles))
    for fold in np.unique(folds):
        distances[folds == fold] = fit_familiarity(profiles[folds != fold]).distance(profiles[folds == fold])
    return distances


def unfamiliar_threshold(distances: Floats) -> float:
    """The conformal quantile of held-out distances, or their largest if they are too few to have one."""
    rank = math.ceil((1 - FALSE_ALARMS) * (len(distances) + 1))
    return float(np.sort(distances)[min(rank, len(distances)) - 1])
