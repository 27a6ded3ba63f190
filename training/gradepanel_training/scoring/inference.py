"""A test that takes patients, not cases, as the independent units."""

from collections.abc import Callable

import numpy as np

from gradepanel.scoring.shares import patient_sums
from gradepanel.values import Floats, Ints

PERMUTATIONS = 10_000
SIGNIFICANCE = 0.05
LEAST_TESTED = 5
"""The fewest patients to test on. With four, even a gain for each of them is a chance of 1 in 16."""


def gain_p_value(gains: Floats, patients: Ints, seed: int = 0) -> float:
    """Return the one-sided chance of so large a total of paired gains if each patient's sign were a coin's
    toss.
    """
    totals = patient_sums(gains, patients)
    return swap_p_value(lambda signs: signs @ totals, len(totals), seed)


def swap_p_value(gain: Callable[[Floats], Floats], people: int, seed: int) -> float:
    """Return a one-sided permutation p-value.

    `gain` takes tosses × patients, where −1 swaps what two models said of a patient.
    """
    (observed,), random = gain(np.ones((1, people))), np.random.default_rng(seed)
    as_large = sum(
        int((gain(random.choice([-1.0, 1.0], (100, people))) >= observed - 1e-12).sum())
        for _ in range(PERMUTATIONS // 100)
    )
    return (as_large + 1) / (PERMUTATIONS + 1)
