from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import permutation_test
from sklearn.metrics import f1_score
from tests.support.cohorts import ratings_of
from tests.support.scored import results_of, row_of, scored_as, slipping

from gradepanel_training.evaluation.comparisons import compare_with_baseline
from gradepanel_training.evaluation.metrics import compute_metrics

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(0, 3, 240)
RATINGS = ratings_of(np.tile(TRUTH[:, None], 2), "barrett", patients=np.arange(240) // 4, named_raters=False)
GOOD, POOR = (scored_as(RATINGS, slipping(TRUTH, 3, chance, RANDOM)) for chance in (0.05, 0.3))


def test_the_gain_in_f1_and_its_p_are_scipys_when_whole_patients_swap():
    truth, grades = TRUTH[:28], np.array([GOOD.grade[:28], POOR.grade[:28]])

    def gain(first, second):
        ours, theirs = (grades.reshape(14, 4)[patients].ravel() for patients in (first, second))
        return f1_score(truth, ours, average="macro") - f1_score(truth, theirs, average="macro")

    exact = permutation_test(
        np.arange(14).reshape(2, 7), gain, permutation_type="samples", alternative="greater"
    )
    ratings = RATINGS.subset(np.arange(28))
    rows = {
        name: row_of(scored_as(ratings, own))
        for name, own in zip(("panel", "consensus"), grades, strict=True)
    }
    test = compare_with_baseline(rows, "consensus", 0, ["f1"])["panel"]["f1"]
    assert test.gain == pytest.approx(exact.statistic)
    assert test.p == pytest.approx(exact.pvalue, abs=0.01)


@pytest.mark.parametrize(
    ("panel", "consensus", "outcome"),
    [(GOOD, POOR, "grades better than"), (POOR, GOOD, "grades worse than"), (GOOD, GOOD, "is not shown to")],
)
def test_the_claim_is_settled_in_words(panel, consensus, outcome):
    metrics = compute_metrics(results_of(RATINGS, {"consensus": consensus, "hod": GOOD, "panel": panel}), [])
    ours, theirs = (f1_score(TRUTH, each.grade, average="macro") for each in (panel, consensus))
    assert metrics.consensus_claim.startswith(f"As served, panel {outcome}")
    assert f"macro F1 {ours:.3f} against {theirs:.3f}" in metrics.consensus_claim


def test_a_baseline_that_calibration_spoils_is_also_compared_as_it_was_trained():
    spoilt = replace(POOR, uncalibrated=np.eye(3)[TRUTH])
    claim = compute_metrics(results_of(RATINGS, {"consensus": spoilt, "panel": GOOD}), []).consensus_claim
    assert "As served, panel grades better" in claim
    assert "Uncalibrated, as the paper scores them, it grades worse" in claim


def test_advice_that_rests_on_kl_says_when_consensus_grades_better():
    overconfident = replace(GOOD, distribution=np.eye(3)[GOOD.grade])
    fair = scored_as(RATINGS, slipping(TRUTH, 3, 0.17, np.random.default_rng(1)))
    advice = compute_metrics(
        results_of(RATINGS, {"consensus": overconfident, "hod": fair}), []
    ).summary.advice
    assert advice.startswith("Use hod:")
    assert "But it grades worse than consensus" in advice


def test_each_folders_methods_are_tested_against_its_own_consensus():
    rows = {"consensus (a)": POOR, "panel (a)": GOOD, "consensus (b (2))": POOR, "panel (b (2))": POOR}
    metrics = compute_metrics(results_of(RATINGS, rows), [])
    significant = {name: tests["f1"].significant for name, tests in metrics.tests["consensus"].items()}
    assert significant == {"panel (a)": True, "panel (b (2))": False}
    assert metrics.consensus_claim.startswith("As served, panel (a) grades better")


def test_without_the_baseline_nothing_is_claimed():
    metrics = compute_metrics(results_of(RATINGS, {"panel": GOOD}), [])
    assert (metrics.consensus_claim, "consensus" in metrics.tests) == (None, False)
