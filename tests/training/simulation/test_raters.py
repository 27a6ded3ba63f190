from itertools import pairwise

import krippendorff
import numpy as np
import pytest

from gradepanel.tasks.task_files import load_task
from gradepanel_training.simulation.cases import draw_cases
from gradepanel_training.simulation.raters import NOT_RATED, consensus_grade, draw_grades, draw_raters

ISUP = load_task("isup")


def votes_of(grades, answers):
    return np.stack([(grades == answer).sum(axis=1) for answer in range(answers)], axis=1)


def disagreement(votes):
    """Ordinal alpha, the share of cases short of 75% consensus, and the share that is unanimous."""
    top = votes.max(axis=1) / votes.sum(axis=1)
    alpha = krippendorff.alpha(value_counts=votes, level_of_measurement="ordinal")
    return alpha, (top < 0.75).mean(), (top == 1).mean()


@pytest.fixture(scope="module")
def cases():
    return draw_cases(ISUP, 3000, seed=7)


@pytest.fixture(scope="module")
def grades(cases):
    return draw_grades(ISUP, cases, draw_raters(ISUP))


def test_raters_disagree_as_much_as_the_published_figures(grades):
    assert disagreement(votes_of(grades, 6)) == pytest.approx((0.76, 0.43, 0.17), abs=0.03)


def test_raters_disagree_as_much_as_twenty_real_pathologists(grades, real_data):
    real = np.loadtxt(real_data / "tables/prostate-20-raters.csv", delimiter=",", skiprows=1)[:, 1:]
    assert disagreement(votes_of(grades, 6)) == pytest.approx(disagreement(votes_of(real, 5)), abs=0.03)


def test_splits_lie_near_a_threshold_or_in_a_small_focus(cases, grades):
    votes = votes_of(grades, 6)
    top = votes.max(axis=1) / votes.sum(axis=1)
    near = np.array([abs(case.severity - np.arange(1, 6)).min() < 0.25 for case in cases])
    small = np.array([case.is_small_focus for case in cases])
    assert (top < 0.75)[near | small].mean() > 0.6
    assert (top < 0.75)[~near & ~small].mean() < 0.15
    assert np.isin(votes.argmax(axis=1)[top == 1], (0, 5)).mean() > 0.7


def test_strict_raters_grade_higher_than_lenient_ones(cases):
    raters = draw_raters(ISUP)
    means = draw_grades(ISUP, cases, raters, gaps=False).mean(axis=0)
    assert np.corrcoef([rater.lean for rater in raters], means)[0, 1] > 0.7


def test_some_raters_see_few_cases_but_every_case_is_rated(grades):
    rated = grades != NOT_RATED
    assert rated.mean(axis=0).min() < 0.4
    assert rated.mean() > 0.75
    assert rated.any(axis=1).all()


def test_more_cases_or_raters_change_no_earlier_grade(cases, grades):
    few = draw_cases(ISUP, 40, seed=7)
    assert few == cases[:40]
    assert np.array_equal(draw_grades(ISUP, few, draw_raters(ISUP, 5)), grades[:40, :5])


def test_one_patients_biopsies_are_related_and_share_a_scanner(cases):
    pairs = [(a, b) for a, b in pairwise(cases) if a.patient == b.patient]
    assert len(pairs) > len(cases) / 2
    assert 0.3 < np.corrcoef([(a.severity, b.severity) for a, b in pairs], rowvar=False)[0, 1] < 0.7
    assert all(a.scanner == b.scanner for a, b in pairs)


def test_raters_abstain_on_borderline_and_inflamed_cases():
    task = load_task("barrett")
    cases = draw_cases(task, 1500)
    abstained = (draw_grades(task, cases, draw_raters(task), gaps=False) == 3).mean(axis=1)
    distance = np.array([abs(case.severity - 1) for case in cases])
    inflamed = np.array([case.inflammation > 0.3 for case in cases])
    assert abstained[distance < 0.15].mean() > 0.3
    assert abstained[distance > 1.5].mean() < 0.02
    assert abstained[inflamed].mean() > 1.5 * abstained[~inflamed].mean()


@pytest.mark.parametrize(
    ("given", "allowed"), [([4, 4, 4, 0, NOT_RATED], {4}), ([2, 2, 3, 3], {2, 3}), ([NOT_RATED, 5], {5})]
)
def test_consensus_is_the_75_percent_grade_or_one_that_was_proposed(cases, given, allowed):
    assert {consensus_grade(ISUP, case, np.array(given)) for case in cases[:100]} == allowed
