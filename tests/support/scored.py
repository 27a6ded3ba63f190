"""Held-out predictions and whole evaluations that a test states, with no training."""

import numpy as np

from gradepanel.triage.policy import Policy
from gradepanel_training.evaluation.held_out_predictions import Fit, HeldOut, Row
from gradepanel_training.evaluation.results import Design, Results
from gradepanel_training.evaluation.variants import Variant
from gradepanel_training.scoring.scored_cases import ScoredCases


def slipping(truth, classes, chance, random, columns=None):
    """Grades that are the truth, or by that chance another class at random."""
    shape = (len(truth), columns or 1)
    slips = (random.random(shape) < chance) * random.integers(1, classes, shape)
    grades = (np.asarray(truth)[:, None] + slips) % classes
    return grades if columns else grades[:, 0]


def scored_as(ratings, grades, flagged=False, seed=0):
    """A model that gives these grades, more or less surely."""
    cases, classes, random = len(ratings), len(ratings.task.classes), np.random.default_rng(seed)
    distribution = 0.55 * np.eye(classes)[grades] + 0.45 * random.dirichlet(np.ones(classes), cases)
    return _scored(ratings, distribution, flagged)


def _scored(ratings, distribution, flagged):
    top, never = distribution.max(axis=1), np.zeros(len(ratings), bool)
    return ScoredCases(
        ratings,
        distribution,
        uncalibrated=distribution,
        agreement=top,
        split_probability=1 - top,
        grade_set=distribution > 0.1,
        doubt=1 - top,
        unfamiliar=never,
        always_flagged=never,
        flagged=never | flagged,
    )


def row_of(*repeats):
    cases = np.arange(len(repeats[0].ratings))
    held_out = [HeldOut(cases, 0 * cases, each, each.distribution[:, None], cases * 0) for each in repeats]
    return Row(held_out, [Fit((Policy(unfamiliar_above=1, review_share=0.2, entropy_from=0),))])


def results_of(ratings, models, **design):
    """`models` has each row's `ScoredCases`, and `prior` is added."""
    votes = ratings.counts[:, : len(ratings.task.classes)].sum(axis=0) + 1
    prior = _scored(ratings, np.tile(votes / votes.sum(), (len(ratings), 1)), True)
    rows = {
        Variant("methods", name, name.split()[0]): row_of(scored)
        for name, scored in ({"prior": prior} | models).items()
    }
    usual = {"kind": "split", "simulated": False, "seed": 0, "left_out": 0, "calibration_patients": 50}
    return Results(
        Design(**usual | {"errors": "any", "boundary": None, "coverage": 0.9} | design), ratings, rows
    )
