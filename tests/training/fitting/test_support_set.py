import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gradepanel_training.fitting.support_set import SupportSets


@given(st.integers(0, 10**6), st.integers(1, 20), st.floats(0.1, 1))
def test_a_support_set_holds_one_raters_cases_and_never_the_target(seed, size, participation):
    random = np.random.default_rng(seed)
    answers = np.where(random.random((30, 5)) < participation, 1, -1)
    answers[:2, 0] = 1
    sets = SupportSets(answers, size)
    cases = np.flatnonzero(sets.usable.any(axis=1))
    targets, raters = cases.repeat(4), sets.raters(cases, 4, random).ravel()

    drawn = sets.draw(targets, raters, random)

    assert drawn.shape == (len(targets), size)
    assert (answers[targets, raters] == 1).all()
    assert (answers[drawn, raters[:, None]] == 1).all()
    assert (drawn != targets[:, None]).all()
    others = (answers == 1).sum(axis=0)[raters] - 1
    assert [len(set(row)) for row in drawn] == np.minimum(size, others).tolist()


def test_every_other_case_is_equally_likely_to_be_shown():
    sets, random = SupportSets(np.ones((9, 1), int), 3), np.random.default_rng(0)
    drawn = [sets.draw(np.array([0]), np.array([0]), random) for _ in range(2000)]
    assert np.abs(np.bincount(np.ravel(drawn))[1:] / 2000 - 3 / 8).max() < 0.04


def test_a_rater_with_one_rating_is_never_asked_for_a_support_set():
    sets = SupportSets(np.array([[0, 1], [0, -1], [1, -1]]), 2)
    assert (sets.raters(np.arange(3), 20, np.random.default_rng(0)) == 0).all()
