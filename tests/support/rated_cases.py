"""Simulated ratings that need no table."""

import numpy as np

from gradepanel.tasks.task_files import load_task
from gradepanel_training.ratings.ratings import Ratings


def noisy_answers(cases, raters, classes=6, seed=0):
    """Each rater is a grade off now and then, and the first leans upward."""
    random = np.random.default_rng(seed)
    seen = random.integers(classes, size=(cases, 1)) + random.normal(0, 0.6, (cases, raters))
    seen[:, 0] += 0.6
    return seen.round().clip(0, classes - 1).astype(int)


def ratings_of(answers, task=None, cores=1, name="rater"):
    """Each patient has `cores` cases in a row."""
    return Ratings(
        task or load_task("isup"),
        tuple(f"case {at}" for at in range(len(answers))),
        tuple(f"{name} {at}" for at in range(answers.shape[1])),
        answers,
        tuple(f"patient {at // cores}" for at in range(len(answers))),
    )
