"""Which core each cell of some connected tissue belongs to, and how far along it lies. Units are cells."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from gradepanel.values import Floats, Ints

_STRAIGHT_FILL = 0.75
"""A piece that fills this much of the rectangle around it is measured along that rectangle."""
_MOST_BRANCHINGS = 3
_BESIDE, _BRANCH = 1.3, 4
"""Tissue that starts and ends this many half widths from the centreline is another core that touches it."""


def split_into_cores(points: Ints, branchings: int = _MOST_BRANCHINGS) -> Iterator[tuple[Ints, Floats]]:
    """Yield each core among connected `points` (N × (row, column)), as its points' indices and positions."""
    everything, along = np.arange(len(points)), None
    _, (first, second), degrees = cv2.minAreaRect(points.astype(np.float32))
    if len(points) < _STRAIGHT_FILL * (first + 1) * (second + 1):
        # Imported here, so that grading starts without waiting for scipy.
        from gradepanel.extent.centreline import along_centreline

        along = along_centreline(points)
    if along is None:
        angle = math.radians(degrees + 90 * (second > first))
        yield everything, points @ np.array([math.cos(angle), math.sin(angle)])
        return

    positions, distances = along
    own, beside = np.ones(len(points), bool), np.flatnonzero(distances > _BESIDE)
    for group in connected_groups(points[beside]) if branchings else ():
        if distances[branch := beside[group]].max() > _BRANCH:
            own[branch] = False
            for indices, theirs in split_into_cores(points[branch], branchings - 1):
                yield branch[indices], theirs
    yield everything[own], positions[own]


def connected_groups(points: Ints) -> list[Ints]:
    """Return the indices of each group of points that touch, by a side or a corner."""
    if not len(points):
        return []
    places = tuple((points - points.min(axis=0)).T)
    mask = np.zeros(np.ptp(points, axis=0) + 1, np.uint8)
    mask[places] = 1
    labels = np.asarray(cv2.connectedComponents(mask)[1])[places]
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
