"""Simulated cohorts of bags, and ratings typed in by a test."""

import numpy as np

from gradepanel import pool_bags, read_bag
from gradepanel.tasks.task_files import load_task
from gradepanel_training.cohorts.cohort import load_cohort
from gradepanel_training.ratings.ratings import Ratings
from gradepanel_training.ratings.table import read_ratings
from gradepanel_training.simulation.cohort import simulate

QUICK = {"epochs": 15, "fold_models": 2}


def simulated_cohort(folder, task="isup", cases=120, seed=0, raters=6, tiles=8, features=24):
    task = load_task(task)
    simulate(
        folder, task, cases=cases, seed=seed, raters=raters, bags=True, tiles=tiles, feature_count=features
    )
    return load_cohort(read_ratings(folder / "ratings.csv", task), folder / "features")


def bag_of(cohort, case):
    return pool_bags([read_bag(path) for path in cohort.files[cohort.rows[case]]])


def ratings_of(answers, task="isup", patients=None, **fields):
    answers = np.asarray(answers)
    cases = tuple(f"case-{index:05d}" for index in range(len(answers)))
    raters = tuple(f"rater-{index}" for index in range(answers.shape[1]))
    task = load_task(task) if isinstance(task, str) else task
    return Ratings(
        task, cases, raters, answers, tuple(map(str, patients)) if patients is not None else cases, **fields
    )
