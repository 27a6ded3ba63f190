"""Each part of calibration, on made data whose truth is known."""

import numpy as np
import pytest
from tests.support.bundles import plain_calibration

from gradepanel.tasks.task_files import load_task
from gradepanel.triage.assessment import Assessment
from gradepanel.triage.calibration import rescale
from gradepanel.triage.grade_set import inclusion_levels
from gradepanel.triage.policy import Policy, flags
from gradepanel_training.calibration.budget import fit_budget
from gradepanel_training.calibration.distribution import fit_concentration, fit_rescaling
from gradepanel_training.calibration.familiarity import (
    fit_familiarity,
    out_of_fold_distances,
    unfamiliar_threshold,
)
from gradepanel_training.calibration.floors import base_policy
from gradepanel_training.calibration.grade_set import fit_set_threshold, least_set_patients

BUDDING = load_task("budding")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_an_overconfident_biased_head_is_brought_back_to_the_votes(random):
    truth = random.dirichlet(np.ones(3), 2000)
    opinions = rescale(truth, 0.4, np.array([1.0, 0, 0]))[:, None]
    temperature, bias = fit_rescaling(opinions, random.multinomial(10, truth))
    assert temperature == pytest.approx(2.5, rel=0.08)
    assert np.abs(rescale(opinions, temperature, bias)[:, 0] - truth).mean() < 0.01


@pytest.mark.parametrize("concentration", [2, 15])
def test_the_concentration_of_votes_is_recovered(random, concentration):
    predicted = random.dirichlet(np.full(3, 3), 1500)
    counts = np.array([random.multinomial(10, random.dirichlet(concentration * row)) for row in predicted])
    assert fit_concentration(predicted, counts) == pytest.approx(concentration, rel=0.15)


def test_grade_sets_cover_a_random_raters_grade_even_for_a_miscalibrated_head(random):
    truth = random.dirichlet(np.full(3, 0.5), 6000)
    levels, votes = inclusion_levels(rescale(truth, 0.3, np.zeros(3)), False), random.multinomial(5, truth)
    thresholds = [
        fit_set_threshold(levels[at : at + 60], votes[at : at + 60], 0.9) for at in range(0, 6000, 60)
    ]
    assert 0.9 <= np.mean([(truth * (levels >= threshold)).sum(axis=1) for threshold in thresholds]) < 0.93


@pytest.mark.parametrize(("coverage", "least"), [(0.8, 4), (0.85, 6), (0.9, 9), (0.95, 19)])
def test_with_too_few_cases_a_grade_set_holds_every_grade(coverage, least):
    def threshold(cases):
        return fit_set_threshold(np.tile([1.0, 0.01], (cases, 1)), np.tile([5, 0], (cases, 1)), coverage)

    assert least_set_patients(coverage) == least
    assert threshold(least - 1) == 0 < threshold(least)


@pytest.mark.parametrize("share", [0, 0.1, 0.3, 1])
def test_a_budget_flags_its_share_of_new_cases(random, share):
    centres = random.dirichlet(np.full(3, 0.4), 4000) + 0.01
    opinions = random.gamma(40 * centres[:, None], size=(4000, 9, 3))
    opinions /= opinions.sum(axis=-1, keepdims=True)
    known, new = (Assessment(BUDDING, plain_calibration(BUDDING), half) for half in np.split(opinions, 2))
    policy = fit_budget(Policy(unfamiliar_above=1), known, share)
    assert flags(policy, known, np.zeros(2000)).mean() == pytest.approx(share, abs=0.02)
    assert flags(policy, new, np.zeros(2000)).mean() == pytest.approx(share, abs=0.04)


def test_a_model_that_tells_no_case_from_another_flags_them_all():
    same = Assessment(BUDDING, plain_calibration(BUDDING), np.tile([0.8, 0.1, 0.1], (50, 5, 1)))
    assert flags(fit_budget(Policy(unfamiliar_above=1), same, 0.3), same, np.zeros(50)).all()


def test_grades_that_are_always_flagged_spend_none_of_the_budget(random):
    task, dysplasia = load_task("barrett"), np.tile([0.2, 0.41, 0.39, 0], (40, 1))
    high = np.linspace(0.01, 0.15, 60)
    opinions = np.vstack([dysplasia, np.column_stack([1 - high, high, 0 * high, 0 * high])])[:, None]
    cases = Assessment(task, plain_calibration(task), opinions)
    flagged = flags(fit_budget(Policy(unfamiliar_above=1), cases, 0.3), cases, np.zeros(100))
    assert flagged.tolist() == [True] * 40 + [False] * 42 + [True] * 18


@pytest.mark.parametrize(
    ("distribution", "flagged"),
    [([0.7, 0.3, 0, 0, 0, 0], False), ([0.7, 0, 0, 0, 0, 0.3], True), ([0.3, 0.4, 0.3, 0, 0, 0], True)],
)
def test_no_budget_clears_a_far_rival_grade_or_a_grade_that_is_likelier_wrong(distribution, flagged):
    task = load_task("isup")
    case = Assessment(task, plain_calibration(task), np.array([[distribution]], float))
    assert flags(fit_budget(base_policy(1, "any"), case, 0), case, np.zeros(1))[0] == flagged


def test_one_agreeing_pair_among_single_ratings_does_not_make_splits_look_rare():
    counts = np.array([[1, 0]] * 499 + [[2, 0]])
    assert fit_concentration(np.full((500, 2), 0.5), counts) > 1000


def test_one_stray_training_slide_does_not_set_the_limit_of_what_is_familiar(random):
    usual = random.normal(2, 0.15, 60)
    assert unfamiliar_threshold(usual) == usual.max()
    assert usual.max() - 0.2 < unfamiliar_threshold(np.append(usual, 8)) < 3


def test_a_shift_that_training_never_showed_is_unfamiliar_and_more_of_the_same_is_not(random):
    mixing = random.normal(size=(5, 200))

    def profiles(cases):
        return random.normal(size=(cases, 5)) @ mixing + random.normal(0, 0.2, (cases, 200))

    known = profiles(150)
    familiarity = fit_familiarity(known)
    threshold = unfamiliar_threshold(out_of_fold_distances(known, np.arange(150) % 5, np.ones(150, bool)))
    assert (familiarity.distance(profiles(1000)) > threshold).mean() < 0.05
    # A tenth of each feature's own spread, which no single feature would give away.
    assert (familiarity.distance(profiles(1000) + random.normal(0, 0.22, 200)) > threshold).mean() > 0.95
