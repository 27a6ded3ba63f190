from dataclasses import replace

import numpy as np
import pytest
from tests.support.cohorts import ratings_of

from gradepanel.tasks.task_files import load_task
from gradepanel_training.evaluation.design import cross_validation
from gradepanel_training.ratings.ratings import RatingsError
from gradepanel_training.ratings.splits import assign_splits
from gradepanel_training.ratings.table import read_ratings


def exported(share, cases=600):
    """Three cases a patient, each drawn for the audit sample by itself."""
    random = np.random.default_rng(0)
    outside = tuple((random.random(cases) >= share).tolist())
    return ratings_of(random.integers(0, 6, (cases, 3)), patients=np.arange(cases) // 3, train_only=outside)


def patients(ratings, cases):
    return set(ratings.subset(cases).patients)


@pytest.mark.parametrize("share", [0.004, 0.05, 0.5])
def test_only_the_audit_sample_is_held_out_and_its_patients_other_cases_do_not_train(share):
    ratings = exported(share)
    splits = assign_splits(ratings, 0)
    held_out = np.r_[splits.calibration, splits.test]
    assert len(splits.calibration)
    assert ratings.may_judge[held_out].all()
    assert not patients(ratings, splits.train) & patients(ratings, held_out)
    assert not patients(ratings, splits.calibration) & patients(ratings, splits.test)
    unused = np.setdiff1d(np.arange(len(ratings)), np.r_[splits.train, held_out])
    assert not ratings.may_judge[unused].any()
    assert patients(ratings, unused) <= patients(ratings, held_out)


def test_a_small_audit_sample_is_held_out_whole_and_a_large_one_only_up_to_the_usual_shares():
    few, many, every = exported(0.05), exported(0.5), exported(1)
    assert not few.may_judge[assign_splits(few, 0).train].any()
    assert len(patients(many, assign_splits(many, 0).train)) == pytest.approx(120, abs=4)
    unmarked = assign_splits(replace(every, train_only=()), 0)
    assert assign_splits(every, 0).calibration.tolist() == unmarked.calibration.tolist()


def test_a_split_column_cant_make_another_case_calibrate():
    ratings = replace(exported(0.3), splits=("calibration",) * 600)
    assert assign_splits(ratings, 0).calibration.tolist() == np.flatnonzero(ratings.may_judge).tolist()


def test_cross_validation_scores_each_audit_case_once_and_never_trains_on_its_patient():
    ratings = exported(0.1)
    folds = cross_validation(ratings, np.zeros(600, bool), 3, 1, 0)
    scored = [np.concatenate([test for _, test in fold.rounds]) for fold in folds]
    assert sorted(np.concatenate(scored)) == np.flatnonzero(ratings.may_judge).tolist()
    for fold, cases in zip(folds, scored, strict=True):
        assert patients(ratings, fold.train) == set(ratings.patients) - patients(ratings, cases)


def table(tmp_path, *marks):
    rows = "".join(f"c{number};{mark};GG1\n" for number, mark in enumerate(marks))
    (path := tmp_path / "ratings.csv").write_text(f"case;Audit sample;reader-1\n{rows}")
    return read_ratings(path, load_task("isup"))


def test_the_column_is_read_as_a_spreadsheet_may_save_it_and_is_no_rater(tmp_path):
    ratings = table(tmp_path, "yes", "No", "TRUE", "false", "1.0", "0")
    assert ratings.may_judge.tolist() == [True, False] * 3
    assert ratings.raters == ("reader-1",)


@pytest.mark.parametrize("mark", ["", "maybe"])
def test_a_case_that_is_neither_in_nor_out_is_refused_with_its_row(tmp_path, mark):
    with pytest.raises(RatingsError, match=r"Row 3 has .* in 'Audit sample'"):
        table(tmp_path, "yes", mark)
