"""Finding the pairs of vectors that lie closer together than chance would put any, in linear time."""

from itertools import pairwise

import numpy as np

from gradepanel.values import Floats, Ints

WINDOW = 1024
"""A vector is compared with at least this many on each side of it."""
NEIGHBOURS, USUAL = 20, 4
"""The `USUAL`th neighbour shows how close different things come, so three copies don't hide each other."""
FALSE_ALARMS = 0.01
"""At most this many are expected in a whole cohort, if its vectors are spread smoothly."""
HALF_PRECISION, SINGLE_PRECISION = 2.0**-11, 1e-6
"""The most that rounding moves a vector, as a share of its length."""


def near_pairs(vectors: Floats) -> set[tuple[int, int]]:
    """Return pairs of rows, the lower first.

    In more than `WINDOW` rows, like ones must stand near each other.
    """
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    # Equal rows count once, or many copies would be all that their neighbours see.
    steps = np.array([np.linalg.norm(one - other) for one, other in pairwise(vectors)])
    repeats = steps <= SINGLE_PRECISION * lengths[1:]
    pairs = {(row, row + 1) for row in np.flatnonzero(repeats).tolist()}
    if len(rows := np.flatnonzero([True, *~repeats])) > 1:
        near, distances = _neighbours(vectors[rows])
        limits, usual = _chance_limits(distances), np.median(distances[:, :USUAL].max(axis=1))
        # Where all vectors are alike, different ones may be as close as rounding leaves a copy.
        rounding = np.minimum(HALF_PRECISION * lengths[rows], usual / 4)
        close = distances < np.maximum(np.minimum(limits[:, None], limits[near]), rounding[:, None])
        found = np.column_stack([rows[np.nonzero(close)[0]], rows[near[close]]])
        pairs |= {(min(pair), max(pair)) for pair in found.tolist()}
    return pairs


def _chance_limits(distances: Floats) -> Floats:
    """Return, for each row, the distance within which no unrelated row is expected.

    In m dimensions, a neighbour falls within a share r of the usual distance with a chance of about r^m.
    m is estimated from how the further neighbours' distances grow (Levina and Bickel 2004).
    """
    if distances.shape[1] < 2 * USUAL:
        return np.zeros(len(distances))
    further = np.maximum(distances[:, USUAL - 1 :], 1e-30)
    one_over_m = np.log(further[:, -1:] / further[:, :-1]).mean(axis=1)
    chance = FALSE_ALARMS / (USUAL * len(distances))
    return np.asarray(further[:, 0] * chance ** np.maximum(one_over_m, np.median(one_over_m)))


def _neighbours(vectors: Floats) -> tuple[Ints, Floats]:
    """Return each row's nearest rows and their distances, from the nearest."""
    kept, centre = min(NEIGHBOURS, len(vectors) - 1), vectors.mean(axis=0, dtype=np.float64)
    near, distances = np.empty((len(vectors), kept), int), np.empty((len(vectors), kept))
    for start in range(0, len(vectors), WINDOW):
        first = max(start - WINDOW, 0)
        around = vectors[first : start + 2 * WINDOW] - centre
        own = slice(start - first, start - first + WINDOW)
        lengths = (around**2).sum(axis=1)
        squares = lengths[own, None] + lengths - 2 * around[own] @ around.T
        np.fill_diagonal(squares[:, own], np.inf)
        nearest = np.argpartition(squares, kept - 1, axis=1)[:, :kept]
        found = np.take_along_axis(squares, nearest, axis=1)
        near[start : start + WINDOW] = first + np.take_along_axis(nearest, found.argsort(axis=1), axis=1)
        distances[start : start + WINDOW] = np.sqrt(np.sort(found, axis=1).clip(0))
    return near, distances
