"""From who said what to how many said what. An abstention is an answer, but never the reference."""

import numpy as np

from gradepanel.tasks.task import Task
from gradepanel.values import Bools, Floats, Ints

NO_GRADE = -1


def count_votes(answers: Ints, classes: int) -> Ints:
    """Return each row's votes for the answers 0 to `classes` − 1. Any other answer counts for nothing."""
    rows, columns = np.nonzero((answers >= 0) & (answers < classes))
    return count_pairs(rows, answers[rows, columns], (len(answers), classes))


def count_pairs(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Ints:
    """Return how often each row goes with each column."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def plurality_grade(counts: Ints, task: Task) -> Ints:
    """Return the class with the most votes, or `NO_GRADE` where answers tie or abstention leads."""
    top = counts.argmax(axis=-1)
    alone = (counts == counts.max(axis=-1, keepdims=True)).sum(axis=-1) == 1
    return np.where(alone & (top < len(task.classes)), top, NO_GRADE)


def departures(given: Ints, counts: Ints) -> Floats:
    """Return votes × classes: each vote, less the shares of the others on its case, all of which `counts`
    holds.
    """
    own = np.eye(counts.shape[1])[given]
    return np.asarray(own - (counts - own) / (counts.sum(axis=1, keepdims=True) - 1))


def misses_consensus(counts: Ints, task: Task) -> Bools:
    """Return whether no class reaches `task.consensus` of a case's answers, abstentions included."""
    share = counts[..., : len(task.classes)].max(axis=-1) / np.maximum(counts.sum(axis=-1), 1)
    return np.asarray(share < task.consensus)


def agreed_grade(counts: Ints, task: Task) -> Ints:
    """Return the class that reaches `task.consensus` (the 75% rule), or `NO_GRADE`."""
    return np.where(misses_consensus(counts, task), NO_GRADE, counts.argmax(axis=-1))
