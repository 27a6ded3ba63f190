from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score, f1_score, recall_score
from tests.support.cohorts import ratings_of
from tests.support.scored import slipping

from gradepanel_training.evaluation.rater_comparison import compare_with_raters

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(0, 3, 240)
ABSENT, ABSTAINS = RANDOM.random((2, 240, 5)) < np.array([0.25, 0.08])[:, None, None]
ANSWERS = np.where(ABSENT, -1, np.where(ABSTAINS, 3, slipping(TRUTH, 3, 0.25, RANDOM, columns=5)))
STATED = np.where(np.arange(240) < 200, TRUTH, -1)
RATINGS = ratings_of(ANSWERS, "barrett", patients=np.arange(240) // 4, consensus=STATED)
MODEL = slipping(TRUTH, 3, 0.15, RANDOM)


def compared(ratings, model=MODEL):
    return compare_with_raters(ratings, {"hod": [model]}, "hod", None, 0)


def vote_of_the_others(case, rater):
    votes = Counter(answer for other, answer in enumerate(ANSWERS[case]) if other != rater and answer >= 0)
    (first, most), (_, next_most), *_ = [*votes.most_common(), (-1, 0), (-1, 0)]
    return first if most > next_most and first < 3 else -1


def by_scikit_learn(reference, grades):
    return {
        "kappa": cohen_kappa_score(reference, grades, weights="linear"),
        "kappa_quadratic": cohen_kappa_score(reference, grades, weights="quadratic"),
        "f1": f1_score(reference, grades, average="macro"),
        "accuracy": accuracy_score(reference, grades),
        "sensitivity_LGD": recall_score(reference > 0, grades > 0),
        "specificity_LGD": recall_score(reference < 1, grades < 1),
        "sensitivity_HGD": recall_score(reference > 1, grades > 1),
        "specificity_HGD": recall_score(reference < 2, grades < 2),
    }


def means(figures):
    return {key: figure.mean for key, figure in figures.items()}


@pytest.mark.parametrize(
    ("against", "reference_of"),
    [("against_others", vote_of_the_others), ("against_reference", lambda case, _: STATED[case])],
)
def test_raters_and_model_are_scored_on_the_same_cases_against_the_same_references(against, reference_of):
    found = getattr(compared(RATINGS), against)
    reads = np.array([(c, r, reference_of(c, r)) for c, r in np.argwhere((ANSWERS >= 0) & (ANSWERS < 3))])
    reads = reads[reads[:, 2] >= 0]
    assert (found.ratings, found.left_out) == (len(reads), (ANSWERS >= 0).sum() - len(reads))
    for matched, own in ((found, reads), (found.by_rater["rater-3"], reads[reads[:, 1] == 3])):
        case, rater, reference = own.T
        theirs, ours = (by_scikit_learn(reference, each) for each in (ANSWERS[case, rater], MODEL[case]))
        assert means(matched.raters) == pytest.approx(theirs)
        assert means(matched.methods["hod"]) == pytest.approx(ours)
        assert means(matched.gains["hod"]) == pytest.approx({key: ours[key] - theirs[key] for key in ours})


def test_a_model_that_is_one_more_rater_like_the_rest_is_not_found_to_differ():
    random = np.random.default_rng(1)
    truth = random.integers(0, 3, 6000)
    grades = slipping(truth, 3, 0.3, random, columns=4)
    ratings = ratings_of(grades[:, :3], "barrett", patients=np.arange(6000) // 12, named_raters=False)
    gain = compared(ratings, grades[:, 3]).against_others.gains["hod"]["kappa_quadratic"]
    assert -0.06 < gain.low < 0 < gain.high < 0.06


def test_copies_of_a_patients_cases_narrow_no_interval():
    copies = np.repeat(np.arange(240), 3)
    once, copied = (
        compared(RATINGS).against_others,
        compared(RATINGS.subset(copies), MODEL[copies]).against_others,
    )
    assert dict(copied.gains["hod"]["kappa"]) == pytest.approx(dict(once.gains["hod"]["kappa"]))
    assert copied.raters["accuracy"].low == pytest.approx(once.raters["accuracy"].low, abs=0.005)


def test_two_pathologists_who_always_agree_are_not_proven_flawless():
    ratings = ratings_of(np.tile(TRUTH[:, None], 2), "barrett", patients=np.arange(240) // 12)
    accuracy = compared(ratings).against_others.raters["accuracy"]
    assert (accuracy.mean, accuracy.low) == pytest.approx((1, 0.025 ** (1 / 20)))


def test_vote_counts_give_the_raters_row_and_no_row_for_anybody():
    counted = compared(replace(RATINGS, answers=np.sort(ANSWERS, axis=1), named_raters=False)).against_others
    assert means(counted.raters) == pytest.approx(means(compared(RATINGS).against_others.raters))
    assert counted.by_rater == {}


def test_nobody_is_scored_against_a_vote_that_holds_their_own():
    assert compared(replace(RATINGS, consensus=None)).against_reference is None
    lone = compared(ratings_of(ANSWERS[:, :1], "barrett", consensus=TRUTH))
    assert lone.against_others is None
    assert list(lone.against_reference.by_rater) == ["rater-0"]
