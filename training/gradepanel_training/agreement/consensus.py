"""Consensus by counting votes. An abstention is an answer, but never the consensus."""

import numpy as np

from gradepanel.tasks.task import Task
from gradepanel.values import Bools, Ints
from gradepanel_training.agreement.votes import NO_GRADE


def plurality_grade(counts: Ints, task: Task) -> Ints:
    """The class with the most votes, or `NO_GRADE` where answers tie or abstention leads."""
    top = counts.argmax(axis=-1)
    alone = (counts == counts.max(axis=-1, keepdims=True)).sum(axis=-1) == 1
    return np.where(alone & (top < len(task.classes)), top, NO_GRADE)


def misses_consensus(counts: Ints, task: Task) -> Bools:
    """Whether no class reaches `task.consensus` of a case's answers, abstentions included."""
    share = counts[..., : len(task.classes)].max(axis=-1) / np.maximum(counts.sum(axis=-1), 1)
    return np.asarray(share < task.consensus)


def agreed_grade(counts: Ints, task: Task) -> Ints:
    """The class that reaches `task.consensus` (the 75% rule), or `NO_GRADE`."""
    return np.where(misses_consensus(counts, task), NO_GRADE, counts.argmax(axis=-1))
