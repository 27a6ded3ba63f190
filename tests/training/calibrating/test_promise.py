import numpy as np
import pytest
from tests.support.cohorts import ratings_of, simulated_cohort

from gradepanel.tasks.loading import load_task
from gradepanel_training.calibrating.goal import Goal
from gradepanel_training.calibrating.outcomes import diseased, undercalled, wrong
from gradepanel_training.calibrating.predictions import Predictions
from gradepanel_training.calibrating.promise import patients_needed
from gradepanel_training.calibrating.triage import fit_triage
from gradepanel_training.errors import TrainingError
from gradepanel_training.fitting.fitter import Fitter
from gradepanel_training.scoring.scored import score

ISUP = load_task("isup")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A model's out-of-fold predictions, and its predictions on a population of independent simulated cases."""
    cohort = simulated_cohort(tmp_path_factory.mktemp("train"), cases=400, raters=12)
    population = simulated_cohort(tmp_path_factory.mktemp("population"), cases=2000, seed=1, raters=12)
    model = Fitter(cohort, changes={"folds": 3, "epochs": 30}).fit("hod")
    return Predictions.of(cohort, model.out_of_fold), Predictions.of(population, model.opinions(population))


def triage_of(world, goal, patients, seed=0):
    train, population = world
    drawn = population.subset(np.random.default_rng(seed).integers(len(population), size=patients))
    ratings = ratings_of(drawn.ratings.answers, consensus=drawn.ratings.consensus)
    calibration = Predictions(ratings, drawn.opinions, drawn.profiles, drawn.has_findings)
    return fit_triage(train, np.ones(len(train), bool), calibration, goal, seed)


def test_over_many_calibration_sets_the_bounds_hold_and_most_of_what_could_be_cleared_is(world):
    goal, draws = Goal(max_error=0.05, max_missed=0.03, boundary="gg2"), 40
    reference, counts = world[1].ratings.reference, world[1].ratings.counts
    errors, misses, cleared_shares, coverages = [], [], [], []
    for seed in range(draws):
        scored = score(world[1], triage_of(world, goal, 1000, seed))
        cleared, mistaken = ~scored.flagged, wrong(ISUP, scored.grade, reference, "any")
        missed = undercalled(ISUP, scored.grade, reference, "GG2")
        errors.append((cleared & mistaken).sum() / max(cleared.sum(), 1))
        misses.append((cleared & missed).sum() / diseased(ISUP, reference, "GG2").sum())
        cleared_shares.append(cleared.mean())
        coverages.append(((counts * scored.grade_set).sum(axis=1) / counts.sum(axis=1)).mean())

    order = np.argsort(scored.doubt)
    safe = mistaken[order].cumsum() / np.arange(1, len(order) + 1) <= 0.05
    hindsight = (np.flatnonzero(safe)[-1] + 1) / len(order)
    assert hindsight < 0.95, "the bound has to bind, or this proves nothing"
    assert np.sum(np.array(errors) > 0.05) <= 0.15 * draws
    assert np.sum(np.array(misses) > 0.03) <= 0.15 * draws
    assert np.mean(cleared_shares) >= 0.75 * hindsight
    assert np.mean(coverages) >= 0.88


def test_counting_errors_only_across_a_boundary_clears_more(world):
    strict, lenient = (
        triage_of(world, Goal(max_error=0.05, errors=kind), 1000) for kind in ("any", "boundary")
    )
    assert score(world[1], lenient).flagged.mean() < score(world[1], strict).flagged.mean()


@pytest.mark.parametrize("goal", [Goal(max_error=0.05), Goal(max_missed=0.05)])
def test_too_few_patients_flag_everything_and_say_how_many_it_takes(world, goal):
    triage = triage_of(world, goal, 40)
    assert "needs 45 " in triage.policy.shortfall
    assert score(world[1], triage).flagged.all()


def test_many_cases_of_few_patients_prove_no_more_than_those_patients(world):
    train, population = world
    easy = population.subset(np.argsort(-population.opinions.mean(axis=1).max(axis=1))[:400])
    policies = [
        fit_triage(
            train,
            np.ones(len(train), bool),
            Predictions(
                ratings_of(easy.ratings.answers, patients=patients),
                easy.opinions,
                easy.profiles,
                easy.has_findings,
            ),
            Goal(max_error=0.05),
            seed=0,
        ).policy
        for patients in (np.arange(400), np.arange(400) % 20)
    ]
    assert [policy.shortfall is None for policy in policies] == [True, False]


def test_the_patients_needed_for_5_percent_at_90_percent_confidence():
    assert [patients_needed(0.05, 0.9, errors) for errors in range(3)] == [45, 77, 105]


def test_a_tie_or_an_abstention_as_reference_is_an_error_and_a_miss():
    ratings = ratings_of([[0, 0, 1, 1], [3, 3, 3, 0], [0, 0, 0, 1]], "barrett")
    grade = np.zeros(3, int)
    assert wrong(ratings.task, grade, ratings.reference, "boundary").tolist() == [True, True, False]
    assert undercalled(ratings.task, grade, ratings.reference, "LGD").tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("task", "goal", "cause"),
    [
        ("budding", Goal(max_missed=0.05), "no order"),
        ("budding", Goal(max_error=0.05, errors="boundary"), "no clinical boundaries"),
        ("isup", Goal(max_missed=0.05, boundary="benign"), "GG1, GG2"),
    ],
)
def test_a_goal_that_the_task_cannot_count_is_refused(task, goal, cause):
    with pytest.raises(TrainingError, match=cause):
        goal.promise(load_task(task))
