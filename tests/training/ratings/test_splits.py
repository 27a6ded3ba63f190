from dataclasses import replace

import numpy as np
import pytest

from gradepanel.tasks.task_files import load_task
from gradepanel_training.agreement import case_difficulty, difficulty_levels
from gradepanel_training.ratings.ratings import NOT_RATED, Ratings, RatingsError
from gradepanel_training.ratings.splits import assign_splits, patient_folds


def cohort(cases=600, patients=300):
    random = np.random.default_rng(0)
    truth = random.choice(6, cases, p=[0.5, 0.2, 0.12, 0.1, 0.05, 0.03])
    answers = np.clip(np.rint(truth[:, None] + random.normal(0, 0.4, (cases, 8))), 0, 5).astype(int)
    answers[random.random(answers.shape) > [1, 0.9, 0.8, 0.6, 0.5, 0.3, 0.1, 0.05]] = NOT_RATED
    owners = random.permutation(np.r_[:patients, random.integers(patients, size=cases - patients)])
    names = tuple(f"c{case}" for case in range(cases))
    return Ratings(load_task("isup"), names, tuple("ABCDEFGH"), answers, tuple(f"p{n}" for n in owners))


def split_of_each_case(ratings, seed):
    splits = assign_splits(ratings, seed)
    parts = (splits.train, splits.calibration, splits.test)
    assert sorted(np.concatenate(parts)) == list(range(len(ratings)))
    return sum(part * np.isin(np.arange(len(ratings)), cases) for part, cases in enumerate(parts))


def fold_of_each_case(ratings, seed):
    return patient_folds(ratings, 5, seed)


either = pytest.mark.parametrize("divide", [split_of_each_case, fold_of_each_case])


@either
def test_a_patients_cases_stay_together(divide):
    ratings = cohort()
    assert len(set(zip(ratings.patients, divide(ratings, 0), strict=True))) == 300


@either
def test_the_order_of_rows_and_raters_changes_nothing(divide):
    ratings, order = cohort(), np.random.default_rng(1).permutation(600)
    shuffled = replace(ratings, answers=ratings.answers[:, ::-1]).subset(order)
    assert divide(shuffled, 3).tolist() == divide(ratings, 3)[order].tolist()


@either
def test_another_seed_gives_another_division(divide):
    ratings = cohort()
    first, second = divide(ratings, 0), divide(ratings, 1)
    assert np.bincount(second[first == 1]).max() < 0.75 * np.sum(first == 1)


@pytest.mark.parametrize(("divide", "parts"), [(split_of_each_case, 3), (fold_of_each_case, 5)])
def test_no_part_is_empty_and_too_few_patients_are_refused(divide, parts):
    assert set(divide(cohort(12, parts), 0)) == set(range(parts))
    with pytest.raises(RatingsError, match=f"at least {parts} patients"):
        divide(cohort(12, parts - 1), 0)


def test_drawn_splits_hold_their_share_of_every_grade():
    ratings = cohort()
    parts = split_of_each_case(ratings, 0)
    for grade in range(-1, 6):
        found = np.bincount(parts[ratings.reference == grade], minlength=3)
        assert found == pytest.approx(found.sum() * np.array([0.6, 0.2, 0.2]), abs=2)


def test_folds_are_balanced_by_grade_difficulty_and_rater():
    ratings = cohort()
    folds = patient_folds(ratings, 5, 0)
    levels = difficulty_levels(case_difficulty(ratings.counts))
    for members in [ratings.reference == grade for grade in range(6)] + [
        levels == level for level in range(3)
    ]:
        assert np.ptp(np.bincount(folds[members], minlength=5)) <= 3
    for rated in (ratings.answers != NOT_RATED).T:
        assert np.ptp(np.bincount(folds[rated], minlength=5)) <= 10  # Unbalanced folds differ by about 24.


def test_the_tables_own_splits_are_obeyed(read):
    splits = assign_splits(read("case,split,A\na,test,LGD\nb,train,LGD\nc,test,HGD\n"), 0)
    assert (splits.train.tolist(), splits.calibration.tolist(), splits.test.tolist()) == ([1], [], [0, 2])


def test_a_patient_in_two_splits_is_refused(read):
    with pytest.raises(RatingsError, match=r"'a' \(row 2\) in test and case 'b' \(row 3\) in train"):
        assign_splits(read("case,patient,split,A\na,P,test,LGD\nb,p,train,LGD\n"), 0)
