from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from statsmodels.stats.contingency_tables import mcnemar
from tests.support.cohorts import ratings_of
from tests.support.scored import slipping

from gradepanel import Task, load_task
from gradepanel_training import read_ratings
from gradepanel_training.evaluation.rater_bias import rater_bias

SKIN = Task(name="skin", classes=("benign", "malignant"))


def departures(ratings):
    return [(each.reference, each.raters) for each in rater_bias(ratings).systematic]


def one_raters_table(table, patients=None):
    reference, vote = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], np.ravel(table), axis=1)
    return ratings_of(vote[:, None], SKIN, patients, consensus=reference)


def test_with_classes_of_one_size_the_test_is_mcnemars():
    table = [[95, 5], [20, 80]]
    (found,) = rater_bias(one_raters_table(table)).systematic
    assert (found.reference, found.raters) == (("malignant",), ("benign",))
    assert (found.share.count, found.share.of, found.opposite.count) == (20, 100, 5)
    assert found.p_holm == pytest.approx(mcnemar(table, exact=True).pvalue)


def test_the_cores_of_two_patients_are_no_pattern():
    table = [[120, 0], [24, 96]]
    assert departures(one_raters_table(table))
    assert not departures(one_raters_table(table, patients=np.arange(240) // 12))


@pytest.mark.parametrize("task", [SKIN, load_task("isup"), load_task("budding")], ids=lambda task: task.name)
def test_raters_who_slip_at_random_are_seldom_accused_however_rare_a_class_is(task):
    random, classes, accused = np.random.default_rng(0), len(task.classes), 0
    for raters, ratio, _ in product((1, 2, 5), (1, 0.3, 3), range(3)):
        shares = ratio ** np.arange(classes)
        truth = random.choice(classes, 1200, p=shares / shares.sum())
        answers = slipping(truth, classes, 0.2, random, columns=raters)
        accused += bool(departures(ratings_of(answers, task, np.arange(1200) // 12, consensus=truth)))
    assert accused <= 2  # Of 27, at a level of 5%.


@pytest.mark.parametrize(
    ("task", "source", "target", "expected"),
    [
        ("budding", 1, 0, (("PDC",), ("bud",))),
        ("gleason", 2, 1, (("G4", "G5"), ("benign", "G3"))),
        ("gleason", 0, 1, (("benign",), ("G3", "G4", "G5"))),
    ],
)
def test_a_shared_habit_is_named_with_its_direction(task, source, target, expected):
    random, classes = np.random.default_rng(0), len(load_task(task).classes)
    truth = random.integers(0, classes, 600)
    seen = np.where((truth == source) & (random.random(600) < 0.3), target, truth)
    answers = slipping(seen, classes, 0.1, random, columns=3)
    assert departures(ratings_of(answers, task, consensus=truth)) == [expected]


def test_one_of_two_pathologists_who_overlooks_disease_is_found():
    truth = np.arange(400) % 2
    answers = np.column_stack([truth, truth * (np.arange(400) > 100)])
    assert departures(ratings_of(answers, SKIN, consensus=truth)) == [(("malignant",), ("benign",))]


def test_the_real_skin_raters_call_malignant_tumours_benign_and_agree_with_their_own_vote(real_data):
    ratings = read_ratings(real_data / "skin/ratings.csv", load_task(real_data / "skin/task.toml"))
    (found,) = rater_bias(ratings).systematic
    assert (found.raters, found.share.count, found.share.of, found.opposite.count) == (("benign",), 30, 93, 6)
    unstated = replace(ratings, consensus=None)
    assert rater_bias(unstated) is None
    assert departures(replace(ratings, consensus=unstated.reference)) == []
