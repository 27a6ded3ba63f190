from itertools import permutations

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gradepanel.scoring.votes import agreed_grade, count_votes, misses_consensus, plurality_grade
from gradepanel.tasks.task_files import load_task
from gradepanel_training import agreement

BARRETT = load_task("barrett")
tables = arrays(
    np.int64, st.tuples(st.integers(1, 12), st.integers(2, 5)), elements=st.integers(-1, 4), fill=st.nothing()
)


@given(tables, st.booleans())
def test_alpha_equals_the_reference_packages_with_abstentions_as_gaps(answers, ordinal):
    graded = (answers >= 0) & (answers < 4)
    assume(len(set(answers[graded & (graded.sum(axis=1, keepdims=True) > 1)])) > 1)
    expected = krippendorff.alpha(
        np.where(graded, answers, np.nan).T,
        value_domain=range(4),
        level_of_measurement="ordinal" if ordinal else "nominal",
    )
    assert agreement.krippendorff_alpha(answers, 4, ordinal) == pytest.approx(expected)


@given(tables, st.booleans())
def test_a_pairs_alpha_is_the_alpha_of_its_two_columns(answers, ordinal):
    alphas = agreement.pairwise_alpha(answers, 4, ordinal)
    for pair in permutations(range(answers.shape[1]), 2):
        assert alphas[pair] == pytest.approx(
            agreement.krippendorff_alpha(answers[:, pair], 4, ordinal), nan_ok=True
        )


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("answers", [[[0], [1]], [[0, -1], [-1, 1]], [[1, 1], [1, 1]]])
def test_agreement_is_undefined_without_shared_cases_or_variation(answers):
    assert np.isnan(agreement.krippendorff_alpha(np.array(answers), 3, ordinal=True))
    assert agreement.fleiss_kappa(count_votes(np.array(answers), 3)) is None


def test_fleiss_kappa_needs_equally_many_ratings_a_case():
    assert agreement.fleiss_kappa(
        np.array([[2, 0], [0, 2], [1, 1], [1, 1], [2, 0], [0, 2]])
    ) == pytest.approx(1 / 3)
    assert agreement.fleiss_kappa(np.array([[2, 0], [0, 3]])) is None


def test_lean_compares_a_rater_with_others_on_the_same_cases():
    only_severe_cases, loner = [-1, 2, -1], [-1, -1, 1]
    answers = np.array([[1, 2, -1], [0, 2, -1], [0, 2, -1], only_severe_cases, loner]).T
    assert agreement.rater_lean(answers, 3) == pytest.approx([0.5, -0.25, -0.25, 0, np.nan], nan_ok=True)


def test_difficulty_averages_distinct_answers_and_dissent():
    counts = np.array([[4, 0, 0], [3, 1, 0], [2, 1, 1]])
    assert agreement.case_difficulty(counts).tolist() == [0, 0.375, 0.75]
    assert agreement.case_difficulty(counts, np.array([2, 1, -1])).tolist() == [0.5, 0.625, 0.75]
    assert agreement.case_difficulty(counts[:1]).tolist() == [0]


def test_a_difficulty_on_a_quantile_takes_the_lower_level():
    assert agreement.difficulty_levels(np.array([0, 0, 0, 0, 0.3, 0.3, 0.5, 0.9])).tolist() == [
        0,
        0,
        0,
        0,
        1,
        1,
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("votes", "plurality", "agreed"),
    [
        ([3, 1, 0, 0], 0, 0),
        ([0, 2, 1, 0], 1, -1),
        ([2, 2, 0, 0], -1, -1),
        ([4, 0, 0, 6], -1, -1),
        ([4, 0, 0, 2], 0, -1),
        ([0, 0, 0, 5], -1, -1),
        ([0, 0, 0, 0], -1, -1),
    ],
)
def test_abstentions_count_against_consensus_and_never_win_it(votes, plurality, agreed):
    counts = np.array([votes])
    assert plurality_grade(counts, BARRETT).tolist() == [plurality]
    assert agreed_grade(counts, BARRETT).tolist() == [agreed]
    assert misses_consensus(counts, BARRETT).tolist() == [agreed == -1]


def test_staple_beats_the_plurality_when_some_raters_guess():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=600)
    careful = random.random((600, 7)) < [0.9, 0.9, 0.85, 0.1, 0.1, 0.1, 0.1]
    answers = np.where(careful, truth[:, None], random.integers(3, size=(600, 7)))
    answers[random.random(answers.shape) < 0.1] = -1
    by_votes = np.mean(count_votes(answers, 3).argmax(axis=1) == truth)
    assert np.mean(agreement.staple_grade(answers, 3) == truth) > max(0.93, by_votes + 0.05)


def test_staple_keeps_a_lone_raters_rare_grade_and_gives_none_for_abstentions():
    assert agreement.staple_grade(np.array([[0]] * 500 + [[2], [3]]), 3)[-3:].tolist() == [0, 2, -1]
