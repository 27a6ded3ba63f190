"""Cohen's kappa, over the cases that have a reference."""

import numpy as np

from gradepanel.values import Floats, Ints


def kappa(reference: Ints, grade: Ints, classes: int, *, linear: bool) -> float | None:
    """None unless two classes were used."""
    (value,) = resampled_kappa(reference, grade, classes, np.ones((1, len(grade))), linear=linear)
    return float(value) if np.isfinite(value) else None


@np.errstate(invalid="ignore", divide="ignore")
def resampled_kappa(reference: Ints, grade: Ints, classes: int, weights: Floats, *, linear: bool) -> Floats:
    """`weights` is resamples × cases: how often each case counts. NaN where kappa is undefined."""
    weights, each = weights * (reference >= 0), np.arange(classes)
    distance = np.abs(each[:, None] - each) if linear else 1 - np.eye(classes)
    theirs, ours = (weights @ (labels[:, None] == each) for labels in (reference, grade))
    by_chance = ((theirs @ distance) * ours).sum(axis=1) / weights.sum(axis=1)
    return np.asarray(1 - weights @ distance[reference, grade] / by_chance)
