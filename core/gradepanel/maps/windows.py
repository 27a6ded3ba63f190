"""A map from a head alone, for a bundle that holds no map network."""

from collections.abc import Callable

import numpy as np

from gradepanel.bags.bag import Bag
from gradepanel.maps.tile_map import TileMap
from gradepanel.tasks.disease import grade_groups
from gradepanel.tasks.task import Task
from gradepanel.values import Floats, Ints


def map_by_windows(bag: Bag, task: Task, opinions_of: Callable[[Floats], Floats]) -> TileMap:
    """Grade each tile together with its neighbours. A head that learnt from bags misreads a lone tile."""
    answers = np.array([opinions_of(bag.features[np.unique(rows)]).mean(axis=0) for rows in _windows(bag)])
    grades = np.maximum(answers[:, : len(task.classes)], 1e-12, dtype=np.float64)
    grades /= grades.sum(axis=1, keepdims=True)
    return TileMap(1 - grades[:, 0], np.minimum(grades @ grade_groups(task).T, 1))


def _windows(bag: Bag) -> Ints:
    """Return tiles × 5: each tile, and those of its slide that come before and after it, by rows and by
    columns.
    """
    slides, (x, y), own = bag.slide_numbers, bag.coords.T, np.arange(len(bag.features))
    windows = [own]
    for order in (np.lexsort([x, y, slides]), np.lexsort([y, x, slides])):
        for step in (-1, 1):
            beside = order[(order.argsort() + step).clip(0, len(own) - 1)]
            windows.append(np.where(slides[beside] == slides, beside, own))
    return np.column_stack(windows)
