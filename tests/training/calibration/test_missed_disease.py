"""The default bound on missed disease, on made predictions whose true rates can be counted."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from tests.support.bundles import plain_calibration
from tests.support.cohorts import ratings_of

from gradepanel.tasks.task import Task
from gradepanel.triage.policy import Policy, flags
from gradepanel.triage.worst_tiles import WorstTiles
from gradepanel_training.bundles.result_sentences import bound_sentences
from gradepanel_training.calibration.goal import Goal
from gradepanel_training.calibration.missed_disease import bound_missed_disease
from gradepanel_training.calibration.predictions import Predictions
from gradepanel_training.calibration.triage import fit_triage

BOUNDED = Task(name="bounded", classes=("benign", "cancer"), boundaries=("cancer",))
UNBOUNDED = Task(name="unbounded", classes=("benign", "cancer"))


def predictions(diseased, healthy, seed=0, task=BOUNDED, cores=1, gap=1.5):
    """A patient's cores are alike."""
    random = np.random.default_rng(seed)
    truth, patients = np.repeat([1, 0], [diseased * cores, healthy * cores]), np.arange(diseased + healthy)
    log_odds = gap * (2 * truth - 1) + random.normal(0, 2, len(patients)).repeat(cores)
    risk = 1 / (1 + np.exp(-log_odds - random.normal(0, 0.3, len(truth))))
    ratings = ratings_of(truth[:, None], task, patients.repeat(cores))
    opinions = np.column_stack([1 - risk, risk])[:, None]
    return Predictions(ratings, opinions, random.normal(size=(len(truth), 4)), np.zeros(len(truth), bool))


def policy_of(*held_out):
    calibration = plain_calibration(held_out[0].ratings.task)
    return bound_missed_disease(Policy(unfamiliar_above=1), held_out, calibration)


def cleared_as(grade, policy, cases):
    said = cases.assessed(plain_calibration(cases.ratings.task))
    return ~flags(policy, said, np.zeros(len(cases))) & (said.grade == grade)


@pytest.mark.parametrize(("patients", "cores", "bound"), [(24, 1, 1 / 25), (199, 1, 0.02), (99, 12, 0.02)])
def test_on_average_new_disease_is_missed_no_more_than_stated_and_not_far_less(patients, cores, bound):
    new = predictions(5000, 0, seed=999)
    policies = [policy_of(predictions(patients, 5, seed, cores=cores)) for seed in range(150)]
    assert 0.5 * bound < np.mean([cleared_as(0, policy, new).mean() for policy in policies]) < 1.15 * bound


def test_at_most_2_percent_of_the_held_out_disease_itself_is_cleared():
    held_out = predictions(500, 500)
    cleared = cleared_as(0, policy_of(held_out), held_out)
    assert cleared[:500].sum() == 9
    assert cleared[500:].mean() > 0.2


def worst_of_healthy(cases, tiles, scatter):
    return expit(np.random.default_rng(tiles).normal(-8, scatter, (cases, tiles)).max(axis=1))


def trace_threshold(tiles, scatter):
    """Every held-out cancer is plain to see."""
    peaks = np.concatenate([np.full(100, 0.9), worst_of_healthy(400, tiles, scatter)])[:, None]
    worst = WorstTiles(
        peaks,
        np.full(500, tiles),
        np.ones(500, int),
        np.zeros(500),
        mend_grade=True,
        mapped=np.tile([0, 5], (500, 1)),
    )
    return policy_of(replace(predictions(100, 400), worst=worst)).trace_from


@pytest.mark.parametrize(("learnt_from", "served"), [(16, 250), (60, 250), (1000, 1000)])
def test_half_of_healthy_cores_show_no_trace_whatever_size_the_held_out_cases_had(learnt_from, served):
    quiet = worst_of_healthy(2000, served, 1.2) < trace_threshold(learnt_from, 1.2)
    assert quiet.mean() == pytest.approx(0.5, abs=0.1)


def test_the_trace_threshold_lies_below_a_faint_focus_on_a_quiet_map_and_is_not_guessed_high_on_a_noisy_one():
    assert trace_threshold(20, 0.3) == 0.003
    assert trace_threshold(20, 2) == 0.015


@pytest.mark.parametrize(("patients", "clears"), [(18, False), (19, True)])
def test_below_19_diseased_patients_nothing_is_cleared_as_healthy_however_many_cores(patients, clears):
    policy, new = policy_of(predictions(patients, 50, cores=12)), predictions(200, 200, seed=1)
    assert cleared_as(0, policy, new).any() == clears
    assert cleared_as(1, policy, new).any()
    assert ("1 in 20, the best" if clears else "WARNING: no case") in bound_sentences(policy, BOUNDED)[0]


def test_out_of_fold_and_calibration_patients_count_together():
    assert policy_of(predictions(10, 10), predictions(10, 10, seed=1)).disease_bounds["cancer"].patients == 20


def test_a_task_with_no_boundary_bounds_each_class():
    policy, new = policy_of(predictions(300, 300, task=UNBOUNDED)), predictions(3000, 3000, 1, UNBOUNDED)
    assert 0 < cleared_as(0, policy, new)[:3000].mean() < 0.03
    assert 0 < cleared_as(1, policy, new)[3000:].mean() < 0.03


def test_easy_held_out_disease_does_not_let_a_likely_cancer_be_cleared():
    assert policy_of(predictions(60, 60, gap=9)).disease_bounds["cancer"].flag_from == 0.2


@pytest.mark.parametrize(("diseased", "gap", "useful"), [(40, 0.6, False), (200, 2, True)])
def test_a_model_that_ranks_cases_but_calls_nearly_all_healthy_clears_nothing(diseased, gap, useful):
    train, calibration = (predictions(diseased, 400, seed, gap=gap) for seed in (0, 1))
    policy = fit_triage(train, np.ones(len(train), bool), calibration, Goal(), seed=0).policy
    assert ("can't tell the classes apart" not in (policy.shortfall or "")) == useful


def test_a_promise_leaves_its_patients_out_of_the_bound():
    train, calibration = predictions(60, 60, gap=3), predictions(100, 100, seed=1, gap=3)
    policies = [
        fit_triage(train, np.ones(120, bool), calibration, goal, seed=0).policy
        for goal in (Goal(), Goal(max_missed=0.05), Goal(max_error=0.05))
    ]
    assert [policy.disease_bounds["cancer"].patients for policy in policies] == [160, 60, 60]
