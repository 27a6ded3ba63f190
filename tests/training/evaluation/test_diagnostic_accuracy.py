import numpy as np
import pytest
from sklearn import metrics as sklearn
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import proportion_confint
from tests.support.cohorts import ratings_of
from tests.support.scored import scored_as, slipping

from gradepanel import Task
from gradepanel_training.evaluation.diagnostic_accuracy import area_under_curve, boundaries, confusion
from gradepanel_training.evaluation.estimates import estimate
from gradepanel_training.evaluation.held_out_predictions import some_of

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(0, 6, 400)
RATINGS = ratings_of(slipping(TRUTH, 6, 0.3, RANDOM, columns=4))
MODEL = scored_as(RATINGS, slipping(TRUTH, 6, 0.25, RANDOM), flagged=RANDOM.random(400) < 0.3)
KNOWN = RATINGS.reference >= 0
REFERENCE, GRADE = RATINGS.reference[KNOWN], MODEL.grade[KNOWN]


def interval(figure):
    return figure.low, figure.high


def test_the_confusion_matrix_is_scikit_learns_and_keeps_the_cases_with_no_reference():
    matrix, cleared = confusion(MODEL), ~MODEL.flagged[KNOWN]
    assert matrix.counts == sklearn.confusion_matrix(REFERENCE, GRADE).tolist()
    assert matrix.cleared == sklearn.confusion_matrix(REFERENCE[cleared], GRADE[cleared]).tolist()
    assert sum(matrix.no_reference) == (~KNOWN).sum() > 0
    assert sum(matrix.no_reference_cleared) == (~KNOWN & ~MODEL.flagged).sum()
    precision, recall, *_ = sklearn.precision_recall_fscore_support(REFERENCE, GRADE)
    assert [each.share for each in matrix.precision.values()] == pytest.approx(precision)
    assert [each.share for each in matrix.recall.values()] == pytest.approx(recall)


def test_quadratic_kappa_is_scikit_learns_with_about_statsmodels_interval():
    kappa = estimate([MODEL], TRUTH, "any", 0)["kappa_quadratic"]
    assert kappa.mean == pytest.approx(sklearn.cohen_kappa_score(REFERENCE, GRADE, weights="quadratic"))
    theirs = cohens_kappa(sklearn.confusion_matrix(REFERENCE, GRADE), wt="quadratic")
    assert interval(kappa) == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=0.015)


@pytest.mark.parametrize("first", [1, 2, 3])
def test_a_boundarys_figures_are_scikit_learns_with_statsmodels_intervals(first):
    found = boundaries([MODEL], None, 0)[f"GG{first}"]
    truth, chances = first <= REFERENCE, MODEL.distribution[KNOWN, first:].sum(axis=1)
    tn, fp, fn, tp = sklearn.confusion_matrix(truth, first <= GRADE).ravel()
    assert (found.true_negatives, found.false_positives) == (tn, fp)
    assert (found.false_negatives, found.true_positives) == (fn, tp)
    expected = {"sensitivity": (tp, fn), "specificity": (tn, fp), "ppv": (tp, fp), "npv": (tn, fn)}
    for name, (hits, misses) in (expected | {"prevalence": (tp + fn, tn + fp)}).items():
        share = getattr(found, name)
        assert share.mean == pytest.approx(hits / (hits + misses))
        assert interval(share) == pytest.approx(proportion_confint(hits, hits + misses, method="beta"))
    assert found.auc.mean == pytest.approx(sklearn.roc_auc_score(truth, chances))
    assert sklearn.auc(*np.transpose(found.roc)) == pytest.approx(found.auc.mean, abs=1e-5)


def test_twelve_copies_of_each_core_narrow_no_interval():
    once = boundaries([MODEL], None, 0)["GG2"]
    copied = boundaries([some_of(MODEL, np.repeat(np.arange(400), 12))], None, 0)["GG2"]
    for name in ("auc", "sensitivity", "specificity", "ppv", "npv"):
        assert interval(getattr(copied, name)) == pytest.approx(interval(getattr(once, name)), abs=1e-6)


def test_a_flawless_model_is_only_as_certain_as_its_patients_allow():
    truth = np.repeat([0] * 20 + [3] * 12, 12)
    ratings = ratings_of(truth[:, None], patients=np.repeat(np.arange(32), 12))
    found = boundaries([scored_as(ratings, truth)], None, 0)["GG1"]
    for name, patients in {"auc": 12, "sensitivity": 12, "ppv": 12, "specificity": 20, "npv": 20}.items():
        assert getattr(found, name).mean == 1
        assert interval(getattr(found, name)) == pytest.approx((0.025 ** (1 / patients), 1))


def test_the_areas_interval_covers_the_truth_when_a_patients_cores_are_alike():
    random, patients, covered = np.random.default_rng(1), np.repeat(np.arange(30), 4), 0
    truth = patients < 12
    for _ in range(60):
        chances = 2.326 * truth + 0.8 * random.normal(size=30)[patients] + 0.6 * random.normal(size=120)
        area = area_under_curve(truth, [chances], patients, 0)
        covered += area.low <= 0.95 <= area.high
    assert 52 <= covered < 60


@pytest.mark.parametrize(
    ("task", "promised", "positive"),
    [
        (Task(name="two", classes=("a", "b")), None, {"b": ("b",)}),
        (Task(name="steps", classes=("a", "b", "c"), ordinal=True), None, {"b": ("b", "c"), "c": ("c",)}),
        (Task(name="kinds", classes=("a", "b", "c")), None, {"a": ("a",), "b": ("b",), "c": ("c",)}),
        (Task(name="one", classes=("a", "b", "c"), ordinal=True, boundaries=("c",)), None, {"c": ("c",)}),
        (
            Task(name="one", classes=tuple("abc"), ordinal=True, boundaries=("c",)),
            "b",
            {"b": ("b", "c"), "c": ("c",)},
        ),
    ],
)
def test_every_kind_of_task_has_its_questions(task, promised, positive):
    truth = TRUTH % len(task.classes)
    model = scored_as(ratings_of(truth[:, None], task), np.where(MODEL.flagged, 0, truth))
    found = boundaries([model], promised, 0)
    assert {name: each.positive for name, each in found.items()} == positive
    for each in found.values():
        mask = np.isin(task.classes, each.positive)
        expected = sklearn.roc_auc_score(mask[truth], model.distribution[:, mask].sum(axis=1))
        assert each.auc.mean == pytest.approx(expected)
    assert (estimate([model], truth, "any", 0)["kappa_quadratic"].mean is None) == (task.name == "kinds")


def test_a_boundary_that_no_case_reaches_has_no_sensitivity_and_no_curve():
    found = boundaries([scored_as(ratings_of(TRUTH[:, None] % 2), TRUTH % 2)], None, 0)["GG3"]
    assert (found.sensitivity.mean, found.auc.mean, found.roc) == (None, None, [])
    assert found.specificity.mean == 1
