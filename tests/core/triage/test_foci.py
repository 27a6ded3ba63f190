"""What a case's worst tiles, and the bounds on missed disease, do to its grade and its flag."""

import numpy as np
import pytest
from tests.support.bundles import plain_calibration

from gradepanel.tasks.task import Task
from gradepanel.tasks.task_files import load_task
from gradepanel.triage.assessment import Assessment
from gradepanel.triage.explanation import explain
from gradepanel.triage.policy import DiseaseBound, Policy, run_checks
from gradepanel.triage.worst_tiles import WorstTiles

ISUP, KINDS = load_task("isup"), Task(name="kinds", classes=("normal", "adeno", "squamous"))
BENIGN, GG1, GG3 = (np.where(np.arange(6) == grade, 0.95, 0.01) for grade in (0, 1, 3))
QUIET = [0.001] * 5


def assessed(pooled, peaks=QUIET, *, task=ISUP, tiles=600, traces=300, distance=0, mend=True, **calibration):
    worst = WorstTiles(
        *(np.array([each]) for each in (peaks, tiles, traces, distance)),
        mend_grade=mend,
        mapped=np.array([[0, len(peaks)]]),
    )
    return Assessment(task, plain_calibration(task, **calibration), np.array([[pooled]]), worst)


def tripped(assessment, **thresholds):
    checks = run_checks(Policy(unfamiliar_above=1, **thresholds), assessment, np.zeros(1))
    return [name for name, check in checks.items() if check.tripped[0]]


@pytest.mark.parametrize(
    ("pooled", "peaks", "checks"),
    [
        (BENIGN, QUIET, []),
        (BENIGN, [0.02, 0, 0, 0, 0], ["trace_of_disease"]),
        (BENIGN, [0.9, 0.1, 0, 0, 0], ["suspicious_focus"]),
        (GG1, [0.9, 0.1, 0, 0, 0], []),
        (GG1, [0.9, 0.6, 0, 0, 0], ["suspicious_focus"]),
        (GG3, [1, 1, 1, 1, 0.9], []),
    ],
)
def test_a_place_flags_only_if_it_is_worse_than_the_grade_across_a_boundary(pooled, peaks, checks):
    assert tripped(assessed(pooled, peaks), trace_from=0.015) == checks


@pytest.mark.parametrize("pooled", [[0.9, 0.09, 0.01], [0.09, 0.9, 0.01]])
def test_a_trace_of_disease_flags_every_grade_below_the_first_boundary(pooled):
    task = Task(name="late", classes=("benign", "atypical", "cancer"), ordinal=True, boundaries=("cancer",))
    said = [tripped(assessed(pooled, [0.9, cancer], task=task), trace_from=0.015) for cancer in (0.01, 0.4)]
    assert said == [[], ["trace_of_disease"]]


def test_a_threshold_that_held_out_slides_raised_is_obeyed():
    assert tripped(assessed(GG1, [0.9, 0.6, 0, 0, 0], focus_from={"GG2": 0.7})) == []


@pytest.mark.parametrize(("traces", "tiles", "small"), [(8, 600, True), (80, 600, False), (8, 18, False)])
def test_disease_in_a_few_of_many_tiles_flags_even_when_it_is_graded_right(traces, tiles, small):
    assert tripped(assessed(GG3, [1, 1, 1, 0, 0], traces=traces, tiles=tiles)) == ["small_focus"] * small


def test_a_patch_has_no_places():
    lone = assessed(BENIGN, [1] * 5, tiles=1, traces=0, distance=9)
    assert tripped(lone, trace_from=0.015, unfamiliar_tile_above=1) == []


def test_a_strange_region_flags_a_slide_that_is_familiar_as_a_whole():
    assert tripped(assessed(BENIGN, distance=1.1), unfamiliar_tile_above=1) == ["unfamiliar_tile"]


def test_a_low_grade_mass_does_not_hide_a_high_grade_focus_unless_pooling_is_the_papers():
    peaks = [0.99, 0.98, 0.97, 0.95, 0.9]
    mended, exact = assessed(GG1, peaks), assessed(GG1, peaks, mend=False)
    assert (mended.grade[0], exact.grade[0]) == (5, 1)
    assert mended.distribution.sum() == pytest.approx(1)
    assert mended.distribution.min() > 0
    assert exact.distribution[0] == pytest.approx(GG1)
    assert tripped(mended) == tripped(exact) == ["suspicious_focus"]


def test_classes_with_no_order_are_each_guarded():
    hidden = assessed([0.98, 0.01, 0.01], [0.01, 0.98], task=KINDS)
    assert (hidden.grade[0], tripped(hidden)) == (2, ["suspicious_focus"])


def reasons(task, pooled, **bounds):
    limits = {name: DiseaseBound(patients=patients, flag_from=at) for name, (patients, at) in bounds.items()}
    assessment = Assessment(task, plain_calibration(task), np.array([[pooled]]))
    found = explain(Policy(unfamiliar_above=1, disease_bounds=limits), assessment, np.zeros(1))
    return {reason.code: reason.message for reason in found}


def test_a_bound_flags_only_the_grades_that_deny_the_disease():
    assert reasons(ISUP, BENIGN, GG1=(60, 0.06)) == {}
    assert reasons(ISUP, BENIGN, GG1=(60, 0.04)) == {
        "disease_risk": "The chance of GG1 or above is 5.0%, and review starts at 4.0%."
    }
    assert reasons(ISUP, GG1, GG1=(60, 0.04)) == reasons(ISUP, GG1, GG1=(18, 0)) == {}
    assert "takes 19 held-out patients who have it, and there were 18" in str(
        reasons(ISUP, BENIGN, GG1=(18, 0))
    )


def test_an_abstention_counts_toward_the_risk_of_disease():
    assert list(reasons(load_task("barrett"), [0.9, 0.005, 0.005, 0.09], LGD=(60, 0.05))) == ["disease_risk"]


def test_with_no_boundary_the_class_at_risk_is_named():
    bounds = {"normal": (60, 0.2), "adeno": (60, 0.2), "squamous": (60, 0.03)}
    assert "chance of squamous is 4.0%" in reasons(KINDS, [0.1, 0.86, 0.04], **bounds)["disease_risk"]
