"""Cohen's kappa, over the cases that have a reference."""

from typing import Literal

import numpy as np

from gradepanel.scoring.votes import count_pairs
from gradepanel.values import Floats, Ints

Weighting = Literal["unweighted", "linear", "quadratic"]


def kappa(reference: Ints, grade: Ints, classes: int, *, linear: bool) -> float | None:
    """Return Cohen's kappa, or None unless two classes were used."""
    table = count_pairs(reference[reference >= 0], grade[reference >= 0], (classes, classes))
    value = table_kappa(table.astype(float), "linear" if linear else "unweighted")
    return float(value) if np.isfinite(value) else None


@np.errstate(invalid="ignore", divide="ignore")
def table_kappa(tables: Floats, weighting: Weighting) -> Floats:
    """Return the kappa of each confusion matrix in the last two axes, or NaN where it is undefined."""
    each = np.arange(tables.shape[-1])
    steps = np.abs(each[:, None] - each)
    distance = {"unweighted": steps > 0, "linear": steps, "quadratic": steps**2}[weighting]
    theirs, ours = tables.sum(axis=-1), tables.sum(axis=-2)
    by_chance = ((theirs @ distance) * ours).sum(axis=-1) / theirs.sum(axis=-1)
    return np.asarray(1 - (tables * distance).sum(axis=(-2, -1)) / by_chance)
