from dataclasses import replace

import numpy as np
import pytest
from tests.support.cohorts import QUICK, bag_of

from gradepanel import GradepanelError
from gradepanel.cohorts.patients import TRAINED_ON
from gradepanel.scoring.divergence import kl_by_case
from gradepanel_training import evaluate, train
from gradepanel_training.evaluation.bundle_scores import score_bundle
from gradepanel_training.evaluation.metrics import compute_metrics
from gradepanel_training.exposure import Exposure
from gradepanel_training.ratings.splits import assign_splits


@pytest.fixture(scope="module")
def bundle(cohort, features, tmp_path_factory):
    out = tmp_path_factory.mktemp("models") / "first"
    return train(cohort.table, features, out, method="hod", settings=QUICK, report=lambda _: None)


def test_a_bundle_is_scored_by_its_verdicts_on_patients_that_it_never_saw(cohort, bundle):
    said = []
    results = score_bundle(cohort, Exposure(), bundle, 0, said.append)
    *_, test = cohort.split(assign_splits(cohort.table, 0))
    verdicts = [bundle.verdict(bag_of(test, case)) for case in range(len(test))]
    (scored,) = results.section("methods")["hod"].scored
    assert scored.ratings.cases == test.ratings.cases
    assert scored.flagged.tolist() == [verdict.flagged for verdict in verdicts]
    assert np.allclose(
        scored.distribution, [list(each.distribution.values()) for each in verdicts], atol=1e-5
    )
    assert f"{150 - len(test)} cases whose patients first has seen" in said[0]
    metrics = compute_metrics(results, [])
    assert metrics.methods["prior"]["kl"].mean == pytest.approx(bundle.manifest.validation["prior_kl"], 1e-4)


def test_a_bundle_is_not_scored_on_its_own_patients(cohort, bundle):
    _, calibration, _ = cohort.split(assign_splits(cohort.table, 0))
    with pytest.raises(GradepanelError, match="trained or calibrated on every one"):
        score_bundle(calibration, Exposure(), bundle, 0, print)


def test_options_that_a_finished_bundle_would_ignore_are_refused(cohort, features, bundle, tmp_path):
    with pytest.raises(GradepanelError, match="Leave out --repeats, --sweep"):
        evaluate(cohort.table, features, tmp_path, model=bundle, repeats=3, sweep=True)


def test_a_warm_start_is_used_and_its_patients_are_never_scored(cohort, bundle, experiment):
    warm = experiment(cohort, start_from=bundle)
    cold = experiment(cohort, tuned_on=Exposure.read(bundle.folder / TRAINED_ON))
    learnt = cohort.table.subset(assign_splits(cohort.table, 0).train)
    assert set(warm.ratings.patients) == set(cohort.table.patients) - set(learnt.patients)
    assert (
        compute_metrics(warm, []).methods["hod"]["kl"].mean
        < compute_metrics(cold, []).methods["hod"]["kl"].mean
    )


def test_a_table_with_no_abstention_can_start_from_a_model_that_learnt_them(cohort, bundle, experiment):
    table = cohort.table
    answers = np.where(table.answers == 3, 1, table.answers)
    plain = replace(table, task=table.task.model_copy(update={"abstentions": ()}), answers=answers)
    cohort = replace(cohort, table=plain)
    warm = experiment(cohort, start_from=bundle)
    cold = experiment(cohort, tuned_on=Exposure.read(bundle.folder / TRAINED_ON))
    kl = [
        kl_by_case(each.ratings.counts, each.section("methods")["hod"].scored[0].uncalibrated)
        for each in (warm, cold)
    ]
    assert kl[0].mean() < kl[1].mean()
