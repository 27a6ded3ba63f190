import numpy as np
import pytest
from scipy.stats import binomtest, entropy
from tests.support.cohorts import ratings_of

from gradepanel.scoring.divergence import kl_by_case
from gradepanel.scoring.kappa import kappa
from gradepanel.scoring.shares import share_of
from gradepanel_training.scoring.figures import calibration_error, hard_case_auc, spearman
from gradepanel_training.scoring.inference import gain_p_value
from gradepanel_training.scoring.scored import Scored
from gradepanel_training.scoring.validation import validate


def test_kl_runs_from_the_raters_to_the_model_and_leaves_abstentions_out():
    kl = kl_by_case(np.array([[3, 1, 5], [0, 0, 2]]), np.array([[0.5, 0.5], [0.5, 0.5]]))
    assert kl[0] == pytest.approx(entropy([0.75, 0.25], [0.5, 0.5]))
    assert np.isnan(kl[1])


def test_hard_cases_lie_above_the_mean_entropy_where_the_median_is_zero():
    assert hard_case_auc(np.array([0, 0, 0, 0, 0.1, 1, 1]), np.array([0.3, 0.3, 0.3, 0.3, 0, 0.5, 0.6])) == 1


def test_figures_without_spread_are_undefined():
    assert spearman(np.arange(4.0), np.ones(4)) is None
    assert kappa(np.array([1, 1, -1]), np.array([1, 1, 0]), 3, linear=True) is None


def test_calibration_error_weighs_each_tenth_by_its_cases():
    confidence, right = np.array([1, 1, 1, 0.6]), np.array([True, True, False, True])
    assert calibration_error(confidence, right) == pytest.approx(0.75 / 3 + 0.25 * 0.4)


def test_an_interval_is_exact_for_independent_cases_and_wider_for_alike_ones():
    hits, everyone = np.arange(200) < 20, np.ones(200, bool)
    apart, alike = (share_of(hits, everyone, np.arange(200) // size) for size in (1, 10))
    assert (apart.low, apart.high) == pytest.approx(tuple(binomtest(20, 200).proportion_ci()), abs=1e-3)
    assert alike.high - alike.low > 2 * (apart.high - apart.low)


def test_a_gain_counts_once_a_patient():
    assert gain_p_value(np.ones(30), np.arange(30)) < 0.001
    assert gain_p_value(np.ones(30), np.arange(30) % 2) == pytest.approx(0.25, abs=0.02)


def test_one_flag_opens_a_patients_whole_accession():
    ratings = ratings_of([[0], [0], [2], [2]], patients="aabb")
    distribution, flagged = np.eye(6)[[0, 0, 2, 0]] * 0.94 + 0.01, np.array([True, False, False, False])
    never, zeros = np.zeros(4, bool), np.zeros(4)
    scored = Scored(
        ratings, distribution, distribution, zeros, zeros, distribution > 0.5, zeros, never, never, flagged
    )
    validation = validate(scored, np.full(6, 1 / 6), "any")
    assert validation.workload.model_dump() == pytest.approx(
        {"cases_reviewed": 0.25, "case_error": 1 / 3, "patients_reviewed": 0.5, "patient_error": 1}
    )
    assert (validation.missed["GG2"].count, validation.missed["GG2"].of) == (1, 2)
    assert validation.sensitivity["GG2"].right_or_flagged.share == 0.5
