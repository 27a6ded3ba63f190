from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, binomtest, entropy
from sklearn.metrics import cohen_kappa_score

from gradepanel.scoring.binomial import exact_interval, patients_needed
from gradepanel.scoring.divergence import kl_by_case
from gradepanel.scoring.kappa import kappa
from gradepanel.scoring.shares import share_of


@pytest.mark.parametrize(
    ("hits", "trials", "published"),
    [
        (81, 263, (0.2527, 0.3676)),
        (15, 148, (0.0578, 0.1617)),
        (0, 20, (0, 0.1684)),
        (1, 29, (0.0009, 0.1776)),
    ],
)
def test_the_exact_interval_is_the_published_one(hits, trials, published):
    """The examples of Newcombe 1998, Statistics in Medicine 17:857."""
    assert exact_interval(hits, trials - hits) == pytest.approx(published, abs=5e-5)


def test_the_exact_interval_takes_counts_that_are_not_whole():
    assert exact_interval(0, 2.5) == pytest.approx((0, 1 - 0.025 ** (1 / 2.5)))
    assert exact_interval(2.5, 0) == pytest.approx((0.025 ** (1 / 2.5), 1))


def test_the_patients_needed_are_wilks_sample_sizes():
    assert [patients_needed(0.05, 0.95, failures) for failures in range(4)] == [59, 93, 124, 153]


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (1, 1), (0, 45), (3, 105), (50, 50), (2100, 50_000)])
def test_the_exact_interval_is_scipys(hits, trials):
    expected = tuple(binomtest(hits, trials).proportion_ci())
    assert exact_interval(hits, trials - hits) == pytest.approx(expected, abs=1e-9)


def test_the_patients_needed_are_the_fewest_that_pass_the_binomial_test():
    for bound, confidence, failures in product((1e-4, 0.05, 0.3, 0.99), (0.6, 0.9, 0.99), (0, 1, 7, 2500)):
        needed = patients_needed(bound, confidence, failures)
        assert binom.cdf(failures, needed, bound) <= 1 - confidence < binom.cdf(failures, needed - 1, bound)


def test_a_share_of_one_case_a_patient_has_the_exact_interval():
    share = share_of(np.arange(30) < 7, np.arange(30) > 2, np.arange(30))
    assert (share.low, share.high) == pytest.approx(tuple(binomtest(4, 27).proportion_ci()), abs=1e-9)


def test_one_error_among_twelve_cores_a_patient_promises_no_more_than_none():
    cases, patients = np.arange(180), np.arange(180) // 12
    none, one = (share_of(cases < errors, cases >= 0, patients) for errors in (0, 1))
    assert one.high == pytest.approx(none.high) == pytest.approx(binomtest(0, 15).proportion_ci().high)
    assert share_of(cases > 0, cases >= 0, patients).low == pytest.approx(1 - one.high)


@pytest.mark.parametrize("linear", [True, False])
def test_kappa_is_scikit_learns_with_a_class_unused(linear):
    random = np.random.default_rng(0)
    reference = random.choice([-1, 0, 1, 3, 4], 300)
    grade = np.where(random.random(300) < 0.6, abs(reference), random.choice([0, 1, 3, 4], 300))
    known, weights = reference >= 0, "linear" if linear else None
    expected = cohen_kappa_score(reference[known], grade[known], labels=range(5), weights=weights)
    assert kappa(reference, grade, 5, linear=linear) == pytest.approx(expected)


def test_kl_is_scipys_where_classes_have_no_vote():
    random = np.random.default_rng(0)
    counts, distribution = random.multinomial(3, [0.2] * 5, 50), random.dirichlet([1] * 5, 50)
    assert kl_by_case(counts, distribution) == pytest.approx(entropy(counts, distribution, axis=1))
