import numpy as np
import pytest
from tests.support.cohorts import ratings_of, simulated_cohort
from tests.support.promises import Draw, draw_patients, judge_draws

from gradepanel.scoring.binomial import patients_needed
from gradepanel.scoring.outcomes import is_undercalled, is_wrong
from gradepanel.tasks.task_files import load_task
from gradepanel_training.calibration.goal import Goal
from gradepanel_training.calibration.predictions import Predictions
from gradepanel_training.calibration.triage import TrainingCalibration
from gradepanel_training.errors import TrainingError
from gradepanel_training.fitting.fitter import Fitter
from gradepanel_training.scoring.scored_cases import score_cases

ISUP = load_task("isup")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A model's out-of-fold predictions, and its predictions on a simulated population."""
    bags = {"raters": 20, "tiles": 16, "features": 48}
    cohort = simulated_cohort(tmp_path_factory.mktemp("train"), cases=450, **bags)
    population = simulated_cohort(tmp_path_factory.mktemp("population"), cases=1200, seed=1, **bags)
    model = Fitter(cohort, changes={"fold_models": 3, "epochs": 40}).fit("hod")
    train = Predictions.of(cohort, model.out_of_fold)
    groundwork = TrainingCalibration.out_of_fold(train, np.ones(len(train), bool), seed=0)
    return groundwork, Predictions.of(population, model.opinions(population))


def triage_of(world, goal, patients):
    groundwork, population = world
    return groundwork.triage(draw_patients(population, patients, seed=0), goal, seed=0)


def test_over_many_calibration_sets_the_bounds_hold_and_most_of_what_could_be_cleared_is(world):
    goal = Goal(max_error=0.05, max_missed=0.05, boundary="GG2")
    mean = Draw(*np.mean(list(judge_draws(*world, goal, draws=40)), axis=0))
    assert mean.hindsight < 0.95, "the bound has to bind, or this proves nothing"
    assert mean.error_bound_broken <= 0.15
    assert mean.missed_bound_broken <= 0.15
    assert mean.cleared >= 0.75 * mean.hindsight
    assert mean.coverage >= 0.88


def test_counting_errors_only_across_a_boundary_clears_more(world):
    strict, lenient = (
        triage_of(world, Goal(max_error=0.05, errors=kind), 1000) for kind in ("any", "boundary")
    )
    assert score_cases(world[1], lenient).flagged.mean() < score_cases(world[1], strict).flagged.mean()


@pytest.mark.parametrize("goal", [Goal(max_error=0.05), Goal(max_missed=0.05)])
def test_too_few_patients_flag_everything_and_say_how_many_it_takes(world, goal):
    triage = triage_of(world, goal, 40)
    assert "needs 45 " in triage.policy.shortfall
    assert score_cases(world[1], triage).flagged.all()


def test_many_cases_of_few_patients_prove_no_more_than_those_patients(world):
    groundwork, population = world
    easy = population.subset(np.argsort(-population.opinions.mean(axis=1).max(axis=1))[:400])
    policies = [
        groundwork.triage(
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
    assert is_wrong(ratings.task, grade, ratings.reference, "boundary").tolist() == [True, True, False]
    assert is_undercalled(ratings.task, grade, ratings.reference, "LGD").tolist() == [True, True, False]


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
