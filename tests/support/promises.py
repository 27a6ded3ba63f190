"""Calibrating one model over and over, on a simulated population whose true rates can be counted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gradepanel.scoring.outcomes import is_diseased, is_undercalled, is_wrong
from gradepanel.triage.policy import flags


class Draw(NamedTuple):
    error_bound_broken: bool
    missed_bound_broken: bool
    cleared: float
    hindsight: float
    """The most that any threshold on doubt could clear within the bounds."""
    coverage: float
    set_size: float


def draw_patients(population, patients, seed):
    """With replacement, so that the population's rates are exactly the true ones."""
    drawn = population.subset(np.random.default_rng(seed).integers(len(population), size=patients))
    names = tuple(map(str, range(patients)))
    return replace(drawn, ratings=replace(drawn.ratings, cases=names, patients=names))


def judge_draws(groundwork, population, goal, draws, patients=1000):
    task, reference, votes = population.ratings.task, population.ratings.reference, population.ratings.counts
    distance, boundary = groundwork.familiarity.distance(population.profiles), goal.boundary or "GG1"
    max_error, most_missed = (
        goal.max_error or 1,
        (goal.max_missed or 1) * is_diseased(task, reference, boundary).sum(),
    )
    for seed in range(draws):
        triage = groundwork.triage(draw_patients(population, patients, seed), goal, seed)
        said = population.assessed(triage.calibration)
        cleared = ~flags(triage.policy, said, distance)
        errors = is_wrong(task, said.grade, reference, goal.errors)
        misses = is_undercalled(task, said.grade, reference, boundary)

        order = np.argsort(said.doubt(goal.errors))
        within = errors[order].cumsum() <= max_error * np.arange(1, len(order) + 1)
        within &= misses[order].cumsum() <= most_missed
        yield Draw(
            errors[cleared].sum() > max_error * cleared.sum(),
            misses[cleared].sum() > most_missed,
            cleared.mean(),
            (np.flatnonzero(within)[-1] + 1) / len(order),
            ((votes * said.grade_set).sum(axis=1) / votes.sum(axis=1)).mean(),
            said.grade_set.sum(axis=1).mean(),
        )
