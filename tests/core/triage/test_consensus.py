from itertools import product

import numpy as np
import pytest
from scipy.stats import dirichlet_multinomial

from gradepanel.triage.consensus import split_probability, votes_needed


@pytest.mark.parametrize(
    ("share", "panel", "needed"), [(0.75, 3, 3), (0.75, 4, 3), (0.75, 5, 4), (0.7, 10, 7)]
)
def test_consensus_takes_the_share_rounded_up(share, panel, needed):
    assert votes_needed(share, panel) == needed


@pytest.mark.parametrize("classes", [3, 2], ids=["all grades", "the last answer abstains"])
@pytest.mark.parametrize("panel", [1, 3, 4, 5, 8])
def test_split_probability_is_the_sum_over_every_split_vote(panel, classes):
    shares, concentration = np.array([0.55, 0.3, 0.15]), 4.0
    votes = [vote for vote in product(range(panel + 1), repeat=3) if sum(vote) == panel]
    splits = [vote for vote in votes if max(vote[:classes]) < 0.75 * panel]
    expected = sum(dirichlet_multinomial.pmf(vote, concentration * shares, panel) for vote in splits)
    assert split_probability(shares[None, :classes], concentration, panel, 0.75)[0] == pytest.approx(
        expected, abs=1e-9
    )


def test_a_model_that_does_not_know_predicts_fewer_splits_than_raters_who_differ():
    even = np.array([[0.5, 0.5]])
    assert split_probability(even, 0.1, 5, 0.75) < 0.1
    assert split_probability(even, 1e6, 5, 0.75) == pytest.approx(20 / 32, abs=1e-4)
