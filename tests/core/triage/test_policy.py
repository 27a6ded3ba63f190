import numpy as np
import pytest
from tests.support.bundles import plain_calibration

from gradepanel.tasks.task_files import load_task
from gradepanel.triage.assessment import Assessment
from gradepanel.triage.explanation import explain
from gradepanel.triage.policy import Policy, Promise, flags

BARRETT = load_task("barrett")
SURE, LEANING_HIGH = [0.99, 0.01, 0, 0], [0.4, 0.6, 0, 0]


def reasons(opinions, distance=1.0, **thresholds):
    assessment = Assessment(BARRETT, plain_calibration(BARRETT), np.array([opinions], float))
    policy, distances = Policy(unfamiliar_above=2, **thresholds), np.array([distance])
    found = explain(policy, assessment, distances)
    assert flags(policy, assessment, distances)[0] == bool(found)
    return {reason.code: reason for reason in found}


def test_a_sure_familiar_case_is_cleared():
    assert not reasons([SURE] * 3, entropy_from=0.3, agreement_below=0.9, split_probability_from=0.2)


@pytest.mark.parametrize(
    ("code", "thresholds", "figures"),
    [
        ("high_entropy", {"entropy_from": 0.3}, ("0.44", "0.30")),
        ("low_agreement", {"agreement_below": 0.9}, ("75%", "90%")),
        ("likely_split", {"split_probability_from": 0.1}, ("19%", "10%")),
        ("error_risk", {"promise": Promise(max_error=0.05), "doubt_from": 0.1}, ("16%", "10%")),
    ],
)
def test_each_threshold_gives_a_sentence_with_its_value_and_threshold(code, thresholds, figures):
    found = reasons([SURE] * 3 + [LEANING_HIGH], **thresholds)
    assert list(found) == [code]
    assert all(figure in found[code].message for figure in figures)
    assert found[code].threshold in thresholds.values()


def test_an_unfamiliar_case_is_flagged_however_sure_the_head_is():
    assert list(reasons([SURE], distance=2.5)) == ["unfamiliar"]


def test_figures_that_would_round_alike_get_more_decimals():
    assert "2.001, and the limit is 2.000" in reasons([SURE], distance=2.001)["unfamiliar"].message


def test_some_grades_are_always_flagged():
    assert list(reasons([[0, 0, 1, 0]])) == ["grade_needs_review"]


def test_a_promise_that_could_not_be_made_flags_everything():
    found = reasons([SURE], promise=Promise(max_error=0.05), shortfall="It needs 45 patients.")
    assert "45 patients" in found["unproven_model"].message


def test_a_value_that_is_not_a_number_flags():
    assessment = Assessment(BARRETT, plain_calibration(BARRETT), np.array([[SURE], [[np.nan] * 4]]))
    assert flags(Policy(unfamiliar_above=2, entropy_from=1), assessment, np.array([np.nan, 1])).all()
