"""The line down the middle of a curved piece of tissue. Units are cells."""

import math

import cv2
import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from gradepanel.values import Floats, Ints

_MOST_NODES = 20_000
_END = 1.5
"""The path bends into a corner at each end, so this many half widths of it are dropped."""


def along_centreline(points: Ints) -> tuple[Floats, Floats] | None:
    """Return how far along the line each point lies, and how many half widths from it. A lump has no line."""
    if (found := _centreline(points)) is None:
        return None
    line, half_width = found
    headings = np.gradient(line, axis=0)
    headings /= np.maximum(np.linalg.norm(headings, axis=1, keepdims=True), 1e-9)
    travelled = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
    distances, nearest = KDTree(line).query(points)
    ahead = ((points - line[nearest]) * headings[nearest]).sum(axis=1)
    return travelled[nearest] + ahead, distances / half_width


def _centreline(points: Ints) -> tuple[Floats, float] | None:
    """Return a smooth line down the middle, and the half width around it."""
    step, corner = math.ceil(math.sqrt(len(points) / _MOST_NODES)), points.min(axis=0)
    coarse = (points - corner) // step + 1
    mask = np.zeros(coarse.max(axis=0) + 2, np.uint8)
    mask[tuple(coarse.T)] = 1
    nodes = np.argwhere(mask)
    depths = np.asarray(cv2.distanceTransform(mask, cv2.DIST_L2, 5))[tuple(nodes.T)]

    plain = _graph(mask.shape, nodes, np.ones(len(nodes)))
    start = int(dijkstra(plain, directed=False, indices=0).argmax())
    path = [int(dijkstra(plain, directed=False, indices=start).argmax())]
    # Steps are cheap far from the edge, so the cheapest path keeps to the middle.
    central = _graph(mask.shape, nodes, 1 / depths**2)
    _, before = dijkstra(central, directed=False, indices=start, return_predecessors=True)
    while path[-1] != start:
        path.append(int(before[path[-1]]))

    half_width = float(np.median(depths[path]))
    end = math.ceil(_END * half_width)
    if len(middle := nodes[path][end:-end].astype(float)) < max(2 * half_width, 3):
        return None
    margin = math.ceil(4 * half_width)
    padded = np.pad(middle, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    line = ndimage.gaussian_filter1d(padded, half_width, axis=0)[margin:-margin]
    return (line - 0.5) * step - 0.5 + corner, half_width * step


def _graph(shape: tuple[int, ...], nodes: Ints, costs: Floats) -> csr_array:
    """Join each node to the eight around it. The nodes keep clear of the edge of `shape`."""
    numbers = np.full(shape, -1)
    numbers[tuple(nodes.T)] = np.arange(len(nodes))
    steps = np.array([(0, 1), (1, -1), (1, 0), (1, 1)])
    others = numbers[tuple((nodes[:, None] + steps).transpose(2, 0, 1))]
    node, direction = np.nonzero(others >= 0)
    other = others[node, direction]
    weights = np.linalg.norm(steps, axis=1)[direction] * (costs[node] + costs[other])
    return csr_array((weights, (node, other)), shape=(len(nodes), len(nodes)))
