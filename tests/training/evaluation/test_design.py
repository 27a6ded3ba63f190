from dataclasses import replace

import numpy as np
import pytest
from tests.support.cohorts import ratings_of

from gradepanel import GradepanelError
from gradepanel_training.evaluation.design import cross_validation, table_splits

PATIENTS = np.arange(180) // 3
RATINGS = ratings_of(np.random.default_rng(0).integers(0, 6, (180, 4)), patients=PATIENTS)
NOBODY = np.zeros(180, bool)


def test_no_patient_has_two_roles_and_each_case_is_scored_once_a_repeat():
    folds = cross_validation(RATINGS, NOBODY, 5, 2, 0)
    for fold in folds:
        for calibration, test in fold.rounds:
            assert sum(len(set(PATIENTS[cases])) for cases in (fold.train, calibration, test)) == 60
            assert sorted([*fold.train, *calibration, *test]) == list(range(180))
    first, second = (
        [case for fold in folds if fold.repeat == repeat for _, test in fold.rounds for case in test]
        for repeat in (0, 1)
    )
    assert sorted(first) == sorted(second) == list(range(180))
    assert first != second


def test_cases_that_weights_have_seen_only_ever_train():
    seen = PATIENTS < 20
    for fold in cross_validation(RATINGS, seen, 3, 1, 0):
        assert seen[fold.train].sum() == 60
        assert not seen[np.concatenate(fold.rounds[0])].any()


def test_too_few_patients_are_refused_with_the_number_needed():
    with pytest.raises(GradepanelError, match="needs 12 patients who can be scored, and there are 5"):
        cross_validation(RATINGS, PATIENTS >= 5, 5, 1, 0)


def test_a_split_column_with_no_test_case_is_refused(cohort):
    splits = tuple("train" if int(name[-1]) % 2 else "calibration" for name in cohort.table.patients)
    with pytest.raises(GradepanelError, match="The test split has no case"):
        table_splits(replace(cohort.table, splits=splits), cohort.rows, NOBODY[:150], 1, 0)
