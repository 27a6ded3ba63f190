import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from tests.support.bundles import plain_calibration

from gradepanel.tasks.task_files import load_task
from gradepanel.triage.assessment import Assessment

ISUP, BARRETT, BUDDING = map(load_task, ("isup", "barrett", "budding"))


def assess(task, opinions, **calibration):
    return Assessment(task, plain_calibration(task, **calibration), np.array([opinions], float))


@given(st.integers(0, 10**6), st.sampled_from([ISUP, BARRETT]), st.floats(0.05, 20), st.floats(0, 1))
def test_calibrated_figures_stay_consistent_with_the_opinions(seed, task, temperature, threshold):
    random = np.random.default_rng(seed)
    raw = random.dirichlet(np.full(task.answers, 0.2), size=7)
    bias = tuple(random.normal(size=task.answers))
    result = assess(task, raw, temperature=temperature, bias=bias, set_threshold=threshold)

    assert result.opinions.sum(axis=-1) == pytest.approx(np.ones((1, 7)))
    assert result.distribution[0] == pytest.approx(result.opinions[0].mean(axis=0))
    assert result.entropy[0] == pytest.approx(entropy(result.distribution[0]))
    assert result.agreement[0] == np.mean(result.opinions[0].argmax(axis=1) == result.grade[0])
    members = np.flatnonzero(result.grade_set[0])
    assert result.grade[0] in members
    assert (np.diff(members) == 1).all()


def test_one_opinion_has_no_agreement():
    assert assess(BUDDING, [[0.7, 0.2, 0.1]]).agreement is None


def test_an_ordinal_set_fills_its_gap_and_a_nominal_one_does_not():
    assert assess(BARRETT, [[0.6, 0.01, 0.39, 0]]).grade_set.tolist() == [[True, True, True]]
    assert assess(BUDDING, [[0.6, 0.01, 0.39]]).grade_set.tolist() == [[True, False, True]]


def test_abstentions_stay_out_of_the_distribution_but_count_against_consensus():
    result = assess(BARRETT, [[0.4, 0, 0, 0.6]])
    assert result.distribution[0] == pytest.approx([1, 0, 0], abs=1e-9)
    assert result.split_probability()[0] > 0.8
    assert result.doubt("any")[0] == pytest.approx(0.6)


def test_doubt_across_a_boundary_ignores_grades_that_are_managed_alike():
    result = assess(ISUP, [[0, 0, 0.1, 0.2, 0.4, 0.3]])
    assert result.doubt("any")[0] == pytest.approx(0.6)
    assert result.doubt("boundary")[0] == pytest.approx(0.1)
    assert result.at_or_above("GG3")[0] == pytest.approx(0.9)
